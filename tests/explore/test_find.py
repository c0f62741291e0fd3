"""`find`: how a pattern is read, and what is shown of its hits."""

import csv

import pytest
from rich.cells import cell_len

import ruledsl
from tests.cli.support import jsonl, on_terminal, read_until, rows_of
from tests.cli.support import ruledsl as command

CALLS = [
    dict(zip(("dialogue", "speaker", "text"), row, strict=True))
    for row in [
        ("a", "客", "予約を取り消して、別の予約を入れたい"),
        ("a", "店", "ご予約は東京都の店ですね。１，５００円です"),
        ("b", "客", "京都でｸﾚｶは使えますか"),
        ("b", "店", "Credit cards は使えません"),
    ]
]
RULES = """\
(use words)
(class 支払手段 "クレカ" "現金")
(tag 苦情 "取り消す" (speaker "客"))
(topic 場所 "京都" "東京")
(slot 長いもの ("予約" "を"))
((("予約")) 予約の話)
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "calls.jsonl").write_text(jsonl(CALLS), "utf-8")
    (tmp_path / "shop.rules").write_text(RULES, "utf-8")
    (tmp_path / "outer.rules").write_text("(include shop)", "utf-8")


@pytest.mark.parametrize(
    ("pattern", "rules", "expected"),
    [
        ("予約", None, "予約|予約|予約"),
        ("取り消す", None, "取り消し"),
        ("京都", None, "京都"),
        ("クレカ", None, "ｸﾚｶ"),
        ("credit cards", None, "Credit cards"),
        ("金額", None, "１，５００円"),
        ('"金額"', None, ""),
        ('"京都" "東京"', None, "東京|京都"),
        ('("使える" 打消)', None, "使えません"),
        ('(regex "[A-Z][a-z]+")', None, "Credit"),
        ('"予約" (speaker "店")', None, "予約"),
        ('金額 (prev ("取り消す"))', None, "１，５００円"),
        ('("予約")("取り消す")', None, "予約を取り消し"),
        ('(("予約")("取り消す"))', None, "予約を取り消し"),
        ('("別")("入れる") (within 1)', None, ""),
        ('(prev ("京都"))', None, "Credit cards は使えません"),
        ("支払手段", "shop.rules", "ｸﾚｶ"),
        ("(or 支払手段 金額)", "outer.rules", "１，５００円|ｸﾚｶ"),
        ('("予約")', "shop.rules", "予約|予約|予約"),
        ("苦情", "outer.rules", "取り消し"),
        ("場所", "shop.rules", "東京|京都"),
        ("長いもの", "shop.rules", "予約を|予約を"),
        ('"予約" (prev (tagged 苦情))', "shop.rules", "予約"),
        ("京都", "fig2", "京都"),
    ],
)
def test_patterns(pattern, rules, expected):
    hits = ruledsl.find(pattern, CALLS, rules)
    assert "|".join(hit["match"] for hit in hits) == expected
    for hit in hits:
        assert hit["left"] + hit["match"] + hit["right"] == hit["text"]
        assert hit["text"][hit["start"] : hit["end"]] == hit["match"]


def test_values_are_read_against_now():
    (hit,) = ruledsl.find("日付", [{"text": "明日行きます"}], now="2024-04-01")
    assert hit["value"] == "2024-04-02"


def test_the_hits_stand_in_one_column_above_the_count():
    *lines, count = command("find", "予約", "calls.jsonl").stdout.splitlines()
    assert len(lines) == 3 and len({cell_len(line.partition("【")[0]) for line in lines}) == 1
    assert "別の【予約】を入れたい" in lines[1]
    assert count == "3 hits in 2 of 4 utterances, and in 1 of 2 dialogues"


def test_progress_shows_on_the_terminal_that_gets_the_hits():
    with on_terminal("find", "予約", "calls.jsonl") as (_, terminal):
        assert "入れたい" in read_until(terminal, "4 rows", "3 hits")


def test_formats_for_programs():
    done = command("find", "予約", "calls.jsonl", "--format", "jsonl")
    assert rows_of(done.stdout) == ruledsl.find("予約", "calls.jsonl") and "3 hits" in done.stderr
    table = command("find", "予約", "calls.jsonl", "--format", "csv").stdout.splitlines()
    assert [row["line"] for row in csv.DictReader(table)] == ["1", "1", "2"]
    (total,) = rows_of(command("find", "予約", "calls.jsonl", "-c", "--format", "jsonl").stdout)
    assert list(total.values()) == [3, 2, 1, 4, 2]


def test_a_bare_word_says_what_it_leaves_out():
    assert (
        "1 more utterance: '(contains \"京都\")'" in command("find", "京都", "calls.jsonl").stderr
    )
    assert "either of two" in command("find", "京都|東京", "calls.jsonl").stderr
    assert "1 more utterance" in command("find", "CRED", "calls.jsonl").stderr
    assert "read as a class" in command("find", "金額", "calls.jsonl").stderr


def test_users_text_stays_text():
    rows = jsonl([{"text": "=1+1\x1b[2J予約\n{}次", "speaker": "\x07"}])
    hit, _ = command("find", "予約", "-", input=rows).stdout.splitlines()
    assert hit.isprintable() and "{}次" in hit
    assert ",'=1+1" in command("find", "予約", "-", "--format", "csv", input=rows).stdout


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ('("予約" 名司)', "PATTERN:1:7"),
        ('("予約"', "lacks its closing bracket"),
        ('"a") (tag b "c"', "closes a bracket too early"),
        ('(regex "[")', "bad-regex"),
        (" ", "the pattern is empty"),
    ],
)
def test_a_wrong_pattern(pattern, message):
    done = command("find", pattern, "calls.jsonl")
    assert (done.exit_code, done.stdout) == (1, "") and message in done.stderr


def test_a_bad_row_is_reported_and_the_rest_is_searched():
    done = command("find", "予約", "-", input='{"text": "予約"}\n{"text": 5}\n{"text": "予約"}\n')
    assert done.exit_code == 1 and ":2" in done.stderr and "2 hits" in done.stdout
