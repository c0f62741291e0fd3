"""Putting each label's rules together, as far as the order of the list allows."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ruledsl.induce.linear.softmax import CERTAIN
from ruledsl.induce.methods.decision_list.drafts import Draft
from ruledsl.induce.methods.decision_list.sample import Sample

# The examples' worth of variants that two rules may lose by changing places. Higher gives fewer,
# longer groups, and a less accurate list.
TOLERANCE = 0.02


def grouped_by_label(drafts: Sequence[Draft], sample: Sample) -> list[Draft]:
    """A topological sort of `drafts`, which are in order, that stays with a label while it can."""
    winner, won = np.zeros((2, len(sample.truth)), np.int32)
    for index, draft in reversed(list(enumerate(drafts))):
        winner[draft.rows], won[draft.rows] = index, sample.reward[draft.label, draft.rows]
    labels = np.array([draft.label for draft in drafts])
    waits_for = np.zeros((len(drafts), len(drafts)), bool)
    for index, draft in enumerate(drafts):
        rows = draft.rows[winner[draft.rows] != index]
        loss = np.bincount(winner[rows], won[rows] - sample.reward[draft.label, rows], len(drafts))
        waits_for[index] = loss > TOLERANCE * CERTAIN * sample.rows_per_example
        # A rule keeps its real examples, and one of the same label must not hide it.
        waits_for[index, winner[rows[sample.truth[rows] >= 0]]] = True
        waits_for[index, :index] |= labels[:index] == draft.label

    order: list[int] = []
    waiting = waits_for.sum(axis=1)
    while len(order) < len(drafts):
        ready = np.flatnonzero(waiting == 0)
        same = ready[labels[ready] == labels[order[-1]]] if order else ready
        order.append(int(same[0] if len(same) else ready[0]))
        waiting -= waits_for[:, order[-1]]
        waiting[order[-1]] = -1
    return [drafts[index] for index in order]
