import csv
import io
import json

import pytest

from ruledsl import load
from tests.cli.support import PATIENCE, SHOP, child, jsonl, rows_of, ruledsl

FIG_1 = "終了を押せばいいんですね"
FIG_1_FEATURES = ["サ変名詞", "動態述語", "基本条件形", "OK述語", "疑問助詞", "文末"]


def run(rules, *arguments, input=None):
    return ruledsl("run", "-r", f"{rules}.rules", *arguments, input=input)


def test_the_default_rules_are_main_rules_or_else_fig2(folder):
    shipped = ruledsl("run", "--text", FIG_1)
    assert "fig2" in shipped.stderr and "rule-18" in shipped.stdout
    (folder / "main.rules").write_text(SHOP, encoding="utf_8")
    own = ruledsl("run", "--text", "現金で")
    assert own.stderr == "Using main.rules\n" and "payment" in own.stdout


def test_table():
    rows = [{"id": 7, "text": "現金で"}, {"id": 1234, "text": "どうも"}, {"x": 1, "text": "予約"}]
    assert run("shop", input=jsonl(rows)).stdout.splitlines() == [
        "predicted  rule          id    x  text",
        "支払       payment       7        現金で",
        "-          -             1234     どうも",
        "予約       shop.rules:4        1  予約",
    ]


def test_a_table_shows_a_field_that_first_comes_late():
    rows = [{"text": "あ"}] * 300 + [{"text": "い", "note": "late"}]
    assert run("shop", input=jsonl(rows)).stdout.endswith("note=late  い\n")


def test_jsonl_keeps_the_fields_and_adds_null_where_nothing_matches():
    rows = [{"text": "現金で", "rule": "mine", "n": [1]}, {"text": "どうも"}]
    assert rows_of(run("shop", "--format", "jsonl", input=jsonl(rows)).stdout) == [
        {"text": "現金で", "input_rule": "mine", "n": [1], "predicted": "支払", "rule": "payment"},
        {"text": "どうも", "predicted": None, "rule": None},
    ]


def test_csv_from_a_named_column(folder):
    (folder / "in.csv").write_text('id,質問\n1,"=予約,です"\n', encoding="cp932")
    shown = run("shop", "in.csv", "--text-column", "質問", "--format", "csv").stdout
    assert list(csv.reader(io.StringIO(shown))) == [
        ["id", "質問", "predicted", "rule", "error"],
        ["1", "'=予約,です", "予約", "shop.rules:4", ""],
    ]


@pytest.mark.parametrize("format", ["table", "jsonl", "csv"])
@pytest.mark.parametrize("rules", ["shop", "looks_back", "looks_ahead"])
def test_empty_input_is_no_fault(rules, format):
    result = run(rules, "-", "--format", format, input="")
    assert (result.exit_code, result.stderr) == (0, "")
    assert len(result.stdout.splitlines()) == (format != "jsonl")


def test_each_text_stands_alone_but_lines_are_a_dialogue():
    alone = run("looks_ahead", "--format", "jsonl", "--text", "予約", "--text", "はい")
    assert [row["rule"] for row in rows_of(alone.stdout)] == [None, None]
    lines = run("looks_ahead", "--format", "jsonl", input="予約\nはい\n予約\n\nはい\n")
    assert [row["rule"] for row in rows_of(lines.stdout)] == ["accepted", None, None, None]


@pytest.mark.parametrize("row", [{"text": FIG_1}, {"features": FIG_1_FEATURES}])
def test_trace_adds_features_and_matches(row):
    (traced,) = rows_of(ruledsl("run", "--trace", "--format", "jsonl", input=jsonl([row])).stdout)
    assert (traced["rule"], traced["features"]) == ("rule-18", FIG_1_FEATURES)
    assert [match["class"] for match in traced["matches"]] == ["動態述語", "OK述語"]


def test_a_traced_match_points_into_the_text_as_typed():
    (row,) = rows_of(run("shop", "--trace", "--format", "jsonl", "--text", "ｶｰﾄﾞで").stdout)
    assert row["matches"] == [{"class": "支払手段", "text": "ｶｰﾄﾞ", "start": 0, "end": 4}]


@pytest.mark.parametrize("jobs", ["1", "2"])
@pytest.mark.parametrize("label", ["雨", '"a\\"b"'])
def test_a_long_weighted_trace_has_what_each_result_has(folder, label, jobs):
    text = f'(use words)((("雨")) (weights {label} 2 晴 -1))(((名詞)) (weights 晴 1))'
    (folder / "sky.rules").write_text(text, encoding="utf_8")
    lines = ["雨です", "はい", "空", "雨の日"] * 40
    options = ("--trace", "--format", "jsonl", "--jobs", jobs)
    rows = rows_of(run("sky", *options, input="\n".join(lines)).stdout)
    for row, result in zip(rows, map(load("sky.rules").classify, lines), strict=True):
        assert (row["text"], row["features"]) == (result.turn.text, result.features)
        assert row["probabilities"] == result.probabilities
        assert [(c["rule"], c["weights"]) for c in row["contributions"]] == result.contributions


def test_trace_shows_stretch_rule_source_and_morphemes():
    shown = run("shop", "--trace", "--text", "現金で").stdout
    for part in (
        "【現金】で",
        "shop.rules:3",
        "(((支払手段)) 支払)",
        "支払手段「現金」",
        "普通名詞",
    ):
        assert part in shown


def test_trace_shows_each_weight():
    shown = run("weighted", "--trace", "--text", "では次").stdout
    lines = [line.split() for line in shown.splitlines()]
    assert ["+2.50", "opener", "「では」"] in lines and ["+1.00", "bias"] in lines
    assert ["predicted", "境界", "0.82", "継続", "0.18"] in lines


def test_why_not_names_the_rule_that_won():
    arguments = ("--why-not", "4", "--text", "現金で予約")
    assert run("shop", *arguments).stdout.count("payment") >= 2
    assert "payment" in rows_of(run("shop", "--format", "jsonl", *arguments).stdout)[0]["why_not"]


def test_why_not_sees_the_dialogue():
    shown = run("looks_ahead", "--why-not", "accepted", "--format", "jsonl", input="予約\n否\n")
    assert "next" in rows_of(shown.stdout)[0]["why_not"]


def test_why_not_reads_rules_from_a_pipe():
    with child("run", "-r", "/dev/stdin", "--why-not", "payment", "--text", "現金") as process:
        shown, _ = process.communicate(SHOP.encode(), PATIENCE)
    assert "`payment` fired" in shown.decode()


def test_why_not_suggests_a_rule():
    result = run("shop", "--why-not", "paymnet", "--text", "現金")
    assert result.exit_code == 1 and "did you mean payment" in result.stderr


@pytest.mark.parametrize(
    ("speaker", "warned"), [("user", False), ("USER", False), ("customer", True)]
)
def test_a_speaker_that_never_speaks_is_warned_of(speaker, warned):
    result = run("looks_back", input=jsonl([{"speaker": speaker, "text": "はい"}]))
    assert (result.exit_code, "unknown-speaker" in result.stderr) == (0, warned)


@pytest.mark.parametrize(("rules", "warned"), [("paper", True), ("fig2", False)])
def test_a_file_with_no_rules_is_warned_of(rules, warned):
    result = run(rules, "--text", FIG_1)
    assert (result.exit_code, "no-rules" in result.stderr) == (0, warned)


@pytest.mark.parametrize(
    ("rules", "bad"),
    [
        ("shop.rules", '{"text": '),
        ("looks_back.rules", '{"text": "\\ud800"}'),
        ("looks_ahead.rules", json.dumps({"text": "あ" * 16_001})),
        ("fig2", '{"features": ["謎", "文末"]}'),
    ],
    ids=["json", "surrogate", "long", "feature"],
)
def test_a_bad_row_is_reported_and_the_others_answered(rules, bad):
    good = jsonl([{"text": "現金"}])
    result = ruledsl("run", "-r", rules, "--format", "jsonl", input=f"{good}{bad}\n{good}")
    assert result.exit_code == 1
    assert "<stdin>:2" in result.stderr and "No result for 1 of 3 rows" in result.stderr
    first, middle, last = rows_of(result.stdout)
    assert first["text"] == last["text"] == "現金" and "error" not in first
    assert middle["error"] and middle["predicted"] is None


@pytest.mark.parametrize("arguments", [["-r", "missing.rules", "--text", "あ"], ["missing.txt"]])
def test_a_missing_file_is_named(arguments):
    result = ruledsl("run", *arguments)
    assert (result.exit_code, result.stdout) == (1, "")
    assert "missing." in result.stderr


@pytest.mark.parametrize("command", [["run"], ["run", "--trace"], ["segment", "--trace"]])
def test_what_a_terminal_would_act_on_is_shown_as_text(command):
    nasty = "\x1b[31m[red]\u202e\x9b\n"
    row = {"dialogue": nasty, "speaker": nasty, nasty: [nasty], "text": f"では{nasty}"}
    shown = ruledsl(*command, "-r", "weighted.rules", input=jsonl([row, row])).stdout
    assert not set(shown) & set("\x1b\u202e\x9b")
    assert r"\u001b[31m[red]\u202e\u009b\n" in shown


@pytest.mark.parametrize(
    ("line", "status", "said"),
    [
        ("run shop.rules", 2, "shop.rules is a rule file, not data. Give rules with -r."),
        ("run shop.rules --text はい", 2, "Give rules with -r."),
        ("eval shop.rules calls.csv", 2, "Give rules with -r."),
        ("check shop.rules calls.csv", 2, "is data, not a rule file. Give data with --data."),
        ("diff shop.rules calls.xlsx", 2, "calls.xlsx is data, not a rule file.\n"),
        ("run -r shop.rules 現金は使えますか", 1, "give an utterance with --text"),
    ],
)
def test_an_argument_in_the_wrong_place(line, status, said):
    result = ruledsl(*line.split())
    assert (result.exit_code, result.stdout) == (status, "")
    assert said in result.stderr


@pytest.mark.parametrize("command", ["run -r shop.rules", "segment -r looks_ahead.rules"])
def test_csv_for_excel_starts_with_a_byte_order_mark(command):
    def output(options):
        return ruledsl(*f"{command} {options}".split(), input="現金\n予約\n")

    plain = output("--format csv").stdout_bytes
    assert output("--format csv --bom").stdout_bytes == b"\xef\xbb\xbf" + plain
    assert output("--format jsonl --bom").exit_code == 2


def test_a_trace_leaves_out_the_parts_of_shipped_entries(folder):
    (folder / "ok.rules").write_text("(use words) (((OK述語)(疑問助詞)) x)", "utf-8")
    shown = ruledsl("run", "-r", "ok.rules", "--trace", "--text", "現金でもいいですか").stdout
    assert "基本形  OK述語\n" in shown
    assert "paper:" not in shown
