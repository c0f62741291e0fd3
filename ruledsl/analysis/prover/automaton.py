"""A nondeterministic automaton over symbols, for any number of `Occurs` at once.

It reads symbols, not text: it is what the proofs reason with, and what spares them from
comparing every rule with every other.
"""

from __future__ import annotations

from collections.abc import Iterable

from ruledsl.analysis.prover.logic import Gap, Occurs, Run, Slot, Symbol, Word, openings

FEW = 8  # a node with more edges than this finds them through the index


class Node:
    """A prefix that patterns share. A gap's node also stays where it is, up to its limit."""

    __slots__ = ("accepts", "edges", "gap", "gaps")

    def __init__(self, gap: Gap | None = None) -> None:
        self.gap = gap
        self.edges: dict[Slot, Node] = {}
        self.gaps: dict[int | None, Node] = {}
        self.accepts: Occurs | None = None


# The node reached once the run is read, and the positions skipped so far in a bounded gap.
State = tuple[Node, Run, int]


class Automaton:
    def __init__(self, patterns: Iterable[Occurs], names_are_positions: bool) -> None:
        self._names_are_positions = names_are_positions
        self.patterns: set[Occurs] = set()
        self._indexed: set[Slot] = set()
        self._opened_by: dict[Symbol, set[Slot]] = {}
        self.start: State = (Node(Gap()), (), 0)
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
                    node.gaps[occurs.within] = Node(Gap(occurs.within))
                node = node.gaps[occurs.within]
            for slot in run:
                if slot not in node.edges:
                    node.edges[slot] = Node()
                    if len(node.edges) > FEW:
                        self._index(node.edges if len(node.edges) == FEW + 1 else [slot])
                node = node.edges[slot]
        node.accepts = occurs

    def _index(self, slots: Iterable[Slot]) -> None:
        for slot in slots:
            if slot not in self._indexed:
                self._indexed.add(slot)
                for symbol in openings(slot):
                    self._opened_by.setdefault(symbol, set()).add(slot)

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
                elif skipped + (width := self._width(symbol)) <= node.gap.limit:
                    after.append((node, (), skipped + int(width)))
            edges = node.edges
            slots = edges if len(edges) <= FEW else edges.keys() & self._opened_by.get(symbol, ())
            for slot in slots:
                for more in openings(slot).get(symbol, ()):
                    _arrive(edges[slot], more, after, found)
        return after

    def _width(self, symbol: Symbol) -> float:
        """The most positions that a symbol can stand for."""
        if isinstance(symbol, Gap) and symbol.limit is not None:
            return symbol.limit
        return 1 if self._names_are_positions and isinstance(symbol, str) else float("inf")

    def find(self, word: Word) -> list[Occurs]:
        found: list[Occurs] = []
        states = {self.start}
        for symbol in word:
            states = set(self.step(states, symbol, found))
        return found


def _arrive(node: Node, rest: Run, states: list[State], found: list[Occurs]) -> None:
    if rest or node.edges:
        states.append((node, rest, 0))
    if not rest:
        for gap in node.gaps.values():
            states.append((gap, (), 0))
        if node.accepts is not None:
            found.append(node.accepts)
