"""A file's literals as words that MeCab might have known in kana, with what each would cost it."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from ruledsl.core.arrays import Array, int32
from ruledsl.features import morpheme as m
from ruledsl.features.mecab import analyse, is_unsure, path_cost, words_spelt
from ruledsl.features.morpheme import Costs, Morpheme
from ruledsl.features.scripts import has_katakana, hiragana, is_kana, without_small_kana
from ruledsl.features.vocabulary import lemma_codes

MAX_SOUND = 32  # in kana. It bounds the work at each character of an utterance

# How much cheaper than MeCab's reading a literal must be, by how many kana stand for its kanji
# and katakana: a short sound is often another word. Lower finds more, rightly and wrongly.
_MARGINS = (9000, 9000, 6500, 3500, -1000, -4500)
_OWN_SPELLING_MARGIN = (
    3500  # of a literal in hiragana, which gains only where MeCab cuts through it
)
_KNOWN_WORD_COST = 6500  # of an everyday noun. A literal that MeCab misreads is taken to be one

# What a verb or adjective may end in, with a word that can follow, by its dictionary form's end.
_ENDINGS = {
    "う": "わない います えば おう った",
    "く": "かない きます けば こう いた った",
    "ぐ": "がない ぎます げば ごう いだ",
    "す": "さない します せば そう",
    "つ": "たない ちます てば とう った",
    "ぬ": "なない にます ねば のう んだ",
    "ぶ": "ばない びます べば ぼう んだ",
    "む": "まない みます めば もう んだ",
    "る": "らない ります れば ろう った ない ます よう",
    "い": "くて かった ければ",
}
_IRREGULAR = {"為る": "します しない される すれば しよう", "来る": "きます こない くれば こよう"}

_hiragana_of = re.compile("[ぁ-ゔ]").findall


class KanaForm(NamedTuple):
    literal: str
    written: str  # in this inflection
    sound: str  # in hiragana
    lemmas: tuple[str, ...]
    costs: Costs
    margin: int


class KanaIndex(NamedTuple):
    """A trie of the forms' sounds. Node 0 is its root."""

    forms: list[KanaForm]  # by sound
    costs: Array
    nodes: Array


# Columns of `KanaIndex.costs`, by form. PRICE is its own cost and its margin.
LEFT, RIGHT, PRICE, HAS_KATAKANA, LEMMAS = range(5)

# Columns of `KanaIndex.nodes`. A node's children are consecutive, in the order of their letters:
# LOW and HIGH have a bit for each, so that counting bits finds one.
LOW, HIGH, CHILDREN, FORMS, FORMS_END = range(5)
FIRST_LETTER, LETTERS_IN_LOW = ord("ぁ"), 48
LONG_MARK, LONG_LETTER = ord("ー"), ord("ゔ") + 1 - FIRST_LETTER


def kana_forms(literal: str, words: Sequence[Morpheme]) -> list[KanaForm]:
    words = [word for word in words if not word.flags & m.JOINER]
    if not words or not is_kana("".join(word.reading for word in words).replace("・", "")):
        return []
    *head, last = words
    is_misread = all(word.flags & m.KANA for word in words) and (
        any(is_unsure(words, at) for at in range(len(words))) and bool(head)
    )
    forms: dict[tuple[str, int, int], KanaForm] = {}
    for ending in sorted(_endings(last, is_alone=not head), key=lambda word: -word.costs.own):
        form = _form(literal, [*head, ending])
        if not 1 < len(form.sound) <= MAX_SOUND:
            continue
        variants = [form]
        if is_misread and len(form.sound) > 2:
            left, right, _ = _noun()
            right = ending.costs.right if ending.flags & m.MATCHES_BY_BASE else right
            variants.append(form._replace(costs=Costs(left, right, _KNOWN_WORD_COST)))
        if words[0].flags & m.KATAKANA and len(form.sound) > 3:
            variants.append(form._replace(sound=without_small_kana(form.sound)))
            if len(form.sound) > 5 and form.sound.endswith("ー"):
                variants.append(form._replace(sound=form.sound[:-1]))  # コンピュータ
        for each in variants:
            key = each.sound, *each.costs[:2]
            forms[key] = min(each, forms.get(key, each), key=lambda form: form.costs.own)
    return [*forms.values()]


@cache
def _noun() -> Costs:
    return analyse("確認")[0].costs


def _form(literal: str, words: list[Morpheme]) -> KanaForm:
    written = "".join([word.text for word in words]).replace("・", "")
    sound = hiragana("".join([word.reading for word in words])).replace("・", "")
    retyped = len(sound) - len(_hiragana_of(written))
    margin = _MARGINS[min(retyped, len(_MARGINS) - 1)] if retyped else _OWN_SPELLING_MARGIN
    path = [word.costs for word in words]
    costs = Costs(path[0].left, path[-1].right, path_cost(path))
    return KanaForm(literal, written, sound, tuple([word.lemma for word in words]), costs, margin)


def _endings(last: Morpheme, *, is_alone: bool) -> Iterator[Morpheme]:
    """A literal's last word in each inflection, or with each reading that the dictionary has."""
    yield last
    if last.flags & m.MATCHES_BY_BASE and last.text == last.base:
        yield from _inflections(last.text, last.lemma)
    elif is_alone and not last.flags & m.KANA:
        for word in words_spelt(last.text):
            if not word.form and "固有名詞" not in word.tags and word.reading != last.reading:
                yield word


@cache
def _inflections(base: str, lemma: str) -> list[Morpheme]:
    phrases = [base[:-1] + ending for ending in _ENDINGS.get(base[-1], "").split()]
    phrases += _IRREGULAR.get(lemma, "").split()
    firsts = (analyse(f"を{phrase}" if base[-1] != "い" else phrase) for phrase in phrases)
    return [word for words in firsts for word in words[:2] if word.lemma == lemma]


def index_forms(forms: list[KanaForm]) -> KanaIndex:
    forms = sorted(forms, key=lambda form: form.sound)
    costs = int32(
        [(*f.costs[:2], f.costs.own + f.margin, bool(has_katakana(f.written)), 0) for f in forms]
    )
    costs = costs.reshape(-1, LEMMAS + 1)
    lemmas = [form.lemmas for form in forms]
    rows = np.repeat(np.arange(len(forms)), [*map(len, lemmas)] or 0)
    np.bitwise_xor.at(costs[:, LEMMAS], rows, lemma_codes(chain.from_iterable(lemmas)))
    sounds = np.array([form.sound for form in forms], f"U{MAX_SOUND + 1}")
    codes = sounds.view(np.uint32).reshape(len(forms), MAX_SOUND + 1).astype(np.int64)
    letters = np.where(codes == LONG_MARK, LONG_LETTER, codes - FIRST_LETTER)
    levels = []
    size, count = 1, 1  # the nodes of this level, and of all levels so far
    members, owners = np.arange(len(forms)), np.zeros(len(forms), np.int64)
    for depth in range(MAX_SOUND + 1):
        level = np.zeros((size, FORMS_END + 1), np.int64)
        letter = letters[members, depth]
        ends = letter < 0
        level[owners[ends][::-1], FORMS] = members[ends][::-1]
        level[owners[ends], FORMS_END] = members[ends] + 1
        members = members[~ends]
        keys, owners = np.unique(owners[~ends] * 128 + letter[~ends], return_inverse=True)
        parents, (halves, bits) = keys // 128, np.divmod(keys % 128, LETTERS_IN_LOW)
        np.bitwise_or.at(level, (parents, halves), 1 << bits)
        level[:, CHILDREN] = count + parents.searchsorted(np.arange(size))
        levels.append(level)
        size, count = len(keys), count + len(keys)
        if not size:
            break
    return KanaIndex(forms, costs, np.concatenate(levels))
