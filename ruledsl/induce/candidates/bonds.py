"""Where MeCab cuts what a reader takes for one word: ポッド|キャスト, お|母|さん, don|'|t."""

from collections.abc import Callable, Sequence

import numpy as np

from ruledsl.core.arrays import Array, Ragged
from ruledsl.features.morpheme import AFTER_SPACE, KATAKANA, Morpheme
from ruledsl.induce import english

CONTINUES = 1  # no word starts with this morpheme
UNFINISHED = 2  # no word ends with it
STEM = 4  # as it is inflected here, it needs the ending that follows
PARTICLE = 8  # it belongs with the word before it, and not with a content word after it
CONTENT = 16  # it tells of the subject, and is no grammatical word or number

_CONTENT_TAGS = ("名詞", "動詞", "形容詞", "形状詞", "副詞", "感動詞", "記号")
_LIGHT_VERBS = ("為る", "有る", "居る", "下さる", "成る", "呉れる", "貰う", "頂く", "致す", "無い")


def is_content_word(word: Morpheme) -> bool:
    if english.is_latin(word.text):
        return len(word.text) > 1 and word.text not in english.FUNCTION_WORDS
    is_grammatical = word.lemma in _LIGHT_VERBS or "助動詞語幹" in word.tags or "数詞" in word.tags
    return word.tags[0] in _CONTENT_TAGS and not is_grammatical


def find_bonds(morphemes: Sequence[Morpheme], rows: Ragged) -> Array:
    """These flags for each of `rows.values`, which are indexes into `morphemes`."""

    def where(holds: Callable[[Morpheme], object]) -> Array:
        return np.array([bool(holds(each)) for each in morphemes], bool)[rows.values]

    def tagged(*tags: str) -> Array:
        return where(lambda each: not set(tags).isdisjoint(each.tags))

    def follows(flags: Array) -> Array:
        return np.roll(flags, 1) & touches

    def precedes(flags: Array) -> Array:
        return np.roll(flags & touches, -1)

    touches: Array = ~where(lambda each: each.flags & AFTER_SPACE)  # the morpheme before it
    touches[rows.offsets[:-1][np.diff(rows.offsets) > 0]] = False
    katakana, apostrophe = where(lambda each: each.flags & KATAKANA), where(_is_apostrophe)
    inside = katakana & follows(katakana) | apostrophe | follows(apostrophe)
    noun = tagged("普通名詞", "固有名詞") & ~tagged("副詞可能")
    suffix = tagged("接尾辞") | where(lambda each: len(each.text) == 1) & tagged("名詞") & follows(
        noun
    )
    counter = tagged("助数詞", "助数詞可能") & follows(tagged("数詞"))
    ending = tagged("助動詞", "接続助詞", "接尾辞")

    bonds = CONTINUES * (inside | suffix & touches & ~counter)
    prefix = tagged("接頭辞")
    is_stem = (noun | follows(prefix)) & precedes(suffix)
    bonds += UNFINISHED * (precedes(inside | counter) | prefix | is_stem)
    bonds += STEM * (tagged("連用形", "未然形", "語幹") & precedes(ending))
    bonds += PARTICLE * tagged("助詞", "助動詞") + CONTENT * where(is_content_word)
    return np.asarray(bonds, np.uint8)


def _is_apostrophe(word: Morpheme) -> bool:
    return word.text == "＇"
