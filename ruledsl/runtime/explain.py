"""Where in an utterance the matcher found things, worked out only when someone asks."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache, partial
from itertools import compress, count, repeat
from operator import is_
from random import Random
from typing import Any, NamedTuple, TypeVar

import numpy as np
from msgspec import Raw, json

from ruledsl.compiler.program import NAME, Plan, Program
from ruledsl.core.arrays import Array, Ragged, int32
from ruledsl.core.turn import Turn
from ruledsl.features import morpheme as m
from ruledsl.features.offsets import token_extents
from ruledsl.runtime.kernels import buffers as b
from ruledsl.runtime.kernels.steps import (
    PLACED_COLUMNS,
    SCRATCH_COLUMNS,
    place_steps,
    shown_morphemes,
)
from ruledsl.runtime.scanner import EVERY_SPAN, PatternScanner, Scan, find_named_parts, first_spans

T = TypeVar("T")


class Match(NamedTuple):
    """What one item of a rule matched. `start` and `end` index the text as typed.

    For a row that gave a feature list, they index that list.
    """

    class_name: str | None
    text: str
    start: int
    end: int


class Part(NamedTuple):
    """A class or feature that took part in a match."""

    name: str
    text: str
    start: int
    end: int
    parts: list["Part"]


class Position(NamedTuple):
    text: str
    start: int
    end: int
    features: tuple[str, ...]


_match = partial(tuple.__new__, Match)  # as `Match._make`, without its Python frame


class Explainer:
    """What the charts of one program share."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.scanner = PatternScanner(program, EVERY_SPAN)
        self.steps: dict[int, Array] = {}  # by the `id` of one of the program's plans

    def with_classes(self, own: tuple[str, ...], symbols: list[int]) -> tuple[str, ...]:
        classes = sorted([each for symbol in symbols for each in self.classes[symbol]])
        return own and (*dict.fromkeys([*own, *(name for _, name in classes)]),)

    @cached_property
    def classes(self) -> dict[int, list[tuple[int, str]]]:
        """By symbol: the classes that a position shows, each with its rank."""
        found: dict[int, list[tuple[int, str]]] = {}
        for rank, (name, symbol) in enumerate(self.program.feature_symbols.items()):
            found.setdefault(symbol, []).append((rank, name))
        return found

    @cached_property
    def class_codes(self) -> Array:
        """By symbol: 0, or for a class a random number, so that a sum stands for a set of them."""
        codes, draw = np.zeros(len(self.program.patterns.symbols), np.int64), Random(0).getrandbits
        codes[list(self.classes)] = [draw(63) for _ in self.classes]
        return codes


class Chart:
    """Every span of some neighbouring rows of a batch: those that one scan holds."""

    def __init__(
        self, explainer: Explainer, turns: Sequence[Turn | str], scan: Scan, start: int
    ) -> None:
        """Call it under `LOCK`."""
        self._explainer, self._program = explainer, explainer.program
        tokens, (offsets, places) = scan.tokens, scan.places
        self._places = places[:, : b.BOUND].copy()
        self._spans = scan.spans.values[:, : b.LINK].copy()
        self._entries = scan.table.current().rows
        self._morphemes = tokens.vocabulary.morphemes  # charts outlast their vocabulary
        # Features, by a morpheme's id plus the codes of its classes.
        self._shown, self._encoded = tokens.vocabulary.derived.setdefault(explainer, ({}, {}))
        self._tokens = Ragged(tokens.offsets, tokens.ids)
        self.rows = range(start, start + scan.rows)
        self._turns = dict(zip(self.rows, turns, strict=False))
        self._first_span = first_spans(self._places, self._spans)
        self._place_rows = Ragged(offsets, self._places)
        # These lists are indexed by the row, less `start`.
        self._first_place: list[int] = offsets.tolist()
        self._first_token: list[int] = self._tokens.offsets.tolist()
        # The start and end of each morpheme in its row's text.
        starts, ends = token_extents(turns, tokens, range(scan.rows))
        self._extents: tuple[list[int], list[int]] = starts.tolist(), ends.tolist()

    def _stretch(self, row: int, first: int, last: int) -> tuple[str, int, int]:
        """The text of the row's morphemes `first` to `last`, and its offsets."""
        text = self._turns[row]
        if not isinstance(text, str):
            if text.features is not None:
                return " ".join(text.features[first:last]), first, last
            text = text.text
        (starts, ends), index = self._extents, row - self.rows.start
        base = self._first_token[index]
        if first == last:
            is_inside = base + first < self._first_token[index + 1]
            edge = starts[base + first] if is_inside else len(text)
            return "", edge, edge
        start, end = starts[base + first], ends[base + last - 1]
        return text[start:end], start, end

    def _of_row(self, edges: list[int], row: int, skip: int = 0) -> slice:
        return slice(edges[row - self.rows.start] + skip, edges[row - self.rows.start + 1])

    @cached_property
    def _word_features(self) -> list[tuple[str, ...]]:
        return self._by_word(self._shown, tuple)

    @cached_property
    def _encoded_features(self) -> list[Raw]:
        return self._by_word(self._encoded, lambda own: Raw(json.encode(own) if own else b""))

    def _by_word(self, shown: dict[int, T], convert: Callable[[tuple[str, ...]], T]) -> list[T]:
        """By morpheme: its own features, and the classes that start at it."""
        explainer, ids = self._explainer, self._tokens.values
        symbols, starts = self._spans[:, b.SYMBOL], self._spans[:, b.START]
        (spans,) = explainer.class_codes.take(symbols).nonzero()
        _, firsts, stops = self._places.take(starts[spans], 0).T
        bases = self._tokens.offsets[self._place_rows.owners()[starts[spans]]]
        tokens, symbols = (bases + firsts)[firsts < stops], symbols[spans[firsts < stops]]
        sums = ids.astype(np.int64)
        np.add.at(sums, tokens, explainer.class_codes.take(symbols))
        distinct, which = np.unique(sums, return_inverse=True)
        keys, examples = distinct.tolist(), np.empty_like(distinct)
        examples[which] = np.arange(len(which))
        features: list[Any] = list(map(shown.get, keys))
        new = list(compress(count(), map(is_, features, repeat(None))))
        edges = (tokens.searchsorted(examples[new], side).tolist() for side in ("left", "right"))
        for index, word, first, stop in zip(new, ids[examples[new]].tolist(), *edges, strict=True):
            own = _shown_features(self._morphemes[word])
            if first < stop:
                own = explainer.with_classes(own, symbols[first:stop].tolist())
            features[index] = shown[keys[index]] = convert(own)
        by_word: list[T] = np.fromiter(features, object, len(keys))[which].tolist()
        return by_word

    @cached_property
    def _derived_features(self) -> list[str]:
        """By place."""
        names, given = self._program.features, self._morphemes
        size = len(names)
        return [
            names[entry] if entry < size else given[entry - size].surface
            for entry in self._places[:, b.ENTRY].tolist()
        ]

    def features(self, row: int, encoded: bool) -> list[Any]:
        """If `encoded`, a word's list is in JSON, and shared by the rows."""
        if self._program.features:
            return self._derived_features[self._of_row(self._first_place, row, 1)]
        own = self._of_row(self._first_token, row)
        if encoded:
            return [*filter(None, self._encoded_features[own])]
        return [*map(list, filter(None, self._word_features[own]))]

    def morphemes(self, row: int) -> list[Position]:
        words = map(self._morphemes.__getitem__, self._tokens.row(row - self.rows.start).tolist())
        return self._whole_morphemes(row, map(_shown_features, words))

    def positions(self, row: int) -> list[Position]:
        if not self._program.features:
            return self._whole_morphemes(
                row, self._word_features[self._of_row(self._first_token, row)]
            )
        own = self._of_row(self._first_place, row, 1)
        places = zip(self._places[own].tolist(), self._derived_features[own], strict=True)
        return [Position(*self._stretch(row, a, z), (name,)) for (_, a, z), name in places]

    def _whole_morphemes(self, row: int, features: Iterable[tuple[str, ...]]) -> list[Position]:
        own, words = self._of_row(self._first_token, row), self._morphemes
        found = zip(self._tokens.values[own].tolist(), features, strict=True)
        return [
            Position(*self._stretch(row, first, first + words[number].pieces), shown)
            for first, (number, shown) in enumerate(found)
            if shown
        ]

    def matches(self, row: int, plan: Plan) -> list[Match]:
        return [
            _match((self._class_name(node, start, end), *self._stretch(row, first, last)))
            for node, start, end, first, last in self._place(row, plan)
            if first >= 0
        ]

    def _class_name(self, node: int, start: int, end: int) -> str | None:
        name = self._program.parts.nodes.item(node, NAME)
        if node and name < 0:
            whole = [
                n
                for n, *stretch, _ in self._named_parts([[node, start, end]])[:1]
                if stretch == [start, end]
            ]
            name = max(whole, default=-1)
        return self._program.part_names[name] if name >= 0 else None

    def parts(self, row: int, plan: Plan) -> list[Part]:
        siblings: list[list[Part]] = [[]]  # by depth
        for name, start, end, depth in self._named_parts(self._place(row, plan)):
            siblings[depth + 1 :] = [inner := list[Part]()]
            first, last = map(int, shown_morphemes(self._entries, self._places, start, end))
            if first >= 0:
                shown = self._stretch(row, first, last)
                siblings[depth].append(Part(self._program.part_names[name], *shown, inner))
        return siblings[0]

    def _named_parts(self, placed: list[list[int]]) -> list[list[int]]:
        if not placed:
            return []
        chart = self._entries, self._places, self._spans, self._first_span
        found = find_named_parts(self._program.parts, *chart, int32(placed))
        rows: list[list[int]] = found.values.tolist()
        return rows

    def _place(self, row: int, plan: Plan) -> list[list[int]]:
        """Each step's node, its start and end in places, and those of `shown_morphemes`."""
        size, known = len(plan.steps), self._explainer.steps
        if not size:
            return []
        if (steps := known.get(id(plan))) is None:
            steps = known[id(plan)] = int32(plan.steps)
        index = row - self.rows.start
        base, stop = self._first_place[index : index + 2]
        scratch = np.empty((size, stop - base + 1, SCRATCH_COLUMNS), np.int32)
        out = np.empty((size, PLACED_COLUMNS), np.int32)
        chart = self._entries, self._places, self._spans, self._first_span
        is_placed = place_steps(steps, plan.within, *chart, base, scratch, out)
        return out.tolist() if is_placed else []


def _shown_features(word: m.Morpheme) -> tuple[str, ...]:
    """The base form in quotes, then the tags that no longer tag spells out.

    It is empty for the later pieces of a morpheme that a guess has cut.
    """
    if word.flags & m.INSIDE:
        return ()
    if word.flags & m.GIVEN:
        return (word.surface,)
    return (f'"{word.base}"', *_longest_tags(word.tags))


@lru_cache(maxsize=4096)
def _longest_tags(tags: tuple[str, ...]) -> list[str]:
    parts = {part for tag in tags if "-" in tag for part in tag.split("-")}
    longest = [tag for tag in tags if not any(other.startswith(f"{tag}-") for other in tags)]
    return [tag for tag in longest if tag not in parts and tag != m.ANYTHING]
