"""A label for out-of-scope text: it has only a bias, which every other label must beat."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ruledsl.core.arrays import Array
from ruledsl.induce.candidates.columns import Candidates
from ruledsl.induce.task import Task

LOST = 0.012  # the share of right held-out answers that is given up; higher rejects more text
# Grammatical words alone should get no label, unless that gives up more than `MAX_LOST`.
GRAMMAR_REJECTED, MAX_LOST = 0.9, 0.1
MARGIN = 0.05  # over the highest bias, so that the fallback still wins once weights are rounded


def with_fallback(
    weights: Array, task: Task, found: Candidates, held_out: Sequence[tuple[Array, Array]]
) -> tuple[Array, list[str]]:
    """`weights` are by label and column, the bias first. `held_out` has scores and right labels."""
    assert task.fallback is not None
    threshold = weights[:, 0].max() + MARGIN
    right = [scores.max(axis=1)[scores.argmax(axis=1) == gold] for scores, gold in held_out]
    if sum(map(len, right)):
        grammar = np.flatnonzero(~found.terms.has_content)
        vague = (found.matrix[:, grammar] @ weights[:, 1 + grammar].T + weights[:, 0]).max(axis=1)
        low, high = np.quantile(np.concatenate(right), [LOST, MAX_LOST])
        threshold = max(threshold, np.clip(np.quantile(vague, GRAMMAR_REJECTED), low, high))
    labels = list(dict.fromkeys([*task.labels, task.fallback]))
    weights = np.pad(weights, ((0, len(labels) - len(weights)), (0, 0)))
    weights[labels.index(task.fallback), 0] = threshold
    return weights, labels
