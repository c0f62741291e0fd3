import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest

import ruledsl
from ruledsl.features import tokens

LINES = (Path(__file__).parents[2] / "examples" / "dialogues.txt").read_text("utf-8").splitlines()


def answers(results):
    return [(result.label, result.rule, result.matches) for result in results]


def test_rules_and_results_pickle():
    rules = ruledsl.load("topics")
    results = rules.classify_dialogue(LINES[:20])
    assert answers(pickle.loads(pickle.dumps(rules)).classify_dialogue(LINES[:20])) == answers(
        results
    )
    assert answers(pickle.loads(pickle.dumps(results))) == answers(results)


def test_threads_share_rules(both_modes):
    rules = ruledsl.load("topics")
    parts = [LINES[start : start + 12] for start in range(0, 96, 6)]
    expected = [answers(rules.segment(part)) for part in parts]
    tokens.forget_vocabulary()
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda part: answers(rules.segment(part)), parts)) == expected


def test_one_utterance_with_many_matches_leaves_no_memory_held():
    rules = ruledsl.Rules.from_text(f"(use words) ((({'名詞 ' * 60})) x)")
    text = "犬猫" * 5000
    rules.classify(text[:10] + "。" * 10_000)  # starts numba
    tracemalloc.start()
    label = rules.classify(text).label
    held, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert label == "x" and held < peak / 3


def test_every_form_of_utterance_is_accepted():
    rules = ruledsl.Rules.from_text('(use words)((("はい")) yes (speaker "7"))')
    turns = [("7", "はい"), {"speaker": 7, "text": "はい"}, ruledsl.Turn("はい", "７"), "はい"]
    assert [result.label for result in rules.classify_many(iter(turns))] == ["yes"] * 3 + [None]
    assert rules.classify_many([]) == rules.classify_dialogue([]) == []


def test_context_stays_in_the_dialogue_that_a_mapping_names():
    rules = ruledsl.Rules.from_text('(use words) r: (((文末)) 境界 (prev ("か" 文末)))')
    log = [
        (1, "いいですか"),
        (2, "どうですか"),
        (None, "はい"),
        (2, "はい"),
        ("1", "はい"),
        (2, "ええ"),
    ]
    rows = [{"dialogue": dialogue, "text": text} for dialogue, text in log]
    labels = [result.label for result in rules.classify_dialogue(iter(rows))]
    assert labels == [None, None, None, "境界", "境界", None]
    assert [result.segment for result in rules.segment(rows)] == [1, 1, 1, 2, 2, 2]
    always = ruledsl.Rules.from_text("r: (((文末)) 境界)")
    assert [result.rule for result in always.segment(rows)] == [None] * 3 + ["r"] * 3

    rows[4]["text"] = "あ" * 16_001
    with pytest.raises(ruledsl.RuledslError, match="utterance:5:"):
        rules.segment(rows)


@pytest.mark.parametrize(
    "wrong", ["one text", [None], [float("nan")], pd.DataFrame({"text": ["a"]})]
)
def test_what_is_no_list_of_utterances_is_refused(wrong):
    with pytest.raises(TypeError, match="utterance"):
        ruledsl.load("fig2").classify_many(wrong)


def test_one_turn_and_two_utterances_are_not_confused():
    rules = ruledsl.load("fig2")
    with pytest.raises(TypeError, match="classify_many"):
        rules.classify(["はい", "いいえ"])
    with pytest.raises(TypeError, match="one turn"):
        ruledsl.DialogueStream(rules).feed(("客", "はい"))


def test_rules_without_boundaries_cannot_segment():
    with pytest.raises(ruledsl.RuledslError, match="境界"):
        ruledsl.load("fig2").segment(["はい"])


def test_every_public_name_can_be_imported():
    assert all(getattr(ruledsl, name).__name__ == name for name in ruledsl.__all__)
