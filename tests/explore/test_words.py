"""`words`, against counts that can be checked by eye."""

import csv
import json
import math

import pytest
from scipy.stats import chi2_contingency

import ruledsl
from ruledsl.cli.words import PARTS_OF_SPEECH
from ruledsl.explore import terms, word_counts
from tests.cli.support import jsonl, rows_of
from tests.cli.support import ruledsl as command

CALLS = [
    dict(zip(("dialogue", "話者", "text"), row, strict=True))
    for row in [
        ("a", "客", "朝食と夕食、とくに朝食が気になります"),
        ("a", "店", "朝食は七時です"),
        ("a", "客", "駐車場は"),
        ("b", "客", "子どもの朝食はありますか"),
        ("b", "店", "子供の分もあります"),
        ("b", "客", "駐車場を使いました"),
    ]
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "calls.jsonl").write_text(jsonl(CALLS), "utf-8")
    (tmp_path / "meals.rules").write_text('(use words) (topic 食事 "朝食")', "utf-8")


def counts(records):
    return {each["word"]: (each["count"], each["utterances"]) for each in records}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("新幹線とバリアフリーについて", "新幹線 バリアフリー"),
        ("キャッシュレス決済の使い方", "キャッシュレス決済 使い方"),
        ("スマートフォンの安全性", "スマートフォン 安全性"),
        ("Wi-FiとJR線", "Wi-Fi JR線"),
        ("ご予算とお金", "予算 お金"),
        ("誕生日は水曜日です", "誕生日 水曜日"),
        ("今度京都旅行に行きます", "今度 京都旅行 行く"),
        ("2名様で10時半に", ""),
        ("朝食 夕食", "朝食 夕食"),
        ("高かったので見てみます", "高い 見る"),
        ("はい、よろしくお願いします", ""),
        ("I don't have my card's PIN", "card PIN"),
        ("", ""),
    ],
)
def test_what_counts_as_a_word(text, expected):
    assert {each["word"] for each in ruledsl.words([{"text": text}])} == set(expected.split())


def test_no_compound_runs_into_the_next_row():
    assert counts(ruledsl.words([{"text": "電話"}, {"text": "番号"}])).keys() == {"電話", "番号"}


def test_counts_spellings_and_examples():
    found = ruledsl.words("calls.jsonl")
    assert list(counts(found).items())[:1] == [("朝食", (4, 3))]
    assert found[0]["share"] == 0.5 and found[0]["keyness"] is None
    (child,) = (each for each in found if "子供" in each["spellings"])
    assert (child["count"], set(child["spellings"])) == (2, {"子供", "子ども"})
    assert all(each["example"] in [row["text"] for row in CALLS] for each in found)
    assert counts(ruledsl.words(CALLS, pos="verb"))["使う"] == (1, 1)
    assert "朝食" not in counts(ruledsl.words(CALLS, pos="verb"))
    english = ruledsl.words([{"text": "Cards, cards and a card"}, {"text": "my cards"}])
    assert counts(english) == {"cards": (4, 2)}
    assert len(ruledsl.words([{"text": "写真を撮る"}, {"text": "写真を取る"}], pos="verb")) == 2


def test_keyness_is_the_log_likelihood_ratio():
    found = ruledsl.words(CALLS, by="speaker", sort="keyness")
    assert (found[0]["group"], found[0]["word"]) == ("客", "駐車場")
    test = chi2_contingency([[2, 2], [0, 2]], correction=False, lambda_="log-likelihood")
    assert math.isclose(found[0]["keyness"], test.statistic, abs_tol=0.05)
    assert len(ruledsl.words(CALLS, by="speaker", top=1)) == 2


def test_uncovered_rows_are_those_of_the_report():
    found = ruledsl.words(CALLS, "meals.rules", uncovered=True)
    assert "朝食" not in counts(found) and counts(found)["駐車場"] == (2, 2)
    uncovered = ruledsl.report(CALLS, "meals.rules").table("uncovered")
    assert found[0]["share"] == 2 / len(uncovered)
    assert {each["group"] for each in ruledsl.words(CALLS, "meals.rules", by="topic")} == {"食事"}


def test_a_long_log_gives_the_sum_of_its_parts(tmp_path, monkeypatch):
    monkeypatch.setattr(word_counts, "MOST_PENDING", 5)
    rows = [row | {"dialogue": f"{row['dialogue']}{n}"} for n in range(1500) for row in CALLS]
    (tmp_path / "long.jsonl").write_text(jsonl(rows), "utf-8")
    for options in ({"by": "話者"}, {"rules": "meals.rules", "uncovered": True}):
        once, often = ruledsl.words(CALLS, **options), ruledsl.words("long.jsonl", **options)
        assert [(r["word"], 1500 * r["count"], r["example"]) for r in once] == [
            (r["word"], r["count"], r["example"]) for r in often
        ]


def test_the_command_gives_the_same_records():
    assert PARTS_OF_SPEECH == terms.PARTS_OF_SPEECH
    expected = ruledsl.words(CALLS, by="話者")
    arguments = ("words", "calls.jsonl", "--by", "話者")
    assert rows_of(command(*arguments, "--format", "jsonl").stdout) == expected
    table = list(csv.DictReader(command(*arguments, "--format", "csv").stdout.splitlines()))
    assert [json.loads(row["spellings"]) for row in table] == [r["spellings"] for r in expected]
    assert "話者 客: 4 utterances of 6" in command(*arguments).stdout


def test_users_text_stays_text():
    rows = jsonl([{"text": "=朝食\x1b[31m", "team": "@\x1b]0;x"}])
    assert "\x1b" not in command("words", "-", "--by", "team", input=rows).stdout
    shown = command("words", "-", "--by", "team", "--format", "csv", input=rows).stdout
    assert "'=朝食" in shown and "'@" in shown


def test_a_bad_row_is_reported_and_not_counted(tmp_path):
    (tmp_path / "bad.jsonl").write_text(jsonl(CALLS) + '{"text": 5}\n', "utf-8")
    done = command("words", "bad.jsonl", "--format", "jsonl")
    assert done.exit_code == 1 and "bad.jsonl:7" in done.stderr
    assert rows_of(done.stdout) == ruledsl.words(CALLS)
    with pytest.raises(ruledsl.RuledslError, match=r"bad\.jsonl:7"):
        ruledsl.words("bad.jsonl")


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (("--by", "month"), 1, 'no column "month"'),
        (("--sort", "keyness"), 2, "needs --by"),
        (("-r", "meals.rules"), 2, "--uncovered"),
        (("-r", "meals.rules", "--by", "label"), 1, "gives no label"),
    ],
)
def test_wrong_requests(arguments, status, message):
    done = command("words", "calls.jsonl", *arguments)
    assert (done.exit_code, done.stdout) == (status, "") and message in done.stderr


def test_one_speakers_words():
    own = [row for row in CALLS if row["話者"] == "店"]
    assert ruledsl.words(CALLS, speaker="店") == ruledsl.words(own) != ruledsl.words(CALLS)
    rules = ruledsl.Rules.from_text('(use words) (tag 車 "駐車場")')
    uncovered = ruledsl.words(CALLS, rules, uncovered=True, speaker="店")
    assert uncovered == ruledsl.words(own, rules, uncovered=True)
    result = command("words", "-", "--speaker", "user", input=jsonl(CALLS))
    assert result.exit_code == 1 and "the speakers are: 客, 店" in result.stderr
