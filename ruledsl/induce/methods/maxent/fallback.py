"""A label for out-of-scope text. Its score is the mean of all labels' scores, plus a threshold.

An SVM's scores spread with the length of the text, so a threshold alone would suit only one length.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ruledsl.core.arrays import Array
from ruledsl.induce.candidates.columns import Candidates
from ruledsl.induce.task import Task

LOST = 0.015  # the share of right held-out answers that is given up; higher rejects more text
# Grammatical words alone should get no label, unless that gives up more than `MAX_LOST`.
GRAMMAR_REJECTED, MAX_LOST = 0.8, 0.06
MARGIN = 0.05  # over the highest bias, so that the fallback still wins once weights are rounded


def with_fallback(
    weights: Array, task: Task, found: Candidates, held_out: Sequence[tuple[Array, Array]]
) -> tuple[Array, list[str]]:
    """`weights` are by label and column, the bias first. `held_out` has examples and scores."""
    assert task.fallback is not None
    own = weights.mean(axis=0)
    centred = weights - own
    threshold = float(centred[:, 0].max() + MARGIN)
    if held_out:
        examples, scores = map(np.concatenate, zip(*held_out, strict=True))
        is_right = scores.argmax(axis=1) == task.label_ids[examples]
        if is_right.any():
            leads = (scores.max(axis=1) - scores.mean(axis=1))[is_right]
            threshold = max(threshold, _threshold(centred, found, leads))
    own[0] += threshold
    labels = list(dict.fromkeys([*task.labels, task.fallback]))
    weights = np.pad(weights, ((0, len(labels) - len(weights)), (0, 0)))
    row = labels.index(task.fallback)
    weights[row] = np.maximum(weights[row], 0) + own
    weights[row, 0] = own[0]
    return weights, labels


def _threshold(centred: Array, found: Candidates, leads: Array) -> float:
    """`leads` are how far right held-out answers stood above the mean."""
    grammar = np.flatnonzero(~found.terms.has_content)
    vague = (found.matrix[:, grammar] @ centred[:, 1 + grammar].T + centred[:, 0]).max(axis=1)
    floor = min(np.quantile(vague, GRAMMAR_REJECTED), np.quantile(leads, MAX_LOST))
    return float(max(floor, np.quantile(leads, LOST)))
