"""Conditions as logical formulas, free of names, so that equal meanings compare equal."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from ruledsl.core.turn import ANCHORS
from ruledsl.ir import nodes as ir
from ruledsl.syntax import tree

# The symbols of items over morphemes start with these, as the name of a feature cannot.
LITERAL, ATTRIBUTE = '"', "("
CACHE_SIZE = 1 << 16  # items; memory against translating a large file's items again


@dataclass(frozen=True, slots=True)
class Opaque:
    """An uninterpreted item or clause: the proofs know only that it equals itself.

    As an item it may cover any number of positions, or none. `parts` are the items in it.
    """

    kind: type[ir.Node]
    parts: tuple[Alternatives, ...] = ()
    settings: tuple[object, ...] = ()
    syntax: tree.Node | None = field(default=None, compare=False)  # for writing witnesses


@dataclass(frozen=True, slots=True, eq=False)
class Gap:
    """Any stretch of at most `limit` positions. No pattern names one, so none need be equal."""

    limit: int | None = None


Symbol = str | Opaque | Gap
SymbolString = tuple[Symbol, ...]
Alternatives = frozenset["Symbol | Run"]  # one item
Run = tuple[Alternatives, ...]  # adjacent items


class Occurs(NamedTuple):
    """These runs occur in order, with at most `within` positions in each gap."""

    runs: tuple[Run, ...]
    within: int | None = None

    @property
    def items(self) -> Iterator[Alternatives]:
        return chain.from_iterable(self.runs)

    @property
    def is_transparent(self) -> bool:
        """Whether nothing in it is opaque."""
        return all(map(_is_transparent, self.items))


@dataclass(frozen=True, slots=True)
class Exists:
    """The formula holds of some utterance in that scope. `prev` and `next` have reach 1."""

    scope: str
    reach: int | None
    formula: Formula

    def lies_within(self, other: Exists) -> bool:
        """Whether `other` looks at every utterance that this looks at."""
        if self.scope != other.scope:
            return (self.scope, other.scope, other.reach) == ("prev-turn", "earlier", None)
        return other.reach is None or (self.reach is not None and self.reach <= other.reach)


@dataclass(frozen=True, slots=True)
class Equals:
    """The row has this value in that column, and so no other. The column None is the speaker."""

    column: str | None
    value: str


@dataclass(frozen=True, slots=True)
class Not:
    formula: Formula


@dataclass(frozen=True, slots=True)
class All:
    formulas: tuple[Formula, ...]


Atom = Occurs | Exists | Equals | Opaque
Formula = Atom | Not | All
ALWAYS = All(())
NEW_SPEAKER = Opaque(ir.NewSpeaker)


def conjuncts(formula: Formula) -> tuple[Formula, ...]:
    return formula.formulas if isinstance(formula, All) else (formula,)


def any_of(formulas: Iterable[Formula]) -> Formula:
    options = list(dict.fromkeys(formulas))
    return options[0] if len(options) == 1 else Not(All(tuple(map(Not, options))))


def subformulas(formula: Formula) -> Iterator[Formula]:
    for part in conjuncts(formula):
        yield part
        if isinstance(part, Exists | Not):
            yield from subformulas(part.formula)


def needed_patterns(formula: Formula) -> Iterator[Occurs]:
    for part in conjuncts(formula):
        if isinstance(part, Occurs):
            yield part
        elif isinstance(part, Exists):
            yield from needed_patterns(part.formula)


def have_two_values(formulas: Iterable[Formula]) -> bool:
    """Whether these different formulas give one column two values."""
    columns = [each.column for each in formulas if isinstance(each, Equals)]
    return len(columns) > 1 and len(set(columns)) < len(columns)


def is_feature(symbol: object) -> bool:
    """Whether it is a word's derived feature, and so covers exactly one position."""
    return (
        isinstance(symbol, str) and symbol[0] not in LITERAL + ATTRIBUTE and symbol not in ANCHORS
    )


@lru_cache(CACHE_SIZE)
def spelling(choice: Symbol | Run) -> tuple[int, str]:
    """A sort key, short things first, that keeps results free of the order of sets."""
    if isinstance(choice, str):
        return 1, choice
    if isinstance(choice, Gap):
        return 0, ""
    parts = choice if isinstance(choice, tuple) else choice.parts
    words = [spelling(choices(part)[0])[1] for part in parts]
    if isinstance(choice, Opaque):
        words += [str(each) for each in choice.settings if isinstance(each, str | int)]
    return 2 + len(parts), " ".join(words)[:100]  # nested classes could double it at each level


@lru_cache(CACHE_SIZE)
def choices(item: Alternatives) -> tuple[Symbol | Run, ...]:
    names = [choice for choice in item if isinstance(choice, str)]
    return (*sorted(names), *sorted(item.difference(names), key=spelling))


@lru_cache(CACHE_SIZE)
def openings(item: Alternatives) -> dict[Symbol, tuple[Run, ...]]:
    """For each symbol that the item may start with, what may be left of it."""
    found: dict[Symbol, tuple[Run, ...]]
    found = {choice: ((),) for choice in choices(item) if not isinstance(choice, tuple)}
    longer: dict[Symbol, list[Run]] = {}
    for run in (choice for choice in choices(item) if isinstance(choice, tuple)):
        for symbol, rests in openings(run[0]).items():
            longer.setdefault(symbol, []).extend(rest + run[1:] for rest in rests)
    for symbol, more in longer.items():
        found[symbol] = tuple(dict.fromkeys((*found.get(symbol, ()), *more)))
    return found


@lru_cache(CACHE_SIZE)
def symbols(item: Alternatives) -> frozenset[Symbol]:
    runs = [choice for choice in item if isinstance(choice, tuple)]
    plain = frozenset(choice for choice in item if not isinstance(choice, tuple))
    return plain.union(*(symbols(part) for run in runs for part in run))


@lru_cache(CACHE_SIZE)
def _is_transparent(item: Alternatives) -> bool:
    return all(isinstance(symbol, str) for symbol in symbols(item))


@lru_cache(CACHE_SIZE)
def example(item: Alternatives) -> SymbolString:
    choice = choices(item)[0]
    if isinstance(choice, tuple):
        return tuple(chain.from_iterable(map(example, choice)))
    return (choice,)


def union(items: list[Alternatives]) -> Alternatives:
    return items[0] if len(items) == 1 else frozenset().union(*items)


def as_alternatives(run: Run) -> Alternatives:
    return run[0] if len(run) == 1 else frozenset({run})


def as_run(item: Alternatives) -> Run:
    if len(item) == 1:
        (choice,) = item
        if isinstance(choice, tuple):
            return choice
    return (item,)


def widen(occurs: Occurs) -> Occurs:
    """What follows from `occurs` once `and`, `except` and looking ahead are left out."""
    return Occurs(tuple(map(_widen_run, occurs.runs)), occurs.within)


def _widen_run(run: Run) -> Run:
    return tuple(chain.from_iterable(map(_widen_item, run)))


@lru_cache(CACHE_SIZE)
def _widen_item(item: Alternatives) -> Run:
    widened: list[Run] = []
    for choice in item:
        if isinstance(choice, tuple):
            widened.append(_widen_run(choice))
        elif isinstance(choice, Opaque) and choice.kind is ir.Lookaround:
            return ()
        elif isinstance(choice, Opaque) and choice.kind in (ir.AllOf, ir.Except):
            widened.append(_widen_item(choice.parts[0]))
        else:
            widened.append((frozenset({choice}),))
    return as_run(union([as_alternatives(run) for run in widened]))
