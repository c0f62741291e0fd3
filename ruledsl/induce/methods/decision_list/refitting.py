"""Fitting one rule to the rows as the rest of the list leaves them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import reduce
from operator import and_, or_
from random import Random

import numpy as np

from ruledsl.core.arrays import Array
from ruledsl.induce.methods.decision_list import kernels
from ruledsl.induce.methods.decision_list.drafts import MAX_PART, VETO, Draft, Prices
from ruledsl.induce.methods.decision_list.sample import Sample

KEPT_SHARE = 0.6  # of a part's words, from which it is grown again
PLAUSIBLE = 0.3  # of the best label's worth
DRAWN_ROWS = 128  # from which the gains of all words are estimated

# Gives a part anew, from the draft, the part's index and the rows that the others let through.
Step = Callable[[Draft, int, Array], list[int]]


class Refitter:
    def __init__(self, sample: Sample, groups: Array, held: Array, prices: Prices) -> None:
        """`held` is each row's highest claim, which the caller keeps up to date."""
        self._sample, self._held, self._prices = sample, held, prices
        self._random = Random(0)
        floor = (sample.worth.max(axis=0) * PLAUSIBLE).astype(np.uint8)
        plausible = np.packbits(sample.worth > floor, axis=1, bitorder="little")
        # Drawing from these two apart keeps a rare label's rows from being missed.
        self._strata = np.stack([plausible, ~plausible], axis=1).view(np.uint64)
        self._all = ~np.zeros(sample.columns.shape[1], np.uint64)
        self._space = kernels.Workspace(
            *sample.rows,
            sample.columns,
            groups,
            held,
            estimates=np.empty(len(groups), np.float32),
            shortlist=np.empty(len(groups), np.int64),
            drawn=np.empty((DRAWN_ROWS + 64, 2), np.int32),
        )
        self._rows = np.empty(len(held), np.int32)
        self._level_gains = np.empty(kernels.LEVELS, np.int64)
        self._chosen = np.empty(MAX_PART, np.int64)

    def refit(self, draft: Draft, step: Step, indexes: Iterable[int]) -> None:
        """Takes the step on each of these parts in turn, and then finds the rule's place."""
        passing = {i: self._passing(i, part) for i, part in enumerate(draft.parts) if part}
        has_spare = False
        for index in indexes:
            if has_spare and index != VETO and not draft.parts[index]:
                continue
            others = [bits for other, bits in passing.items() if other != index]
            part = step(draft, index, reduce(and_, others) if others else self._all)
            if not part:
                passing.pop(index, None)
                has_spare = True
            elif part != draft.parts[index]:
                passing[index] = self._passing(index, part)
            draft.parts[index] = part

        count = kernels.list_rows(reduce(and_, passing.values()), self._rows)
        draft.rows = self._rows[:count].copy()
        worth, pull = self._sample.worth[draft.label], self._sample.rows_per_example
        draft.level = kernels.best_level(draft.rows, worth, self._held, pull, self._level_gains)

    def regrow(self, draft: Draft, index: int, pool: Array) -> list[int]:
        """The best of the old part, one grown again from some of its words, and none."""
        old = draft.parts[index]
        kept = [column for column in old if len(old) > 1 and self._random.random() < KEPT_SHARE]
        new = self._extended(draft, index, pool, kept)
        is_optional = index == VETO or sum(map(bool, draft.parts[:VETO])) > bool(old)
        best = old
        if set(new) != set(old) and (new or is_optional):
            best = max(old, new, key=lambda part: self._profit(draft, index, pool, part))
        if best and is_optional and index != VETO:
            floor = -self._prices.of_part(draft.label, index, best)
            if self._gain(draft, pool, ~self._union(best), 1, floor) > floor:
                return []
        return best

    def prune(self, draft: Draft, index: int, pool: Array) -> list[int]:
        """The part without the words that add less than they cost."""
        part, costs = draft.parts[index], self._prices.of_columns(draft.label, index)
        for column in draft.parts[index][::-1]:
            rest = [other for other in part if other != column]
            if rest or index == VETO:
                left = pool & ~self._union(rest) if rest else pool
                added = self._gain(draft, left, self._sample.columns[column], _sign(index))
                part = part if added > costs[column] else rest
        return part

    def _extended(self, draft: Draft, index: int, pool: Array, part: list[int]) -> list[int]:
        room = self._chosen[len(part) :]
        count = kernels.cover(
            self._space,
            pool & ~self._union(part) if part else pool.copy(),
            self._strata[draft.label],
            self._sample.worth[draft.label],
            draft.priority,
            _sign(index),
            self._prices.of_columns(draft.label, index),
            int(self._space.groups[part[0]]) if part and index != VETO else -1,
            room,
        )
        return [*part, *room[:count].tolist()]

    def _profit(self, draft: Draft, index: int, pool: Array, part: list[int]) -> float:
        gain = self._gain(draft, pool, self._passing(index, part), 1)
        return gain - self._prices.of_part(draft.label, index, part)

    def _gain(self, draft: Draft, pool: Array, bits: Array, sign: int, floor: float = 0.0) -> int:
        worth = self._sample.worth[draft.label]
        return kernels.gain(pool, bits, worth, self._held, draft.priority, sign, floor)

    def _union(self, part: list[int]) -> Array:
        union: Array = reduce(or_, map(self._sample.columns.__getitem__, part))
        return union

    def _passing(self, index: int, part: list[int]) -> Array:
        if not part:
            return self._all
        return ~self._union(part) if index == VETO else self._union(part)


def _sign(index: int) -> int:
    return -1 if index == VETO else 1
