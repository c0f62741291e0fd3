"""How a literal is read: as text, and as words that may be spelt another way."""

import re
from typing import NamedTuple

from ruledsl.core.text import fold
from ruledsl.features.mecab import morphemes
from ruledsl.features.morpheme import ANY_FORM, Morpheme

_kanji = re.compile("[\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]").findall


class Spelling(NamedTuple):
    """One word of a literal."""

    lemma: str
    form: str  # ANY_FORM where it may inflect
    kanji: str

    def accepts(self, morpheme: Morpheme) -> bool:
        if morpheme.lemma != self.lemma:
            return False
        if self.form != morpheme.form and ANY_FORM not in (self.form, morpheme.form):
            return False
        ours, theirs = set(self.kanji), set(_kanji(morpheme.text))
        return ours <= theirs or theirs <= ours


class LiteralTable(NamedTuple):
    """The symbols that a morpheme has by its text or its lemma."""

    prefixes: dict[str, int]  # of the literals' texts
    spellings: dict[str, list[tuple[Spelling, int]]]  # by lemma


class Reading(NamedTuple):
    text: str  # folded
    words: list[Morpheme]
    spellings: list[Spelling]


def read_literal(text: str) -> Reading:
    words = morphemes(text)
    spellings = [Spelling(word.lemma, word.form, "".join(_kanji(word.text))) for word in words]
    if words and words[-1].form and words[-1].text == words[-1].base:
        spellings[-1] = spellings[-1]._replace(form=ANY_FORM)
    return Reading(fold(text), words, spellings)
