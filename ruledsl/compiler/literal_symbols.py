"""Literals to symbols. Each is found by its characters, as a chain of lemmas, and by sound."""

from functools import reduce

from ruledsl.compiler import program as p
from ruledsl.compiler.kana_forms import KanaForm, index_forms, kana_forms
from ruledsl.compiler.literals import LiteralTable, Spelling, chains_of, read_literal, texts_of
from ruledsl.compiler.symbols import PARTICLE_SHARE, WORD_SHARE, Symbols


class LiteralSymbols:
    def __init__(self, symbols: Symbols) -> None:
        self._prefixes: dict[str, int] = {}
        self._by_lemma: dict[str, list[tuple[Spelling, int]]] = {}
        self._forms: list[KanaForm] = []
        self._symbols = symbols
        self._literals: dict[str, int] = {}
        self._spellings: dict[Spelling, int] = {}

    @property
    def table(self) -> LiteralTable:
        return LiteralTable(
            self._prefixes, self._by_lemma, self._literals, index_forms(self._forms)
        )

    def symbol(self, text: str) -> int:
        symbols = self._symbols
        if text not in self._literals:
            reading = read_literal(text)
            is_particle = len(reading.text) <= 2 and not any(s.kanji for s in reading.spellings)
            self._literals[text] = symbols.new(PARTICLE_SHARE if is_particle else WORD_SHARE)
            for by_text in map(self._prefix, texts_of(reading)):
                symbols.flags[by_text] |= p.LITERAL
                symbols.include(by_text, self._literals[text])
            self._forms += kana_forms(text, reading.words)
            for chain in filter(None, chains_of(reading)):
                symbols.include(reduce(symbols.pair, map(self._word, chain)), self._literals[text])
        return self._literals[text]

    def _word(self, spelling: Spelling) -> int:
        if spelling not in self._spellings:
            symbol = self._spellings[spelling] = self._symbols.new(1.0, p.TIGHT)
            self._by_lemma.setdefault(spelling.lemma, []).append((spelling, symbol))
        return self._spellings[spelling]

    def _prefix(self, text: str) -> int:
        state, prefixes = 0, self._prefixes
        for length, character in enumerate(text, 1):
            prefix = text[:length]
            if prefix not in prefixes:
                prefixes[prefix] = self._symbols.new(0.0)
                if state:
                    self._symbols.edges[state, ~ord(character)] = prefixes[prefix]
                    self._symbols.flags[state] |= p.LONGER
            state = prefixes[prefix]
        return state
