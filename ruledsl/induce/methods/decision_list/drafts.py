"""A rule while it is being fitted, and what its words cost."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from ruledsl.core.arrays import Array
from ruledsl.induce.methods.decision_list.kernels import LEVEL_SHIFT, NUMBER_SHIFT

VETO = 3  # the index of the last part, and so the number of the others
MAX_PART = 12

# In examples that must be put right to pay for it.
WORD_COST = 0.017
RULE_COST = 0.04
VETO_MARKUP = 2.0  # nearly every word speaks against a label, so more do by chance
CLEAR_EVIDENCE = 7.0  # a word with this weight from the teacher costs double, a weaker one more


@dataclass
class Draft:
    """A rule. A row must have a column of each part that is not empty, and none of the veto."""

    label: int
    parts: list[list[int]]
    number: int
    level: int
    rows: Array = field(init=False)
    profit: float = 0

    @property
    def priority(self) -> int:
        return self.level << LEVEL_SHIFT | self.number << NUMBER_SHIFT


class Prices:
    """A word is cheap where the teacher has it speak for the label or, in a veto, against it."""

    def __init__(self, weights: Array) -> None:
        """`weights` are the teacher's, by column and label."""
        evidence = np.stack([weights.T, weights.max(axis=1) - weights.T]).clip(min=1e-3)
        self._doubts = np.ascontiguousarray(1 + (CLEAR_EVIDENCE / evidence) ** 2)
        self._doubts[1] *= VETO_MARKUP
        self.set_unit(1)

    def set_unit(self, unit: float) -> None:
        self._costs = (self._doubts * (WORD_COST * unit)).astype(np.float32)
        self._rule_cost = RULE_COST * unit

    def of_columns(self, label: int, index: int) -> Array:
        costs: Array = self._costs[int(index == VETO), label]
        return costs

    def of_part(self, label: int, index: int, part: list[int]) -> float:
        return float(sum(map(self.of_columns(label, index).item, part)))

    def of_rule(self, draft: Draft) -> float:
        parts = (self.of_part(draft.label, *each) for each in enumerate(draft.parts) if each[1])
        return self._rule_cost + sum(parts)
