"""Where in an utterance the matcher found things, worked out only when someone asks."""

from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from ruledsl.compiler.program import NAME, Plan
from ruledsl.core.arrays import int32
from ruledsl.core.turn import Turn
from ruledsl.features import morpheme as m
from ruledsl.features.mecab import LOCK
from ruledsl.features.offsets import morpheme_extents
from ruledsl.features.tokens import encode
from ruledsl.runtime.kernels import buffers as b
from ruledsl.runtime.kernels.chart import skippable
from ruledsl.runtime.scanner import PatternScanner, find_named_parts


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


class Chart:
    """The matcher's spans for one utterance, from a scanner that keeps them all."""

    def __init__(self, scanner: PatternScanner, turn: Turn) -> None:
        self._turn, self._program = turn, scanner.program
        with LOCK:
            tokens = encode([turn])
            (scan,) = scanner.scan(tokens)
            tokens = scan.tokens
            self._places = scan.places.values.copy()
            self._spans = scan.spans.values.copy()
            self._entries = scan.table.current().rows
        self._extents = morpheme_extents(turn, tokens, 0)
        self._vocabulary = tokens.vocabulary.morphemes
        self._words = [self._vocabulary[number] for number in tokens.ids.tolist()]
        self._ends: dict[int, dict[int, list[int]]] = {}  # by symbol, then by start
        for symbol, start, end in self._spans[:, : b.LINK].tolist():
            self._ends.setdefault(symbol, {}).setdefault(start, []).append(end)

    def _stretch(self, first: int, last: int) -> tuple[str, int, int]:
        """The text of the morphemes `first` to `last`, and its offsets."""
        text, features = self._turn.text, self._turn.features
        if features is not None:
            return " ".join(features[first:last]), first, last
        if first == last:
            edge = self._extents[first][0] if first < len(self._extents) else len(text)
            return "", edge, edge
        start, end = self._extents[first][0], self._extents[last - 1][1]
        return text[start:end], start, end

    def _whole_morphemes(self) -> dict[int, Position]:
        """By their first pieces."""
        return {
            number: Position(*self._stretch(number, number + word.pieces), _shown_features(word))
            for number, word in enumerate(self._words)
            if not word.flags & m.INSIDE
        }

    @property
    def morphemes(self) -> list[Position]:
        return [*self._whole_morphemes().values()]

    @property
    def positions(self) -> list[Position]:
        if features := self._program.features:
            return [
                Position(*self._stretch(first, last), (self._feature(entry, features),))
                for entry, first, last in self._places[1:, : b.BOUND].tolist()
            ]
        classes = self._program.feature_symbols.items()
        charted = [(name, self._ends[symbol]) for name, symbol in classes if symbol in self._ends]
        positions = self._whole_morphemes()
        for place, (_, first, last) in enumerate(self._places[:, : b.BOUND].tolist()):
            names = [name for name, ends in charted if place in ends]
            if first < last and first in positions:
                own = positions[first].features
                positions[first] = positions[first]._replace(
                    features=(*dict.fromkeys([*own, *names]),)
                )
        return [*positions.values()]

    def _feature(self, entry: int, features: list[str]) -> str:
        given = entry - len(features)
        return features[entry] if given < 0 else self._vocabulary[given].surface

    @cached_property
    def _flags(self) -> list[int]:
        flags: list[int] = self._entries[self._places[:, b.ENTRY], b.ENTRY_FLAGS].tolist()
        return flags

    def _shown(self, start: int, end: int) -> tuple[str, int, int] | None:
        """An anchor takes the punctuation at its edge, but is no stretch of words."""
        solid = [place for place in range(start, end) if not self._flags[place] & m.ANCHOR]
        if len(solid) < end - start and all(self._flags[at] & m.PUNCTUATION for at in solid):
            return None
        first, last = self._places[solid[0], b.ORIGIN], self._places[solid[-1], b.ORIGIN_END]
        return self._stretch(int(first), int(last))

    def _named_parts(self, *placed: tuple[int, int, int]) -> list[list[int]]:
        found = find_named_parts(
            self._program.parts,
            self._entries,
            self._places,
            self._spans,
            int32(placed).reshape(-1, 3),
        )
        rows: list[list[int]] = found.values.tolist()
        return rows

    def matches(self, plan: Plan) -> list[Match]:
        return [
            Match(self._class_name(node, start, end), *shown)
            for node, start, end in self._place(plan)
            if (shown := self._shown(start, end))
        ]

    def _class_name(self, node: int, start: int, end: int) -> str | None:
        name = self._program.parts.nodes.item(node, NAME)
        if node and name < 0:
            whole = [
                n
                for n, *stretch, _ in self._named_parts((node, start, end))[:1]
                if stretch == [start, end]
            ]
            name = max(whole, default=-1)
        return self._program.part_names[name] if name >= 0 else None

    def parts(self, plan: Plan) -> list[Part]:
        siblings: list[list[Part]] = [[]]  # by depth
        for name, start, end, depth in self._named_parts(*self._place(plan)):
            siblings[depth + 1 :] = [inner := list[Part]()]
            if shown := self._shown(start, end):
                siblings[depth].append(Part(self._program.part_names[name], *shown, inner))
        return siblings[0]

    def _place(self, plan: Plan) -> Iterator[tuple[int, int, int]]:
        """Each step's node and stretch: the leftmost, then the longest, step by step."""
        flags = self._flags
        stop = len(flags)
        words = [*accumulate((not f & m.NO_WORD for f in flags), initial=0)]
        # From the last item back: the best end of each start from which the rest can be placed.
        choices: list[tuple[dict[int, int], dict[int, int]]] = []
        then = dict.fromkeys(range(stop + 1), stop)  # where the next item starts, by this one's end
        for symbol, _, after_gap in reversed(plan.steps):
            best = {
                start: end
                for start, ends in self._ends.get(symbol, {}).items()
                if (end := max((end for end in ends if end in then), default=0))
            }
            choices.append((best, then))
            then, nearest = {}, None
            for end in range(stop - 1, -1, -1):
                if end in best:
                    then[end] = nearest = end
                elif nearest is None:
                    continue
                elif after_gap and words[nearest] - words[end] <= plan.within:
                    then[end] = nearest
                elif (skipped := end + skippable(self._entries, self._places, end, stop)) in best:
                    then[end] = skipped
        start = min(choices[-1][0], default=0) if choices else 0
        for step, (best, then) in zip(plan.steps, reversed(choices), strict=True):
            yield step.node, start, best[start]
            start = then[best[start]]


def _shown_features(word: m.Morpheme) -> tuple[str, ...]:
    """The base form in quotes, then the tags that no longer tag spells out."""
    if word.flags & m.GIVEN:
        return (word.surface,)
    parts = {part for tag in word.tags if "-" in tag for part in tag.split("-")}
    longest = [t for t in word.tags if not any(other.startswith(f"{t}-") for other in word.tags)]
    return (f'"{word.base}"', *(t for t in longest if t not in parts and t != m.ANYTHING))
