"""`--method maxent` on utterance labels."""

import random
from pathlib import Path

import numpy as np
import pytest

import ruledsl

HELPDESK = Path(__file__).parents[2] / "examples" / "helpdesk.csv"
NOUNS = ["電車", "野菜", "病院", "野球", "写真", "銀行", "天気", "書類"]


def noisy(seed, count):
    """The first noun gives the label four times in five."""
    draw = random.Random(seed)
    rows = []
    for _ in range(count):
        label = draw.choice("abc")
        cue = NOUNS["abc".index(label if draw.random() < 0.7 else draw.choice("abc"))]
        rows.append({"text": f"{cue}の{draw.choice(NOUNS[3:])}", "label": label})
    return rows


def test_probabilities_are_calibrated():
    rules = ruledsl.learn(noisy(0, 600), method="maxent").rules
    unseen = noisy(1, 600)
    results = rules.classify_many([row["text"] for row in unseen])
    accuracy = np.mean(
        [got.label == row["label"] for got, row in zip(results, unseen, strict=True)]
    )
    confidence = np.mean([max(result.probabilities.values()) for result in results])
    assert accuracy > 0.75
    assert confidence == pytest.approx(accuracy, abs=0.05)


def test_order_across_a_gap_is_learned():
    draw = random.Random(0)

    def between(first, last):
        around = ["の".join(draw.sample(NOUNS, 2)) for _ in range(3)]
        return f"{around[0]}と{first}と{around[1]}と{last}と{around[2]}"

    def examples(count):
        pairs = [("犬", "猫"), ("猫", "犬"), ("犬", "鳥"), ("鳥", "猫")] * count
        return [{"text": between(*pair), "label": str(pair == pairs[0])} for pair in pairs]

    rules = ruledsl.learn(examples(50), method="maxent").rules
    assert ruledsl.evaluate(examples(50), rules).systems[0].scores.accuracy > 0.95


def test_the_previous_utterance_tells_like_answers_apart():
    rows = [
        {"dialogue": number, "speaker": speaker, "text": text, "label": label}
        for number, noun in enumerate(NOUNS[:3] * 10)
        for speaker, text, label in [("A", f"{noun}ですか", None), ("B", "はい", noun)]
    ]
    rules = ruledsl.learn(rows, method="maxent").rules
    assert [rules.classify_dialogue([noun, "はい"])[1].label for noun in NOUNS[:3]] == NOUNS[:3]


@pytest.mark.parametrize(("limit", "use"), [(None, None), (1, None), (30, None), (None, "paper")])
def test_a_learned_file_is_clean_repeatable_and_within_its_limit(tmp_path, limit, use):
    first, second = (
        ruledsl.learn(HELPDESK, method="maxent", max_rules=limit, use=use) for _ in "12"
    )
    assert first.text == second.text
    assert limit is None or len(first.rules.names) <= limit
    path = tmp_path / "learned.rules"
    first.save(path)
    assert ruledsl.check(path) == []
    assert ruledsl.run_tests(path).passed


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("examples", "expected"),
    [
        ([("犬", "a"), ("猫", "b")], "ab"),
        ([("犬", "a"), ("犬", "a"), ("犬", "b")], "aaa"),
        ([("", "a"), ("", "b"), ("", "b")], "bbb"),
        ([("犬", "a")] * 5 + [("猫", "b")] * 5 + [("鳥", "c")], "aaaaabbbbbc"),
    ],
    ids=["two-rows", "contradiction", "empty-text", "label-seen-once"],
)
def test_poor_data_gives_sensible_labels(examples, expected):
    rows = [{"text": text, "label": label} for text, label in examples]
    results = ruledsl.learn(rows, method="maxent").rules.classify_many([t for t, _ in examples])
    assert "".join(result.label for result in results) == expected
