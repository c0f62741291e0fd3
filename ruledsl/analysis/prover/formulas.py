"""Translates the IR's conditions into formulas. A node that is not modelled becomes `Opaque`."""

from dataclasses import fields, replace
from functools import cached_property, lru_cache
from itertools import islice

from ruledsl.analysis.prover import logic
from ruledsl.analysis.prover.logic import Alternatives, Formula, Opaque, Run, conjuncts, union
from ruledsl.analysis.queries import Statement
from ruledsl.compiler.literals import read_literal
from ruledsl.core.text import fold, prepare
from ruledsl.core.turn import ANCHORS
from ruledsl.ir import nodes as ir
from ruledsl.ir.items import NUMBER
from ruledsl.ir.resolver import ResolvedFile

LONGEST_RUN = 200  # items in a class's sequence; more proves more, but `and` can nest it to 2**n
MOST_BRANCHES = 20_000  # ways for a class's sequences to go on; likewise
MOST_INLINED = 200  # subformulas of a `tagged` clause; likewise


class FormulaBuilder:
    def __init__(self, file: ResolvedFile) -> None:
        self.file = file
        self.rules = [rule.syntax for rule in file.rules]
        self._statements: dict[Statement, Formula] = {}
        self._shared: dict[ir.Node, Alternatives] = {}

    @cached_property
    def formulas(self) -> list[Formula]:
        """Of the rules alone."""
        return list(map(self.statement, self.file.rules))

    def statement(self, statement: Statement) -> Formula:
        if statement not in self._statements:
            self._statements[statement] = self.formula(statement.condition)
        return self._statements[statement]

    def item_and_clauses(self, slot: Statement) -> tuple[Alternatives, Formula]:
        clauses = self.formula(replace(slot.condition, patterns=()))
        return self.item(slot.condition.patterns[0]), clauses

    def formula(self, clause: ir.Clause) -> Formula:
        match clause:
            case ir.Condition():
                parts = list(conjuncts(self._occurs(clause)))
                for inner in clause.clauses:
                    parts += conjuncts(self.formula(inner))
                return parts[0] if len(parts) == 1 else logic.All(tuple(dict.fromkeys(parts)))
            case ir.Not():
                return logic.Not(self.formula(clause.condition))
            case ir.InScope(scope="prev"):
                return logic.Exists("earlier", 1, self.formula(clause.condition))
            case ir.InScope(scope="next"):
                return logic.Exists("later", 1, self.formula(clause.condition))
            case ir.InScope(scope="earlier" | "later" | "prev-turn"):
                return logic.Exists(clause.scope, clause.reach, self.formula(clause.condition))
            case ir.Speaker():
                return logic.any_of(logic.Equals(None, key) for key in clause.keys)
            case ir.Field():
                return logic.any_of(logic.Equals(clause.column, v) for v in sorted(clause.values))
            case ir.Tagged():
                return self._tagged(clause)
        return self._opaque(clause)

    def _tagged(self, clause: ir.Tagged) -> Formula:
        formula = logic.any_of(map(self.statement, clause.statements))
        if next(islice(logic.subformulas(formula), MOST_INLINED, None), None) is None:
            return formula
        return Opaque(ir.Tagged, (_one(Opaque(ir.Tagged, (), (formula,))),))  # hashed only once

    def _occurs(self, condition: ir.Condition) -> Formula:
        runs = tuple(map(self._run, condition.patterns))
        if not runs or (len(runs) == len(runs[0]) == 1 and not runs[0][0].isdisjoint(ANCHORS)):
            return logic.ALWAYS
        return logic.Occurs(runs, condition.within if len(runs) > 1 else None)

    def _run(self, sequence: ir.Sequence) -> Run:
        return tuple([part for item in sequence.items for part in logic.as_run(self.item(item))])

    def item(self, item: ir.Node) -> Alternatives:
        match item:
            case ir.Literal():
                return _literal(item.text)
            case ir.Feature() | ir.Anchor():
                return _one(item.name)
            case ir.Attribute() | ir.Number():
                return _one(logic.ATTRIBUTE + getattr(item, "name", NUMBER))
            case ir.Reference():
                return self.item(item.target)
            case ir.Sequence():
                return logic.as_alternatives(self._run(item))
            case ir.AnyOf() | ir.As() if item.items:
                return union([self.item(each) for each in item.items])
            case ir.AllOf() | ir.Except():
                return _set_operation(self._opaque(item))
            case ir.Lookaround():
                test = Opaque(
                    ir.Lookaround, (self.item(item.context),), (item.negated, item.behind)
                )
                return _beside(self.item(item.item), _one(test), item.behind)
            # Each further `optional` on one item would double its spellings.
            case ir.Optional(item=ir.Optional(item=ir.Optional())):
                pass
            case ir.Optional():
                alone = self.item(item.item)
                return alone | _beside(alone, self.item(item.optional), item.leading)
            case ir.Many():
                more = self._opaque(item)
                return more.parts[0] | _beside(more.parts[0], _one(more), leading=False)
        if item not in self._shared:
            self._shared[item] = (
                self._members(item) if isinstance(item, ir.Class) else _one(self._opaque(item))
            )
        return self._shared[item]

    def _members(self, node: ir.Class) -> Alternatives:
        members = _interned(union([self.item(each) for each in node.items]))
        if _longest(members) > LONGEST_RUN or _branches(members) - len(members) > MOST_BRANCHES:
            return _one(Opaque(ir.Class, (), (members,)))
        return members

    def _opaque(self, node: ir.Node) -> Opaque:
        """Nodes of one type whose fields mean the same are equal. Nothing else is assumed."""
        parts: list[Alternatives] = []

        def translate(value: object) -> object:
            if isinstance(value, tuple | list):
                return tuple(map(translate, value))
            if isinstance(value, ir.Condition):
                return self.formula(value)
            if isinstance(value, ir.Node):
                parts.append(self.item(value))
                return parts[-1]
            return value

        settings = tuple(translate(getattr(node, each.name)) for each in fields(node)[1:])
        return Opaque(type(node), tuple(parts), settings, node.syntax)


def _beside(item: Alternatives, other: Alternatives, leading: bool) -> Alternatives:
    first, second = (other, item) if leading else (item, other)
    return logic.as_alternatives(logic.as_run(first) + logic.as_run(second))


def _set_operation(node: Opaque) -> Alternatives:
    """`and` and `except` can be worked out over features, of which a position has just one."""
    members = union(list(node.parts))
    if all(isinstance(each, str) for each in members) and any(map(logic.is_feature, members)):
        first, *rest = node.parts
        if left := first.intersection(*rest) if node.kind is ir.AllOf else first.difference(*rest):
            return left
    return _one(node)


@lru_cache(logic.CACHE_SIZE)
def _one(symbol: logic.Symbol) -> Alternatives:
    return frozenset({symbol})


@lru_cache(logic.CACHE_SIZE)
def _interned(item: Alternatives) -> Alternatives:
    """Equal classes of two files become one object, so that comparing them need not recurse."""
    return item


@lru_cache(logic.CACHE_SIZE)
def _literal(text: str) -> Alternatives:
    """Literals that differ in width, case or spaces are one if they are cut into the same words."""
    folded = fold(text)
    if folded != text and _words(text) != _words(folded):
        return _one(logic.LITERAL + prepare(text))
    return _one(logic.LITERAL + folded)


def _words(literal: str) -> object:
    reading = read_literal(literal)
    return reading.spellings, [(word.text, word.reading) for word in reading.words]


@lru_cache(logic.CACHE_SIZE)
def _longest(item: Alternatives) -> int:
    runs = [choice for choice in item if isinstance(choice, tuple)]
    runs += [choice.parts[:1] for choice in item if isinstance(choice, Opaque)]
    return max([1, *(sum(map(_longest, run)) for run in runs)])


@lru_cache(logic.CACHE_SIZE)
def _branches(item: Alternatives) -> int:
    return sum(_branches(choice[0]) if isinstance(choice, tuple) else 1 for choice in item)
