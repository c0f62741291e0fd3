"""IR conditions to facts and conjunctions, each indexed by its rarest part."""

from collections import Counter
from collections.abc import Hashable
from functools import reduce
from typing import NamedTuple, assert_never

import numpy as np

from ruledsl.compiler import program as p
from ruledsl.compiler.lowering import Lowering
from ruledsl.core.arrays import Array, int32, ragged
from ruledsl.core.dialogue import EARLIER, HERE, LATER, NEXT, SCOPES, UNBOUNDED, speaker_id
from ruledsl.ir import nodes as ir


class Requirement(NamedTuple):
    scope: int
    fact: int
    reach: int = 0
    wanted: bool = True


class Fact(NamedTuple):
    share: float = 0.5  # roughly, of the utterances that have it
    level: int = 0  # the pass that finds it
    lookahead: int = 0  # how many later rows it depends on


class Conditions:
    def __init__(self, lowering: Lowering) -> None:
        self.facts: list[Fact] = []
        self.measures: list[p.Measure] = []
        self.speakers: dict[str, str] = {}  # as written, by folded name
        self.fields: dict[str, dict[str, list[int]]] = {}
        self._lowering, self._symbols = lowering, lowering.symbols
        self._numbers: dict[Hashable, int] = {}
        self._sequences: dict[int, tuple[tuple[int, ...], int]] = {}  # patterns and within
        self._conjunctions: list[tuple[int, tuple[Requirement, ...]]] = []  # each gives its fact
        self._annotations: dict[ir.Annotation, tuple[int, p.Plan]] = {}
        self._rules: list[tuple[Requirement, ...]] = []

    def add_rule(self, condition: ir.Condition) -> p.Plan:
        requirements, plan = self._condition(condition)
        self._rules.append(tuple(requirements))
        return plan

    def add_annotation(self, annotation: ir.Annotation) -> tuple[int, p.Plan]:
        """The fact that a row has where the statement holds, and its plan."""
        if annotation not in self._annotations:
            requirements, plan = self._condition(annotation.condition)
            self._annotations[annotation] = self._fact_for(requirements), plan
        return self._annotations[annotation]

    def _condition(self, condition: ir.Condition) -> tuple[list[Requirement], p.Plan]:
        plan, requirements, patterns = p.Plan([], _bounded(condition.within), []), [], []
        for pattern in condition.patterns:
            items = list(map(self._lowering.item, pattern.items))
            plan.steps.extend([p.Step(*item, n == 0) for n, item in enumerate(items)])
            patterns.append(reduce(self._symbols.pair, [symbol for symbol, _ in items]))
        if patterns:
            requirements.append(self._sequence(tuple(patterns), plan.within))
        for clause in condition.clauses:
            requirements += self._clause(clause, plan.clauses)
        return requirements, plan

    def _clause(self, clause: ir.Clause, plans: list[p.ScopedPlan]) -> list[Requirement]:
        """What the clause requires. If it has matches to show, their plan is added to `plans`."""
        match clause:
            case ir.Condition():
                inner, plan = self._condition(clause)
                plans.append(p.ScopedPlan(HERE, 0, -1, plan))
                return inner
            case ir.Not():
                inner, _ = self._condition(clause.condition)
                only = inner[0] if len(inner) == 1 else Requirement(HERE, self._fact_for(inner))
                return [only._replace(wanted=not only.wanted)]
            case ir.InScope():
                inner, plan = self._condition(clause.condition)
                scope, fact = SCOPES.index(clause.scope), self._fact_for(inner)
                reach = _bounded(clause.reach) if scope >= EARLIER else 0
                plans.append(p.ScopedPlan(scope, reach, fact, plan))
                return [Requirement(scope, fact, reach)]
            case ir.Speaker():
                for folded, name in zip(clause.keys, clause.syntax.names, strict=True):
                    self.speakers.setdefault(folded, name)
                numbers = map(list(self.speakers).index, clause.keys)
                return [self._any([Requirement(p.IS_SPEAKER, number) for number in numbers])]
            case ir.Field():
                key = ("field", clause.column, clause.values)
                if key not in self._numbers:
                    by_value = self.fields.setdefault(clause.column, {})
                    for value in sorted(clause.values):
                        by_value.setdefault(value, []).append(len(self.facts))
                return [Requirement(HERE, self._number(key, Fact()))]
            case ir.Tagged():
                tags = list(map(self.add_annotation, clause.statements))
                plans += [p.ScopedPlan(HERE, 0, fact, plan) for fact, plan in tags]
                return [self._any([Requirement(HERE, fact) for fact, _ in tags])]
            case ir.NewSpeaker():
                return [Requirement(p.NEW_SPEAKER, 0)]
            case ir.Only():
                whole = self._lowering.whole(clause.item)
                plans.append(p.ScopedPlan(HERE, 0, -1, p.Plan([p.Step(whole, 0, True)], 0, [])))
                return [self._sequence((whole,), UNBOUNDED)]
            case ir.Repeats():
                return [self._measure(clause.item, p.REPEATS, 0, 0, 0.0)]
            case ir.Measure():
                return [
                    self._measure(
                        clause.terms, clause.method, clause.block, clause.smooth, clause.c
                    )
                ]
            case ir.Invalid():
                raise AssertionError("a file with errors is not compiled")
        assert_never(clause)

    def _number(self, key: Hashable, fact: Fact) -> int:
        if key not in self._numbers:
            self._numbers[key] = len(self.facts)
            self.facts.append(fact)
        return self._numbers[key]

    def _sequence(self, symbols: tuple[int, ...], within: int) -> Requirement:
        share = min(map(self._symbols.share.__getitem__, symbols)) / len(symbols)
        number = self._number(("sequence", symbols, within), Fact(share))
        self._sequences[number] = (symbols, within)
        return Requirement(HERE, number)

    def _measure(
        self, terms: ir.Item, method: str, block: int, smooth: int, c: float
    ) -> Requirement:
        settings = (self._symbols.keep(self._lowering.item(terms).symbol), method, block, smooth, c)
        if ("measure", settings) not in self._numbers:
            self.measures.append(p.Measure(len(self.facts), *settings))
        return Requirement(HERE, self._number(("measure", settings), Fact()))

    def _fact_for(self, requirements: list[Requirement]) -> int:
        if len(requirements) == 1 and requirements[0] == Requirement(HERE, requirements[0].fact):
            return requirements[0].fact
        key = tuple(requirements)
        if key not in self._numbers:
            self._conjunctions.append((len(self.facts), key))
        return self._number(key, self._summary(key))

    def _any(self, options: list[Requirement]) -> Requirement:
        if len(key := frozenset(options)) == 1:
            return options[0]
        if key not in self._numbers:
            self._conjunctions += [(len(self.facts), (option,)) for option in sorted(key)]
        return Requirement(HERE, self._number(key, self._summary(tuple(key))._replace(share=0.5)))

    def _summary(self, requirements: tuple[Requirement, ...]) -> Fact:
        share, level, lookahead = 1.0, 0, 0
        for scope, number, reach, wanted in requirements:
            if scope < p.IS_SPEAKER:
                fact = self.facts[number]
                share = min(share, fact.share) if wanted else share
                level = max(level, fact.level)
                lookahead = max(lookahead, fact.lookahead + {NEXT: 1, LATER: reach}.get(scope, 0))
        return Fact(share, level + 1, lookahead)

    def context(self) -> p.Context:
        needed = {r for each in (*self._rules, *(c for _, c in self._conjunctions)) for r in each}
        lookahead = max((self._summary((each,)).lookahead for each in needed), default=0)
        return p.Context(
            bool(self.measures) or any(each.scope not in (HERE, p.IS_SPEAKER) for each in needed),
            max(
                (each.reach for each in needed if each.scope == EARLIER and each.reach < UNBOUNDED),
                default=0,
            ),
            None
            if lookahead >= UNBOUNDED or any(each.method != p.REPEATS for each in self.measures)
            else lookahead,
        )

    def pack_sequences(self, lists: list[int]) -> Array:
        symbols = self._symbols
        # A pattern that many rules hold is likely to be common in text too.
        popularity = Counter(symbol for each, _ in self._sequences.values() for symbol in each)
        rows = [(0, 0, 0)] * len(self.facts)
        for number, (patterns, within) in self._sequences.items():
            rows[number] = (len(lists), len(lists) + len(patterns), within)
            lists += map(symbols.keep, patterns)
            symbols.use(min(patterns, key=lambda s: symbols.share[s] * popularity[s]), number)
        return int32(rows).reshape(-1, 3)

    def pack_logic(self) -> p.Logic:
        levels = max((fact.level for fact in self.facts), default=0) + 1
        entries = [(self.facts[n].level, n, each) for n, each in self._conjunctions]
        entries += [(levels, number, each) for number, each in enumerate(self._rules)]
        popularity = Counter(needed for *_, each in entries for needed in each)
        triggers: list[list[int]] = [[] for _ in range(EARLIER * len(self.facts) + 1)]
        conjunctions: list[tuple[int, ...]] = []
        requirements: list[Requirement] = []
        for level, gives, each in entries:
            able = [needed for needed in each if needed.wanted and needed.scope < EARLIER]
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
            np.array([speaker_id(name) for name in self.speakers.values()], np.int64),
            levels,
        )


def _bounded(number: int | None) -> int:
    return UNBOUNDED if number is None else min(number, UNBOUNDED)
