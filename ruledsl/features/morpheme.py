"""A morpheme, and the names and flags that it has by its dictionary entry."""

from functools import cache
from typing import NamedTuple

from ruledsl.core.text import fold

PUNCTUATION = 1 << 0
COMMA = 1 << 1
FULL_STOP = 1 << 2
OPENING_BRACKET = 1 << 3
NUMERAL = 1 << 4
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

ANY_FORM = "*"  # of a transcript's word, which comes in its base form
BASIC_FORM = "基本形"
POTENTIAL, UNKNOWN, PUNCTUATION_TAG, ANYTHING = OWN_TAGS = ("可能動詞", "未知語", "句読点", "任意")


class Morpheme(NamedTuple):
    surface: str
    text: str  # folded
    base: str  # the written base form, folded
    lemma: str
    form: str  # of conjugation, as far as it tells spellings apart
    tags: tuple[str, ...]
    flags: int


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
    if main_form in ("終止形", "連体形"):
        tags.append(main_form := BASIC_FORM)
    if conjugation == "助動詞-ダ" or main_form == "連用形":
        main_form = form  # な is no spelling of だ, nor 付い of 付き
    flags = NUMERAL * ("数詞" in pos) | OPENING_BRACKET * ("括弧開" in pos)
    if "動詞" in pos or "形容詞" in pos or conjugation in ("助動詞-ナイ", "助動詞-タイ"):
        flags |= MATCHES_BY_BASE
    return Kind(tuple(dict.fromkeys(filter(None, [*tags, ANYTHING]))), main_form, flags)


def make_morpheme(
    surface: str, kind: Kind, base: str = "", lemma: str = "", extra_tag: str = "", space: str = ""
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
    if space:
        flags |= AFTER_SPACE | AFTER_LINE_BREAK * ("\n" in space)
    if "a" <= text < "{":
        flags |= STARTS_LATIN
    if "a" <= text[-1:] < "{":
        flags |= ENDS_LATIN
    base = base.casefold() if form and base else text
    return Morpheme._make((surface, text, base, lemma or text, form, tags, flags))


def _punctuation_flags(text: str) -> int:
    return (
        PUNCTUATION
        | COMMA * (text in ("、", "，"))
        | FULL_STOP * any(mark in text for mark in "。?!")
        | NUMBER_SEPARATOR * (text in ("，", "."))
    )


def given_feature(name: str) -> Morpheme:
    text = fold(name)
    return Morpheme(name, text, text, text, "", (name, ANYTHING), GIVEN)
