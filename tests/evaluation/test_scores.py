from itertools import accumulate, pairwise

import numpy as np
import pytest
import segeval
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from ruledsl.evaluation.label_scores import accuracy_interval, chance_accuracy, score_labels
from ruledsl.evaluation.occupancy import occupancy
from ruledsl.evaluation.segment_scores import score_segments, window_errors


def test_labels_that_are_never_predicted_never_gold_or_missing():
    scores = score_labels(["a", "a", "a", "b", None, "c"], ["a", "a", "x", "a", "y", None])
    assert scores.accuracy == approx(2 / 5)
    assert scores.labels == [
        ("a", approx(2 / 3), approx(2 / 3), approx(2 / 3), 3),
        ("b", None, 0, 0, 1),
        ("c", None, 0, 0, 1),
        ("x", 0, None, 0, 0),
    ]
    assert scores.macro_f1 == approx(2 / 9)
    assert scores.confusions == [("a", "x", [2]), ("b", "a", [3]), ("c", None, [5])]


def test_chance_is_the_sum_of_squared_shares():
    assert chance_accuracy(["a", "a", "a", "b", None]) == 9 / 16 + 1 / 16


def test_the_interval_is_wilsons():
    assert accuracy_interval(np.arange(100) < 80) == approx((0.7112, 0.8666), abs=1e-4)


def test_the_interval_keeps_its_confidence_when_errors_cluster_in_dialogues():
    random, dialogues = np.random.default_rng(0), np.repeat(np.arange(50), 20)
    samples = [random.random(1000) < random.beta(1.4, 0.6, 50)[dialogues] for _ in range(200)]

    def coverage(groups):
        intervals = (accuracy_interval(right, groups) for right in samples)
        return np.mean([low <= 0.7 <= high for low, high in intervals])

    assert coverage(dialogues) > 0.9 > 0.7 > coverage(None)


def test_occupancy_gives_the_papers_table_6():
    frequencies = [161] + [10] * 8 + [2] * 10 + [7] * 2 + [1] * 23
    bands = occupancy(frequencies, 298)
    assert [(round(b.occupancy, 2), round(b.application, 2)) for b in bands] == [
        (0.20, 0.81),
        (0.27, 0.11),
        (0.52, 0.08),
        (0, 0),
    ]


def score(*dialogues):
    """Each dialogue is its gold and predicted rows: 1 a boundary, 0 none, ? unknown."""
    gold, predicted = ("".join(side) for side in zip(*dialogues, strict=True))
    edges = accumulate((len(rows) for rows, _ in dialogues), initial=0)
    marks = {"1": True, "0": False, "?": None}
    return score_segments(
        [marks[m] for m in gold],
        [marks[m] for m in predicted],
        [range(*e) for e in pairwise(edges)],
    )


def masses(gaps):
    return np.diff([0, *np.flatnonzero(gaps) + 1, len(gaps) + 1]).tolist()


@given(
    st.lists(st.tuples(st.booleans(), st.booleans()), min_size=2, max_size=60), st.integers(0, 40)
)
def test_pk_and_window_diff_are_segevals(gaps, quiet):
    gold, predicted = np.array(gaps + [(False, False)] * quiet).T
    sides = masses(predicted), masses(gold)
    expected = float(segeval.pk(*sides)), float(segeval.window_diff(*sides))
    assert window_errors(gold, predicted) == approx(expected)


def test_means_weigh_dialogues_and_pooling_weighs_gaps():
    scores = score(("01010", "01111"), ("0100", "0100"), ("0110", "0000"), ("000", "000"))
    assert scores.dialogue_precision == approx((1 / 2 + 1 + 0) / 3)
    assert scores.dialogue_recall == approx((1 + 1 + 0) / 3)
    assert (scores.precision, scores.recall, scores.f1) == approx((3 / 5, 3 / 5, 3 / 5))


def test_first_utterances_and_unknown_gaps_are_not_scored():
    assert score(("101?0", "00110")) == score(("0010", "1010")) == (1, 1, 1, 1, 1, 0, 0)


def test_dialogues_too_short_for_a_window_leave_the_others_as_they_are():
    assert score(("00100", "01000"), ("0", "1"), ("00", "00")) == score(("00100", "01000"))


@pytest.mark.parametrize(
    ("dialogue", "expected"),
    [
        (("0", "0"), (None,) * 7),
        (("01", "01"), (1, 1, 1, 1, 1, None, None)),
        (("000", "000"), (None,) * 5 + (0, 0)),
        (("000", "010"), (0, None, 0, None, 0, 1, 1)),
    ],
)
def test_what_cannot_be_divided_is_none(dialogue, expected):
    assert score(dialogue) == expected
