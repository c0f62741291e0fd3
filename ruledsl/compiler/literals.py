"""How a literal is read: as text, and as words that may be spelt another way."""

from typing import NamedTuple

from ruledsl.compiler.kana_forms import KanaIndex
from ruledsl.core.text import fold, prepare
from ruledsl.features.mecab import analyse, words_spelt
from ruledsl.features.morpheme import ANY_FORM, NUMERAL, Morpheme
from ruledsl.features.numbers import LARGE_UNITS
from ruledsl.features.repairs import morphemes
from ruledsl.features.scripts import (
    hyphens_as_spaces,
    is_hiragana,
    is_katakana,
    kanji_of,
    katakana,
    standard,
)

_COUNTED_PEOPLE = ("一人", "二人")  # the lemmas of ひとり and ふたり


class Spelling(NamedTuple):
    """One word of a literal."""

    lemma: str
    form: str  # ANY_FORM where it may inflect. 連用形 stands for each of its kinds
    kanji: str

    def accepts(self, morpheme: Morpheme) -> bool:
        if morpheme.flags & NUMERAL and self.lemma in LARGE_UNITS:  # "万円" matches 5万円
            return morpheme.lemma.endswith(self.lemma)
        if morpheme.lemma != self.lemma:
            return False
        forms = (ANY_FORM, morpheme.form, morpheme.form.partition("-")[0])
        return (self.form in forms or morpheme.form == ANY_FORM) and self._has_kanji_of(morpheme)

    def _has_kanji_of(self, morpheme: Morpheme) -> bool:
        """UniDic files 撮る with 取る, and names by sound. But 玉子 and 卵 are one word."""
        if self.kanji in morpheme.text:
            return True
        ours, theirs = set(self.kanji), set(kanji_of(standard(morpheme.text)))
        is_compound = max(len(ours), len(theirs)) > 1 and "普通名詞" in morpheme.tags
        return ours <= theirs or theirs <= ours or is_compound


class LiteralTable(NamedTuple):
    """The symbols that a morpheme has by its text, its lemma or its sound."""

    prefixes: dict[str, int]  # of the literals' texts
    spellings: dict[str, list[tuple[Spelling, int]]]  # by lemma
    symbols: dict[str, int]  # by literal, as written
    kana: KanaIndex


class Reading(NamedTuple):
    text: str  # folded
    words: list[Morpheme]
    spellings: list[Spelling]


def read_literal(text: str) -> Reading:
    words = morphemes(text)
    return Reading(fold(text), words, _spellings(words))


def _spellings(words: list[Morpheme]) -> list[Spelling]:
    # The next word tells which kind of 連用形 will do, so すみません takes in すいません.
    forms = [word.form.partition("-")[0] if "動詞" in word.tags else word.form for word in words]
    if words:
        last = words[-1]
        forms[-1] = ANY_FORM if last.form and last.text == last.base else last.form
    return [
        Spelling(word.lemma, form, "".join(kanji_of(standard(word.text))))
        for word, form in zip(words, forms, strict=True)
    ]


def chains_of(reading: Reading) -> list[list[Spelling]]:
    """The runs of words that spell a literal. 二人 is cut in two, but ふたり is one word."""
    if any(word.flags & NUMERAL and kanji_of(word.text) for word in reading.words):
        whole = _spellings(analyse(prepare(reading.text)))
        if whole != reading.spellings:
            return [reading.spellings, whole]
    return [reading.spellings]


def texts_of(reading: Reading) -> list[str]:
    """The standard texts that spell a literal."""
    text = reading.text
    texts = [standard(text)]
    if "－" in text:
        spaced = hyphens_as_spaces(text)
        texts += standard(spaced), standard(spaced.replace(" ", "・"))
    if len(text) > 2 and is_katakana(text):
        texts.append(standard(text).replace("ー", "〜"))
        # `prepare` has made ー of the hyphen in クーリング-オフ.
        parts = [word.text for word in reading.words if word.text != "・"]
        if all(len(part) > 1 for part in parts):
            texts.append(standard("ー".join(parts)))
    if len(reading.words) > 1 and len(text) > 3 and is_hiragana(text):
        texts += [word.text for word in words_spelt(katakana(text)) if "普通名詞" in word.tags]
    if any(word.lemma in _COUNTED_PEOPLE for word in reading.words):
        words = [w.lemma if w.lemma in _COUNTED_PEOPLE else w.text for w in reading.words]
        texts.append(standard("".join(words)))
    return [*dict.fromkeys(texts)]
