"""How well predicted boundaries agree with gold ones."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.metrics import precision_recall_fscore_support, precision_score, recall_score

from ruledsl.core.arrays import Array
from ruledsl.evaluation.label_scores import defined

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
    tables = _by_dialogue(truths), _by_dialogue(answers)
    pooled = precision_recall_fscore_support(*tables, average="micro", zero_division=np.nan)
    has_gold, has_predicted = (table.getnnz(axis=1) > 0 for table in tables)
    errors = [found for found in map(window_errors, truths, answers) if found]
    return SegmentScores(
        _mean_over(has_gold | has_predicted, precision_score, tables),
        _mean_over(has_gold, recall_score, tables),
        *map(defined, (*pooled[:3], *(np.mean(errors, axis=0) if errors else (np.nan, np.nan)))),
    )


def _mean_over(
    dialogues: Array, metric: Callable[..., float], tables: Iterable[csr_matrix]
) -> float | None:
    """Finding nothing in a dialogue scores 0, as in the tables of Ogura (2001)."""
    if not dialogues.any():
        return None
    return float(
        metric(*(table[dialogues] for table in tables), average="samples", zero_division=0)
    )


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


def _by_dialogue(boundaries: list[Array]) -> csr_matrix:
    """A row for each dialogue and a column for each gap: scikit-learn's multilabel form."""
    columns = [np.flatnonzero(each) for each in boundaries]
    offsets = np.cumsum([0, *map(len, columns)])
    shape = len(columns), max(2, *map(len, boundaries))  # one column would be read as binary
    return csr_matrix((np.ones(offsets[-1], int), np.concatenate(columns), offsets), shape)
