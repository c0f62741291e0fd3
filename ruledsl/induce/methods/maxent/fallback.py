"""A label for out-of-scope text: a rival that every other label must beat by a threshold.

Scores grow with the length of the text, so a threshold alone would suit only one length.
"""

from __future__ import annotations

import numpy as np

from ruledsl.core.arrays import Array
from ruledsl.induce.candidates.columns import Candidates
from ruledsl.induce.methods.maxent.weights import BIAS
from ruledsl.induce.task import Task

# Where the rival stands between a rule's mean weight and its highest. Higher rejects more text
# whose words speak for different labels, and less that has only a few weak words.
RIVAL_SHARE = 0.15
LOST = 0.012  # the share of right held-out answers that is given up; higher rejects more text
# Grammatical words alone should get no label, unless that gives up more than `MAX_LOST`.
GRAMMAR_REJECTED, MAX_LOST = 0.8, 0.06
MARGIN = 0.05  # over the highest bias, so that the fallback still wins once weights are rounded


def over_rival(weights: Array) -> Array:
    """`weights` are by rule and label. These are what is left after the rival's are taken off."""
    mean, highest = weights.mean(axis=1, keepdims=True), weights.max(axis=1, keepdims=True)
    rest: Array = weights - (mean + RIVAL_SHARE * (highest - mean))
    return rest


def with_fallback(
    weights: Array, task: Task, found: Candidates, leads: Array
) -> tuple[Array, list[str]]:
    """The weights and the labels. `leads` are how far right held-out answers beat the rival."""
    assert task.fallback is not None
    rest = over_rival(weights)
    threshold = float(rest[BIAS].max() + MARGIN)
    if len(leads):
        grammar = np.flatnonzero(~found.terms.has_content)
        vague = (found.matrix[:, grammar] @ rest[1 + grammar] + rest[BIAS]).max(axis=1)
        floor = min(np.quantile(vague, GRAMMAR_REJECTED), np.quantile(leads, MAX_LOST))
        threshold = max(threshold, floor, np.quantile(leads, LOST))
    rival = (weights - rest)[:, 0]
    labels = list(dict.fromkeys([*task.labels, task.fallback]))
    weights = np.pad(weights, ((0, 0), (0, len(labels) - len(task.labels))))
    own = weights[:, labels.index(task.fallback)]
    own[:] = np.maximum(own, 0) + rival
    own[BIAS] = rival[BIAS] + threshold
    return weights, labels
