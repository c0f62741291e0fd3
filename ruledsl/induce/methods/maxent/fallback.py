"""A label for out-of-scope text: its bias beats text with no known word, and falls with each one.

An SVM's scores grow with the length of the text, so a fixed threshold would suit only one length.
"""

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
    """`weights` are by label and column, the bias first. `held_out` has examples and scores."""
    assert task.fallback is not None
    own = np.zeros(weights.shape[1])
    own[0] = weights[:, 0].max() + MARGIN
    if held_out:
        examples, scores = map(np.concatenate, zip(*held_out, strict=True))
        is_right = scores.argmax(axis=1) == task.label_ids[examples]
        if is_right.any():
            own = _thresholds(weights, found, examples[is_right], scores[is_right].max(axis=1))
    labels = list(dict.fromkeys([*task.labels, task.fallback]))
    weights = np.pad(weights, ((0, len(labels) - len(weights)), (0, 0)))
    row = labels.index(task.fallback)
    weights[row] = np.maximum(weights[row], 0) + own
    weights[row, 0] = own[0]
    return weights, labels


def _thresholds(weights: Array, found: Candidates, examples: Array, best: Array) -> Array:
    """The fallback's weights. These held-out `examples` were right, with the scores `best`."""
    terms = found.terms
    grammar = np.flatnonzero(~terms.has_content)
    vague = (found.matrix[:, grammar] @ weights[:, 1 + grammar].T + weights[:, 0]).max(axis=1)
    floor = min(np.quantile(vague, GRAMMAR_REJECTED), np.quantile(best, MAX_LOST))
    own = np.zeros(weights.shape[1])
    own[0] = max(weights[:, 0].max() + MARGIN, floor)

    is_word = terms.has_content & (terms.lengths == 1)
    words = np.flatnonzero(is_word & weights[:, 1 : 1 + len(is_word)].any(axis=0))
    counts = found.matrix[examples][:, words].sum(axis=1)
    if (counts > 0).any():
        needed = (own[0] - best[counts > 0]) / counts[counts > 0]
        own[1 + words] = -max(np.quantile(needed, 1 - LOST), 0)
    return own
