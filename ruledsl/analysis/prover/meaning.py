"""A linked rule file's conditions, as formulas."""

from collections.abc import Iterable
from functools import cached_property, lru_cache

from ruledsl.analysis.prover import logic
from ruledsl.analysis.prover.logic import (
    ALWAYS,
    ANCHORS,
    QUOTE,
    All,
    Elsewhere,
    Formula,
    Not,
    Occurs,
    Opaque,
    Run,
    Slot,
    as_run,
    as_slot,
    conjuncts,
    union,
)
from ruledsl.compiler.literals import read_literal
from ruledsl.core.text import fold, prepare
from ruledsl.core.turn import END, START
from ruledsl.ir.items import SOME_FORM, builtin_names
from ruledsl.ir.linker import Linked
from ruledsl.syntax import tree

DEEPEST = 32  # classes within classes that the proofs will look into
LONGEST_RUN = 200  # items in a sequence that the proofs will look into
SYNONYMS = {logic.UTTERANCE_START: START, logic.UTTERANCE_END: END}


class Meaning:
    """With `of_morphemes`, items are read as they are inside a feature's definition."""

    def __init__(self, linked: Linked, of_morphemes: bool = False) -> None:
        self.linked = linked
        self.rules = linked.tree.rules
        self.of_features = linked.positions == "features" and not of_morphemes
        self._members: dict[int, Slot] = {}  # by id of the definition
        self._open: list[tree.Definition] = []

    @cached_property
    def formulas(self) -> list[Formula]:
        return [self.formula(rule.condition) for rule in self.rules]

    @cached_property
    def features(self) -> list[str]:
        """All that can stand between 文頭 and 文末 in a feature list."""
        definitions = self.linked.definitions
        return [
            name
            for name in definitions
            if definitions[name].kind != "class" and name not in ANCHORS
        ]

    @cached_property
    def forms(self) -> list[str]:
        return [name for name in self.features if self.linked.definitions[name].kind == "form"]

    def formula(self, condition: tree.Condition) -> Formula:
        parts = list(conjuncts(self._occurs(condition)))
        for clause in condition.clauses:
            parts += conjuncts(self._clause(clause))
        return parts[0] if len(parts) == 1 else All(tuple(dict.fromkeys(parts)))

    def _occurs(self, condition: tree.Condition) -> Formula:
        runs = tuple([self.run(pattern) for pattern in condition.patterns])
        if not runs or (len(runs) == len(runs[0]) == 1 and not ANCHORS.isdisjoint(runs[0][0])):
            return ALWAYS
        return Occurs(runs, condition.within if len(runs) > 1 else None)

    def _clause(self, clause: tree.Clause) -> Formula:
        match clause:
            case tree.Scoped("also", condition):
                return self.formula(condition)
            case tree.Scoped("not", condition):
                return Not(self.formula(condition))
            case tree.Scoped("prev", condition):
                return Elsewhere("earlier", 1, self.formula(condition))
            case tree.Scoped(kind, condition, reach):
                return Elsewhere(kind, reach, self.formula(condition))
            case tree.Speaker(name):
                return logic.SpokenBy(fold(name))
            case tree.NewSpeaker():
                return logic.NEW_SPEAKER
            case tree.Only(items):
                return Opaque("only", (self.any_of(items),))
            case tree.Repeats(items):
                return Opaque("repeats", (self.any_of(items),))
            case tree.Holds(name):
                if (measure := self.linked.measures.get(name.text)) is None:
                    return _unknown()
                settings = (measure.method, measure.block, measure.smooth, measure.c)
                return Opaque("holds", (self.any_of(measure.terms),), settings)

    def any_of(self, items: Iterable[tree.Item]) -> Slot:
        return union([self.slot(item) for item in items])

    def run(self, pattern: tree.Pattern) -> Run:
        return tuple([slot for item in pattern.items for slot in as_run(self.slot(item))])

    def slot(self, item: tree.Item) -> Slot:
        if isinstance(item, tree.Literal) and not self.of_features:
            return _literal(item.text)
        if isinstance(item, tree.Name | tree.Literal):
            return self._named(item.text)
        if isinstance(item, tree.Pattern):
            return as_slot(self.run(item))
        if isinstance(item, tree.Lookahead):
            kind = "not-before" if item.negated else "before"
            return frozenset({Opaque(kind, (self.any_of(item.items),))})
        if item.kind == "or":
            return self.any_of(item.items)
        return self._combine(item.kind, [self.slot(part) for part in item.items])

    def _named(self, name: str) -> Slot:
        definition = self.linked.definitions.get(name)
        if self._open and self._open[-1].name.text == name:
            definition = self.linked.overridden.get(id(self._open[-1]))
        kind = definition.kind if definition else None
        if self.of_features and kind != "class":
            if definition or name in ANCHORS:
                return _one(SYNONYMS.get(name, name))
            return frozenset(self.forms if name == SOME_FORM and self.forms else {_unknown()})
        if definition and (kind in ("class", "word") or name not in self._built_in):
            return self.members(definition)
        if name == SOME_FORM and self.forms:
            return union([self.members(self.linked.definitions[form]) for form in self.forms])
        return _one(name if name in self._built_in else _unknown())

    def members(self, definition: tree.Definition) -> Slot:
        key = id(definition)
        if key not in self._members:
            self._members[key] = _one(_unknown())  # in case it holds itself, or is too large
            if len(self._open) < DEEPEST:
                self._open.append(definition)
                slot = self.any_of(definition.items)
                self._open.pop()
                if _longest(slot) <= LONGEST_RUN:
                    self._members[key] = slot
        return self._members[key]

    @cached_property
    def _built_in(self) -> frozenset[str]:
        return builtin_names()

    def _combine(self, kind: str, slots: list[Slot]) -> Slot:
        if self.of_features and all(isinstance(choice, str) for slot in slots for choice in slot):
            first, *rest = slots
            if left := first.intersection(*rest) if kind == "and" else first.difference(*rest):
                return left
        return frozenset({Opaque(kind, tuple(slots))})


@lru_cache(logic.CACHED_SLOTS)
def _one(symbol: logic.Symbol) -> Slot:
    return frozenset({symbol})


@lru_cache(logic.CACHED_SLOTS)
def _literal(text: str) -> Slot:
    """Literals that differ in width, case or spaces are one if they are cut into the same words."""
    folded = fold(text)
    if folded != text and read_literal(text).spellings != read_literal(folded).spellings:
        return _one(QUOTE + prepare(text))
    return _one(QUOTE + folded)


def _unknown() -> Opaque:
    return Opaque("unknown", settings=(object(),))


@lru_cache(logic.CACHED_SLOTS)
def _longest(slot: Slot) -> int:
    runs = [choice for choice in slot if isinstance(choice, tuple)]
    runs += [choice.parts[:1] for choice in slot if isinstance(choice, Opaque)]
    return max([1, *(sum(map(_longest, run)) for run in runs)])
