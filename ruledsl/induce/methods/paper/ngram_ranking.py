"""Steps 3 to 5 of the paper's method, without recounting for each rule.

The paper lists and counts every n-gram afresh. Here they are counted once for each semantic
word, updated as examples leave, and kept in a heap for each label in step 5's order.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from heapq import heappop, heappush

THRESHOLD = 2  # the paper's: n-grams with fewer examples of a type are a last resort

Features = tuple[str, ...]
Rank = tuple[int, ...]


@dataclass(slots=True)
class _Group:
    """The examples with one feature list. Any rule matches all of them or none."""

    order: int
    features: Features
    labels: Counter[str] = field(default_factory=Counter)
    ngrams: list[int] = field(default_factory=list)
    removed: bool = False


Place = tuple[_Group, int]  # where an n-gram starts


@dataclass(slots=True)
class Ngram:
    length: int
    places: list[Place]  # the leftmost in each group, with the earliest group last
    labels: dict[str, int]
    rank: Rank = ()

    @property
    def features(self) -> Features:
        group, start = self.places[-1]
        return group.features[start : start + self.length]


class NgramRanking:
    """The n-grams that contain `word`, over the examples that remain."""

    def __init__(
        self, word: str, examples: Iterable[tuple[Features, str]], *, unigrams: bool
    ) -> None:
        groups: dict[Features, _Group] = {}
        for features, label in examples:
            if features not in groups:
                groups[features] = _Group(len(groups), features)
            groups[features].labels[label] += 1
        self._ngrams: list[Ngram] = []
        self._heaps: dict[str, list[tuple[Rank, int]]] = defaultdict(list)
        places = [
            (group, start)
            for group in groups.values()
            for start, feature in enumerate(group.features)
            if feature == word
        ]
        pending = [(places, 1, True)]
        while pending:
            places, length, may_grow_left = pending.pop()
            ngram = self._add(places, length)
            # With one label or one feature list, nothing longer can ever rank higher.
            if not unigrams and len(ngram.labels) > 1 and len(ngram.places) > 1:
                pending.extend(_longer(places, length, word, may_grow_left))

    def best(self, label: str) -> Ngram | None:
        heap = self._heaps[label]
        while heap:
            rank, number = heap[0]
            if rank is self._ngrams[number].rank:
                return self._ngrams[number]
            heappop(heap)
        return None

    def remove_matching(self, ngram: Ngram) -> Counter[str]:
        """Take out the examples that have `ngram`, and return their labels."""
        removed: Counter[str] = Counter()
        changed: set[int] = set()
        for group, _ in ngram.places:
            if group.removed:
                continue
            group.removed = True
            changed.update(group.ngrams)
            for label, size in group.labels.items():
                removed[label] += size
                for number in group.ngrams:
                    labels = self._ngrams[number].labels
                    labels[label] -= size
                    if not labels[label]:
                        del labels[label]
        for number in changed:
            self._rank(number)
        return removed

    def _add(self, places: list[Place], length: int) -> Ngram:
        number = len(self._ngrams)
        leftmost: list[Place] = []
        labels: dict[str, int] = {}
        for place in places:
            group = place[0]
            if not leftmost or leftmost[-1][0] is not group:
                leftmost.append(place)
                group.ngrams.append(number)
                for label, size in group.labels.items():
                    labels[label] = labels.get(label, 0) + size
        self._ngrams.append(Ngram(length, leftmost[::-1], labels))
        self._rank(number)
        return self._ngrams[number]

    def _rank(self, number: int) -> None:
        """Step 5's five conditions as one key, for each label that no other outnumbers."""
        ngram = self._ngrams[number]
        if not ngram.labels:
            ngram.rank = ()
            return
        while ngram.places[-1][0].removed:
            ngram.places.pop()
        group, start = ngram.places[-1]
        most = max(ngram.labels.values())
        ngram.rank = most < THRESHOLD, len(ngram.labels), -most, ngram.length, group.order, start
        for label, size in ngram.labels.items():
            if size == most:
                heappush(self._heaps[label], (ngram.rank, number))


def _longer(
    places: list[Place], length: int, word: str, may_grow_left: bool
) -> Iterator[tuple[list[Place], int, bool]]:
    """One feature longer. Growing left first, and never over the word, reaches each once."""
    right: dict[str, list[Place]] = defaultdict(list)
    left: dict[str, list[Place]] = defaultdict(list)
    for place in places:
        group, start = place
        if start + length < len(group.features):
            right[group.features[start + length]].append(place)
        if may_grow_left and start and group.features[start - 1] != word:
            left[group.features[start - 1]].append((group, start - 1))
    yield from ((longer, length + 1, False) for longer in right.values())
    yield from ((longer, length + 1, True) for longer in left.values())
