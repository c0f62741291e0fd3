"""Rules' conditions to facts and conjunctions, each indexed by its rarest part."""

from collections import Counter
from collections.abc import Hashable, Iterator
from functools import reduce
from typing import Any, NamedTuple

from ruledsl.compiler import program as p
from ruledsl.compiler.items import SENTENCE_END, Items
from ruledsl.core.arrays import Array, int32, ragged
from ruledsl.core.text import fold
from ruledsl.syntax import tree

_SCOPES = {"prev": p.PREV, "next": p.NEXT, "prev-turn": p.TURN, "earlier": p.EARLIER}


class Requirement(NamedTuple):
    scope: int
    fact: int
    reach: int = 0
    wanted: bool = True


class Fact(NamedTuple):
    share: float = 0.5
    level: int = 0
    lookahead: int = 0


class Conditions:
    def __init__(self, items: Items) -> None:
        self._items = items
        self._numbers: dict[Hashable, int] = {}
        self.facts: list[Fact] = []
        self.sequences: dict[int, tuple[tuple[int, ...], int]] = {}  # patterns and within
        self.conjunctions: dict[int, tuple[Requirement, ...]] = {}
        self.measures: dict[int, tuple[Any, ...]] = {}
        self.speakers: dict[str, str] = {}  # as written, by folded name
        self.rules: list[tuple[Requirement, ...]] = []
        self.plans: list[Any] = []

    def add_rule(self, condition: tree.Condition) -> None:
        requirements, plan = self._condition(condition)
        self.rules.append(tuple(requirements))
        self.plans.append(plan)

    def _condition(self, condition: tree.Condition) -> tuple[list[Requirement], Any]:
        """What must hold, and the plan by which a match is explained."""
        within = p.UNBOUNDED if condition.within is None else min(condition.within, p.UNBOUNDED)
        requirements = []
        clauses: list[Any] = []
        is_catch_all = condition.patterns == tree.CATCH_ALL_BODY
        if is_catch_all and SENTENCE_END not in self._items.linked.definitions:
            condition = tree.Condition((), condition.clauses)
        patterns = list(map(self._pattern, condition.patterns))
        if patterns:
            pair = self._items.symbols.pair
            symbols = tuple(reduce(pair, [symbol for symbol, _ in each]) for each in patterns)
            requirements.append(self._sequence(symbols, within))
        for clause in condition.clauses:
            requirements += self._clause(clause, clauses)
        return requirements, [within, patterns, clauses]

    def _pattern(self, pattern: tree.Pattern) -> list[Any]:
        """Each item's symbol, with the classes that may name its match."""
        items = self._items
        parts: list[Any] = []
        for item in pattern.items:
            if isinstance(item, tree.Lookahead) and parts:
                parts[-1][0] = items.extend(parts[-1][0], item)
            else:
                parts.append([items.item(item), [(items.item(n), n.text) for n in _names(item)]])
        return parts

    def _clause(self, clause: tree.Clause, plans: list[Any]) -> list[Requirement]:
        items = self._items
        match clause:
            case tree.Scoped():
                return self._scoped(clause, plans)
            case tree.Speaker(name):
                self.speakers.setdefault(fold(name), name)
                return [Requirement(p.SPEAKER, list(self.speakers).index(fold(name)))]
            case tree.NewSpeaker():
                return [Requirement(p.NEW_SPEAKER, 0)]
            case tree.Only():
                whole = items.whole(clause.items)
                plans.append([p.HERE, 0, 0, [p.UNBOUNDED, [[[whole, []]]], []]])
                return [self._sequence((whole,), p.UNBOUNDED)]
            case tree.Repeats():
                return [self._measure(items.any_of(clause.items), p.REPEATS, 0, 0, 0.0)]
            case tree.Holds(name):
                measure = items.linked.measures.get(name.text)
                if measure is None:
                    items.unknown(name, "measure", items.linked.measures)
                    return []
                terms = items.any_of(measure.terms)
                return [
                    self._measure(terms, measure.method, measure.block, measure.smooth, measure.c)
                ]

    def _scoped(self, clause: tree.Scoped, plans: list[Any]) -> list[Requirement]:
        inner, plan = self._condition(clause.condition)
        if clause.kind == "also":
            plans.append([p.HERE, 0, 0, plan])
            return inner
        if clause.kind == "not":
            only = inner[0] if len(inner) == 1 else Requirement(p.HERE, self._fact_for(inner))
            return [only._replace(wanted=not only.wanted)]
        reach = 0
        if clause.kind == "earlier":
            reach = p.UNBOUNDED if clause.reach is None else min(clause.reach, p.UNBOUNDED)
        requirement = Requirement(_SCOPES[clause.kind], self._fact_for(inner), reach)
        plans.append([requirement.scope, reach, requirement.fact, plan])
        return [requirement]

    def _number(self, key: Hashable, fact: Fact) -> int:
        if key not in self._numbers:
            self._numbers[key] = len(self.facts)
            self.facts.append(fact)
        return self._numbers[key]

    def _sequence(self, symbols: tuple[int, ...], within: int) -> Requirement:
        share = min(map(self._items.symbols.share.__getitem__, symbols)) / len(symbols)
        number = self._number(("sequence", symbols, within), Fact(share))
        self.sequences[number] = (symbols, within)
        return Requirement(p.HERE, number)

    def _measure(self, *measure: Any) -> Requirement:
        number = self._number(("measure", measure), Fact())
        self.measures[number] = measure
        self._items.symbols.keep(measure[0])
        return Requirement(p.HERE, number)

    def _fact_for(self, requirements: list[Requirement]) -> int:
        if len(requirements) == 1 and requirements[0] == Requirement(p.HERE, requirements[0].fact):
            return requirements[0].fact
        key = tuple(requirements)
        number = self._number(key, self.summary(key))
        self.conjunctions[number] = key
        return number

    def summary(self, requirements: tuple[Requirement, ...]) -> Fact:
        share, level, lookahead = 1.0, 0, 0
        for scope, number, _, wanted in requirements:
            if scope <= p.EARLIER:
                fact = self.facts[number]
                share = min(share, fact.share) if wanted else share
                level = max(level, fact.level)
                lookahead = max(lookahead, fact.lookahead + (scope == p.NEXT))
        return Fact(share, level + 1, lookahead)

    def pack_sequences(self, lists: list[int]) -> Array:
        symbols = self._items.symbols
        # A pattern that many rules hold is likely to be common in text too.
        popularity = Counter(symbol for each, _ in self.sequences.values() for symbol in each)
        rows = [(0, 0, 0)] * len(self.facts)
        for number, (patterns, within) in self.sequences.items():
            rows[number] = (len(lists), len(lists) + len(patterns), within)
            lists += patterns
            for symbol in patterns:
                symbols.keep(symbol)
            symbols.use(min(patterns, key=lambda s: symbols.share[s] * popularity[s]), number)
        return int32(rows).reshape(-1, 3)

    def pack_logic(self, rule_level: int) -> p.Logic:
        entries = [(self.facts[n].level, n, each) for n, each in self.conjunctions.items()]
        entries += [(rule_level, number, each) for number, each in enumerate(self.rules)]
        popularity = Counter(needed for *_, each in entries for needed in each)
        triggers: list[list[int]] = [[] for _ in range(p.EARLIER * len(self.facts) + 1)]
        conjunctions: list[tuple[int, ...]] = []
        requirements: list[Requirement] = []
        for level, gives, each in entries:
            able = [needed for needed in each if needed.wanted and needed.scope < p.EARLIER]
            rarest = min(able, key=lambda r: self.facts[r.fact].share * popularity[r], default=None)
            row = rarest.scope * len(self.facts) + rarest.fact if rarest else -1
            triggers[row].append(len(conjunctions))
            rest = [needed for needed in each if needed != rarest]
            conjunctions.append((len(requirements), len(requirements) + len(rest), level, gives))
            requirements += rest
        return p.Logic(
            int32(conjunctions).reshape(-1, 4),
            int32(requirements).reshape(-1, 4),
            *ragged(triggers),
        )


def _names(item: tree.Item) -> Iterator[tree.Name]:
    if isinstance(item, tree.Name):
        yield item
    elif isinstance(item, tree.Group):
        for member in item.items[:1] if item.kind == "except" else item.items:
            yield from _names(member)
    elif isinstance(item, tree.Pattern) and len(item.items) == 1:
        yield from _names(item.items[0])
