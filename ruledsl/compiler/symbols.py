"""The network of symbols. Equal parts are built once, and classes are never multiplied out."""

from collections.abc import Hashable, Iterable
from itertools import filterfalse

import numpy as np

from ruledsl.compiler import program as p
from ruledsl.core.arrays import Array, int32

# Rough shares of utterances, good enough to choose which part of a rule to index it by.
_TAG_SHARE = 0.5
PARTICLE_SHARE = 0.2
WORD_SHARE = 0.002


class Symbols:
    def __init__(self) -> None:
        self.flags: list[int] = []
        self.share: list[float] = []
        self.uses: dict[int, list[int]] = {}
        self.tags: dict[str, int] = {}
        self.features: dict[str, int] = {}
        self._parents: dict[int, list[int]] = {}
        self._others: dict[int, int] = {}
        self.edges: dict[tuple[int, int], int] = {}
        self._built: dict[Hashable, int] = {}
        self.new(0.0)
        self.new(PARTICLE_SHARE)  # NUMBER
        self._contextual: set[int] = set()  # what one position cannot settle

    def new(self, share: float, flags: int = 0) -> int:
        self.flags.append(flags)
        self.share.append(share)
        return len(self.flags) - 1

    def found_elsewhere(self) -> int:
        """A symbol whose spans are handed to the chart."""
        self._contextual.add(symbol := self.new(PARTICLE_SHARE))
        return symbol

    def tag(self, name: str, share: float = _TAG_SHARE) -> int:
        return self.tags.get(name) or self.tags.setdefault(name, self.new(share))

    def feature(self, name: str, share: float = _TAG_SHARE) -> int:
        return self.features.get(name) or self.features.setdefault(name, self.new(share))

    def include(self, child: int, parent: int) -> None:
        self._parents.setdefault(child, []).append(parent)
        if child in self._contextual:
            self._contextual.add(parent)

    def union(self, members: Iterable[int]) -> int:
        distinct = frozenset(members) - {0}
        if len(distinct) < 2:
            return max(distinct, default=0)
        if distinct not in self._built:
            share = min(1.0, sum(self.share[member] for member in distinct))
            self._built[distinct] = self.new(share)
            for member in distinct:
                self.include(member, self._built[distinct])
        return self._built[distinct]

    def pair(self, left: int, right: int) -> int:
        if not (left and right):
            return 0
        if (left, right) not in self.edges:
            share = min(self.share[left], self.share[right]) / 2
            self.edges[left, right] = self.new(share, self.flags[left] & p.TIGHT)
        return self.edges[left, right]

    def guard(self, child: int, other: int, flags: int = 0) -> int:
        key = ("guard", child, other, flags)
        if key not in self._built:
            self._built[key] = self.new(self.share[child], p.GUARD | flags)
            self._others[self._built[key]] = other
            self.include(child, self._built[key])
            self.flags[other] |= p.LOOKED_BEHIND_FOR * bool(flags & p.GUARD_BEHIND)
            if flags & (p.GUARD_AHEAD | p.GUARD_BEHIND) or other in self._contextual:
                self._contextual.add(self._built[key])
        return self._built[key]

    def run_into(self, filler: int, edge: int, backwards: bool = False) -> int:
        """`edge` with any number of `filler` before it, or after it."""
        key = ("run", filler, edge, backwards)
        if key not in self._built:
            run = self._built[key] = self.new(1.0, flags=p.TIGHT * backwards)
            self.include(edge, run)
            self.include(self.pair(run, filler) if backwards else self.pair(filler, run), run)
        return self._built[key]

    def repetition(self, child: int) -> int:
        """One or more of `child`, with nothing skipped between them."""
        key = ("repetition", child)
        if key not in self._built:
            tight = self.alias(child, p.TIGHT)
            repeated = self._built[key] = self.new(self.share[child])
            self.include(child, repeated)
            self.include(self.pair(tight, repeated), repeated)
        return self._built[key]

    def alias(self, child: int, flags: int = 0) -> int:
        """The same stretches, with flags of their own."""
        key = ("alias", child, flags)
        if key not in self._built:
            self._built[key] = self.new(self.share[child], flags)
            self.include(child, self._built[key])
        return self._built[key]

    def keep(self, symbol: int) -> int:
        self.flags[symbol] |= p.KEPT
        return symbol

    def use(self, symbol: int, user: int) -> None:
        self.keep(symbol)
        self.uses.setdefault(symbol, []).append(user)

    def pack(self, lists: list[int]) -> tuple[Array, Array, Array]:
        """The tables `symbols`, `edges` and `rights`. Their lists are added to `lists`."""
        table = np.zeros((len(self.flags), 8), np.int32)
        table[:, p.FLAGS] = self.flags
        table[list(self._others), p.OTHER] = list(self._others.values())
        late = self._contextual & self._others.keys()
        table[[self._others[guard] for guard in late], p.FLAGS] |= p.CHARTED
        bounds = []
        for symbol in (listed := [*self._parents.keys() | self.uses.keys()]):
            parents = self._parents.get(symbol, ())
            bounds.append(len(lists))
            lists += filter(late.__contains__, parents)
            bounds.append(len(lists))
            lists += filterfalse(late.__contains__, parents)
            bounds.append(len(lists))
            lists += self.uses.get(symbol, ())
            bounds.append(len(lists))
        table[listed, p.PARENTS : p.USES_END + 1] = int32(bounds).reshape(-1, 4)
        # FOLLOWERS is a Bloom filter of the BITs that may follow. It saves visits to `edges`.
        lefts, rights = int32([pair for pair in self.edges if pair[1] > 0]).reshape(-1, 2).T
        distinct = np.unique(rights)
        table[distinct, p.BIT] = 1 << np.arange(len(distinct)) % 30
        np.bitwise_or.at(table[:, p.FOLLOWERS], lefts, table[rights, p.BIT])
        needed = table[:, [p.FOLLOWERS, p.BIT]].any(axis=1) | (
            table[:, p.PARENTS] < table[:, p.LOCAL]
        )
        table[needed, p.FLAGS] |= p.CHARTED
        order = np.argsort(lefts, kind="stable")
        offsets = len(lists) + lefts[order].searchsorted(np.arange(len(table) + 1))
        lists += rights[order].tolist()
        return table, self._pack_edges(), int32(offsets)

    def _pack_edges(self) -> Array:
        size = 1 << (3 * len(self.edges)).bit_length()
        slots: dict[int, tuple[int, int, int]] = {}
        for (left, right), joined in self.edges.items():
            slot = p.edge_slot(left, right, size)
            while slot in slots:
                slot = (slot + 1) % size
            slots[slot] = (left, right, joined)
        edges = np.zeros((size, 3), np.int32)
        edges[list(slots)] = int32(list(slots.values())).reshape(-1, 3)
        return edges
