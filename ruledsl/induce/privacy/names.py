"""Japanese names that MeCab reads as other words: 林, さくら, やま/だ/たろう, 心/愛."""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import chain
from typing import Any

import fugashi

from ruledsl.features.libmecab import OPTIONS
from ruledsl.features.morpheme import GIVEN, Morpheme

READINGS = 20  # analyses of a word in which a name is sought; more finds unlikelier names
LONGEST_NAME = 6  # in morphemes, of a name that MeCab has cut up; more hides longer answers

is_hiragana = re.compile("[ぁ-ゖ][ぁ-ゖー]*").fullmatch
_is_kanji = re.compile("[一-龠々]").fullmatch
_TO_KATAKANA = {code: code + ord("ァ") - ord("ぁ") for code in range(ord("ぁ"), ord("ゖ") + 1)}
_TO_HIRAGANA = {katakana: hiragana for hiragana, katakana in _TO_KATAKANA.items()}
# What ends an ordinary answer before です: いい, そう, いくら, これから, したい, するん.
_ANSWER_TAGS = frozenset(
    "形容詞 形状詞 副詞 代名詞 副詞可能 準体助詞 副助詞 格助詞 助動詞-タイ 助動詞-ナイ".split()  # noqa: SIM905
)


@cache
def _tagger() -> Any:
    return fugashi.GenericTagger(shlex.join(map(str, chain(*OPTIONS.items()))))


@lru_cache(maxsize=1 << 16)
def is_listed(text: str) -> bool:
    """Whether the dictionary has this as a family or given name, however unlikely."""
    return any(map(_has_name_entry, {text, text.translate(_TO_HIRAGANA)}))


def _has_name_entry(text: str) -> bool:
    lines = _tagger().nbest(text, READINGS).split("\n")
    entries = (line for line in lines if line.startswith(f"{text}\t"))
    return any("人名-姓" in entry or "人名-名" in entry for entry in entries)


def is_plain_noun(word: Morpheme) -> bool:
    """No counter, no noun of action or time, and nothing that a row's own features give."""
    return "名詞-普通名詞-一般" in word.tags and not word.flags & GIVEN


def sounds_like_name(word: Morpheme) -> bool:
    """林 is a name as it is usually read. 鳥 and 机 are listed too, but seldom name anyone."""
    return is_plain_noun(word) and is_listed(word.text) and is_listed(word.reading)


def is_lone_kanji(word: Morpheme) -> bool:
    """MeCab cuts a name that it lacks into these."""
    is_noun = not {"普通名詞", "固有名詞", "記号", "接頭辞"}.isdisjoint(word.tags)
    return is_noun and "助数詞可能" not in word.tags and bool(_is_kanji(word.text))


def name_at_end(words: Sequence[Morpheme]) -> tuple[int, bool]:
    """`words` end where a name may. How many could be one, and whether they are likely to be."""
    kana = _last_run(words, [bool(is_hiragana(word.text)) for word in words])
    if kana:
        return _kana_name(kana, follows_word=len(kana) < len(words))
    nouns = _last_run(words, ["名詞" in word.tags or is_lone_kanji(word) for word in words])
    if not nouns or any("数詞" in word.tags for word in nouns):
        return 0, False
    if len(nouns) > 1 and all(map(is_lone_kanji, nouns)):
        return len(nouns), True
    if all(is_listed(word.text) for word in nouns):
        return len(nouns), True
    last = nouns[-1]
    is_spelt_so = _is_kanji(last.text[0]) and (len(last.text) > 1 or is_listed(last.reading))
    could_be = is_plain_noun(last) and is_spelt_so
    return len(nouns) if could_be else 0, False


def _last_run(words: Sequence[Morpheme], belongs: list[bool]) -> Sequence[Morpheme]:
    return words[len(words) - [*reversed(belongs), False].index(False) :]


def _kana_name(words: Sequence[Morpheme], follows_word: bool) -> tuple[int, bool]:
    is_answer = not _ANSWER_TAGS.isdisjoint(words[-1].tags)
    for start in range(len(words)):
        text = "".join(word.text for word in words[start:])
        is_whole = start == 0 or not {"助詞", "感動詞"}.isdisjoint(words[start - 1].tags)
        if is_whole and len(text) >= (3 if is_answer else 2) and _is_kana_name(text):
            return len(words) - start, not is_answer
    if follows_word and "助詞" in words[0].tags:
        words = words[1:]
    elif follows_word and "名詞" not in words[0].tags:  # the ending of a verb or the like
        return 0, False
    return 0 if is_answer else len(words), False


def _is_kana_name(text: str) -> bool:
    """One name, or a family name and a given one. Some are listed only in katakana."""
    halves = ((text[:cut], text[cut:]) for cut in range(2, len(text) - 1))
    return is_listed(text) or any(
        is_listed(family) and (is_listed(given) or is_listed(given.translate(_TO_KATAKANA)))
        for family, given in halves
    )
