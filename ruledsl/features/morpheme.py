"""A morpheme, and the names and flags that it has by its dictionary entry."""

import re
from functools import cache
from typing import NamedTuple
from unicodedata import category

from ruledsl.core.text import fold
from ruledsl.features.scripts import is_kana, is_katakana

PUNCTUATION = 1 << 0
COMMA = 1 << 1
FULL_STOP = 1 << 2
OPENING_BRACKET = 1 << 3
NUMERAL = 1 << 4  # after the repairs, a whole number
NUMBER_SEPARATOR = 1 << 5
AFTER_SPACE = 1 << 6
AFTER_LINE_BREAK = 1 << 7
STARTS_LATIN = 1 << 8
ENDS_LATIN = 1 << 9
MATCHES_BY_BASE = 1 << 10  # a literal may end in its base form
GIVEN = 1 << 11  # an entry of a row's own feature list
ANCHOR = 1 << 12
SENTENCE_BREAK = 1 << 13  # the anchor that ends a sentence
FORM = 1 << 14  # a derived feature that is a conjugation form

# What tells where a sentence ends.
DOT = 1 << 15
DECORATION = 1 << 16  # an emoji, a laugh, part of a face, or a mark that trails off
FINAL = 1 << 17  # a form or particle that can end a sentence
DEPENDENT = 1 << 18  # a particle or auxiliary, which starts none

# What tells where MeCab may have misread.
KANA = 1 << 19  # typed in kana
INTERJECTION = 1 << 20
UNKNOWN_KATAKANA = 1 << 21
KATAKANA = 1 << 22
JOINER = 1 << 23  # ・ or a hyphen
STRETCHED = 1 << 24  # it starts or ends with a mark that may only stretch a vowel
LONE_CHARACTER = 1 << 25  # one kana or kanji
HOLDS_NUMBER = 1 << 26  # it is spelt as a number or a time, or as part of one
FACE = 1 << 27  # a mark that is typical of faces such as (^_^)
KANA_COMPOUND = 1 << 28  # a verb such as やくする, which may be a noun's end and する
SHORTENED = 1 << 29  # read without its stretch mark
INSIDE = 1 << 30  # a later piece of a morpheme in which a literal starts or ends

NO_WORD = PUNCTUATION | ANCHOR | INSIDE  # what `within` does not count

ANY_FORM = "*"  # of a transcript's word, which comes in its base form
BASIC_FORM = "基本形"
POTENTIAL, UNKNOWN, PUNCTUATION_TAG, ANYTHING = "可能動詞", "未知語", "句読点", "任意"
_NUMBER_SHAPES = {
    "算用数字": re.compile(".*[0-9].*"),
    "漢数字": re.compile("(?![万億兆]$)[〇一二三四五六七八九十百千万億兆零壱弐参拾萬]+"),
    "仮名数字": re.compile("[ぁ-ゔァ-ヴー]+"),
    **{f"{n}桁": re.compile(f"[0-9]{{{n}}}") for n in (1, 2, 3)},
    "4桁": re.compile("[0-9]{4}|[〇一二三四五六七八九]{4}"),
}
OWN_TAGS = (POTENTIAL, UNKNOWN, PUNCTUATION_TAG, ANYTHING, *_NUMBER_SHAPES)

KANJI_NUMERALS = "〇一二三四五六七八九十百千万億兆"
# Counters of time, people, money and things. 番, 部, 方 and the like mostly make other words.
COUNTERS = "人日月時分秒年週晩泊回度名歳円個本枚台階件"
FEELINGS = frozenset("汗泣涙怒照爆喜驚焦恥謝")  # in brackets, these are faces
_FINAL_FORMS = ("終止形", "命令形", "意志推量形")
_is_laugh = re.compile("笑+|苦笑|泣|w+|orz").fullmatch
_has_face_mark = re.compile("[_^*;；<>∀▽∇≧≦°ωд\u0301\u309a]").search
_STRETCH = "ー〜ぁぃぅぇぉ"
# Each alternative is a group, whose number gives the flag.
_shape = re.compile(
    f"([{KANJI_NUMERALS}]+[{COUNTERS}]?$|一部$|時$|分$|[日週年分秒]間$)|([{_STRETCH}]|.*[ぁ-ゔ][{_STRETCH}]+$)"
).match
_SHAPE_FLAGS = (0, HOLDS_NUMBER, STRETCHED)


class Costs(NamedTuple):
    """What MeCab weighs a word by: its own cost, and the ids by which it joins its neighbours."""

    left: int = 0
    right: int = 0
    own: int = 0


class Morpheme(NamedTuple):
    surface: str
    text: str  # folded
    base: str  # the written base form, folded
    lemma: str
    form: str  # of conjugation, as far as it tells spellings apart
    tags: tuple[str, ...]
    flags: int
    reading: str = ""  # in either kana
    costs: Costs = Costs()
    # Only in the copy of an utterance that one rule file scans: see `runtime/guesses.py`.
    pieces: int = 1
    guesses: tuple[tuple[str, int], ...] = ()  # literals that start here, and their pieces


class Kind(NamedTuple):
    """What all words with one part of speech and conjugation have in common."""

    tags: tuple[str, ...]
    form: str
    flags: int


@cache
def kind_of(pos: tuple[str, ...], conjugation: str = "", form: str = "") -> Kind:
    tags = [*pos, *("-".join(pos[:depth]) for depth in range(2, len(pos) + 1))]
    if conjugation != "形容詞":  # that name stands for the part of speech
        tags += [conjugation.partition("-")[0], conjugation]
    main_form = form.partition("-")[0]
    tags += [main_form, form]
    flags = (
        NUMERAL * ("数詞" in pos)
        | OPENING_BRACKET * ("括弧開" in pos)
        | FINAL * ("終助詞" in pos or main_form in _FINAL_FORMS)
        | DEPENDENT * ("助詞" in pos or "助動詞" in pos)
        | INTERJECTION * ("感動詞" in pos)
    )
    if main_form in ("終止形", "連体形"):
        tags.append(main_form := BASIC_FORM)
    if conjugation == "助動詞-ダ" or main_form == "連用形":
        main_form = form  # な is no spelling of だ, nor 付い of 付き
    if "動詞" in pos or "形容詞" in pos or conjugation in ("助動詞-ナイ", "助動詞-タイ"):
        flags |= MATCHES_BY_BASE
    return Kind(tuple(dict.fromkeys(filter(None, [*tags, ANYTHING]))), main_form, flags)


def make_morpheme(
    surface: str,
    kind: Kind,
    base: str = "",
    lemma: str = "",
    extra_tag: str = "",
    space: str = "",
    reading: str = "",
    costs: Costs = Costs(),  # noqa: B008
) -> Morpheme:
    """`space` is the white space before it."""
    tags, form, flags = kind
    if extra_tag:
        tags += (extra_tag,)
    text = surface.casefold()
    if tags[0] == "補助記号" or not text.isalnum():
        text = fold(surface)
        if not any(map(str.isalnum, text)) or (tags[0] == "補助記号" and UNKNOWN not in tags):
            tags += (PUNCTUATION_TAG,)
            flags |= _punctuation_flags(text)
    if flags & NUMERAL and text in ("何", "なん", "幾", "いく", "数"):
        flags ^= NUMERAL
    elif flags & NUMERAL:
        tags = number_tags(tags, text)
        flags |= HOLDS_NUMBER * ("、" in text)
    if space:
        flags |= AFTER_SPACE | AFTER_LINE_BREAK * ("\n" in space)
    if "a" <= text[-1:] < "{":
        flags |= ENDS_LATIN
    if text < "〇":
        flags |= STARTS_LATIN * ("a" <= text < "{")
    elif not flags & NUMERAL and (shape := _shape(text)):
        flags |= _SHAPE_FLAGS[shape.lastindex or 0]
    if "ぁ" <= text < "\ua000" and not flags & PUNCTUATION:
        flags |= LONE_CHARACTER * (len(text) == 1)
        if text < "一" and is_katakana(text):
            flags |= KANA | KATAKANA | UNKNOWN_KATAKANA * (extra_tag == UNKNOWN)
        elif text < "一" and is_kana(text):
            flags |= KANA
        elif text in FEELINGS:
            flags |= FACE
    if flags & KANA or not reading:
        reading = text
    base = base.casefold() if form and base else text
    fields = (surface, text, base, lemma or text, form, tags, flags, reading, costs, 1, ())
    word = tuple.__new__(Morpheme, fields)  # a third of the time that calling the class takes
    return as_decoration(word) if text[:1] in "笑苦泣wo" and _is_laugh(surface) else word


def number_tags(tags: tuple[str, ...], text: str) -> tuple[str, ...]:
    """A numeral's tags, with those that say how this number is written."""
    shapes = [name for name, shape in _NUMBER_SHAPES.items() if shape.fullmatch(text)]
    return (*(tag for tag in tags if tag not in _NUMBER_SHAPES), *shapes)


def _punctuation_flags(text: str) -> int:
    return (
        PUNCTUATION
        | COMMA * (text in ("、", "，"))
        | FULL_STOP * any(mark in text for mark in "。?!")
        | NUMBER_SEPARATOR * (text in ("，", "、", "."))
        | DOT * (text == ".")
        | DECORATION * any(mark in ".ー〜^" or category(mark) == "So" for mark in text)
        | JOINER * (text in ("・", "－"))
        | FACE * bool(_has_face_mark(text))
    )


def as_decoration(word: Morpheme) -> Morpheme:
    """The same characters as a mark, so that an anchor takes them in."""
    flags = word.flags & (AFTER_SPACE | AFTER_LINE_BREAK | FULL_STOP) | PUNCTUATION | DECORATION
    tags = word.tags if word.flags & PUNCTUATION else (*_SYMBOL.tags, PUNCTUATION_TAG)
    return word._replace(tags=tags, flags=flags | word.flags & (STARTS_LATIN | ENDS_LATIN))


_SYMBOL = kind_of(("補助記号", "一般"))


def given_feature(name: str) -> Morpheme:
    text = fold(name)
    return Morpheme(name, text, text, text, "", (name, ANYTHING), GIVEN)
