"""What one program makes of each distinct position, worked out once."""

from array import array
from collections.abc import Sequence

import numpy as np

from ruledsl.compiler import program as p
from ruledsl.core.arrays import GrowingArray, with_room
from ruledsl.features import morpheme as m
from ruledsl.features.numbers import LARGE_UNITS
from ruledsl.features.scripts import is_unusual, standard
from ruledsl.features.vocabulary import SENTENCE_END, Vocabulary
from ruledsl.runtime.kernels.buffers import ENTRY_COLUMNS, ENTRY_FLAGS, FULL, Entries
from ruledsl.runtime.kernels.entries import SCRATCH_COLUMNS, add_entries


class EntryTable:
    def __init__(self, program: p.Program, vocabulary: Vocabulary, keep: int) -> None:
        self._morphemes = vocabulary.morphemes
        self.unknown_features: dict[int, str] = {}  # in given lists, by vocabulary id
        self._program = program
        self._keep = keep
        self._by_tags: dict[tuple[str, ...], tuple[int, ...]] = {}
        self._scratch = np.zeros((len(program.patterns.symbols), SCRATCH_COLUMNS), np.int32)
        self._entries = Entries(np.zeros((1, ENTRY_COLUMNS), np.int32), np.zeros(1, np.int32))
        self._count = 0
        self.bases = GrowingArray(np.int64)  # hashes of base forms, for measures
        records: list[int] = []
        for number, name in enumerate(program.features):
            flags = m.ANCHOR * (number <= p.END_FEATURE) | m.FORM * (name in program.forms)
            records += self._feature(flags, name)
        self._add(records, program.features)
        self.current()
        self._entries.rows[len(program.features) + SENTENCE_END, ENTRY_FLAGS] |= m.SENTENCE_BREAK

    def current(self) -> Entries:
        """With any morphemes that the vocabulary has gained. The same object, until outgrown."""
        known = self._count - len(self._program.features)
        if known < len(self._morphemes):
            records, bases = list[int](), []
            for number in range(known, len(self._morphemes)):
                records += self._morpheme(number)
                bases.append(self._morphemes[number].base)
            self._add(records, bases)
        return self._entries

    def _feature(self, flags: int, name: str) -> tuple[int, ...]:
        symbol = self._program.feature_symbols.get(name)
        return _record(flags, (symbol,) if symbol else ())

    def _morpheme(self, number: int) -> tuple[int, ...]:
        program, morpheme = self._program, self._morphemes[number]
        surface, text, base, lemma, _, tags, flags, _, _, pieces, guesses = morpheme
        if flags & m.GIVEN and program.features:
            if surface not in program.features[2:]:
                self.unknown_features[number] = surface
            return self._feature(flags, surface)
        atoms = self._by_tags.get(tags)
        if atoms is None:
            found = [program.tags.get(tag) for tag in tags]
            found.append(program.feature_symbols.get(surface) if flags & m.GIVEN else None)
            atoms = self._by_tags[tags] = tuple(filter(None, found))
        prefixes, spellings, literals, _ = program.literals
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
        spans: tuple[int, ...] = ()
        for literal, width in guesses:  # another file may have made them
            symbol = literals.get(literal, 0)
            if symbol and width == pieces and not flags & m.INSIDE:
                atoms += (symbol,)
            elif symbol:
                spans += symbol, width
        states = prefixes.get(text, 0), prefixes.get(base, 0)
        return _record(flags, atoms, pieces, states, text, base, spans)

    def _add(self, records: list[int], bases: Sequence[str]) -> None:
        if self._program.measures:
            self.bases.length = self._count  # in case the last call was interrupted
            self.bases.extend(array("q", map(hash, bases)).tobytes())
        rows, lists = self._entries
        if len(rows) < self._count + len(bases):
            self._entries = Entries(rows := with_room(rows, self._count + len(bases)), lists)
        given = self._program.patterns, np.array(records, np.int32), self._keep, self._scratch
        while (count := add_entries(*given, self._entries, self._count)) == FULL:
            self._entries = Entries(rows, lists := with_room(lists, len(lists) + len(records)))
        self._count = count


def _record(
    flags: int,
    symbols: tuple[int, ...],
    pieces: int = 1,
    states: tuple[int, int] = (0, 0),
    text: str = "",
    base: str = "",
    guesses: tuple[int, ...] = (),
) -> tuple[int, ...]:
    """For `add_entries`. `base` is empty if it is the text. A guess is a symbol and pieces."""
    lengths = len(text), len(base), len(guesses), len(symbols)
    return flags, pieces, *states, *lengths, *map(ord, text + base), *guesses, *symbols
