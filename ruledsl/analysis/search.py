"""Searches for a word that has some patterns and lacks others.

Both searches keep only the least sets of unwanted partial matches (the
antichain method for language inclusion), which keeps many gaps from multiplying the states.
"""

from collections import deque
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import product

from ruledsl.analysis.automaton import Automaton, State
from ruledsl.analysis.logic import (
    END,
    START,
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


class _Frontier:
    """Words still to extend, each with its wanted and its unwanted partial matches."""

    def __init__(self, unwanted: Automaton, budget: Budget) -> None:
        self._unwanted = unwanted
        self._budget = budget
        self._least: dict[Hashable, list[frozenset[State]]] = {}

    def after(self, threats: frozenset[State], symbol: Symbol) -> frozenset[State] | None:
        """None if `symbol` completes an unwanted pattern."""
        self._budget.spend(1 + len(threats) // 8)
        found: list[Occurs] = []
        states = self._unwanted.step(threats, symbol, found)
        return None if found else frozenset(states)

    def is_new(self, progress: Hashable, threats: frozenset[State]) -> bool:
        seen = self._least.setdefault(progress, [])
        self._budget.spend(len(seen) // 32)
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
    frontier = _Frontier(unwanted, budget)

    def onward(word: Word, left: Run, threats: frozenset[State]) -> Iterator[_Partial]:
        for symbol, rests in openings(left[0]).items():
            if (after := frontier.after(threats, symbol)) is not None:
                for rest in rests:
                    if frontier.is_new(rest + left[1:], after):
                        yield (*word, symbol), rest + left[1:], after

    # Depth first, since of a large class the first member tried will mostly do.
    stack = [onward((), outline(wanted), frozenset({unwanted.start}))]
    while stack:
        if (partial := next(stack[-1], None)) is None:
            stack.pop()
        elif partial[1]:
            stack.append(onward(*partial))
        else:
            return partial[0]
    return None


Progress = tuple[State | None, ...]  # of each wanted pattern; None once it is found


def find_feature_list(
    wanted: Sequence[Occurs], unwanted: Collection[Occurs], alphabet: Sequence[str], budget: Budget
) -> Word | None:
    """The shortest list from 文頭 to 文末 with all that is wanted and nothing unwanted, if any.

    The search is exact: features that no pattern names behave alike, so one stands for all.
    """
    named = {s for occurs in (*wanted, *unwanted) for slot in occurs.slots for s in symbols(slot)}
    letters = [feature for feature in alphabet if feature not in named][:1]
    letters += [feature for feature in alphabet if feature in named]
    seekers = [Automaton([occurs], True) for occurs in wanted]
    avoided = Automaton(unwanted, True)
    frontier = _Frontier(avoided, budget)
    queue: deque[tuple[Word, Progress, frozenset[State]]] = deque()
    queue.append(((), tuple(seeker.start for seeker in seekers), frozenset({avoided.start})))
    while queue:
        word, progress, threats = queue.popleft()
        for symbol in (END, *letters) if word else (START,):
            if (after := frontier.after(threats, symbol)) is None:
                continue
            for advanced in _advance(seekers, progress, symbol):
                budget.spend()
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
