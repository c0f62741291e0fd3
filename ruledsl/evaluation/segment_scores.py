"""How well predicted boundaries agree with gold ones."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ruledsl.core.arrays import Array

SMALLEST_WINDOW = 2


class SegmentScores(NamedTuple):
    """None stands where there is nothing to divide by. Lower is better for the last two."""

    dialogue_precision: float | None  # the mean over dialogues with any boundary, gold or predicted
    dialogue_recall: float | None  # the mean over dialogues with a gold boundary
    precision: float | None  # these three are pooled over all gaps
    recall: float | None
    f1: float | None
    pk: float | None  # these two are means over dialogues longer than their window
    window_diff: float | None


def score_segments(
    gold: Sequence[bool | None], predicted: Sequence[bool] | Array, dialogues: Iterable[range]
) -> SegmentScores:
    """Both say, by row, whether a segment starts there.

    A dialogue's first row is never scored, nor is one whose gold is None.
    """
    gaps = [[row for row in rows[1:] if gold[row] is not None] for rows in dialogues]
    marks = np.array(gold, bool), np.array(predicted, bool)
    truths, answers = ([side[rows] for rows in gaps] for side in marks)
    counts = [(np.sum(a & b), a.sum(), b.sum()) for a, b in zip(truths, answers, strict=True)]
    hits, wanted, given = np.sum(counts, axis=0).tolist()
    errors = [found for found in map(window_errors, truths, answers) if found]
    return SegmentScores(
        # Finding nothing in a dialogue scores 0, as in the tables of Ogura (2001).
        _mean([hit / max(cuts, 1) for hit, true, cuts in counts if true or cuts]),
        _mean([hit / true for hit, true, _ in counts if true]),
        hits / given if given else None,
        hits / wanted if wanted else None,
        2 * hits / (wanted + given) if wanted + given else None,
        _mean([pk for pk, _ in errors]),
        _mean([window_diff for _, window_diff in errors]),
    )


def _mean(values: list[float]) -> float | None:
    return float(np.mean(values)) if values else None


def window_errors(gold: Array, predicted: Array) -> tuple[float, float] | None:
    """Pk and WindowDiff over one dialogue's gaps, or None if no window fits in it."""
    mean_segment = (len(gold) + 1) / (int(gold.sum()) + 1)
    width = max(round(mean_segment / 2), SMALLEST_WINDOW)
    if len(gold) < width:
        return None
    truths, answers = _in_windows(gold, width), _in_windows(predicted, width)
    return float(np.mean((truths > 0) != (answers > 0))), float(np.mean(truths != answers))


def _in_windows(boundaries: Array, width: int) -> Array:
    so_far = np.concatenate([[0], np.cumsum(boundaries)])
    counts: Array = so_far[width:] - so_far[:-width]
    return counts
