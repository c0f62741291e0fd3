"""Searches for a word that has some patterns and lacks others.

Both searches keep only the least sets of unwanted partial matches (the
antichain method for language inclusion), which keeps many gaps from multiplying the states.
"""

from collections import deque
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import product

from ruledsl.analysis.prover.automaton import Automaton, State
from ruledsl.analysis.prover.logic import (
    Gap,
    Occurs,
    Run,
    Slot,
    Symbol,
    Word,
    example,
    openings,
    symbols,
)
from ruledsl.core.turn import END, START

ANY_GAP = Gap()


class OverBudget(Exception):
    pass


class Budget:
    """A count of search steps. Unlike a clock, it gives the same answer on every machine."""

    def __init__(self, steps: int) -> None:
        self.left = steps

    def spend(self, steps: int = 1) -> None:
        self.left -= steps
        if self.left < 0:
            raise OverBudget


class Frontier:
    """One search's record of its "threats": partial matches of unwanted patterns."""

    def __init__(self, unwanted: Automaton, budget: Budget) -> None:
        self._unwanted = unwanted
        self.budget = budget
        self.start = frozenset({unwanted.start})
        self.met: set[Occurs] = set()  # the unwanted patterns that have ended a word
        self._least: dict[Hashable, list[frozenset[State]]] = {}

    def after(self, threats: frozenset[State], symbol: Symbol) -> frozenset[State] | None:
        """None if `symbol` completes an unwanted pattern."""
        self.budget.spend(1 + len(threats) // 8)
        found: list[Occurs] = []
        states = self._unwanted.step(threats, symbol, found)
        self.met.update(found)
        return None if found else frozenset(states)

    def is_new(self, progress: Hashable, threats: frozenset[State]) -> bool:
        seen = self._least.setdefault(progress, [])
        self.budget.spend(len(seen) // 32)
        if any(other <= threats for other in seen):
            return False
        seen.append(threats)
        return True


@lru_cache
def _gap_slot(limit: int | None) -> Slot:
    return frozenset({Gap(limit)})


def outline(occurs: Occurs) -> Run:
    """The pattern's items, with a symbol for each stretch of which it says nothing."""
    edge, between = _gap_slot(None), _gap_slot(occurs.within)
    return (edge, *[slot for run in occurs.runs for slot in (between, *run)][1:], edge)


def first_outline(occurs: Occurs) -> Word:
    word: list[Symbol] = []
    for run in occurs.runs:
        word.append(Gap(occurs.within) if word and occurs.within is not None else ANY_GAP)
        for slot in run:
            word += example(slot)
    return (*word, ANY_GAP)


_Partial = tuple[Word, Run, frozenset[State]]  # what is read, what is left, and the threats


def find_outline(wanted: Occurs, unwanted: Automaton, budget: Budget) -> Word | None:
    """One way to match `wanted`, with its gaps left open, that need not match `unwanted`.

    None proves that every utterance with `wanted` has an unwanted pattern, whatever the
    symbols mean. A word proves nothing: its symbols may be related in ways not seen here.
    """
    frontier = Frontier(unwanted, budget)

    def onward(word: Word, left: Run, threats: frozenset[State]) -> Iterator[_Partial]:
        for symbol, rests in openings(left[0]).items():
            if (after := frontier.after(threats, symbol)) is not None:
                for rest in rests:
                    if frontier.is_new(rest + left[1:], after):
                        yield (*word, symbol), rest + left[1:], after

    # Depth first, since of a large class the first member tried will mostly do.
    stack = [onward((), outline(wanted), frontier.start)]
    while stack:
        if (partial := next(stack[-1], None)) is None:
            stack.pop()
        elif partial[1]:
            stack.append(onward(*partial))
        else:
            return partial[0]
    return None


Progress = tuple[State | None, ...]  # of each wanted pattern; None once it is found


def distinct_features(patterns: Iterable[Occurs], alphabet: Sequence[str]) -> list[str]:
    """Features that no pattern names behave alike, so one stands for them all."""
    named = {s for occurs in patterns for slot in occurs.slots for s in symbols(slot)}
    unnamed = [feature for feature in alphabet if feature not in named]
    return unnamed[:1] + [feature for feature in alphabet if feature in named]


def plain_feature_list(wanted: Occurs) -> Word | None:
    """Its patterns end to end, which needs no search, if that is a feature list."""
    word = [symbol for run in wanted.runs for slot in run for symbol in example(slot)]
    inside = word[word[0] == START : len(word) - (word[-1] == END)]
    return None if START in inside or END in inside else (START, *inside, END)


def find_feature_list(
    wanted: Sequence[Occurs], frontier: Frontier, letters: Sequence[str]
) -> Word | None:
    """The shortest list from 文頭 to 文末 with all that is wanted and nothing unwanted, if any."""
    seekers = [Automaton([occurs], True) for occurs in wanted]
    queue: deque[tuple[Word, Progress, frozenset[State]]] = deque()
    queue.append(((), tuple(seeker.start for seeker in seekers), frontier.start))
    while queue:
        word, progress, threats = queue.popleft()
        for symbol in (END, *letters) if word else (START,):
            if (after := frontier.after(threats, symbol)) is None:
                continue
            for advanced in _advance(seekers, progress, symbol):
                frontier.budget.spend()
                if symbol == END:
                    if not any(advanced):
                        return (*word, symbol)
                elif frontier.is_new(advanced, after):
                    queue.append(((*word, symbol), advanced, after))
    return None


def _advance(seekers: list[Automaton], progress: Progress, symbol: Symbol) -> Iterator[Progress]:
    options: list[Iterable[State | None]] = []
    for seeker, state in zip(seekers, progress, strict=True):
        found: list[Occurs] = []
        states = seeker.step([state], symbol, found) if state else []
        options.append([None] if found or not state else states)
    return product(*options)
