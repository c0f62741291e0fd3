"""Local search over the whole list: one rule at a time is taken out, refitted and put back."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from operator import attrgetter

import numpy as np

from ruledsl.core.arrays import Array
from ruledsl.induce.methods.decision_list import kernels
from ruledsl.induce.methods.decision_list.drafts import VETO, Draft, Prices
from ruledsl.induce.methods.decision_list.kernels import LEVEL_SHIFT, LEVELS, MAX_NUMBER, WORTH_MASK
from ruledsl.induce.methods.decision_list.refitting import Refitter, Step
from ruledsl.induce.methods.decision_list.sample import Sample
from ruledsl.induce.methods.decision_list.teacher import CERTAIN

KEPT_CLAIMS = 8
# However many examples there are, a word that puts only a row or two right is there by chance.
MIN_ROWS_PER_EXAMPLE = 15


class Search:
    def __init__(self, sample: Sample, weights: Array, groups: Array, default: int) -> None:
        """`weights` are the teacher's, by column and label. `default` is the last rule's label."""
        self.drafts: list[Draft] = []
        self._sample, self._weights = sample, weights
        self._rng = np.random.default_rng(0)
        self._numbers = iter(range(1, MAX_NUMBER))
        self._top = sample.worth.max(axis=0).astype(np.int32)
        self._held = sample.worth[default].astype(np.int32)
        self._claims = np.repeat(self._held[:, None], KEPT_CLAIMS, axis=1)
        self._prices = Prices(weights)
        self._refitter = Refitter(sample, groups, self._held, self._prices)

    def set_markup(self, markup: float) -> None:
        rows = max(self._sample.rows_per_example, MIN_ROWS_PER_EXAMPLE)
        self._prices.set_unit(markup * rows * CERTAIN)

    def add_rules(self, attempts: int) -> None:
        """Each is grown from a telling word of a row that the list gets wrong."""
        for row in islice(self._mistakes(), attempts):
            label, columns = int(self._sample.worth[:, row].argmax()), self._sample.rows.row(row)
            appeal = self._weights[columns, label] * (0.5 + self._rng.random(len(columns)))
            parts = [[int(columns[appeal.argmax()])], *([] for _ in range(VETO))]
            level = max(self._held[row] >> LEVEL_SHIFT, self._rng.integers(LEVELS // 2, LEVELS))
            draft = Draft(label, parts, MAX_NUMBER, int(level))
            self._refitter.refit(draft, self._refitter.regrow, [*range(1, VETO + 1), 0])
            if self._pays(draft) and (number := next(self._numbers, 0)):
                draft.number = number
                self._insert(draft)

    def regrow_rules(self) -> None:
        self._refit_rules(self._refitter.regrow)

    def prune_rules(self) -> None:
        self._refit_rules(self._refitter.prune)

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

    def _refit_rules(self, step: Step) -> None:
        drafts, self.drafts = sorted(self.drafts, key=attrgetter("profit")), []
        for draft in drafts:
            self._release(draft)
            self._refitter.refit(draft, step, range(VETO + 1))
            if self._pays(draft):
                self._insert(draft)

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
        draft.profit = self._profit(draft)
        if draft.profit <= 0:
            return False
        backing = draft.rows[self._sample.truth[draft.rows] == draft.label]
        return bool((self._held[backing] < draft.priority).any())

    def _profit(self, draft: Draft) -> float:
        held = self._held[draft.rows]
        changes = self._sample.worth[draft.label][draft.rows] - (held & WORTH_MASK)
        return int(changes[held < draft.priority].sum()) - self._prices.of_rule(draft)
