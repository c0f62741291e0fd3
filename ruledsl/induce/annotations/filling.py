"""Which stretches fill slots under a changing set of rules, and what that is worth."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ruledsl.core.arrays import Array
from ruledsl.induce.annotations.stretches import MarkedText

RANKS = 1 << 32  # more than any rank


class Claim(NamedTuple):
    """A stretch that a rule finds. Claims sort as the matcher prefers them."""

    priority: int
    first: int
    stop: int
    is_right: bool


class Filling:
    """A right slot is worth 1, and a wrong one `-error_cost`."""

    def __init__(self, text: MarkedText, error_cost: float) -> None:
        self.error_cost = error_cost
        self._text = text
        self._offsets = text.task.tokens.offsets.tolist()
        self._claims: list[list[Claim]] = [[] for _ in text.is_answered]
        self._winners: list[list[Claim]] = [[] for _ in text.is_answered]
        # By morpheme, of the claim that has it.
        self._priority = np.zeros(text.size, np.int64)
        self._first = np.full(text.size, -1)
        self._is_right = np.zeros(text.size, bool)

    def priorities(self, first: Array, stop: Array, rank: int) -> Array:
        """The longest wins, and then the lowest rank. All are below 0, and lower is better."""
        before = self._text.characters_before
        priorities: Array = (before[first] - before[stop]) * RANKS + rank
        return priorities

    def prospects(self, first: Array, stop: Array, rank: int) -> tuple[Array, Array]:
        """Whether each stretch would win, and about what those that it displaces are worth."""
        last = stop - 1
        priorities = self.priorities(first, stop, rank)
        wins = (priorities < self._priority[first]) & (priorities < self._priority[last])

        def worth(places: Array) -> Array:
            found = np.where(self._is_right[places], 1, -self.error_cost)
            return np.where(self._first[places] < 0, 0, found)

        return wins, worth(first) + worth(last) * (self._first[first] != self._first[last])

    def wins(self, claim: Claim) -> bool:
        return claim in self._winners[self._text.row_of[claim.first]]

    def has_right(self, place: int) -> bool:
        """Whether a right claim has won this morpheme."""
        return bool(self._first[place] >= 0 and self._is_right[place])

    def overrules(self, claim: Claim) -> bool:
        """Whether this claim is right where a wrong one has won so far."""
        span = slice(claim.first, claim.stop)
        return claim.is_right and bool(((self._first[span] >= 0) & ~self._is_right[span]).any())

    def change(self, added: Sequence[Claim], removed: Sequence[Claim], least_gain: float) -> bool:
        """Add and remove these claims, if that gains at least so much."""
        changed: dict[int, list[Claim]] = {}
        for claims, edit in ((added, list.append), (removed, list.remove)):
            rows = self._text.row_of[[claim.first for claim in claims]].tolist()
            for row, claim in zip(rows, claims, strict=True):
                if row not in changed:
                    changed[row] = self._claims[row].copy()
                edit(changed[row], claim)
        winners = {row: _settle(own) for row, own in changed.items()}
        gain = sum(self._worth(new) - self._worth(self._winners[r]) for r, new in winners.items())
        if gain < least_gain:
            return False
        for row, new in winners.items():
            self._claims[row] = changed[row]
            if new != self._winners[row]:
                self._record(row, new)
        return True

    def _record(self, row: int, winners: list[Claim]) -> None:
        self._winners[row] = winners
        whole = slice(self._offsets[row], self._offsets[row + 1])
        self._priority[whole], self._first[whole] = 0, -1
        for priority, first, stop, is_right in winners:
            self._priority[first:stop], self._first[first:stop] = priority, first
            self._is_right[first:stop] = is_right

    def _worth(self, winners: Iterable[Claim]) -> float:
        return sum(1 if claim.is_right else -self.error_cost for claim in winners)


def _settle(claims: Iterable[Claim]) -> list[Claim]:
    winners: list[Claim] = []
    for claim in sorted(claims):
        if all(claim.stop <= other.first or other.stop <= claim.first for other in winners):
            winners.append(claim)
    return winners
