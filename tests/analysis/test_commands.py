import json
from pathlib import Path

import pytest

from ruledsl.analysis.testing import run_tests
from ruledsl.runtime.rules import load
from tests.analysis.generated import source
from tests.cli.support import ruledsl

GOOD = """(use words)
cancel: ((("予約" "を" "取り消す")) 取消 (test "予約を取り消す"))
book: ((("予約")) 予約)
rest: (((文末)) その他)
(test "こんにちは" その他)
"""
HIDDEN = GOOD.replace("(use words)", '(use words) first: ((("予約")) 予約)')


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {"good.rules": GOOD, "hidden.rules": HIDDEN, "broken.rules": "(((無い)) x)"}
    files["data.csv"] = "text,label\n予約を取り消す\x1b[31m,取消\n予約します,予約\n"
    files["features.jsonl"] = '\n{"features": ["無い", "文末"]}\n'
    files["empty.csv"] = "text,label\n"
    files["more.csv"] = "text,label\n予約を取り消した,取消\n"
    for name, text in files.items():
        Path(name).write_text(text, "utf-8")
    return lambda line: ruledsl(*line.split())


@pytest.mark.parametrize(
    ("line", "status", "said"),
    [
        ("check good.rules --strict", 0, "good.rules: no problems"),
        ("check hidden.rules", 0, "hidden.rules: 2 warnings"),
        ("check hidden.rules good.rules --strict", 1, "good.rules: no problems"),
        ("check broken.rules", 1, "error[unknown-name]"),
        ("check missing.rules", 1, "error[no-such-file]"),
        ("check good.rules --data empty.csv", 1, "there are no rows"),
        ("check hidden.rules --data data.csv", 0, "`first` takes 1 utterance that `cancel` gets"),
        ("check fig2 --data features.jsonl", 1, "features.jsonl:2"),
        ("test good.rules", 0, "1 rule with no test:\n  book\n"),
        ("test hidden.rules", 1, "expected `cancel` to fire, but `first` fired"),
        ("test hidden.rules", 1, "morphemes"),
        ("test broken.rules good.rules", 1, "good.rules: 2 tests passed"),
        ("diff good.rules good.rules --exit-code", 0, "equivalent"),
        ("diff good.rules hidden.rules", 0, "`first` was added\n  取消 (cancel) → 予約 (first)"),
        ("diff good.rules hidden.rules --exit-code", 1, "different"),
        ("diff good.rules hidden.rules data.csv", 0, "broken      予約を取り消す"),
        ("diff good.rules good.rules data.csv", 0, "No label changes in the 2 utterances"),
        ("diff good.rules hidden.rules data.csv more.csv", 0, "more.csv:2"),
        ("check hidden.rules --data data.csv --data more.csv", 0, "`first` takes 2 utterances"),
        ("diff good.rules broken.rules", 1, "error[unknown-name]"),
        ("diff good.rules", 2, "Missing argument"),
    ],
)
def test_status_and_message(run, line, status, said):
    result = run(line)
    assert result.exit_code == status
    assert said in result.output
    assert "\x1b" not in result.output


def test_check_as_jsonl(run):
    lines = run("check hidden.rules broken.rules --format jsonl").stdout.splitlines()
    fields = ("code", "severity", "file", "line", "column")
    assert [tuple(json.loads(line)[field] for field in fields) for line in lines] == [
        ("shadowed", "warning", "hidden.rules", 2, 1),
        ("shadowed", "warning", "hidden.rules", 3, 1),
        ("unknown-name", "error", "broken.rules", 1, 4),
    ]


def test_diff_as_jsonl(run):
    output = run("diff hidden.rules good.rules data.csv --format jsonl").stdout
    change, last = map(json.loads, output.splitlines())
    assert (change["line"], change["effect"], change["new"]["rule"]) == (2, "fixed", "cancel")
    assert last["verdict"] == "different"


@pytest.mark.parametrize(
    ("text", "passes"),
    [
        ('(((何)) (weights x 1 y 0) (test "何")) (((文末)) (weights y 5)) (test "何" y)', True),
        ('(((何)) (weights x 1 y 0) (test "犬"))', False),
        ('(((何)) 境界) (test (dialogue "何" "犬") 継続)', True),
        ('(((何)) x) (test "犬" x)', False),
        ('(((文末)) x (next (何)) (test (dialogue "犬" (then "何"))))', True),
        ('(((文末)) x (prev (何)) (test (dialogue "何" "何")) (test "犬"))', False),
        ("(((何 も)) x (test (features 何 も 文末)))", True),
    ],
)
def test_kinds_of_inline_test(text, passes):
    assert run_tests(source(text)).passed == passes


def test_diff_shows_labelled_rows_before_a_crowd_of_others(run):
    Path("new.rules").write_text("(use words) all: (((文末)) x)", "utf-8")
    Path("mixed.csv").write_text("text,label\nはい,\nええ,\n予約します,予約\n", "utf-8")
    lines = run("diff good.rules new.rules mixed.csv").stdout.splitlines()
    assert "予約 (book) → x (all)" in lines[1]
    assert "3 utterances (1 broken, 2 unlabelled)" in lines[-1]


def test_loaded_rules_are_refused_with_advice():
    with pytest.raises(TypeError, match="give its path"):
        run_tests(load("fig2"))
