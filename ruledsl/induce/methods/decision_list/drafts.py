"""A rule while it is being fitted, and the penalty on its complexity."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from ruledsl.core.arrays import Array
from ruledsl.induce.methods.decision_list.kernels import LEVEL_SHIFT, NUMBER_SHIFT

NEGATED = 3  # the last part's index, and so the number of others; more allow narrower, longer rules
MAX_PART = 12  # words; more give fewer rules, which are harder to read

# In examples that must be put right to pay for it. Higher gives a shorter, less accurate list.
WORD_COST = 0.0195
RULE_COST = 0.04
NEGATION_FACTOR = 2.5  # nearly every word speaks against a label; lower lets in more by chance
CLEAR_EVIDENCE = 5.0  # the teacher's weight at which a word costs double; higher bars weak ones


@dataclass
class Draft:
    """A rule. A row needs a column of each part that is not empty, but none of the last part."""

    label: int
    parts: list[list[int]]
    number: int
    level: int
    rows: Array = field(init=False)
    net_gain: float = 0

    @property
    def priority(self) -> int:
        return self.level << LEVEL_SHIFT | self.number << NUMBER_SHIFT


class Penalties:
    """A word is cheap where the teacher has it speak for the label or, if negated, against it."""

    def __init__(self, weights: Array, surcharges: Array) -> None:
        """The teacher's `weights` are by column and label, and `surcharges` the other way."""
        evidence = np.stack([weights.T, weights.max(axis=1) - weights.T]).clip(min=1e-3)
        self._factors = np.ascontiguousarray(1 + (CLEAR_EVIDENCE / evidence) ** 2)
        self._factors[1] *= NEGATION_FACTOR
        self._factors[0] *= surcharges
        self._factors[1] *= np.sqrt(surcharges.min(axis=0))
        self.set_unit(1)

    def set_unit(self, unit: float) -> None:
        self._costs = (self._factors * (WORD_COST * unit)).astype(np.float32)
        self._rule_cost = RULE_COST * unit

    def of_columns(self, label: int, index: int) -> Array:
        costs: Array = self._costs[int(index == NEGATED), label]
        return costs

    def of_part(self, label: int, index: int, part: list[int]) -> float:
        return float(sum(map(self.of_columns(label, index).item, part)))

    def of_rule(self, draft: Draft) -> float:
        parts = (self.of_part(draft.label, *each) for each in enumerate(draft.parts) if each[1])
        return self._rule_cost + sum(parts)
