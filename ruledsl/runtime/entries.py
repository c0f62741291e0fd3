"""What one program makes of each distinct position, worked out once."""

from collections.abc import Sequence

import numpy as np

from ruledsl.arrays import with_room
from ruledsl.compiler import program as p
from ruledsl.compiler.literals import Spelling
from ruledsl.features import morpheme as m
from ruledsl.features.vocabulary import SENTENCE_END, Vocabulary
from ruledsl.runtime.kernels.buffers import ENTRY_FLAGS, Entries


class EntryTable:
    def __init__(self, program: p.Program, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.unknown_features: dict[int, str] = {}  # in given lists, by vocabulary id
        self._program = program
        self._symbol_flags: list[int] = program.patterns.symbols[:, p.FLAGS].tolist()
        self._by_tags: dict[tuple[str, ...], list[int]] = {}
        self._entries = Entries(np.zeros((1, 6), np.int32), np.zeros(1, np.int32))
        self._size = (0, 0)
        self._add([self._feature(number, name) for number, name in enumerate(program.features)])
        self.current()
        self._entries.rows[len(program.features) + SENTENCE_END, ENTRY_FLAGS] |= m.SENTENCE_BREAK

    def current(self) -> Entries:
        """The entries, with any morphemes that the vocabulary has gained."""
        known = self._size[0] - len(self._program.features)
        if known < len(self.vocabulary.morphemes):
            self._add(list(map(self._morpheme, self.vocabulary.morphemes[known:])))
            if self._program.features:
                self.unknown_features |= {
                    number: morpheme.surface
                    for number, morpheme in enumerate(self.vocabulary.morphemes[known:], known)
                    if morpheme.flags & m.GIVEN
                    and morpheme.surface not in self._program.features[2:]
                }
        return self._entries

    def _feature(self, number: int, name: str) -> tuple[int, int, list[int], str, str]:
        flags = m.ANCHOR * (number <= p.END_FEATURE) | m.FORM * (name in self._program.forms)
        symbol = self._program.feature_symbols.get(name)
        return flags, 0, [symbol] if symbol else [], "", ""

    def _morpheme(self, morpheme: m.Morpheme) -> tuple[int, int, list[int], str, str]:
        """Its flags, its state as a literal's start, its symbols, its text, any other base form."""
        program = self._program
        surface, text, base, lemma, _, tags, flags = morpheme
        if flags & m.GIVEN and program.features:
            return flags, *self._feature(2, surface)[1:]
        atoms = self._by_tags.get(tags)
        if atoms is None:
            atoms = self._by_tags[tags] = [program.tags[t] for t in tags if t in program.tags]
            if flags & m.GIVEN and program.feature_symbols.get(surface):
                atoms.append(program.feature_symbols[surface])
        if lemma in program.spellings:
            atoms = atoms + [
                symbol
                for form, kanji, symbol in program.spellings[lemma]
                if Spelling(lemma, form, kanji).accepts(morpheme)
            ]
        if base == text or not flags & m.MATCHES_BY_BASE:
            base = ""
        prefix = program.prefixes.get(text, 0)
        if prefix or base in program.prefixes:
            states = (prefix, program.prefixes.get(base, 0))
            atoms = atoms + [state for state in states if self._symbol_flags[state] & p.LITERAL]
            prefix *= bool(self._symbol_flags[prefix] & p.LONGER)
        return flags, prefix, atoms, text, base

    def _add(self, entries: Sequence[tuple[int, int, list[int], str, str]]) -> None:
        count, used = self._size
        rows: list[int] = []
        lists: list[int] = []
        for flags, prefix, atoms, text, base in entries:
            start = used + len(lists)
            lists += atoms
            lists += map(ord, text + base)
            end = used + len(lists)
            rows += flags, prefix, start, start + len(atoms), end - len(base), end
        size = (count + len(entries), used + len(lists))
        self._entries = Entries(*map(with_room, self._entries, size))
        self._entries.rows.reshape(-1)[6 * count : 6 * size[0]] = rows
        self._entries.lists[used : size[1]] = lists
        self._size = size
