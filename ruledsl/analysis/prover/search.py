"""Searches for a string that has some patterns and lacks others.

Both searches use the antichain method for language inclusion (De Wulf et al., 2006), which keeps
many gaps from multiplying the states.
"""

from collections import deque
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import product

from ruledsl.analysis.prover import logic
from ruledsl.analysis.prover.logic import Gap, Occurs, Run, Symbol, SymbolString, example
from ruledsl.analysis.prover.nfa import PatternNFA, State
from ruledsl.core.turn import END, START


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


class Antichain:
    """The minimal sets of states of the unwanted patterns that one search has visited."""

    def __init__(self, unwanted: PatternNFA, budget: Budget) -> None:
        self._unwanted = unwanted
        self.budget = budget
        self.start = frozenset({unwanted.start})
        self.met: set[Occurs] = set()  # the unwanted patterns that have ended a string
        self._least: dict[Hashable, list[frozenset[State]]] = {}

    def after(self, states: frozenset[State], symbol: Symbol) -> frozenset[State] | None:
        """None if `symbol` completes an unwanted pattern."""
        self.budget.spend(1 + len(states) // 8)
        found: list[Occurs] = []
        after = self._unwanted.step(states, symbol, found)
        self.met.update(found)
        return None if found else frozenset(after)

    def is_new(self, progress: Hashable, states: frozenset[State]) -> bool:
        seen = self._least.setdefault(progress, [])
        self.budget.spend(len(seen) // 32)
        if any(other <= states for other in seen):
            return False
        seen.append(states)
        return True


@lru_cache
def _gap_item(limit: int | None) -> logic.Alternatives:
    return frozenset({Gap(limit)})


def outline(occurs: Occurs) -> Run:
    """The pattern's items, with a symbol for each stretch of which it says nothing."""
    edge, between = _gap_item(None), _gap_item(occurs.within)
    return (edge, *[item for run in occurs.runs for item in (between, *run)][1:], edge)


def first_outline(occurs: Occurs) -> SymbolString:
    return tuple([symbol for item in outline(occurs) for symbol in example(item)])


_Partial = tuple[SymbolString, Run, frozenset[State]]  # what is read, what is left, and the states


def find_outline(wanted: Occurs, unwanted: PatternNFA, budget: Budget) -> SymbolString | None:
    """One way to match `wanted`, with its gaps left open, that need not match `unwanted`.

    None proves that every utterance with `wanted` has an unwanted pattern, whatever the
    symbols mean. A string proves nothing: its symbols may be related in ways not seen here.
    """
    antichain = Antichain(unwanted, budget)

    def onward(string: SymbolString, left: Run, states: frozenset[State]) -> Iterator[_Partial]:
        for symbol, rests in logic.openings(left[0]).items():
            if (after := antichain.after(states, symbol)) is not None:
                for rest in rests:
                    if antichain.is_new(rest + left[1:], after):
                        yield (*string, symbol), rest + left[1:], after

    # Depth first, since of a large class the first member tried will mostly do.
    stack = [onward((), outline(wanted), antichain.start)]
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
    named = {s for occurs in patterns for item in occurs.items for s in logic.symbols(item)}
    unnamed = [feature for feature in alphabet if feature not in named]
    return unnamed[:1] + [feature for feature in alphabet if feature in named]


def plain_feature_list(wanted: Occurs) -> SymbolString | None:
    """Its patterns end to end, which needs no search, if that is a feature list."""
    string = [symbol for run in wanted.runs for item in run for symbol in example(item)]
    inside = string[string[0] == START : len(string) - (string[-1] == END)]
    return None if START in inside or END in inside else (START, *inside, END)


def find_feature_list(
    wanted: Sequence[Occurs], antichain: Antichain, letters: Sequence[str]
) -> SymbolString | None:
    """The shortest list from 文頭 to 文末 with all that is wanted and nothing unwanted, if any."""
    automata = [PatternNFA([occurs]) for occurs in wanted]
    queue: deque[tuple[SymbolString, Progress, frozenset[State]]] = deque()
    queue.append(((), tuple(nfa.start for nfa in automata), antichain.start))
    while queue:
        string, progress, states = queue.popleft()
        for symbol in (END, *letters) if string else (START,):
            if (after := antichain.after(states, symbol)) is None:
                continue
            for advanced in _advance(automata, progress, symbol):
                antichain.budget.spend()
                if symbol == END:
                    if not any(advanced):
                        return (*string, symbol)
                elif antichain.is_new(advanced, after):
                    queue.append(((*string, symbol), advanced, after))
    return None


def _advance(automata: list[PatternNFA], progress: Progress, symbol: Symbol) -> Iterator[Progress]:
    options: list[Iterable[State | None]] = []
    for nfa, state in zip(automata, progress, strict=True):
        found: list[Occurs] = []
        states = nfa.step([state], symbol, found) if state else []
        options.append([None] if found or not state else states)
    return product(*options)
