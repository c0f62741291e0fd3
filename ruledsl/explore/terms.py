"""The content words of utterances, with the morphemes of each compound joined again."""

import re
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ruledsl.core.arrays import Array, Ragged
from ruledsl.explore import stop_words
from ruledsl.features import morpheme as m
from ruledsl.features.mecab import LOCK
from ruledsl.features.morpheme import Morpheme
from ruledsl.features.plain_text import plain
from ruledsl.features.scripts import is_kana, kanji_of
from ruledsl.features.tokens import TokenBatch
from ruledsl.induce import english

PARTS_OF_SPEECH = NOUN, PROPER_NOUN, ADVERBIAL, VERB, ADJECTIVE, LATIN = (
    "noun",
    "proper-noun",
    "adverbial",
    "verb",
    "adjective",
    "latin",
)
MOST_REMEMBERED = 200_000  # runs of morphemes; more reads fewer of them twice, and takes memory
_HASH_BASE = np.uint64(0x9E3779B97F4A7C15)
_without_clitic = re.compile("'(?:s|m|d|ll|re|ve)$", re.IGNORECASE).sub


class Term(NamedTuple):
    """One spelling of a word. All its spellings have the same `key`."""

    key: str
    spelling: str  # in the base form
    pos: str
    parts: tuple[str, ...]  # a key for each morpheme


class Occurrences(NamedTuple):
    """Each is the morphemes from `firsts` up to `stops`, which index the ids of the tokens."""

    terms: list[Term]
    numbers: Array  # indexes into `terms`
    rows: Array
    firsts: Array
    stops: Array


class _Role(IntEnum):
    OTHER = 0
    NUMBER = 1
    TE = 2  # the particle of 見てみる, after which a verb may be an auxiliary
    JOINER = 3
    PREFIX = 4
    HONORIFIC = 5
    SUFFIX = 6
    # Only these can be a word by themselves.
    NOUN = 7
    COUNTER = 8  # a noun, unless it follows a number
    LONE_NOUN = 9  # 今日 and 今度 stand before a noun without being part of it
    LAST_NOUN = 10  # so does 日, but it ends 誕生日
    LATIN = 11
    VERB = 12
    LIGHT_VERB = 13
    ADJECTIVE = 14


def _joins() -> Array:
    """Whether a morpheme of the column's role goes on with a word that ends in the row's."""
    r, table = _Role, np.zeros((len(_Role), len(_Role)), bool)
    nouns = [r.NOUN, r.COUNTER, r.LATIN]
    table[np.ix_([*nouns, r.PREFIX, r.HONORIFIC, r.SUFFIX], [*nouns, r.LAST_NOUN])] = True
    table[[*nouns, r.SUFFIX, r.LONE_NOUN, r.VERB, r.LIGHT_VERB, r.ADJECTIVE], r.SUFFIX] = True
    table[r.LAST_NOUN, r.SUFFIX] = table[r.LONE_NOUN, r.LAST_NOUN] = True
    table[r.HONORIFIC, [r.VERB, r.LIGHT_VERB]] = True
    table[r.PREFIX, [r.PREFIX, r.ADJECTIVE, r.LONE_NOUN]] = True
    return table


_JOINS = _joins()
_IS_UNIT = np.isin(list(_Role), [_Role.COUNTER, _Role.SUFFIX, _Role.LAST_NOUN])


class _Lexicon:
    """What has been worked out about one vocabulary."""

    def __init__(self) -> None:
        self.roles = np.empty(0, np.int8)
        self.is_spaced = np.empty(0, bool)
        self.terms: dict[int, Term | None] = {}  # by the hash of a run of ids

    def catch_up(self, morphemes: list[Morpheme]) -> None:
        new = morphemes[len(self.roles) :]
        self.roles = np.append(self.roles, np.array(list(map(_role_of, new)), np.int8))
        spaced = np.array([word.flags & m.AFTER_SPACE for word in new], bool)
        self.is_spaced = np.append(self.is_spaced, spaced)
        if len(self.terms) > MOST_REMEMBERED:
            self.terms = {}


def find_terms(tokens: TokenBatch) -> Occurrences:
    """In the order of the text."""
    ids, morphemes = tokens.ids, tokens.vocabulary.morphemes
    with LOCK:
        lexicon = tokens.vocabulary.derived.setdefault(_Lexicon, _Lexicon())
        lexicon.catch_up(morphemes)
        known = lexicon.terms
    rows = Ragged(tokens.offsets, ids).owners()
    roles = lexicon.roles[ids]
    starts = np.flatnonzero(_starts(roles, lexicon.is_spaced[ids], rows))
    sizes = np.diff(starts, append=len(ids))
    # A polynomial hash, modulo 2⁶⁴, stands for each run of ids.
    powers = np.full(sizes.max(initial=0), _HASH_BASE).cumprod()
    weighted = ids.astype(np.uint64) * powers[np.arange(len(ids)) - starts.repeat(sizes)]
    has_head = np.maximum.reduceat(roles, starts) >= _Role.NOUN
    hashes = np.add.reduceat(weighted, starts)[has_head]
    firsts, stops = starts[has_head], (starts + sizes)[has_head]

    distinct, numbers = np.unique(hashes, return_inverse=True)
    samples = np.empty(len(distinct), np.intp)
    samples[numbers] = np.arange(len(numbers))
    codes = distinct.tolist()
    for code, run in zip(codes, samples.tolist(), strict=True):
        if code not in known:
            known[code] = _term_of([morphemes[n] for n in ids[firsts[run] : stops[run]].tolist()])
    terms = list(map(known.__getitem__, codes))
    is_term = np.fromiter(map(bool, terms), bool, len(terms))
    kept = is_term[numbers]
    numbers, firsts, stops = (is_term.cumsum() - 1)[numbers[kept]], firsts[kept], stops[kept]
    return Occurrences(list(filter(None, terms)), numbers, rows[firsts], firsts, stops)


def _starts(roles: Array, is_spaced: Array, rows: Array) -> Array:
    """Whether each morpheme starts a word. It mends the `roles` that depend on a neighbour."""
    before, own = roles[:-1], roles[1:]
    same_row = rows[1:] == rows[:-1]
    touches = same_row & ~is_spaced[1:]
    is_unit = same_row & _IS_UNIT[own] | touches & (own == _Role.LATIN)
    for _ in range(2):  # 10時半, 2名様
        own[is_unit & (before == _Role.NUMBER)] = _Role.NUMBER
    own[same_row & (before == _Role.TE) & (own == _Role.LIGHT_VERB)] = _Role.OTHER
    joined = touches & _JOINS[before, own]
    # A suffix with no word before it, as in 私たち, is no start for the next one.
    joined[1:] &= (before[1:] != _Role.SUFFIX) | joined[:-1]
    bridges = (before[:-1] == _Role.LATIN) & (own[:-1] == _Role.JOINER) & (own[1:] == _Role.LATIN)
    bridges &= touches[:-1] & touches[1:]
    joined[:-1] |= bridges
    joined[1:] |= bridges
    return np.append(True, ~joined)[: len(roles)]


def _role_of(word: Morpheme) -> _Role:
    tags = word.tags
    if word.flags & (m.NO_WORD | m.GIVEN) or not tags:
        return _Role.JOINER if word.text in ("－", "＇") else _Role.OTHER
    if english.is_latin(word.text):
        return _Role.LATIN
    if "数詞" in tags:
        return _Role.NUMBER
    if "助動詞語幹" in tags:
        return _Role.OTHER
    match tags[0]:
        case "名詞" if word.lemma in ("事", "物", "方", "今"):
            return _Role.LONE_NOUN
        case "名詞" if "副詞可能" in tags:
            return _Role.LAST_NOUN if word.flags & m.LONE_CHARACTER else _Role.LONE_NOUN
        case "名詞":
            return _Role.COUNTER if "助数詞可能" in tags or word.text == "半" else _Role.NOUN
        case "形状詞" if word.flags & m.KATAKANA:  # スマートフォン
            return _Role.NOUN
        case "形状詞" | "形容詞":
            return _Role.ADJECTIVE
        case "動詞":
            return _Role.LIGHT_VERB if "非自立可能" in tags else _Role.VERB
        case "接頭辞":
            return _Role.HONORIFIC if word.lemma == "御" else _Role.PREFIX
        case "接尾辞" if "名詞的" in tags or "形状詞的" in tags:
            return _Role.SUFFIX
    return _Role.TE if "接続助詞" in tags and word.lemma == "て" else _Role.OTHER


def _term_of(words: list[Morpheme]) -> Term | None:
    """None for a stop word."""
    if all(_role_of(word) in (_Role.LATIN, _Role.JOINER) for word in words):
        return _latin_term(plain("".join(word.surface for word in words)))
    # ご予算 is 予算, but お金 is not 金, nor おすすめ a verb.
    if _role_of(words[0]) == _Role.HONORIFIC and not (
        words[1].flags & m.LONE_CHARACTER or "連用形" in words[1].tags
    ):
        words = words[1:]
    head, parts = words[-1], tuple(map(_key_of, words))
    is_whole_word = len(words) == 1 or (len(words) == 2 and words[0].lemma == "御")
    if is_whole_word and head.lemma.removesuffix("-可能") in stop_words.JAPANESE:
        return None
    if len(words) == 1 and head.flags & m.MATCHES_BY_BASE:
        return Term(parts[0], head.base, VERB if "動詞" in head.tags else ADJECTIVE, parts)
    spelling = plain("".join(word.surface for word in words))
    if len(spelling) == 1 and is_kana(spelling):
        return None
    return Term(" ".join(parts), spelling, _pos_of(words), parts)


def _pos_of(words: list[Morpheme]) -> str:
    if any("固有名詞" in word.tags for word in words):
        return PROPER_NOUN
    if all("副詞可能" in word.tags for word in words):
        return ADVERBIAL
    return ADJECTIVE if words[-1].tags[0] in ("形容詞", "形状詞") else NOUN


def _latin_term(text: str) -> Term | None:
    spelling = _without_clitic("", text)
    word = spelling.casefold()
    if len(word) < 2 or word in stop_words.ENGLISH:
        return None
    key = word if spelling.isupper() and len(word) < 5 else english.lemma_of(word)  # AIDS, ATM
    key = key.replace("-", "")
    return Term(key, spelling, LATIN, (key,))


def _key_of(word: Morpheme) -> str:
    """As a literal does, it takes 子ども for 子供, but keeps 撮る apart from its lemma 取る."""
    if word.flags & m.STARTS_LATIN:
        return word.text
    is_spelling = set(kanji_of(word.text)) <= set(kanji_of(word.lemma))
    return word.lemma if is_spelling else word.base
