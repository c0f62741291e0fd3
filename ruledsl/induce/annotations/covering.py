"""Sequential covering (Fürnkranz 1999) with a cost for each condition, in place of pruning sets."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ruledsl.core.arrays import Array
from ruledsl.induce.candidates.matrices import highest

BEAM = 8  # first conditions that are refined; more find better pairs, and take longer
MAX_WANTED = 3
MAX_UNWANTED = 4


class Conjunction(NamedTuple):
    """Columns that a row must all have, and columns of which it must have none."""

    wanted: tuple[int, ...]
    unwanted: tuple[int, ...] = ()


class Coverer:
    """A conjunction's profit is the worth of its rows, less the costs of its conditions."""

    def __init__(self, matrix: csr_array) -> None:
        self._rows, self._columns = matrix, matrix.tocsc()

    def rows_of(self, rule: Conjunction) -> Array:
        rows = self._having(rule.wanted[0])
        for column in rule.wanted[1:]:
            rows = np.intersect1d(rows, self._having(column), assume_unique=True)
        for column in rule.unwanted:
            rows = np.setdiff1d(rows, self._having(column), assume_unique=True)
        return rows

    def cover(self, worth: Array, costs: Array) -> list[Conjunction]:
        """Rules, the best first. `costs` has a row for wanted columns, and one for unwanted."""
        rules: list[Conjunction] = []
        left = worth.copy()
        while rule := self.best(left, costs):
            rules.append(rule)
            left[self.rows_of(rule)] = 0
        return rules

    def best(self, worth: Array, costs: Array) -> Conjunction | None:
        gains = np.column_stack([worth.clip(0), -worth.clip(None, 0)])
        won, lost = (self._columns.T @ gains).T
        promise = (won - costs[0]) * won / (won + lost + 1)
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
