import runpy
from collections import Counter

import pytest

import ruledsl
from ruledsl.corpus.datasets import read_dataset
from tests.cli import support


@pytest.fixture(autouse=True)
def data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "data.csv"
    path.write_text("text,label\n" + "何ですか,質問\n消したい,要望\n" * 3, "cp932")
    return path


def induce(*arguments):
    return support.ruledsl("induce", "data.csv", *arguments)


@pytest.mark.parametrize("name", ["my.rules", "words.rules", "paper.rules"])
@pytest.mark.parametrize("method", ["list", "paper"])
def test_writes_a_file_that_runs(name, method):
    for force in ([], ["--force"]):
        result = induce("-o", name, "--method", method, *force)
        assert (result.exit_code, result.stdout) == (0, "")
        assert "quotes the data" in result.stderr
        assert ruledsl.load(name).classify("消したい").label == "要望"


def test_no_examples(tmp_path):
    assert "quotes" not in induce("-o", "my.rules", "--no-examples").stderr
    assert "(test" not in (tmp_path / "my.rules").read_text("utf-8")


def test_an_existing_file_is_refused_before_the_data_is_read(tmp_path, data):
    data.unlink()
    (tmp_path / "my.rules").write_text("; my edits")
    result = induce("-o", "my.rules")
    assert result.exit_code == 1
    assert "--force" in result.stderr
    assert (tmp_path / "my.rules").read_text() == "; my edits"


def test_labels_that_look_alike_are_kept_and_pointed_out(data):
    data.write_text("text,label\n" + "何ですか,OK\n消したい,ＯＫ\n" * 3, "utf-8")
    assert "similar-labels" in induce("-o", "my.rules", "--method", "paper").stderr
    assert set(ruledsl.load("my.rules").labels) == {"OK", "ＯＫ"}


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["-o", "my.rules", "--unigrams"], 2, "--method paper"),
        (["-o", "my.rules", "--unigrams", "--method", "paper", "--segments"], 2, "--segments"),
        (["-o", "my.rules", "--max-rules", "0"], 2, "--max-rules"),
        (["-o", "data.csv", "--force"], 2, "replace the data"),
        (["-o", "nowhere/my.rules"], 1, "no folder"),
        (["-o", "my.rules", "--label-column", "意図"], 1, "意図"),
        (["-o", "my.rules", "--segments"], 1, "boundary"),
    ],
)
def test_refusals(arguments, status, message, tmp_path):
    result = induce(*arguments)
    assert result.exit_code == status
    assert message in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["data.csv"]


def test_the_help_desk_corpus(helpdesk):
    dataset = read_dataset(helpdesk)
    assert len({turn.text for turn in dataset.turns}) == len(dataset) >= 500
    assert set(dataset.labels) == set(ruledsl.load("fig2").labels)
    assert min(Counter(dataset.labels).values()) >= 20


def test_the_paper_s_experiments(helpdesk, capsys):
    runpy.run_path(str(helpdesk.with_name("paper_experiments.py")))["main"]()
    output = capsys.readouterr().out
    for part in ("Table 5", "Table 6", "Table 7", "Table 8", "Chance", "--unigrams", "Fig. 2"):
        assert part in output
    assert "cannot be compared" in output
    assert "1.00 (326)" in output  # step 7 removed each training example once
