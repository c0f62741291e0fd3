"""Scoring tags, slots, and the cuts that topics make."""

import csv
import random

import pytest
from pytest import approx
from sklearn.metrics import precision_recall_fscore_support

import ruledsl
from ruledsl.evaluation.request import ANNOTATING_TABLES
from tests.cli.support import rows_of
from tests.cli.support import ruledsl as command
from tests.evaluation.samples import CODED, TALKS
from tests.evaluation.test_eval_command import words_of
from tests.evaluation.test_evaluate import pick

COUNTS = ("name", "right", "false", "missed")


def test_tags_by_name_and_overall():
    evaluation = ruledsl.evaluate(CODED, "codes.rules", tags=True)
    assert pick(evaluation.table("names"), *COUNTS, "precision", "recall") == [
        ("料金", 1, 0, 1, 1, 1 / 2),
        ("感謝", 0, 0, 1, None, 0),
        ("苦情", 1, 1, 0, 1 / 2, 1),
    ]
    assert pick(evaluation.table(), "system", "precision", "recall", "macro_f1", "exact") == [
        ("codes.rules", 2 / 3, 1 / 2, approx(4 / 9), 1 / 4),
        ("majority", 1 / 2, 1 / 2, approx(2 / 9), 1 / 4),
    ]
    assert pick(evaluation.table("rules"), "line", "hits", "errors") == [
        (2, 2, 1),
        (3, 1, 0),
        (4, 1, 0),
    ]


def test_tag_scores_are_scikit_learns():
    draw, words = random.Random(0), ["red", "green", "blue"]
    gold, given = ([[draw.random() < 0.4 for _ in words] for _ in range(60)] for _ in "ab")
    rows = [
        {"text": " ".join(w for w, has in zip(words, said, strict=True) if has)}
        | dict(zip(words, map(int, truth), strict=True))
        for truth, said in zip(gold, given, strict=True)
    ]
    text = "(use words)" + "".join(f'(tag {word} "{word}")' for word in words)
    scores = ruledsl.evaluate(rows, ruledsl.Rules.from_text(text), tags=True).systems[0].scores
    micro, macro = (
        precision_recall_fscore_support(gold, given, average=each) for each in ("micro", "macro")
    )
    assert (scores.precision, scores.recall, scores.f1) == approx(micro[:3])
    assert scores.macro_f1 == approx(macro[2])


def test_a_slot_needs_the_exact_span_and_any_gold_value():
    evaluation = ruledsl.evaluate(CODED, "codes.rules", slots=True)
    assert pick(evaluation.table("names"), *COUNTS, "wrong_values") == [
        ("場所", 1, 1, 1, 0),
        ("支払", 1, 1, 1, 1),
    ]
    assert pick(evaluation.table("errors"), "line", "outcome", "stretch", "value") == [
        (3, "false", "京都", None),
        (3, "missed", "京都駅", None),
        (4, "false", "カード", "card"),
        (4, "missed", "カード", "debit"),
    ]
    spans = [{"text": "カード", "plan": "paid", "slots": [{"name": "支払", "start": 0, "end": 3}]}]
    assert ruledsl.evaluate(spans, "codes.rules", slots=True).systems[0].scores.f1 == 1


def test_the_digest_of_both():
    result = command("eval", "-r", "codes.rules", "coded.jsonl", "--tags", "--slots")
    assert (result.exit_code, result.stderr) == (0, "")
    assert {
        "Scores on 4 utterances with 4 tags and 4 slots",
        "codes.rules --tags 0.667 0.500 0.571 0.444 0.250 3",
        "codes.rules --slots 0.500 0.500 0.500 0.500 0.500 2",
        "苦情 0.500 1.000 0.667 1 1 0 0",
        "4 missed 支払 カード debit - 😀東京でカード",
    } <= set(words_of(result.stdout))


@pytest.mark.parametrize("table", ANNOTATING_TABLES)
def test_each_table_in_each_format(table):
    def printed(format):
        run = ("eval", "-r", "codes.rules", "coded.jsonl", "--tags", "--slots")
        return command(*run, "--show", table, "--format", format).stdout

    records = rows_of(printed("jsonl"))
    rows = list(csv.DictReader(printed("csv").splitlines()))
    assert records and [list(row) for row in rows] == [list(record) for record in records]
    assert len(printed("table").splitlines()) > len(records)


def test_topics_are_scored_as_segments():
    text = '(use words)\n(topic 天気 "晴れ")\nlunch: (topic 食事 "昼" "カレー")\n(topic 旅 "旅行")'
    evaluation = ruledsl.evaluate(TALKS, ruledsl.Rules.from_text(text), segments=True)
    assert pick(evaluation.table(), "precision", "recall", "rules")[0] == (1, 1 / 3, 3)
    assert pick(evaluation.table("rules"), "rule", "label", "matches", "hits")[1] == (
        *("lunch", "食事"),
        *(2, 1),
    )


@pytest.mark.parametrize("text", ["明日", "4月2日"])
def test_dates_need_to_know_when_they_were_said(text):
    rules = ruledsl.Rules.from_text("(use values) (slot 日 日付)")
    slot = {"name": "日", "start": 0, "end": len(text), "value": "2024-04-02"}
    rows = [{"text": text, "slots": [slot]}] * 2

    def outcome(rows, **options):
        evaluation = ruledsl.evaluate(rows, rules, slots=True, **options)
        return evaluation.systems[0].scores.f1, [each.code for each in evaluation.warnings]

    assert outcome(rows) == (0, ["no-now"])
    assert outcome(rows, now="2024-04-01") == (1, [])
    assert outcome([row | {"now": "2024-04-01"} for row in rows]) == (1, [])


def test_a_name_that_the_data_lacks_is_warned_of():
    rules = ruledsl.Rules.from_text('(use words) (tag 苦情等 "遅い")')
    (warning,) = ruledsl.evaluate(CODED, rules, tags=True).warnings
    assert (warning.code, warning.hint) == ("unknown-tag", "did you mean 苦情?")


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (CODED, {"rules": "shop.rules", "tags": True}, "no tag statement"),
        (CODED, {"rules": "codes.rules"}, "--tags or --slots"),
        (TALKS, {"rules": "codes.rules", "slots": True}, 'no column "slots"'),
    ],
)
def test_refusals(data, options, message):
    with pytest.raises(ruledsl.RuledslError, match=message):
        ruledsl.evaluate(data, **options)
