import pandas as pd
import pytest
from pytest import approx

import ruledsl
from ruledsl.evaluation.folds import split
from ruledsl.features.vocabulary import Vocabulary
from tests.cli.support import WEIGHTED
from tests.evaluation.samples import ORDERS, TALKS

QUESTIONS = [
    {"text": text.format(noun), "label": label}
    for noun in ("画面", "文字", "表", "図")
    for text, label in (
        ("{}を消したい", "ゴール"),
        ("{}はどこですか", "属性値"),
        ("{}です", "信念"),
    )
]


def pick(records, *fields):
    return [tuple(record[field] for field in fields) for record in records]


def test_a_rule_file_beside_the_baselines():
    evaluation = ruledsl.evaluate(pd.DataFrame(ORDERS), "shop.rules")
    assert pick(evaluation.table(), "system", "accuracy", "rules") == [
        ("shop.rules", 3 / 5, 4),
        ("majority", 3 / 5, None),
        ("chance", approx(13 / 25), None),
    ]
    assert pick(evaluation.table("rules"), "rule", "line", "matches", "hits", "errors") == [
        ("payment", 3, 3, 3, 1),
        ("booking", 4, 2, 1, 0),
        ("hidden", 5, 1, 0, 0),
        ("idle", 6, 0, 0, 0),
    ]
    assert pick(evaluation.table("confusions"), "gold", "predicted", "examples") == [
        ("予約", "支払", [ORDERS[3]["text"]]),
        ("支払", None, ["いくらですか"]),
    ]
    assert pick(evaluation.table("occupancy"), "occupancy", "application") == [
        (0, 0),
        (1 / 4, 3 / 5),
        (1 / 4, 1 / 5),
        (2 / 4, 0),
    ]


def test_a_method_predicts_each_row_with_rules_learned_without_it():
    data = [*QUESTIONS, {"text": "すみません", "label": "対話開始"}]
    evaluation = ruledsl.evaluate(data, "fig2", "paper", folds=2)
    dataset, expected = evaluation.dataset, {}
    for training, held_out in split(dataset, 2).folds:
        rules = ruledsl.learn(training, method="paper").rules
        expected |= {row: rules.classify(dataset.turns[row]).label for row in held_out}
    assert dict(enumerate(evaluation["paper"].predicted)) == expected
    assert evaluation["paper"].scores.accuracy == approx(12 / 13)
    assert evaluation["fig2"].scores.accuracy == 1


def test_options_reach_the_learners():
    evaluation = ruledsl.evaluate(
        QUESTIONS, methods=["paper", "c45"], folds=2, max_rules=1, unigrams=True
    )
    assert pick(evaluation.table(), "system", "rules")[:2] == [("paper --unigrams", 1), ("c45", 1)]


def test_learning_with_a_users_own_words(folder):
    (folder / "own.rules").write_text('(word 図表 "表" "図")', encoding="utf_8")
    data = [row | {"label": str(row["text"][0] in "表図")} for row in QUESTIONS]
    evaluation = ruledsl.evaluate(data, methods="paper", folds=2, use="own.rules")
    assert all("図表" in file.rules.semantic_words for file in evaluation["paper"].files)


def test_progress_names_each_fold():
    stages = []
    ruledsl.evaluate(QUESTIONS, methods="paper", folds=2, progress=lambda s, *_: stages.append(s))
    assert {"paper, fold 1 of 2", "paper, fold 2 of 2"} <= {s.split(":")[0] for s in stages}


@pytest.mark.parametrize("rules", ["cuts.rules", WEIGHTED.replace("では", "ところで")])
def test_segments_beside_every_gap_and_no_gap(rules):
    rules = rules if rules == "cuts.rules" else ruledsl.Rules.from_text(rules)
    scores = ruledsl.evaluate(TALKS, rules, segments=True).table()
    assert pick(scores, "system")[1:] == [("every gap",), ("no gap",)]
    assert pick(scores, "dialogue_precision", "dialogue_recall", "f1") == [
        (3 / 4, 3 / 4, approx(2 / 3)),
        (1 / 2, 1, approx(2 / 3)),
        (0, 0, 0),
    ]


def test_the_shipped_segmenters_share_one_tokenisation(monkeypatch):
    parsed, tokenise = [], Vocabulary.tokenise
    monkeypatch.setattr(
        Vocabulary, "tokenise", lambda self, lines: parsed.extend(lines) or tokenise(self, lines)
    )
    names = {system.name for system in ruledsl.evaluate(TALKS, segments=True).systems}
    assert {"topics", "kim2", "texttiling-blocks", "tagged-markers", "no gap"} <= names
    assert not names & {"fig2", "cues", "ogura-features"}
    assert sum("明日は会議です" in text for text in parsed) == 1


def test_a_file_named_as_a_baseline_keeps_its_own_scores(folder):
    (folder / "shop.rules").rename("majority")
    evaluation = ruledsl.evaluate(ORDERS, "majority")
    assert (evaluation["majority"].kind, evaluation["majority (2)"].kind) == ("rules", "baseline")


def test_rules_for_other_data_are_warned_of():
    rules = ruledsl.Rules.from_text('(((文末)) 支払い (speaker "user"))')
    warnings = ruledsl.evaluate(ORDERS, rules).warnings
    assert [warning.code for warning in warnings] == ["unknown-label", "unknown-speaker"]
    assert warnings[0].hint == "did you mean 支払?"
    assert not ruledsl.evaluate(ORDERS, "shop.rules").warnings


def test_a_misspelt_feature_is_reported_at_its_row():
    rows = [("a", "文末"), ("b", "動態術語"), ("a", "文末")]
    data = [{"dialogue": name, "features": [feature], "label": "x"} for name, feature in rows]
    with pytest.raises(ruledsl.RuledslError) as raised:
        ruledsl.evaluate(data, "fig2")
    assert [problem.span.line for problem in raised.value.diagnostics] == [2]


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (ORDERS, {}, "nothing to score"),
        (ORDERS, {"methods": "lost"}, "did you mean list"),
        (ORDERS, {"methods": "c45", "unigrams": True}, "ablation"),
        (ORDERS, {"methods": "paper", "folds": 1}, "at least 2"),
        (TALKS, {"rules": "cuts.rules"}, "give --tags, --slots or --segments"),
        (TALKS, {"rules": "shop.rules", "segments": True}, "no-boundary-label"),
        (TALKS[:1], {"segments": True}, "no-examples"),
    ],
)
def test_refusals(data, options, message):
    with pytest.raises(ruledsl.RuledslError, match=message):
        ruledsl.evaluate(data, **options)
