"""Local search over the whole list: one rule at a time is taken out, refitted and put back."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import reduce
from operator import and_, attrgetter, or_
from random import Random

import numpy as np

from ruledsl.arrays import Array
from ruledsl.induce.decision_list import kernels
from ruledsl.induce.decision_list.kernels import LEVEL_SHIFT, LEVELS, NUMBER_SHIFT, WORTH_MASK
from ruledsl.induce.decision_list.sample import Sample
from ruledsl.induce.decision_list.settings import S
from ruledsl.induce.decision_list.teacher import CERTAIN

VETO = 3  # the index of the last part, and so the number of the others
KEPT_CLAIMS = 8
MAX_NUMBER = (1 << LEVEL_SHIFT - NUMBER_SHIFT) - 1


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


class Search:
    def __init__(self, sample: Sample, weights: Array, groups: Array, default: int) -> None:
        """`weights` are the teacher's, by column and label."""
        self.drafts: list[Draft] = []
        self._sample, self._weights = sample, weights
        self._random, self._rng = Random(0), np.random.default_rng(0)
        self._numbers = iter(range(1, MAX_NUMBER))
        self._unit = CERTAIN * max(sample.rows_per_example, S.unit)

        worth = sample.worth
        self._top = worth.max(axis=0).astype(np.int32)
        plausible = np.packbits(worth > (self._top * 0.3).astype(np.uint8), 1, "little")
        # Sampling these two apart keeps a rare label's rows from being missed.
        self._strata = np.stack([plausible, ~plausible], axis=1).view(np.uint64)
        self._all = ~np.zeros(sample.columns.shape[1], np.uint64)
        self._held = worth[default].astype(np.int32)
        self._claims = np.repeat(self._held[:, None], KEPT_CLAIMS, axis=1)
        self._space = kernels.Workspace(
            *sample.rows,
            sample.columns,
            groups,
            self._held,
            np.empty(len(groups), np.float32),
            np.empty(len(groups), np.int64),
            np.empty((S.cap + 64, 2), np.int32),
        )
        self._row_buffer = np.empty(len(self._held), np.int32)
        self._level_buffer = np.empty(LEVELS, np.int64)
        self._chosen = np.empty(S.room, np.int64)

        # A word is cheap where the teacher has it speak for the label, or in a veto against it.
        evidence = np.stack([weights.T, weights.max(axis=1) - weights.T])
        self._doubts = np.ascontiguousarray(1 + (S.pw / np.maximum(evidence, 1e-3)) ** 2)
        self.set_price(1)

    def set_price(self, price: float) -> None:
        self._costs = (self._doubts * (S.lam * self._unit * price)).astype(np.float32)
        self._rule_cost = S.rho * self._unit * price

    def add_rules(self, attempts: int) -> None:
        for _, row in zip(range(attempts), self._mistakes(), strict=False):
            label, columns = int(self._sample.worth[:, row].argmax()), self._sample.rows.row(row)
            appeal = self._weights[columns, label] * (0.5 + self._rng.random(len(columns)))
            level = max(
                int(self._held[row] >> LEVEL_SHIFT) + 1, self._random.randrange(128, LEVELS)
            )
            parts = [[int(columns[appeal.argmax()])], *([] for _ in range(VETO))]
            draft = Draft(label, parts, MAX_NUMBER, min(level, LEVELS - 1))
            self._refit(draft, [*range(1, VETO + 1), 0])
            if self._pays(draft) and (number := next(self._numbers, 0)):
                draft.number = number
                self._insert(draft)

    def refit_rules(self) -> None:
        drafts, self.drafts = sorted(self.drafts, key=attrgetter("profit")), []
        for draft in drafts:
            self._release(draft)
            self._refit(draft, range(VETO + 1))
            if self._pays(draft):
                self._insert(draft)

    def keep_best(self, count: int) -> None:
        """In a few steps, since a rule's profit rises when its understudy goes."""
        while (surplus := len(self.drafts) - count) > 0:
            for draft in self.drafts:
                self._release(draft)
                draft.profit = self._profit(draft)
                self._claim(draft)
            self.drafts.sort(key=attrgetter("profit"), reverse=True)
            for _ in range(min(surplus, max(surplus // 2, count // 10, 1))):
                self._release(self.drafts.pop())

    def _mistakes(self) -> Iterator[int]:
        """Rows where the list falls short, the worst likelier first, unless mended meanwhile."""
        regret = self._top - (self._held & WORTH_MASK)
        rows = np.flatnonzero((regret > CERTAIN / 10) & (np.diff(self._sample.rows.offsets) > 0))
        for row in rows[np.argsort(-regret[rows] * self._rng.random(len(rows)))].tolist():
            if self._top[row] - (self._held[row] & WORTH_MASK) > regret[row] / 2:
                yield row

    def _insert(self, draft: Draft) -> None:
        self.drafts.append(draft)
        self._claim(draft)

    def _claim(self, draft: Draft) -> None:
        worth = self._sample.worth[draft.label]
        kernels.claim(draft.rows, worth, draft.priority, self._claims, self._held)

    def _release(self, draft: Draft) -> None:
        kernels.release(draft.rows, draft.priority, self._claims, self._held)

    def _pays(self, draft: Draft) -> bool:
        """A rule must also be right about a real example, which it will quote."""
        if draft.profit <= 0:
            return False
        backing = draft.rows[self._sample.truth[draft.rows] == draft.label]
        return not S.real or bool((self._held[backing] < draft.priority).any())

    def _profit(self, draft: Draft) -> float:
        held = self._held[draft.rows]
        changes = self._sample.worth[draft.label][draft.rows] - (held & WORTH_MASK)
        cost = sum(self._cost(draft, index, part) for index, part in enumerate(draft.parts))
        return int(changes[held < draft.priority].sum()) - cost - self._rule_cost

    def _cost(self, draft: Draft, index: int, part: list[int]) -> float:
        costs = self._costs[int(index == VETO), draft.label]
        return sum(map(costs.item, part))

    def _refit(self, draft: Draft, indexes: Iterable[int]) -> None:
        passing = {i: self._passing(i, part) for i, part in enumerate(draft.parts) if part}
        tried_empty = False
        for index in indexes:
            others = [bits for other, bits in passing.items() if other != index]
            if index != VETO and not draft.parts[index] and tried_empty:
                continue
            if index == VETO and not others:
                continue
            pool = reduce(and_, others) if others else self._all
            part = self._best_part(draft, index, pool)
            draft.parts[index] = part
            if part:
                passing[index] = self._passing(index, part)
            else:
                passing.pop(index, None)
                tried_empty |= index != VETO

        count = kernels.list_rows(reduce(and_, passing.values()), self._row_buffer)
        draft.rows = self._row_buffer[:count].copy()
        worth, pull = self._sample.worth[draft.label], S.pull * self._unit / LEVELS
        draft.level = kernels.best_level(draft.rows, worth, self._held, pull, self._level_buffer)
        draft.profit = self._profit(draft)

    def _best_part(self, draft: Draft, index: int, pool: Array) -> list[int]:
        """For the rows that the other parts let through: the old part, a regrown one, or none."""
        old, sign = draft.parts[index], -1 if index == VETO else 1
        worth, priority = self._sample.worth[draft.label], draft.priority
        new = [column for column in old if len(old) > 1 and self._random.random() < S.keep]
        count = kernels.cover(
            self._space,
            pool & ~self._union(new) if new else pool.copy(),
            self._strata[draft.label],
            worth,
            priority,
            sign,
            self._costs[int(index == VETO), draft.label],
            int(self._space.groups[new[0]]) if new and sign > 0 else -1,
            self._chosen[len(new) :],
        )
        new += self._chosen[len(new) : len(new) + count].tolist()

        def profit(part: list[int]) -> float:
            bits = self._passing(index, part)
            gain = kernels.gain(pool, bits, worth, self._held, priority, 1, 0.0)
            return gain - self._cost(draft, index, part)

        is_needed = index != VETO and not any(draft.parts[:index] + draft.parts[index + 1 : VETO])
        is_rival = set(new) != set(old) and (new or not is_needed)
        best = new if is_rival and profit(new) > profit(old) else old
        if best and index != VETO and not is_needed:
            floor = -self._cost(draft, index, best)
            if (
                kernels.gain(pool, ~self._union(best), worth, self._held, priority, 1, floor)
                > floor
            ):
                return []
        return best

    def _union(self, part: list[int]) -> Array:
        union: Array = reduce(or_, map(self._sample.columns.__getitem__, part))
        return union

    def _passing(self, index: int, part: list[int]) -> Array:
        if not part:
            return self._all
        return ~self._union(part) if index == VETO else self._union(part)
