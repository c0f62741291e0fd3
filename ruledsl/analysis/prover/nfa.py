"""A nondeterministic automaton over symbols, for any number of `Occurs` at once.

It reads symbols, not text. Patterns share a trie, so that the proofs need not compare every rule
with every other.
"""

from __future__ import annotations

from collections.abc import Iterable

from ruledsl.analysis.prover import logic
from ruledsl.analysis.prover.logic import Alternatives, Gap, Occurs, Run, Symbol, openings

FEW = 8  # edges of a node; more are found through an index, which takes time to build


class TrieNode:
    """A prefix that patterns share. A gap's node also stays where it is, up to its limit."""

    __slots__ = ("accepts", "edges", "gap", "gaps")

    def __init__(self, gap: Gap | None = None) -> None:
        self.gap = gap
        self.edges: dict[Alternatives, TrieNode] = {}
        self.gaps: dict[int | None, TrieNode] = {}
        self.accepts: Occurs | None = None


# The node reached once the run is read, and the positions skipped so far in a bounded gap.
State = tuple[TrieNode, Run, int]


class PatternNFA:
    def __init__(self, patterns: Iterable[Occurs] = ()) -> None:
        self.patterns: set[Occurs] = set()
        self._indexed: set[Alternatives] = set()
        self._opened_by: dict[Symbol, set[Alternatives]] = {}
        self.start: State = (TrieNode(Gap()), (), 0)
        for occurs in patterns:
            self.add(occurs)

    def add(self, occurs: Occurs) -> None:
        if occurs in self.patterns:
            return
        self.patterns.add(occurs)
        node = self.start[0]
        for number, run in enumerate(occurs.runs):
            if number:
                if occurs.within not in node.gaps:
                    node.gaps[occurs.within] = TrieNode(Gap(occurs.within))
                node = node.gaps[occurs.within]
            for item in run:
                if item not in node.edges:
                    node.edges[item] = TrieNode()
                    if len(node.edges) > FEW:
                        self._index(node.edges if len(node.edges) == FEW + 1 else [item])
                node = node.edges[item]
        node.accepts = occurs

    def _index(self, items: Iterable[Alternatives]) -> None:
        for item in items:
            if item not in self._indexed:
                self._indexed.add(item)
                for symbol in openings(item):
                    self._opened_by.setdefault(symbol, set()).add(item)

    def step(self, states: Iterable[State], symbol: Symbol, found: list[Occurs]) -> list[State]:
        """The states after `symbol`. Patterns that it completes are added to `found`."""
        after: list[State] = []
        for state in states:
            node, rest, skipped = state
            if rest:
                for more in openings(rest[0]).get(symbol, ()):
                    _arrive(node, more + rest[1:], after, found)
                continue
            if node.gap is not None:
                if node.gap.limit is None:
                    after.append(state)
                elif skipped + (width := _width(symbol)) <= node.gap.limit:
                    after.append((node, (), skipped + int(width)))
            edges = node.edges
            items = edges if len(edges) <= FEW else edges.keys() & self._opened_by.get(symbol, ())
            for item in items:
                for more in openings(item).get(symbol, ()):
                    _arrive(edges[item], more, after, found)
        return after

    def find(self, string: logic.SymbolString) -> list[Occurs]:
        found: list[Occurs] = []
        states = {self.start}
        for symbol in string:
            states = set(self.step(states, symbol, found))
        return found


def _width(symbol: Symbol) -> float:
    """The most positions that a symbol can stand for."""
    if isinstance(symbol, Gap) and symbol.limit is not None:
        return symbol.limit
    return 1 if logic.is_feature(symbol) else float("inf")


def _arrive(node: TrieNode, rest: Run, states: list[State], found: list[Occurs]) -> None:
    if rest or node.edges:
        states.append((node, rest, 0))
    if not rest:
        for gap in node.gaps.values():
            states.append((gap, (), 0))
        if node.accepts is not None:
            found.append(node.accepts)
