"""Fitting one rule to the rows as the rest of the list leaves them."""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce
from operator import and_, or_

import numpy as np

from ruledsl.core.arrays import Array
from ruledsl.induce.methods.decision_list import kernels
from ruledsl.induce.methods.decision_list.drafts import MAX_PART, NEGATED, Draft, Penalties
from ruledsl.induce.methods.decision_list.sample import Sample

PLAUSIBLE = 0.3  # of a row's best reward; higher makes the first stratum smaller and purer
DRAWN_ROWS = 128  # from which all words' gains are estimated; more are surer, and slower


class Refitter:
    def __init__(self, sample: Sample, groups: Array, top_key: Array, penalties: Penalties) -> None:
        """`top_key` is each row's highest key, which the caller keeps up to date."""
        self._sample, self._top_key, self._penalties = sample, top_key, penalties
        floor = (sample.reward.max(axis=0) * PLAUSIBLE).astype(np.uint8)
        plausible = np.packbits(sample.reward > floor, axis=1, bitorder="little")
        # Stratified sampling keeps a rare label's rows from being missed.
        self._strata = np.stack([plausible, ~plausible], axis=1).view(np.uint64)
        self._all = ~np.zeros(sample.columns.shape[1], np.uint64)
        self._space = kernels.Workspace(
            *sample.rows,
            sample.columns,
            groups,
            top_key,
            estimates=np.empty(len(groups), np.float32),
            shortlist=np.empty(len(groups), np.int64),
            drawn=np.empty((DRAWN_ROWS + 64, 2), np.int32),
        )
        self._rows = np.empty(len(top_key), np.int32)
        self._level_gains = np.empty(kernels.LEVELS, np.int64)
        self._chosen = np.empty(MAX_PART, np.int64)

    def refit(self, draft: Draft, indexes: Iterable[int]) -> None:
        """Regrows each of these parts in turn, and then finds the rule's place."""
        passing = {i: self._passing(i, part) for i, part in enumerate(draft.parts) if part}
        has_spare = False
        for index in indexes:
            if has_spare and index != NEGATED and not draft.parts[index]:
                continue
            others = [bits for other, bits in passing.items() if other != index]
            part = self._regrow(draft, index, reduce(and_, others) if others else self._all)
            if not part:
                passing.pop(index, None)
                has_spare = True
            elif part != draft.parts[index]:
                passing[index] = self._passing(index, part)
            draft.parts[index] = part

        draft.rows = self._rows_passing(passing.values())
        reward, shrinkage = self._sample.reward[draft.label], self._sample.rows_per_example
        draft.level = kernels.best_level(
            draft.rows, reward, self._top_key, shrinkage, self._level_gains
        )

    def rows_of(self, draft: Draft) -> Array:
        return self._rows_passing(
            self._passing(*each) for each in enumerate(draft.parts) if each[1]
        )

    def _rows_passing(self, parts: Iterable[Array]) -> Array:
        return self._rows[: kernels.list_rows(reduce(and_, parts), self._rows)].copy()

    def _regrow(self, draft: Draft, index: int, pool: Array) -> list[int]:
        """The better of the old part and one that is grown anew on the rows of `pool`."""
        count = kernels.cover(
            self._space,
            pool.copy(),
            self._strata[draft.label],
            self._sample.reward[draft.label],
            draft.priority,
            -1 if index == NEGATED else 1,
            self._penalties.of_columns(draft.label, index),
            self._chosen,
        )
        old, new = draft.parts[index], self._chosen[:count].tolist()
        is_optional = index == NEGATED or sum(map(bool, draft.parts[:NEGATED])) > bool(old)
        if set(new) == set(old) or not (new or is_optional):
            return old
        return max(old, new, key=lambda part: self._net_gain(draft, index, pool, part))

    def _net_gain(self, draft: Draft, index: int, pool: Array, part: list[int]) -> float:
        reward, bits = self._sample.reward[draft.label], self._passing(index, part)
        gain = kernels.gain(pool, bits, reward, self._top_key, draft.priority, 1)
        return gain - self._penalties.of_part(draft.label, index, part)

    def _passing(self, index: int, part: list[int]) -> Array:
        if not part:
            return self._all
        union: Array = reduce(or_, map(self._sample.columns.__getitem__, part))
        return ~union if index == NEGATED else union
