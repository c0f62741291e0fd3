"""Local search over the whole list: one rule at a time is taken out, refitted and put back."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice
from operator import attrgetter

import numpy as np

from ruledsl.core.arrays import Array
from ruledsl.induce.linear.softmax import CERTAIN
from ruledsl.induce.methods.decision_list import kernels
from ruledsl.induce.methods.decision_list.drafts import NEGATED, Draft, Penalties
from ruledsl.induce.methods.decision_list.kernels import LEVEL_SHIFT, LEVELS, REWARD_MASK
from ruledsl.induce.methods.decision_list.refitting import Refitter
from ruledsl.induce.methods.decision_list.sample import Sample

KEPT_KEYS = 8  # for each row; more keep the gains exact where many rules overlap, and are slower
MIN_REGRET = CERTAIN / 10  # of a row that may seed a rule; lower spends attempts on near ties
SEED_NOISE = 0.5  # in the choice of a seed word; higher tries more words, and weaker ones
# `keep_best` drops half the surplus at a time, or this share of the list. Higher is quick but rash.
MIN_REMOVAL = 0.1


class Search:
    def __init__(
        self,
        sample: Sample,
        weights: Array,
        penalties: Penalties,
        groups: Array,
        default: int,
        drafts: Sequence[Draft],
        *,
        needs_example: bool,
    ) -> None:
        """`weights` are the teacher's, by column and label. `default` is the last rule's label.

        It starts from `drafts`, which may come from a search on another sample.
        With `needs_example`, a rule must be right about a real example, and not only variants.
        """
        self.drafts: list[Draft] = []
        self._sample, self._weights = sample, weights
        self._rng = np.random.default_rng(len(drafts))
        self._numbers = iter(range(len(drafts) + 1, kernels.MAX_NUMBER))
        # A fallback that has no examples has no weights either, and gets no rules of its own.
        self._rewards = sample.reward[: weights.shape[1]]
        self._best_reward = self._rewards.max(axis=0).astype(np.int32)
        self._top_key = sample.reward[default].astype(np.int32)
        self._keys = np.repeat(self._top_key[:, None], KEPT_KEYS, axis=1)
        self._penalties, self._needs_example = penalties, needs_example
        self._refitter = Refitter(sample, groups, self._top_key, self._penalties)
        for number, draft in enumerate(sorted(drafts, key=attrgetter("number")), 1):
            draft.number, draft.rows = number, self._refitter.rows_of(draft)
            self._insert(draft)

    def add_rules(self, attempts: int) -> None:
        """Each is grown from a heavily weighted word of a row that the list gets wrong."""
        for row in islice(self._mistakes(), attempts):
            label, columns = int(self._rewards[:, row].argmax()), self._sample.rows.row(row)
            noise = self._rng.uniform(1 - SEED_NOISE, 1 + SEED_NOISE, len(columns))
            scores = self._weights[columns, label] * noise
            parts = [[int(columns[scores.argmax()])], *([] for _ in range(NEGATED))]
            level = max(self._top_key[row] >> LEVEL_SHIFT, self._rng.integers(LEVELS // 2, LEVELS))
            draft = Draft(label, parts, kernels.MAX_NUMBER, int(level))
            self._refitter.refit(draft, [*range(1, NEGATED + 1), 0])
            if self._is_useful(draft) and (number := next(self._numbers, 0)):
                draft.number = number
                self._insert(draft)

    def keep_best(self, count: int) -> None:
        """In steps: removing a rule raises the gain of others that cover its examples."""
        while (surplus := len(self.drafts) - count) > 0:
            for draft in self.drafts:
                self._remove_keys(draft)
                draft.net_gain = self._net_gain(draft)
                self._add_keys(draft)
            self.drafts.sort(key=attrgetter("net_gain"), reverse=True)
            for _ in range(min(surplus, max(surplus // 2, int(count * MIN_REMOVAL), 1))):
                self._remove_keys(self.drafts.pop())

    def regrow_rules(self) -> None:
        drafts, self.drafts = sorted(self.drafts, key=attrgetter("net_gain")), []
        for draft in drafts:
            self._remove_keys(draft)
            self._refitter.refit(draft, range(NEGATED + 1))
            if self._is_useful(draft):
                self._insert(draft)

    def _mistakes(self) -> Iterator[int]:
        """Rows by regret, in a noisy order, but for those that newer rules have half put right."""
        regret = self._best_reward - (self._top_key & REWARD_MASK)
        rows = np.flatnonzero((regret > MIN_REGRET) & (np.diff(self._sample.rows.offsets) > 0))
        for row in rows[np.argsort(-regret[rows] * self._rng.random(len(rows)))].tolist():
            if self._best_reward[row] - (self._top_key[row] & REWARD_MASK) > regret[row] / 2:
                yield row

    def _insert(self, draft: Draft) -> None:
        self.drafts.append(draft)
        self._add_keys(draft)

    def _add_keys(self, draft: Draft) -> None:
        reward = self._sample.reward[draft.label]
        kernels.add_keys(draft.rows, reward, draft.priority, self._keys, self._top_key)

    def _remove_keys(self, draft: Draft) -> None:
        kernels.remove_keys(draft.rows, draft.priority, self._keys, self._top_key)

    def _is_useful(self, draft: Draft) -> bool:
        draft.net_gain = self._net_gain(draft)
        if draft.net_gain <= 0 or not self._needs_example:
            return draft.net_gain > 0
        support = draft.rows[self._sample.truth[draft.rows] == draft.label]
        return bool((self._top_key[support] < draft.priority).any())

    def _net_gain(self, draft: Draft) -> float:
        top_key = self._top_key[draft.rows]
        changes = self._sample.reward[draft.label][draft.rows] - (top_key & REWARD_MASK)
        return int(changes[top_key < draft.priority].sum()) - self._penalties.of_rule(draft)
