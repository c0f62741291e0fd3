"""Conditions as logical formulas, free of names, so that equal meanings compare equal."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from ruledsl.core.turn import END, START

UTTERANCE_START, UTTERANCE_END = "発話頭", "発話末"
ANCHORS = frozenset({START, END, UTTERANCE_START, UTTERANCE_END})
QUOTE = '"'  # starts the symbol of a literal, as no name can
CACHED_SLOTS = 1 << 16


@dataclass(frozen=True, slots=True)
class Opaque:
    """An item or clause of which the proofs know only that it equals itself."""

    kind: str
    parts: tuple[Slot, ...] = ()
    settings: tuple[object, ...] = ()


@dataclass(frozen=True, slots=True, eq=False)
class Gap:
    """Any stretch of at most `limit` positions. No pattern names one, so none need be equal."""

    limit: int | None = None


Symbol = str | Opaque | Gap
Word = tuple[Symbol, ...]
Slot = frozenset["Symbol | Run"]  # one item: its alternatives
Run = tuple[Slot, ...]  # adjacent items


class Occurs(NamedTuple):
    """These runs occur in order, with at most `within` positions in each gap."""

    runs: tuple[Run, ...]
    within: int | None = None

    @property
    def slots(self) -> Iterator[Slot]:
        return chain.from_iterable(self.runs)


@dataclass(frozen=True, slots=True)
class Elsewhere:
    """The formula holds of another utterance: `prev`, `next`, `prev-turn` or `earlier`."""

    kind: str
    reach: int | None
    formula: Formula

    def lies_within(self, other: Elsewhere) -> bool:
        """Whether `other` looks at every utterance that this looks at."""
        if other.kind != "earlier" or self.kind == "next":
            return self.kind == other.kind
        return other.reach is None or (self.reach is not None and self.reach <= other.reach)


@dataclass(frozen=True, slots=True)
class SpokenBy:
    name: str


@dataclass(frozen=True, slots=True)
class Not:
    formula: Formula


@dataclass(frozen=True, slots=True)
class All:
    formulas: tuple[Formula, ...]


Atom = Occurs | Elsewhere | SpokenBy | Opaque
Formula = Atom | Not | All
ALWAYS = All(())
NEW_SPEAKER = Opaque("new-speaker")


def conjuncts(formula: Formula) -> tuple[Formula, ...]:
    return formula.formulas if isinstance(formula, All) else (formula,)


def spelling(choice: Symbol | Run) -> tuple[int, str]:
    """A sort key, short things first, that keeps results free of the order of sets."""
    if isinstance(choice, str):
        return 1, choice
    if isinstance(choice, Gap):
        return 0, ""
    parts = choice if isinstance(choice, tuple) else choice.parts
    return 2 + len(parts), " ".join(spelling(choices(part)[0])[1] for part in parts if part)


@lru_cache(CACHED_SLOTS)
def choices(slot: Slot) -> tuple[Symbol | Run, ...]:
    names = [choice for choice in slot if isinstance(choice, str)]
    return (*sorted(names), *sorted(slot.difference(names), key=spelling))


@lru_cache(CACHED_SLOTS)
def openings(slot: Slot) -> dict[Symbol, tuple[Run, ...]]:
    """For each symbol that the slot may start with, what may be left of it."""
    found: dict[Symbol, tuple[Run, ...]]
    found = {choice: ((),) for choice in choices(slot) if not isinstance(choice, tuple)}
    longer: dict[Symbol, list[Run]] = {}
    for run in (choice for choice in choices(slot) if isinstance(choice, tuple)):
        for symbol, rests in openings(run[0]).items():
            longer.setdefault(symbol, []).extend(rest + run[1:] for rest in rests)
    for symbol, more in longer.items():
        found[symbol] = tuple(dict.fromkeys((*found.get(symbol, ()), *more)))
    return found


@lru_cache(CACHED_SLOTS)
def symbols(slot: Slot) -> frozenset[Symbol]:
    runs = [choice for choice in slot if isinstance(choice, tuple)]
    plain = frozenset(choice for choice in slot if not isinstance(choice, tuple))
    return plain.union(*(symbols(part) for run in runs for part in run))


@lru_cache(CACHED_SLOTS)
def is_transparent(slot: Slot) -> bool:
    return all(isinstance(symbol, str) for symbol in symbols(slot))


@lru_cache(CACHED_SLOTS)
def example(slot: Slot) -> Word:
    choice = choices(slot)[0]
    if isinstance(choice, tuple):
        return tuple(chain.from_iterable(map(example, choice)))
    return (choice,)


def union(slots: list[Slot]) -> Slot:
    return slots[0] if len(slots) == 1 else frozenset().union(*slots)


def as_slot(run: Run) -> Slot:
    return run[0] if len(run) == 1 else frozenset({run})


def as_run(slot: Slot) -> Run:
    if len(slot) == 1:
        (choice,) = slot
        if isinstance(choice, tuple):
            return choice
    return (slot,)


def widen(occurs: Occurs) -> Occurs:
    """What follows from `occurs` once `and`, `except` and looking ahead are left out."""
    return Occurs(tuple(map(_widen_run, occurs.runs)), occurs.within)


def _widen_run(run: Run) -> Run:
    return tuple(chain.from_iterable(map(_widen_slot, run)))


@lru_cache(CACHED_SLOTS)
def _widen_slot(slot: Slot) -> Run:
    widened: list[Run] = []
    for choice in slot:
        if isinstance(choice, tuple):
            widened.append(_widen_run(choice))
        elif isinstance(choice, Opaque) and choice.kind in ("before", "not-before"):
            return ()
        elif isinstance(choice, Opaque) and choice.kind in ("and", "except"):
            widened.append(_widen_slot(choice.parts[0]))
        else:
            widened.append((frozenset({choice}),))
    return as_run(union([as_slot(run) for run in widened]))
