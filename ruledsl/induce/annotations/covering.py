"""Sequential covering, with a cost for each condition, in place of pruning sets."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from ruledsl.core.arrays import Array
from ruledsl.induce.candidates.columns import Candidate
from ruledsl.induce.candidates.matrices import highest
from ruledsl.syntax.tree import Group, Item, Literal, Pattern

BEAM = 8  # first conditions that are refined; more find better pairs, and take longer
MAX_WANTED = 3
MAX_UNWANTED = 4
# The examples that a condition must gain. Higher gives fewer rules, and fewer that fit by chance.
CONDITION_COST = 1.2
WORD_COST = 0.2  # more for each further word of a phrase
NEGATION_COST = 0.5  # more under `not`
VAGUENESS_COST = 0.25  # more for a class or a very short word, which may fit a few rows by chance
CONTEXT_COST = 1.0  # more for another utterance's words

_is_short = re.compile("[ぁ-んa-z]{1,3}").fullmatch


class Conjunction(NamedTuple):
    """Columns that a row must all have, and columns of which it must have none."""

    wanted: tuple[int, ...]
    unwanted: tuple[int, ...] = ()


def condition_costs(columns: Sequence[Candidate]) -> Array:
    """A row for wanted columns, and one for unwanted."""
    extra = [
        WORD_COST * (each.length - 1)
        + CONTEXT_COST * each.is_context
        + VAGUENESS_COST * (not any(map(_is_specific, each.items)))
        for each in columns
    ]
    return np.add.outer([CONDITION_COST, CONDITION_COST + NEGATION_COST], extra)


def _is_specific(item: Item) -> bool:
    if isinstance(item, Group | Pattern):
        return any(map(_is_specific, item.items[:1] if isinstance(item, Group) else item.items))
    return isinstance(item, Literal) and not _is_short(item.text)


class Coverer:
    """A conjunction's profit is the worth of its rows, less the costs of its conditions."""

    def __init__(self, matrix: csr_array) -> None:
        self._rows, self._columns = matrix, matrix.tocsc()

    def with_column(self, has: Array) -> Coverer:
        return Coverer(hstack([self._rows, csr_array(has[:, None])], "csr", self._rows.dtype))

    def simplicity(self, worth: Array) -> float:
        """The share of all that can be gained which the best column gains by itself."""
        return float((worth @ self._columns).max() / max(worth.clip(0).sum(), 1))

    def rows_of(self, rule: Conjunction) -> Array:
        rows = self._having(rule.wanted[0])
        for column in rule.wanted[1:]:
            rows = np.intersect1d(rows, self._having(column), assume_unique=True)
        for column in rule.unwanted:
            rows = np.setdiff1d(rows, self._having(column), assume_unique=True)
        return rows

    def times_covered(self, rules: Iterable[Conjunction]) -> Array:
        times = np.zeros(self._rows.shape[0], int)
        for rule in rules:
            times[self.rows_of(rule)] += 1
        return times

    def cover(self, worth: Array, costs: Array) -> list[Conjunction]:
        """Rules, the best first."""
        rules = self._completed([], worth, costs)
        # Each was fitted before the later ones were known, so it is grown again beside them.
        times = self.times_covered(rules)
        for number, rule in enumerate(rules):
            times[rows := self.rows_of(rule)] -= 1
            left = worth * (times == 0)
            profit = left[rows].sum() - costs[0, rule.wanted].sum() - costs[1, rule.unwanted].sum()
            regrown = (self._refined(seed, left, costs) for seed in rule.wanted)
            rules[number] = max((profit, rule), *regrown)[1]
            times[self.rows_of(rules[number])] += 1
        rules = self._completed(rules, worth, costs)
        # Later rules may have taken over most of an earlier one's rows.
        times = self.times_covered(rules)
        for rule in rules[::-1]:
            rows = self.rows_of(rule)
            if worth[rows] @ (times[rows] == 1) <= costs[0, rule.wanted].sum():
                rules.remove(rule)
                times[rows] -= 1
        return rules

    def _completed(self, rules: list[Conjunction], worth: Array, costs: Array) -> list[Conjunction]:
        left = worth * (self.times_covered(rules) == 0)
        while rule := self.best(left, costs):
            rules = [*rules, rule]
            left[self.rows_of(rule)] = 0
        return rules

    def best(self, worth: Array, costs: Array) -> Conjunction | None:
        gains = np.column_stack([worth.clip(0), -worth.clip(None, 0)])
        won, lost = (self._columns.T @ gains).T
        promise = (won - costs[0]).clip(0) * won / (won + lost + 1)
        seeds = {*highest(promise, BEAM).tolist(), int(np.argmax(won - lost - costs[0]))}
        profit, rule = max(self._refined(seed, worth, costs) for seed in sorted(seeds))
        return rule if profit > 0 else None

    def _refined(self, seed: int, worth: Array, costs: Array) -> tuple[float, Conjunction]:
        """Add the condition that raises the profit most, for as long as one does."""
        rule, spent = Conjunction((seed,)), costs[0, seed]
        while True:
            rows = self.rows_of(rule)
            rows = rows[worth[rows] != 0]
            total = worth[rows].sum()
            if not (worth[rows] < 0).any():
                break
            sums = worth[rows] @ self._rows[rows]
            gains = np.array([sums - total, -sums]) - costs
            gains[[len(rule.wanted) == MAX_WANTED, len(rule.unwanted) == MAX_UNWANTED]] = 0
            negated, column = map(int, np.unravel_index(gains.argmax(), gains.shape))
            if gains[negated, column] <= 0:
                break
            spent += costs[negated, column]
            if negated:
                rule = rule._replace(unwanted=(*rule.unwanted, column))
            else:
                rule = rule._replace(wanted=(*rule.wanted, column))
        return float(total - spent), rule

    def _having(self, column: int) -> Array:
        start, stop = self._columns.indptr[column : column + 2]
        rows: Array = self._columns.indices[start:stop]
        return rows
