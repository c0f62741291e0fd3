"""The engine's dialogue measures against a plain transcription of the method."""

import random
from collections import Counter
from itertools import accumulate
from math import sqrt
from statistics import fmean, pstdev

import pytest

import ruledsl
from ruledsl.runtime.rules import Rules

NOUNS = ["会議", "部屋", "予算", "昼食", "電車", "天気", "書類", "旅行", "写真", "銀行"]
ROUNDING = 1e-9


def cosine(before, after, _earlier):
    left, right = Counter(before), Counter(after)
    size = sqrt(sum(n * n for n in left.values()) * sum(n * n for n in right.values()))
    return sum(left[term] * right[term] for term in left) / size if size else 0


def share_of_new_terms(before, after, earlier):
    terms = before + after
    return len(set(terms) - set(earlier)) / len(terms) if terms else 0


def tile(utterances, method, block, smooth, c):
    score = cosine if method == "block-comparison" else share_of_new_terms

    def terms(start, stop):
        return [term for utterance in utterances[start:stop] for term in utterance]

    gaps = range(block, len(utterances) - block + 1)
    raw = [score(terms(g - block, g), terms(g, g + block), terms(0, g - block)) for g in gaps]
    reach = smooth // 2
    scores = [fmean(raw[max(0, i - reach) : i + reach + 1]) for i in range(len(raw))]
    if not scores:
        return []
    mean, margin = fmean(scores), c * pstdev(scores) + ROUNDING
    if method == "block-comparison":
        return [gap for gap, value in zip(gaps, scores, strict=True) if value < mean - margin]
    return [gap for gap, value in zip(gaps, scores, strict=True) if value > mean + margin]


def random_dialogues(seed):
    generator = random.Random(seed)
    return [
        [generator.choices(NOUNS, k=generator.randint(0, 3)) for _ in range(length)]
        for length in [*range(1, 25), 60]
    ]


def engine_cuts(rules, dialogues):
    texts = ["と".join(terms) + "ですね" for dialogue in dialogues for terms in dialogue]
    starts = list(accumulate(map(len, dialogues), initial=0))[:-1]
    results = rules.results(texts, starts)
    return [
        [row for row in range(len(dialogue)) if results[start + row].label == "境界"]
        for start, dialogue in zip(starts, dialogues, strict=True)
    ]


@pytest.mark.parametrize("method", ["block-comparison", "vocabulary-introduction"])
@pytest.mark.parametrize(
    ("block", "smooth", "c"), [(2, 3, 0.5), (3, 3, 1), (4, 3, 0.5), (1, 1, 0), (2, 5, 1)]
)
def test_measures_equal_the_transcription(method, block, smooth, c):
    rules = Rules.from_text(
        f"""(use words)
        (measure m {method} (terms 名詞) (block {block}) (smooth {smooth}) (c {c}))
        (((文末)) 境界 (holds m))"""
    )
    dialogues = random_dialogues(block)
    expected = [tile(dialogue, method, block, smooth, c) for dialogue in dialogues]
    assert any(expected)
    assert engine_cuts(rules, dialogues) == expected


@pytest.mark.parametrize(
    ("name", "method"),
    [
        ("texttiling-blocks", "block-comparison"),
        ("texttiling-vocabulary", "vocabulary-introduction"),
    ],
)
def test_shipped_files_use_blocks_of_three(name, method):
    dialogues = random_dialogues(0)
    expected = [tile(dialogue, method, 3, 3, 0.5) for dialogue in dialogues]
    assert engine_cuts(ruledsl.load(name), dialogues) == expected


def test_terms_are_base_forms():
    texts = ["読む", "読んだ", "読みます", "読めば", "読まない", "走る", "走った", "走ります"]
    rules = Rules.from_text(
        """(use cues)
        (measure m block-comparison (terms 内容語) (block 1) (smooth 1) (c 0.5))
        (((文末)) 境界 (holds m))"""
    )
    assert [result.turn.text for result in rules.segment(texts) if result.boundary] == ["走る"]
