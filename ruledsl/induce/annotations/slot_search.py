"""A local search for slot rules: add those that gain more than they cost, drop those that don't.

A rule is a shape, a slot and up to two conditions on the surroundings. Gains are estimated for
all rules at once, and then checked one by one under the language's rule for overlaps.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial, reduce
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array, csr_array

from ruledsl.core.arrays import Array
from ruledsl.induce.annotations.filling import Claim, Filling
from ruledsl.induce.annotations.shapes import Kind
from ruledsl.induce.annotations.stretches import MarkedText, Stretches
from ruledsl.induce.annotations.surroundings import Side, Surroundings
from ruledsl.induce.candidates.matrices import highest
from ruledsl.syntax.tree import Group, Item, Pattern

# What a wrong slot costs, against 1 for a right one. Lower trades precision for recall. F1 peaks
# where this is F1 / (2 - F1), and a little more allows for the optimism of training data.
ERROR_COST = 0.7
# The same for the patterns that are chosen before any value is listed. Those that are nearly
# always right then find unseen values, even if the data has none that a list would miss.
FIRST_ERROR_COST = 6
FIRST_COST_FACTOR = 6  # on what they must gain; lower lets in narrow ones, which hide better rules
# What a rule must gain. Higher gives a shorter file, with fewer rules that fit by chance.
SHAPE_COST = 1.1
PART_COST = 0.5  # for each further part of a pattern
CONDITION_COSTS = np.array([1.0, 1.0, 2.5])  # by side
MIN_FIXES = 2  # fewer let in rules that only memorise one example
PROPOSALS = 60  # first conditions tried in a round, for each shape and slot; more take longer
BEAM = 6  # first conditions that get a second; the same trade
MAX_CONDITIONS = 2

# Which wins where two rules find the same stretch, by kind of shape and number of conditions.
_ORDER = [
    *((Kind.LISTED, conditions) for conditions in (2, 1, 0)),
    *((kind, conditions) for conditions in (2, 1) for kind in (Kind.VALUE, Kind.PATTERN)),
    *((kind, 0) for kind in (Kind.VALUE, Kind.RARE, Kind.PATTERN)),
]
_TIERS = {each: tier for tier, each in enumerate(_ORDER, 1)}


class SlotRule(NamedTuple):
    shape: int
    slot: int
    conditions: tuple[int, ...] = ()  # columns of the surroundings, in order


class _Matches(NamedTuple):
    """The stretches of one shape."""

    first: Array
    stop: Array
    slot: Array  # that the data gives the stretch, or -1
    # A longer stretch has the same end, or the same start. It wins unless `after`, or `before`,
    # tells them apart.
    is_inner: Array
    surroundings: csr_array


class SlotSearch:
    def __init__(
        self, text: MarkedText, found: Stretches, shapes: dict[Item, Kind], around: Surroundings
    ) -> None:
        counts = Counter(slot.name for _, _, slot in text.marked)
        self.slots = sorted(counts, key=lambda name: (counts[name], name))  # rare ones win ties
        self.kinds, self.filling = list(shapes.values()), Filling(text, ERROR_COST)
        self._has_class = [isinstance(each, Group) for each in shapes]
        self._parts = [len(each.items) if isinstance(each, Pattern) else 1 for each in shapes]
        self.rules: dict[SlotRule, list[Claim]] = {}
        self._text, self._sides = text, around.sides
        self._by_column: dict[int, csc_array] = {}
        self._gold = {(first, stop): slot.name for first, stop, slot in text.marked}
        numbers = {name: number for number, name in enumerate(self.slots)}
        places = zip(found.first.tolist(), found.stop.tolist(), strict=True)
        slot = np.array([numbers.get(self._gold.get(place, ""), -1) for place in places], int)
        inner, matrix = _inner(found), around.of(found)
        edges = np.searchsorted(found.item, np.arange(len(shapes) + 1)).tolist()
        self._matches = [
            _Matches(found.first[own], found.stop[own], slot[own], inner[:, own], matrix[own])
            for own in map(slice, edges, edges[1:])
        ]

    def tier(self, rule: SlotRule) -> int:
        """Statements are written in this order, and then in that of their slots."""
        return self._tier(rule.shape, len(rule.conditions))

    def keep(self, found: Stretches, names: Sequence[str]) -> None:
        """Take in the slots of statements that stand above all new ones."""
        priorities = self.filling.priorities(found.first, found.stop, 0) + found.item
        columns = (each.tolist() for each in (priorities, *found))
        claims = [
            Claim(priority, first, stop, self._gold.get((first, stop)) == names[item])
            for priority, item, first, stop in zip(*columns, strict=True)
        ]
        self.filling.change(claims, add=True, least_gain=-np.inf)

    def run(self) -> None:
        # Value classes go first, since only they give values.
        steps = [(Kind.VALUE, ERROR_COST), (Kind.PATTERN, FIRST_ERROR_COST)]
        steps += [(kind, ERROR_COST) for kind in (Kind.LISTED, Kind.PATTERN, Kind.VALUE)] * 2
        for done, (kind, self.filling.error_cost) in enumerate(steps):
            self._text.task.progress("Fitting slots", done, len(steps))
            shapes = (shape for shape, own in enumerate(self.kinds) if own == kind)
            proposals = [each for shape in shapes for each in self._propose(shape)]
            for _, rule in sorted(proposals, key=lambda each: -each[0]):
                self._add(rule, self._cost(rule) * (FIRST_COST_FACTOR if done == 1 else 1))
            if kind == Kind.VALUE:
                self._prune()
        # Rare values have so far stood in for the unseen ones that patterns are for. Now each is
        # listed if that does no harm, since it may come in other surroundings in new text.
        for shape, matches in enumerate(self._matches):
            if self.kinds[shape] in (Kind.LISTED, Kind.RARE) and (matches.slot >= 0).any():
                slot = int(np.bincount(matches.slot[matches.slot >= 0]).argmax())
                # One that a value class finds is already found in any surroundings.
                self._add(SlotRule(shape, slot), ERROR_COST if self._has_class[shape] else 0)

    def _tier(self, shape: int, conditions: int) -> int:
        return _TIERS[self.kinds[shape], conditions]

    def _rank(self, shape: int, conditions: int, slot: int) -> int:
        return (self._tier(shape, conditions) << 24) + slot

    def _cost(self, rule: SlotRule) -> float:
        return (
            SHAPE_COST
            + PART_COST * (self._parts[rule.shape] - 1)
            + float(CONDITION_COSTS[self._sides[list(rule.conditions)]].sum())
        )

    def _gains(self, rule: SlotRule, chosen: Array, conditions: int) -> Array:
        """For each of these matches, as if the rule had that many conditions."""
        matches, filling = self._matches[rule.shape], self.filling
        rank = self._rank(rule.shape, conditions, rule.slot)
        wins, displaced = filling.prospects(matches.first[chosen], matches.stop[chosen], rank)
        worth = np.where(matches.slot[chosen] == rule.slot, 1, -filling.error_cost)
        gains: Array = wins * (worth - displaced)
        return gains

    def _chosen(self, rule: SlotRule) -> Array:
        """The matches of the rule's shape that meet its conditions."""
        matches = self._matches[rule.shape]
        if not rule.conditions:
            return np.arange(len(matches.first))
        if rule.shape not in self._by_column:
            self._by_column[rule.shape] = matches.surroundings.tocsc()
        columns = self._by_column[rule.shape]
        lists = (
            columns.indices[columns.indptr[c] : columns.indptr[c + 1]] for c in rule.conditions
        )
        chosen: Array = reduce(partial(np.intersect1d, assume_unique=True), lists)
        return chosen

    def _is_seen(self, shape: int, chosen: Array, sides: Sequence[int]) -> Array:
        """Which matches are not hidden by longer ones, under conditions on these sides."""
        open_sides = [side for side in (Side.AFTER, Side.BEFORE) if side not in sides]
        return np.asarray(~self._matches[shape].is_inner[:, chosen][open_sides].any(axis=0))

    def _propose(self, shape: int) -> Iterator[tuple[float, SlotRule]]:
        """Rules for this shape that seem to pay, each with its profit."""
        matches = self._matches[shape]
        marked = np.flatnonzero(matches.slot >= 0)
        if len(marked) < 2:
            return
        rank = self._rank(shape, MAX_CONDITIONS, 0)
        wins, displaced = self.filling.prospects(matches.first[marked], matches.stop[marked], rank)
        room = np.bincount(matches.slot[marked], wins * (1 - displaced).clip(0))
        for slot in np.flatnonzero(room > SHAPE_COST).tolist():
            yield from self._refine(SlotRule(shape, slot))

    def _refine(self, rule: SlotRule) -> Iterator[tuple[float, SlotRule]]:
        chosen, cost = self._chosen(rule), self._cost(rule)
        sides = self._sides[list(rule.conditions)].tolist()
        gains = self._gains(rule, chosen, len(sides))
        profit = float(gains @ self._is_seen(rule.shape, chosen, sides)) - cost
        if profit > 0:
            yield profit, rule
        gains = self._gains(rule, chosen, len(sides) + 1)
        if gains.clip(0).sum() - cost - CONDITION_COSTS.min() <= max(profit, 0):
            return
        chosen, gains = chosen[gains != 0], gains[gains != 0]
        matrix = self._matches[rule.shape].surroundings[chosen].T
        seen = np.column_stack([self._is_seen(rule.shape, chosen, [*sides, s]) for s in Side])
        by_side = gains[:, None] * seen
        sums = matrix @ np.column_stack(
            [by_side, gains.clip(0), -gains.clip(None, 0) * seen.all(axis=1)]
        )
        columns = np.arange(len(self._sides))
        total, won, lost = sums[columns, self._sides], sums[:, -2], sums[:, -1]
        costs = cost + CONDITION_COSTS[self._sides]
        is_free = (self._sides == Side.CLAUSE) | ~np.isin(self._sides, sides)

        def narrowed(column: int) -> SlotRule:
            return rule._replace(conditions=tuple(sorted((*rule.conditions, column))))

        profits = (total - costs) * is_free
        for column in highest(profits, BEAM if sides else PROPOSALS).tolist():
            yield float(profits[column]), narrowed(column)
        if not sides:
            room = won - costs - CONDITION_COSTS.min() - max(profit, 0) / 2
            for column in highest(room * won / (won + lost + 1) * (won > total), BEAM).tolist():
                yield from self._refine(narrowed(column))

    def _add(self, rule: SlotRule, least_gain: float) -> None:
        if rule in self.rules:
            return
        chosen, matches = self._chosen(rule), self._matches[rule.shape]
        sides = self._sides[list(rule.conditions)].tolist()
        gains = self._gains(rule, chosen, len(sides))
        gains *= self._is_seen(rule.shape, chosen, sides)
        if gains.sum() < least_gain or (least_gain >= SHAPE_COST and (gains > 0).sum() < MIN_FIXES):
            return
        first, stop = matches.first[chosen], matches.stop[chosen]
        rank = self._rank(rule.shape, len(sides), rule.slot)
        columns = (
            self.filling.priorities(first, stop, rank),
            first,
            stop,
            matches.slot[chosen] == rule.slot,
        )
        claims = list(map(Claim, *(each.tolist() for each in columns)))
        if self.filling.change(claims, add=True, least_gain=least_gain):
            self.rules[rule] = claims

    def _prune(self) -> None:
        for rule, claims in sorted(self.rules.items(), key=lambda each: len(each[1])):
            if self.filling.change(claims, add=False, least_gain=-self._cost(rule)):
                del self.rules[rule]


def _inner(found: Stretches) -> Array:
    """`_Matches.is_inner` for all stretches: a row for `after`, and one for `before`."""
    is_inner = np.zeros((2, len(found.item)), bool)
    for side, (shared, other) in enumerate([(found.stop, found.first), (found.first, -found.stop)]):
        order = np.lexsort((other, shared, found.item))
        is_inner[side, order[1:]] = (np.diff(shared[order]) == 0) & (
            np.diff(found.item[order]) == 0
        )
    return is_inner
