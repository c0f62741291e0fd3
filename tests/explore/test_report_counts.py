"""`report` in the terminal and in Python, against counting `classify_dialogue`'s results."""

import csv
import random
from collections import Counter
from itertools import combinations, groupby
from pathlib import Path

import pandas as pd
import pytest

import ruledsl
from ruledsl.cli.report import TABLES
from ruledsl.explore.report import report
from tests.cli.support import jsonl, on_terminal, read_until, rows_of
from tests.cli.support import ruledsl as command

RULES = """\
(use words)
(topic 食事 "朝食" "夕食")
(topic 部屋 "部屋")
(topic 送迎 "バス")
(tag 苦情 "ひどい")
(tag 料金 "料金")
(tag 謝罪 "すみません" (prev (tagged 苦情)))
((("ですか")) 質問)
(((文末)) その他)
"""
CALLS = [
    dict(zip(("dialogue", "話者", "month", "text"), row, strict=True))
    for row in [
        ("a", "客", "10月", "もしもし"),
        ("a", "客", "10月", "朝食の料金がひどい"),
        ("a", "担当", "10月", "すみません"),
        ("a", "客", "10月", "部屋は和室ですか"),
        ("b", "客", "9月", "部屋の料金"),
        ("b", "担当", "9月", "はい"),
        ("c", "担当", "", "はい"),
    ]
]
REPORT = ("report", "-r", "calls.rules", "calls.jsonl")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("calls.rules").write_text(RULES, "utf_8")
    Path("calls.jsonl").write_text(jsonl(CALLS), "utf_8")
    return tmp_path


def pick(records, *fields):
    return [tuple(record[field] for field in fields) for record in records]


def random_calls(size, interleaved=False):
    draw = random.Random(size)
    words = ["朝食", "部屋", "ひどい", "料金", "すみません", "ですか", *["はい"] * 4]
    rows = [
        {
            "dialogue": f"d{draw.randrange(size // 9)}",
            "shop": draw.choice("xyz"),
            "text": "、".join(draw.sample(words, 2)),
        }
        for _ in range(size)
    ]
    return rows if interleaved else sorted(rows, key=lambda row: row["dialogue"])


def test_the_summary_as_jsonl():
    result = command(*REPORT, "--format", "jsonl")
    assert (result.exit_code, result.stderr) == (0, "")
    assert pick(rows_of(result.stdout), "kind", "name", "utterances", "dialogues") == [
        ("topic", "部屋", 3, 2),
        ("topic", "食事", 2, 1),
        ("topic", "送迎", 0, 0),
        ("tag", "料金", 2, 2),
        ("tag", "苦情", 1, 1),
        ("tag", "謝罪", 1, 1),
        ("label", "その他", 6, 3),
        ("label", "質問", 1, 1),
    ]


def test_the_digest():
    lines = command(*REPORT, "--by", "month").stdout.replace("█", "").splitlines()
    assert {
        "7 utterances, 3 dialogues, 4 segments",
        "部屋 3 42.9% 2 66.7%",
        "(no topic) 2 28.6% 1 33.3%",
        "(no tag) 4 57.1% 1 33.3%",
        "9月 10月 (empty)",
        "tag 料金 1 1 0",
        "料金 苦情 1 0.500 1 0.500",
        "Uncovered: 3 utterances (42.9%), most often",
        "2 はい",
    } <= {" ".join(line.split()) for line in lines}


@pytest.mark.parametrize(("interleaved", "jobs"), [(False, 1), (True, 1), (False, 2)])
def test_every_table_agrees_with_the_results_over_many_chunks(interleaved, jobs):
    rows = [row | {"padding": "x" * 2000} for row in random_calls(900, interleaved)]
    Path("calls.jsonl").write_text(jsonl(rows), "utf_8")
    made = report("calls.jsonl", "calls.rules", by="shop", jobs=jobs)
    assert len(list(made.counts.log.batches())) > 1 or interleaved
    results = ruledsl.load("calls.rules").classify_dialogue(rows)
    coded = [
        (kind, name, row["shop"], row["dialogue"])
        for row, result in zip(rows, results, strict=True)
        for kind, names in [
            ("label", [result.label]),
            ("tag", result.tags),
            ("topic", [result.topic]),
        ]
        for name in filter(None, names)
    ]

    def tally(width):
        dialogues = Counter(each[:width] for each in {(*each[:width], each[3]) for each in coded})
        return {(*key, n, dialogues[key]) for key, n in Counter(e[:width] for e in coded).items()}

    figures = ("utterances", "dialogues")
    assert set(pick(made.table(), "kind", "name", *figures)) == tally(2) | {("topic", "送迎", 0, 0)}
    assert set(pick(made.table("by"), "kind", "name", "shop", *figures)) == tally(3)
    together = Counter(frozenset(p) for result in results for p in combinations(result.tags, 2))
    pairs = pick(made.table("pairs"), "tag", "with", "utterances")
    assert {frozenset((a, b)): n for a, b, n in pairs if n} == together
    places = sorted(
        (row["dialogue"], r.segment, n)
        for n, (row, r) in enumerate(zip(rows, results, strict=True))
    )
    segments = [(key, [n for *_, n in own]) for key, own in groupby(places, lambda at: at[:2])]
    fields = ("dialogue", "segment", "topic", "utterances", "first_line", "last_line")
    assert sorted(pick(made.table("segments"), *fields)) == [
        (*key, results[own[-1]].topic, len(own), own[0] + 1, own[-1] + 1) for key, own in segments
    ]


def test_dialogues_and_segments():
    made = report(pd.DataFrame(CALLS), "calls.rules", by="month")
    assert pick(made.table("dialogues"), "dialogue", "month", "topics", "料金", "uncovered") == [
        ("a", "10月", "食事 → 部屋", 1, 1),
        ("b", "9月", "部屋", 1, 1),
        ("c", "", "?", 0, 1),
    ]
    texts = ["朝食の料金がひどい", "部屋は和室ですか", "部屋の料金", "はい"]
    assert [segment["text"] for segment in made.table("segments")] == texts
    assert made.table()[3]["by"]["9月"]["utterance_share"] == 1 / 2


def test_rules_that_only_cut_give_segments():
    rules = ruledsl.Rules.from_text('(use words) ((("部屋")) 境界)')
    assert pick(report(CALLS, rules).table("dialogues"), "segments") == [(2,), (1,), (1,)]


def test_a_rule_with_only_clauses_is_no_catch_all():
    rules = ruledsl.Rules.from_text('(((文末)) 応答 (speaker "担当")) (((文末)) その他)')
    assert sum(row["utterances"] for row in report(CALLS, rules).table("uncovered")) == 4


def test_a_column_is_found_by_its_role_and_a_wrong_one_is_named():
    assert {row["話者"] for row in report(CALLS, "calls.rules", by="speaker").table("by")} == {
        "客",
        "担当",
    }
    result = command(*REPORT, "--by", "monht")
    assert (result.exit_code, result.stdout) == (1, "") and "did you mean month" in result.stderr


def test_several_files_are_dialogues():
    for name in "ab":
        Path(f"{name}.txt").write_text("客: 朝食は\n担当: はい\n", "utf_8")
    output = command("report", "-r", "calls.rules", "a.txt", "b.txt", "--format", "jsonl").stdout
    assert ("食事", 4, 2) in pick(rows_of(output), "name", "utterances", "dialogues")


@pytest.mark.parametrize("table", TABLES)
def test_each_table_in_each_format(table):
    def printed(format):
        return command(*REPORT, "--by", "month", "--show", table, "--format", format).stdout

    records = rows_of(printed("jsonl"))
    rows = list(csv.DictReader(printed("csv").splitlines()))
    assert records and [list(row) for row in rows] == [list(record) for record in records]
    assert len(printed("table").splitlines()) == len(records) + 1


def test_a_bad_row_is_reported_and_not_counted():
    Path("calls.jsonl").write_text(jsonl(CALLS) + "{oops\n", "utf_8")
    result = command(*REPORT)
    assert result.exit_code == 1 and "calls.jsonl:8" in result.stderr
    assert result.stdout.startswith("7 utterances")
    with pytest.raises(ruledsl.RuledslError, match=r"calls\.jsonl:8"):
        report("calls.jsonl", "calls.rules")


def test_a_pipe_gives_the_same_counts():
    piped = command("report", "-r", "calls.rules", "-", input=jsonl(CALLS))
    assert piped.stdout == command(*REPORT).stdout


def test_progress_is_shown_on_a_terminal():
    with on_terminal(*REPORT, "-o", "out.xlsx", streams=["stderr"]) as (_, terminal):
        assert "7 rows" in read_until(terminal, "the workbook", "Wrote out.xlsx")


def test_users_text_stays_text_in_the_terminal():
    Path("calls.jsonl").write_text(jsonl([{"text": "\x1b[2J", "\x1b": "\x1b[1m"}]), "utf_8")
    for table in ((), ("--show", "by"), ("--show", "dialogues")):
        result = command(*REPORT, "--by", "\x1b", *table)
        assert "\\u001b" in result.stdout and "\x1b" not in result.output


@pytest.mark.parametrize("target", ["calls.jsonl", "out.csv", "link.html", "no/out.html"])
def test_a_report_never_replaces_data_or_rules(folder, target):
    Path("link.html").symlink_to("calls.rules")
    before = {file: file.read_bytes() for file in folder.iterdir()}
    result = command(*REPORT, "-o", target)
    assert result.exit_code == 1 and "bad-output" in result.stderr
    assert {file: file.read_bytes() for file in folder.iterdir()} == before


SURVEY = [{"text": text} for text in ["部屋が狭い", "ログインできない", "部屋の朝食", "はい"]]


def topic_counts(made):
    return {row["name"]: row["utterances"] for row in made.table() if row["kind"] == "topic"}


def test_no_topic_of_a_list_lasts_into_the_next_row():
    with pytest.warns(UserWarning, match="rows-alone"):
        made = report(SURVEY, "calls.rules")
    assert topic_counts(made) == {"部屋": 1, "食事": 1, "送迎": 0}
    apart = report(SURVEY, ruledsl.Rules.from_text("each-row: (((文末)) 境界)" + RULES))
    assert topic_counts(apart) == topic_counts(made) and not apart.counts.warnings
    assert pick(made.table("dialogues"), "部屋") == [(1,)]
    Path("calls.jsonl").write_text(jsonl(SURVEY), "utf_8")
    assert "--one-dialogue" in command(*REPORT).stderr
    result = command(*REPORT, "--one-dialogue", "--format", "jsonl")
    assert (rows_of(result.stdout)[0]["utterances"], result.stderr) == (4, "")


@pytest.mark.parametrize("fields", [["speaker"], ["start", "end"], ["dialogue"]])
def test_topics_last_through_one_conversation(fields):
    values = "aaaa" if fields == ["dialogue"] else "abab"
    rows = [row | dict.fromkeys(fields, value) for row, value in zip(SURVEY, values, strict=True)]
    made = report(rows, ruledsl.Rules.from_text('(use words) (topic 部屋 "部屋")'))
    assert topic_counts(made) == {"部屋": 4} and not made.counts.warnings


def test_an_unknown_speaker_is_named_once_beside_the_real_ones():
    Path("calls.rules").write_text('(use words) (tag 苦情 "ひどい" (speaker "user"))', "utf_8")
    said = command(*REPORT).stderr
    assert said.count("unknown-speaker") == 1 and "客" in said and "担当" in said


@pytest.mark.parametrize("name", [REPORT, ("words", "calls.jsonl")])
def test_a_second_column_is_wrong_usage(name):
    result = command(*name, "--by", "month", "--by", "話者")
    assert result.exit_code == 2 and "one column" in result.stderr


def test_csv_for_excel():
    assert command(*REPORT, "--format", "csv", "--bom").stdout.startswith("\ufeffkind,")
    assert command(*REPORT, "--bom").exit_code == 2


def test_every_file_is_written_though_nothing_can_be_printed(monkeypatch):
    def closed(*_):
        raise SystemExit(141)

    monkeypatch.setattr("ruledsl.cli.output.Output.write", closed)
    monkeypatch.setattr("ruledsl.cli.terminal.note", closed)
    assert command(*REPORT, "-o", "a.xlsx", "-o", "b.html").exit_code == 141
    assert Path("a.xlsx").exists() and Path("b.html").exists()


def test_what_python_callers_may_give():
    texts = [row["text"] for row in CALLS]
    assert ruledsl.words(pd.Series(texts, name="発言")) == ruledsl.words(CALLS)
    with pytest.raises(ruledsl.RuledslError, match="give utterances as"):
        ruledsl.words(texts)
    for rules in (ruledsl.load("calls.rules"), ruledsl.Rules.from_text(RULES)):
        assert pick(ruledsl.find("食事", CALLS, rules), "line") == [(2,)]
    with pytest.raises(TypeError, match="one column"):
        report(CALLS, "calls.rules", by=["month", "話者"])
    with pytest.raises(TypeError, match="rules must be"):
        report(CALLS, ["calls.rules"])
