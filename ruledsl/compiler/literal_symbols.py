"""Literals to symbols. Each is found twice: by a trie of characters, and as a chain of lemmas."""

from ruledsl.compiler import program as p
from ruledsl.compiler.literals import LiteralTable, Spelling, read_literal
from ruledsl.compiler.symbols import PARTICLE_SHARE, WORD_SHARE, Symbols


class LiteralSymbols:
    def __init__(self, symbols: Symbols) -> None:
        self.table = LiteralTable({}, {})
        self._symbols = symbols
        self._literals: dict[str, int] = {}
        self._spellings: dict[Spelling, int] = {}

    def symbol(self, text: str) -> int:
        symbols = self._symbols
        if text not in self._literals:
            reading = read_literal(text)
            by_text = self._prefix(reading.text)
            symbols.flags[by_text] |= p.LITERAL
            by_lemma = 0
            for word in map(self._word, reading.spellings):
                by_lemma = symbols.pair(by_lemma, word) if by_lemma else word
            is_particle = len(reading.text) <= 2 and not any(s.kanji for s in reading.spellings)
            self._literals[text] = symbols.new(PARTICLE_SHARE if is_particle else WORD_SHARE)
            symbols.include(by_text, self._literals[text])
            symbols.include(by_lemma, self._literals[text])
        return self._literals[text]

    def _word(self, spelling: Spelling) -> int:
        if spelling not in self._spellings:
            symbol = self._spellings[spelling] = self._symbols.new(1.0, p.TIGHT)
            self.table.spellings.setdefault(spelling.lemma, []).append((spelling, symbol))
        return self._spellings[spelling]

    def _prefix(self, text: str) -> int:
        state, prefixes = 0, self.table.prefixes
        for length, character in enumerate(text, 1):
            prefix = text[:length]
            if prefix not in prefixes:
                prefixes[prefix] = self._symbols.new(0.0)
                if state:
                    self._symbols.edges[state, ~ord(character)] = prefixes[prefix]
                    self._symbols.flags[state] |= p.LONGER
            state = prefixes[prefix]
        return state
