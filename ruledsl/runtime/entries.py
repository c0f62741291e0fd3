"""What one program makes of each distinct position, worked out once."""

from array import array
from codecs import utf_32_le_encode as _code_points
from collections.abc import Iterable, Sequence
from heapq import heappop, heappush
from itertools import starmap
from operator import attrgetter
from struct import Struct
from typing import Any, NamedTuple

import numpy as np

from ruledsl.compiler import program as p
from ruledsl.core.arrays import GrowingArray
from ruledsl.features import morpheme as m
from ruledsl.features.numbers import LARGE_UNITS
from ruledsl.features.scripts import is_unusual, standard
from ruledsl.features.vocabulary import SENTENCE_END, Vocabulary
from ruledsl.runtime.kernels.buffers import ENTRY_COLUMNS, ENTRY_FLAGS, Entries


class _Symbols(NamedTuple):
    atoms: "array[int]"
    wants: int
    offers: int


# Flags, the state as a literal's start, symbols, the text, any other base form, the number of
# pieces, and the symbol and pieces of each guess.
_Entry = tuple[int, int, _Symbols, str, str, int, Sequence[int]]
_pack_row = Struct(f"{ENTRY_COLUMNS}i").pack
_ONLY_GUESSES = -1  # in place of a state, so that the chart still asks for long literals


class EntryTable:
    def __init__(self, program: p.Program, vocabulary: Vocabulary, keep: int) -> None:
        self._morphemes = vocabulary.morphemes
        self.unknown_features: dict[int, str] = {}  # in given lists, by vocabulary id
        self._program = program
        self._keep = keep
        self._by_tags: dict[tuple[str, ...], tuple[int, ...]] = {}
        self._closed: dict[tuple[int, ...], _Symbols] = {}
        self._rows, self._lists = GrowingArray(np.int32, ENTRY_COLUMNS), GrowingArray(np.int32)
        self._entries = Entries(self._rows.array, self._lists.array)
        self._count = 0  # of entries, once they are whole
        self.bases = GrowingArray(np.int64)  # hashes of base forms, for measures
        self._add(starmap(self._feature, enumerate(program.features)), program.features)
        self.current()
        self._entries.rows[len(program.features) + SENTENCE_END, ENTRY_FLAGS] |= m.SENTENCE_BREAK

    def current(self) -> Entries:
        """The entries, with any morphemes that the vocabulary has gained."""
        known = self._count - len(self._program.features)
        if known < len(self._morphemes):
            new = self._morphemes[known:]
            if self._program.features:
                self.unknown_features |= {
                    number: morpheme.surface
                    for number, morpheme in enumerate(new, known)
                    if morpheme.flags & m.GIVEN
                    and morpheme.surface not in self._program.features[2:]
                }
            self._add(map(self._morpheme, new), map(attrgetter("base"), new))
        return self._entries

    def _feature(self, number: int, name: str) -> _Entry:
        flags = m.ANCHOR * (number <= p.END_FEATURE) | m.FORM * (name in self._program.forms)
        symbol = self._program.feature_symbols.get(name)
        return flags, 0, self._close((symbol,) if symbol else ()), "", "", 1, ()

    def _morpheme(self, morpheme: m.Morpheme) -> _Entry:
        program = self._program
        surface, text, base, lemma, _, tags, flags, _, _, pieces, guesses = morpheme
        if flags & m.GIVEN and program.features:
            return flags, *self._feature(2, surface)[1:]
        atoms = self._by_tags.get(tags)
        if atoms is None:
            found = [program.tags.get(tag) for tag in tags]
            found.append(program.feature_symbols.get(surface) if flags & m.GIVEN else None)
            atoms = self._by_tags[tags] = tuple(filter(None, found))
        prefixes, spellings = program.literals.prefixes, program.literals.spellings
        if flags & m.NUMERAL:
            atoms += (p.NUMBER,)
            if lemma[-1] in LARGE_UNITS and len(lemma) > 1:
                atoms += tuple(
                    s for each, s in spellings.get(lemma[-1], ()) if each.accepts(morpheme)
                )
        for spelling, symbol in spellings.get(lemma, ()):
            if spelling.accepts(morpheme):
                atoms += (symbol,)
        if base == text or not flags & m.MATCHES_BY_BASE:
            base = ""
        if is_unusual(text):
            text, base = standard(text), base and standard(base)
        prefix = prefixes.get(text, 0)
        if prefix or base in prefixes:
            symbols: Any = program.patterns.symbols.data
            states = (prefix, prefixes.get(base, 0))
            atoms += tuple(state for state in states if symbols[state, p.FLAGS] & p.LITERAL)
            prefix *= bool(symbols[prefix, p.FLAGS] & p.LONGER)
        spans: list[int] = []
        for literal, width in guesses:  # another file may have made them
            symbol = program.literals.symbols.get(literal, 0)
            if symbol and width == pieces and not flags & m.INSIDE:
                atoms += (symbol,)
            elif symbol:
                spans += symbol, width
                prefix = prefix or _ONLY_GUESSES
        return flags, prefix, self._close(atoms), text, base, pieces, spans

    def _close(self, atoms: tuple[int, ...]) -> _Symbols:
        """The symbols that follow from these at one position, and are still needed."""
        if atoms in self._closed:
            return self._closed[atoms]
        symbols: Any = self._program.patterns.symbols.data
        lists = self._program.patterns.lists.data
        found: set[int] = set()
        waiting = list(atoms)
        guards: list[int] = []
        while waiting or guards:
            if waiting:
                symbol = waiting.pop()
            else:  # lowest first, as in the chart
                symbol = heappop(guards)
                negated = bool(symbols[symbol, p.FLAGS] & p.GUARD_NEGATED)
                if (symbols[symbol, p.OTHER] in found) == negated:
                    continue
            if symbol not in found:
                found.add(symbol)
                for parent in lists[symbols[symbol, p.LOCAL] : symbols[symbol, p.USES]]:
                    if symbols[parent, p.FLAGS] & p.GUARD:
                        heappush(guards, parent)
                    else:
                        waiting.append(parent)
        wanted = self._keep | p.CHARTED
        needed = [s for s in found if wanted < 0 or symbols[s, p.FLAGS] & wanted]
        wants = offers = 0
        for symbol in needed:
            is_guarded = symbols[symbol, p.PARENTS] < symbols[symbol, p.LOCAL]
            wants |= symbols[symbol, p.FOLLOWERS] | p.ALWAYS_BIT * is_guarded
            offers |= symbols[symbol, p.BIT]
        self._closed[atoms] = _Symbols(array("i", needed), wants, offers)
        return self._closed[atoms]

    def _add(self, entries: Iterable[_Entry], bases: Iterable[str]) -> None:
        rows, lists, used = [], array("i"), self._lists.length
        for flags, prefix, (atoms, wants, offers), text, base, pieces, guesses in entries:
            start = used + len(lists)
            lists += atoms
            lists.frombytes(_code_points(text + base)[0])
            end = used + len(lists)
            if guesses:
                lists.extend(guesses)
            edges = start, start + len(atoms), end - len(base), end, end + len(guesses)
            rows.append(_pack_row(flags, prefix, wants, offers, *edges, pieces))
        self._rows.length = self.bases.length = self._count  # in case the last call was interrupted
        self._lists.extend(lists.tobytes())
        self._rows.extend(b"".join(rows))
        if self._program.measures:
            self.bases.extend(array("q", map(hash, bases)).tobytes())
        self._entries = Entries(self._rows.array, self._lists.array)
        self._count = self._rows.length
