"""A local search for slot rules: add those that gain more than they cost, drop those that don't.

A rule is a shape, a slot and up to two conditions on the surroundings. Gains are estimated for
all rules at once, and then checked one by one under the language's rule for overlaps.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial, reduce
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array, csr_array

from ruledsl.core.arrays import Array
from ruledsl.induce.annotations.exceptions import take_exceptions
from ruledsl.induce.annotations.filling import Claim, Filling
from ruledsl.induce.annotations.shapes import Kind
from ruledsl.induce.annotations.stretches import MarkedText, Stretches
from ruledsl.induce.annotations.surroundings import Side, Surroundings
from ruledsl.induce.candidates.matrices import highest
from ruledsl.syntax.tree import Group, Item, Literal, Pattern

# What a wrong slot costs, against 1 for a right one. Lower trades precision for recall. F1 peaks
# where this is F1 / (2 - F1).
ERROR_COST = 0.6
# The same for the patterns that are chosen before any value is listed. Those that are nearly
# always right then find unseen values, even if the data has none that a list would miss.
FIRST_ERROR_COST = 6
FIRST_COST_FACTOR = 6  # on what they must gain; lower lets in narrow ones, which hide better rules
RESERVE_ERROR_COST = 1  # for patterns that only back up the lists; lower gives more of them
RARE_ERROR_COST = 1.1  # for values seen once; at 1 or less, one right match excuses a wrong one
# What a rule must gain. Higher gives a shorter file, with fewer rules that fit by chance.
SHAPE_COST = 1.1
PART_COST = 0.5  # for each further part of a pattern
MIN_FIXES = 2  # fewer let in rules that only memorise one example
PROPOSALS = 60  # first conditions tried in a round, for each shape and slot; more take longer
BEAM = 6  # first conditions that get a second; the same trade
MAX_CONDITIONS = 2
NEVER = 1e9  # a cost that no condition repays
DOUBT = 4  # how far an estimate may fall short and still be checked; more takes longer
ROUNDS = 2  # of adding and dropping; more change little, and take longer

# Which wins where two rules find the same stretch, by kind of shape and number of conditions.
_ORDER = [
    (Kind.GIVEN, 0),
    *((kind, conditions) for kind in (Kind.LISTED, Kind.SHARED) for conditions in (2, 1)),
    (Kind.LISTED, 0),
    *((kind, conditions) for conditions in (2, 1) for kind in (Kind.VALUE, Kind.PATTERN)),
    *((kind, 0) for kind in (Kind.VALUE, Kind.RARE, Kind.SHARED, Kind.PATTERN)),
]
_TIERS = {each: tier for tier, each in enumerate(_ORDER, 1)}


class SlotRule(NamedTuple):
    """Statements are written in the order of their tiers, and then in that of their slots."""

    tier: int
    slot: int
    shape: int
    conditions: tuple[int, ...] = ()  # columns of the surroundings, in order

    @property
    def rank(self) -> int:
        return (self.tier << 24) + self.slot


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
        """`found` has the stretches of the `shapes`, by their order."""
        self.slots = text.slot_names  # rare ones win ties
        self.kinds, self.filling = list(shapes.values()), Filling(text, ERROR_COST)
        self._shapes = list(shapes)
        self._parts = [len(each.items) if isinstance(each, Pattern) else 1 for each in shapes]
        self.rules: dict[SlotRule, list[Claim]] = {}
        self.exceptions: dict[SlotRule, list[Item]] = {}
        self._text, self._sides, self._costs = text, around.sides, around.costs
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

    def keep(self, found: Stretches, names: Sequence[str]) -> None:
        """Take in the slots of statements that stand above all new ones."""
        priorities = self.filling.priorities(found.first, found.stop, 0) + found.item
        columns = (each.tolist() for each in (priorities, *found))
        claims = [
            Claim(priority, first, stop, self._gold.get((first, stop)) == names[item])
            for priority, item, first, stop in zip(*columns, strict=True)
        ]
        self.filling.change(claims, (), -np.inf)

    def run(self) -> None:
        # Value classes go first, since only they give values. Clauses wait for the lists, or else
        # they would stand in for them.
        costs, self._costs = self._costs, np.where(self._sides == Side.CLAUSE, NEVER, self._costs)
        self._add_all({Kind.VALUE})
        self._costs = costs
        self._simplify()
        self.filling.error_cost = FIRST_ERROR_COST
        self._add_all({Kind.SHARED, Kind.PATTERN}, FIRST_COST_FACTOR)
        self.filling.error_cost = ERROR_COST
        for done in range(ROUNDS):
            self._text.task.progress("Fitting slots", done, ROUNDS)
            for kind in (Kind.LISTED, Kind.SHARED, Kind.PATTERN, Kind.VALUE):
                self._add_all({kind})
            self._simplify()
        self._add_exceptions()
        self._add_reserves()
        self._add_rare()

    def add_if_harmless(self, shape: int, slot: int) -> bool:
        """The rule with no condition."""
        return self._replace(None, self._rule(shape, slot), 0)

    def _add_exceptions(self) -> None:
        rules = [rule for rule in self.rules if self.kinds[rule.shape] != Kind.LISTED]
        rules.sort(key=lambda each: -len(self.rules[each]))
        claims = [(self._shapes[rule.shape], self.rules[rule]) for rule in rules]
        found = take_exceptions(self._text, self.filling, claims)
        self.exceptions = dict(zip(rules, found, strict=True))

    def _add_reserves(self) -> None:
        """Patterns that would pay if no value were listed, and do no harm beside the lists.

        The places of listed values show where unseen ones will stand.
        """
        filling, rules = self.filling, self.rules
        self.filling = Filling(self._text, RESERVE_ERROR_COST)
        self.rules = {rule: rules[rule] for rule in rules if self.kinds[rule.shape] != Kind.LISTED}
        self.filling.change([each for own in self.rules.values() for each in own], (), -np.inf)
        self._add_all({Kind.PATTERN})
        reserves = [rule for rule in self.rules if rule not in rules]
        self.filling, self.rules = filling, rules
        for rule in reserves:
            self._replace(None, rule, 0)

    def _add_rare(self) -> None:
        """Rare values have so far stood in for the unseen ones that patterns are for. Now each is
        listed if that does no harm, since it may come in other surroundings in new text."""
        self.filling.error_cost = RARE_ERROR_COST
        # Where a slot has (数値 "個"), one 5箱 is enough for (数値 "箱").
        with_values = {rule.slot for rule in self.rules if self.kinds[rule.shape] == Kind.VALUE}
        for rule in self._plain_rules({Kind.VALUE}):
            if (
                rule.slot in with_values
                and self._parts[rule.shape] > 1
                and not self._is_stray(rule)
            ):
                self._add(rule, ERROR_COST)
        # A list must gain something to hide a rule that gives a value, or that needs no context.
        covered = {
            (claim.first, claim.stop)
            for rule, claims in self.rules.items()
            if self.kinds[rule.shape] == Kind.VALUE or not rule.conditions
            for claim in claims
            if claim.is_right
        }
        for rule in self._plain_rules({Kind.LISTED, Kind.RARE}):
            if self._is_stray(rule):
                continue
            item = self._shapes[rule.shape]
            hides = isinstance(item, Literal) and any(
                (claim.first, claim.stop) in covered for claim in self._claims(rule)
            )
            # One that a value class finds is already found in any surroundings.
            self._add(rule, ERROR_COST if hides or isinstance(item, Group) else 0)

    def _is_stray(self, rule: SlotRule) -> bool:
        """Whether it rests on one mark, which goes against other rules and so may be a slip."""
        right = [claim for claim in self._claims(rule) if claim.is_right]
        return len(right) == 1 and self.filling.overrules(right[0])

    def _plain_rules(self, kinds: set[Kind]) -> Iterator[SlotRule]:
        """For each shape of these kinds, the rule with its commonest slot and no condition."""
        for shape, matches in enumerate(self._matches):
            if self.kinds[shape] in kinds and (matches.slot >= 0).any():
                yield self._rule(shape, int(np.bincount(matches.slot[matches.slot >= 0]).argmax()))

    def _add_all(self, kinds: set[Kind], cost_factor: float = 1) -> None:
        """The rules for these kinds of shape that pay, the most profitable first."""
        shapes = (shape for shape, kind in enumerate(self.kinds) if kind in kinds)
        proposals = [each for shape in shapes for each in self._propose(shape)]
        for _, rule in sorted(proposals, key=lambda each: -each[0]):
            self._add(rule, self._cost(rule) * cost_factor)

    def _rule(self, shape: int, slot: int, conditions: tuple[int, ...] = ()) -> SlotRule:
        return SlotRule(_TIERS[self.kinds[shape], len(conditions)], slot, shape, conditions)

    def _cost(self, rule: SlotRule) -> float:
        return (
            SHAPE_COST
            + PART_COST * (self._parts[rule.shape] - 1)
            + float(self._costs[list(rule.conditions)].sum())
        )

    def _gains(self, rule: SlotRule, chosen: Array) -> Array:
        """What each of these matches would add."""
        matches, filling = self._matches[rule.shape], self.filling
        wins, displaced = filling.prospects(matches.first[chosen], matches.stop[chosen], rule.rank)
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
        rank = self._rule(shape, 0, (0,) * MAX_CONDITIONS).rank
        wins, displaced = self.filling.prospects(matches.first[marked], matches.stop[marked], rank)
        room = np.bincount(matches.slot[marked], wins * (1 - displaced).clip(0))
        for slot in np.flatnonzero(room > SHAPE_COST).tolist():
            yield from self._refine(self._rule(shape, slot))

    def _refine(self, rule: SlotRule) -> Iterator[tuple[float, SlotRule]]:
        chosen, cost = self._chosen(rule), self._cost(rule)
        sides = self._sides[list(rule.conditions)].tolist()
        gains = self._gains(rule, chosen)
        profit = float(gains @ self._is_seen(rule.shape, chosen, sides)) - cost
        if profit > 0:
            yield profit, rule
        gains = self._gains(self._rule(rule.shape, rule.slot, (*rule.conditions, 0)), chosen)
        if gains.clip(0).sum() - cost - self._costs.min() <= max(profit, 0):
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
        costs = cost + self._costs
        is_free = (self._sides == Side.CLAUSE) | ~np.isin(self._sides, sides)

        def narrowed(column: int) -> SlotRule:
            return self._rule(rule.shape, rule.slot, tuple(sorted((*rule.conditions, column))))

        profits = (total - costs) * is_free
        for column in highest(profits, BEAM if sides else PROPOSALS).tolist():
            yield float(profits[column]), narrowed(column)
        if not sides:
            room = won - costs - self._costs.min() - max(profit, 0) / 2
            for column in highest(room * won / (won + lost + 1) * (won > total), BEAM).tolist():
                yield from self._refine(narrowed(column))

    def _estimates(self, rule: SlotRule) -> Array:
        """About what each of its matches would add."""
        chosen, sides = self._chosen(rule), self._sides[list(rule.conditions)].tolist()
        gains: Array = self._gains(rule, chosen) * self._is_seen(rule.shape, chosen, sides)
        return gains

    def _add(self, rule: SlotRule, least_gain: float) -> None:
        if rule in self.rules:
            return
        gains = self._estimates(rule)
        if gains.sum() < least_gain or (least_gain >= SHAPE_COST and (gains > 0).sum() < MIN_FIXES):
            return
        self._replace(None, rule, least_gain)

    def _simplify(self) -> None:
        """Drop the rules, and then the conditions, that no longer gain what they cost."""
        self._prune()
        pending = sorted(self.rules, key=lambda each: len(self.rules[each]))
        while pending:
            rule = pending.pop()
            for column in rule.conditions:
                # It keeps its tier, which may be all that the condition was good for.
                wider = rule._replace(conditions=tuple(c for c in rule.conditions if c != column))
                least_gain = -self._costs[column]
                if wider in self.rules or self._estimates(wider).sum() < least_gain - DOUBT:
                    continue
                if self._replace(rule, wider, least_gain):
                    pending.append(wider)
                    break
        self._prune()

    def _prune(self) -> None:
        for rule in sorted(self.rules, key=lambda each: len(self.rules[each])):
            self._replace(rule, None, -self._cost(rule))

    def _replace(self, old: SlotRule | None, new: SlotRule | None, least_gain: float) -> bool:
        """If that gains at least so much."""
        claims = self._claims(new) if new else []
        if not self.filling.change(claims, self.rules[old] if old else (), least_gain):
            return False
        if old:
            del self.rules[old]
        if new:
            self.rules[new] = claims
        return True

    def _claims(self, rule: SlotRule) -> list[Claim]:
        chosen, matches = self._chosen(rule), self._matches[rule.shape]
        first, stop = matches.first[chosen], matches.stop[chosen]
        priorities = self.filling.priorities(first, stop, rule.rank)
        columns = priorities, first, stop, matches.slot[chosen] == rule.slot
        return list(map(Claim, *(each.tolist() for each in columns)))


def _inner(found: Stretches) -> Array:
    """`_Matches.is_inner` for all stretches: a row for `after`, and one for `before`."""
    is_inner = np.zeros((2, len(found.item)), bool)
    for side, (shared, other) in enumerate([(found.stop, found.first), (found.first, -found.stop)]):
        order = np.lexsort((other, shared, found.item))
        is_inner[side, order[1:]] = (np.diff(shared[order]) == 0) & (
            np.diff(found.item[order]) == 0
        )
    return is_inner
