"""Tags, topics, slots, fields and bad rows through the commands."""

import csv
import io
import json
from pathlib import Path

import pytest

import ruledsl as api
from ruledsl.cli.main import with_files_expanded

from .support import jsonl, rows_of, ruledsl

RULES = """\
(use words)
complaint: (tag 苦情 "遅い" (speaker "客"))
(tag 謝罪なし (tagged 苦情) (not (later ("申し訳"))))
(tag 常連 (field "rank" "gold"))
(topic 食事 "朝食")
fee: (topic 料金 "料金")
pay: (slot 支払 (as card "クレカ"))
"""
DIALOGUE = [("客", "朝食が遅い"), ("担当", "はい"), ("客", "料金はｸﾚｶで")]
ANSWERS = [
    (["苦情", "謝罪なし"], "食事", []),
    ([], "食事", []),
    (["常連"], "料金", [{"name": "支払", "start": 3, "end": 6, "text": "ｸﾚｶ", "value": "card"}]),
]


@pytest.fixture(autouse=True)
def rules(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("main.rules").write_text(RULES, "utf-8")


def log(dialogues=1):
    return [
        {"dialogue": number, "speaker": speaker, "text": text, "rank": "gold" * (turn == 2)}
        for number in range(dialogues)
        for turn, (speaker, text) in enumerate(DIALOGUE)
    ]


def answers(rows):
    return [(row["tags"], row["topic"], row["slots"]) for row in rows]


@pytest.mark.parametrize("command", ["run", "segment"])
@pytest.mark.parametrize("piped", [True, False])
def test_records_gain_tags_topic_and_slots(command, piped):
    Path("log.jsonl").write_text(jsonl(log(2)), "utf-8")
    arguments = [command, "--format", "jsonl", "-" if piped else "log.jsonl"]
    assert answers(rows_of(ruledsl(*arguments, input=jsonl(log(2))).stdout)) == ANSWERS * 2


def test_workers_give_the_same_answers():
    Path("log.jsonl").write_text(jsonl(log(2500)), "utf-8")
    assert answers(api.label_file("main.rules", "log.jsonl", jobs=2)) == ANSWERS * 2500


def test_csv_holds_lists_as_json():
    rows = csv.DictReader(io.StringIO(ruledsl("run", "--format", "csv", input=jsonl(log())).stdout))
    assert [(json.loads(r["tags"]), r["topic"], json.loads(r["slots"])) for r in rows] == ANSWERS


def test_a_file_without_such_statements_adds_no_fields():
    (row,) = rows_of(ruledsl("run", "-r", "fig2", "--format", "jsonl", "--text", "はい").stdout)
    assert list(row) == ["text", "predicted", "rule"]


def test_tables_and_traces_say_why():
    shown = ruledsl("segment", input=jsonl(log())).stdout
    assert all(part in shown for part in ("[食事]", "#謝罪なし", "├── fee", "支払「ｸﾚｶ」= card"))
    assert "苦情  complaint  「遅い」" in ruledsl("run", "--trace", input=jsonl(log())).stdout
    first, _, last = rows_of(
        ruledsl("run", "--trace", "--format", "jsonl", input=jsonl(log())).stdout
    )
    assert (first["reasons"][0]["rule"], last["slot_rules"]) == ("complaint", ["pay"])


def test_prev_does_not_skip_a_bad_row():
    Path("main.rules").write_text('(use words)((("はい")) 同意 (prev ("解約")))', "utf-8")
    Path("log.csv").write_text("speaker,text\n店,解約ですか\n店,別件,です\n客,はい\n", "utf-8")
    result = ruledsl("run", "log.csv", "--format", "jsonl")
    assert [(r["predicted"], "error" in r) for r in rows_of(result.stdout)] == [
        *[(None, False), (None, True), (None, False)]
    ]
    assert result.exit_code == 1 and "log.csv:3" in result.stderr


@pytest.mark.parametrize("clause", ["", '(not (prev ("犬")))'])
def test_too_many_stretches_make_one_bad_row(clause):
    Path("main.rules").write_text(f'(use words)(tag x (regex ".+") {clause})', "utf-8")
    result = ruledsl("run", "--format", "jsonl", input=f"猫\n{'猫と' * 2000}\n鳥\n")
    assert [row["tags"] for row in rows_of(result.stdout)] == [["x"], [], ["x"]]
    assert "too-many-matches" in result.stderr and "<stdin>:2" in result.stderr


@pytest.mark.parametrize("arguments", [["-r", "fig2", "-r", "topics"], ["--now", "2024-02-30"]])
def test_wrong_usage(arguments):
    assert ruledsl("run", *arguments, "--text", "はい").exit_code == 2


def test_on_windows_only_file_names_are_expanded():
    arguments = ["--text", "*", "--text", "~/ですか", "%PATH%", "ma*.rules", "~ですか"]
    assert with_files_expanded(arguments) == [*arguments[:5], "main.rules", "~ですか"]
