import csv
import os

import pytest

from ruledsl.evaluation.request import LABELLING_TABLES
from tests.cli.support import jsonl, rows_of, ruledsl

SHOP = ("eval", "-r", "shop.rules", "orders.jsonl")


def words_of(output):
    return [" ".join(line.split()) for line in output.splitlines()]


def test_the_digest():
    result = ruledsl(*SHOP)
    assert (result.exit_code, result.stderr) == (0, "")
    assert {
        "支払 0.667 0.667 0.667 3",
        "1 支払 (no label)",
        "「いくらですか」",
        "payment 支払 3 3 1",
        "Scores on 5 labelled utterances, 2 labels",
        "shop.rules 0.600 0.231 to 0.882 0.667 4",
        "chance 0.520 - - -",
    } <= set(words_of(result.stdout))


def test_the_scores_open_and_close_the_digest():
    first, *_, last = ruledsl(*SHOP).stdout.splitlines()
    assert first.startswith("Scores on 5") and last == "Accuracy: shop.rules 0.600"
    segments = ruledsl("eval", "--segments", "-r", "cuts.rules", "talks.jsonl").stdout
    assert segments.splitlines()[-1].startswith("F1: cuts.rules ")


def test_occupancy_is_shown_when_asked_for():
    assert "2 to 9 1 0.250 3 0.600" in words_of(ruledsl(*SHOP, "--show", "occupancy").stdout)


@pytest.mark.filterwarnings("always")
def test_a_warning_about_the_data_comes_once(folder):
    (folder / "shop.rules").write_text('(use words) (((文末)) 支払 (field "state" "a"))', "utf_8")
    assert ruledsl(*SHOP, "--html", "page.html").stderr.count("missing-field") == 1


def test_the_default_is_main_rules(folder):
    (folder / "shop.rules").rename("main.rules")
    result = ruledsl("eval", "orders.jsonl")
    assert "Using main.rules" in result.stderr and "payment" in result.stdout


def test_a_segmenting_main_rules_stands_beside_the_shipped_files(folder):
    (folder / "cuts.rules").rename("main.rules")
    scores = rows_of(ruledsl("eval", "--segments", "talks.jsonl", "--format", "jsonl").stdout)
    assert {"main.rules", "topics"} <= {row["system"] for row in scores}


def test_all_segmenters_side_by_side():
    result = ruledsl("eval", "--segments", "--method", "paper", "talks.jsonl")
    scores = result.stdout[result.stdout.index("Scores on 3 dialogues, 6 gaps, 3 with a") :]
    for name in ("paper (learned)", "topics", "kim1", "every gap", "no gap"):
        assert f"\n  {name}  " in scores
    assert "2 folds of whole dialogues (too few for 5)" in scores


@pytest.mark.parametrize("table", LABELLING_TABLES)
@pytest.mark.parametrize("run", [SHOP, ("eval", "--segments", "-r", "cuts.rules", "talks.jsonl")])
def test_each_table_in_each_format(run, table):
    def printed(format):
        return ruledsl(*run, "--show", table, "--format", format).stdout

    records = rows_of(printed("jsonl"))
    rows = list(csv.DictReader(printed("csv").splitlines()))
    assert records and [list(row) for row in rows] == [list(record) for record in records]
    assert len(printed("table").splitlines()) > len(records)


def test_an_empty_table_keeps_its_header(folder):
    (folder / "orders.jsonl").write_text('{"text": "現金", "label": "支払"}', encoding="utf_8")
    output = ruledsl(*SHOP, "--show", "confusions", "--format", "csv").stdout
    assert output == "system,count,gold,predicted\n"


def test_many_rules_and_labels_are_cut_short_and_say_so(folder):
    words = [f"{a}{b}{c}" for a in "abcde" for b in "fghij" for c in "klmnop"]
    rules = "".join(f'((("{word}")) {word})\n' for word in words)
    (folder / "shop.rules").write_text(f"(use words)\n{rules}")
    rows = [{"text": words[n - n % 2], "label": word} for n, word in enumerate(words)]
    (folder / "orders.jsonl").write_text(jsonl(rows))
    output = ruledsl(*SHOP).stdout
    assert len(output.splitlines()) < 80
    assert "15 of 150; --show labels" in output and "15 of 150; --show rules" in output
    assert len(ruledsl(*SHOP, "--show", "rules").stdout.splitlines()) > 150


def test_users_text_stays_text(folder):
    rows = [{"text": "=1+1\x1b[2J\n[red]", "label": "\x1b[31m赤"}]
    (folder / "orders.jsonl").write_text(jsonl(rows), encoding="utf_8")
    result = ruledsl(*SHOP)
    assert "\x1b" not in result.output and "[red]" in result.stdout
    assert "'=1+1" in ruledsl(*SHOP, "--show", "predictions", "--format", "csv").stdout


@pytest.mark.parametrize(
    "extra",
    [
        ("--folds", "3"),
        ("--max-rules", "3"),
        ("--method", "list", "--unigrams"),
        ("--tags", "--segments"),
        ("--show", "names"),
    ],
)
def test_options_that_would_do_nothing_are_wrong_usage(extra):
    assert ruledsl(*SHOP, *extra).exit_code == 2


@pytest.mark.parametrize(
    "target", ["orders.jsonl", "shop.rules", "talks.jsonl", "link.html", "twin.html", "no/a.html"]
)
def test_the_report_never_replaces_data_or_rules(folder, target):
    (folder / "link.html").symlink_to("shop.rules")
    os.link("orders.jsonl", "twin.html")
    before = {file: file.read_bytes() for file in folder.iterdir()}
    result = ruledsl(*SHOP, "--html", target)
    assert (result.exit_code, result.stdout) == (1, "") and "bad-output" in result.stderr
    assert {file: file.read_bytes() for file in folder.iterdir()} == before


def test_the_report_replaces_an_earlier_one(folder):
    (folder / "report.html").write_text("old")
    assert ruledsl(*SHOP, "--html", "report.html").exit_code == 0
    assert "いくらですか" in (folder / "report.html").read_text("utf_8")
