"""Mends MeCab's reading where people's typing misleads it. No rule file has a say in this."""

import re
from bisect import bisect_left
from functools import reduce
from itertools import accumulate
from operator import or_

import numpy as np

from ruledsl.core.arrays import Array, Ragged
from ruledsl.core.text import prepare
from ruledsl.features import morpheme as m
from ruledsl.features.dictionary import dictionary
from ruledsl.features.mecab import UNSURE_COST, analyse, words_spelt
from ruledsl.features.morpheme import Morpheme, as_decoration
from ruledsl.features.numbers import join_numbers, split_counters
from ruledsl.features.rereading import (
    close_spaces,
    closed_line,
    is_cut_off,
    may_hide_a_word,
    runs_on,
    shorten_vowels,
)
from ruledsl.features.vocabulary import COST, FLAGS, LEFT, RIGHT, Vocabulary
from ruledsl.jit import Kernel, inlined

_LONE_KANA = m.KANA | m.LONE_CHARACTER
_ARM = r"(?:(?<![a-z])[mvbdopq](?![a-z])|[\\/ヽノσφゞ゙〃ヾ∩⊃つ人])"
# Brackets around marks and lone letters, with arms on either side.
_FEATURE = rf"(?:(?![a-z]{{2}})[^()0-9ぁ-ゔ一-龥]|[{''.join(sorted(m.FEELINGS))}])"
_faces = re.compile(rf"{_ARM}{{0,2}}\({_FEATURE}{{1,14}}\){_ARM}{{0,2}}")


def _mark_faces(words: list[Morpheme]) -> list[Morpheme]:
    edges = [*accumulate((len(word.text) for word in words), initial=0)]
    words = list(words)
    for face in _faces.finditer("".join(word.text for word in words)):
        inside = range(bisect_left(edges, face.start()), bisect_left(edges, face.end()))
        if any(words[at].flags & m.FACE for at in inside):
            for at in inside:
                if edges[at + 1] <= face.end():
                    words[at] = as_decoration(words[at])
    return words


def _split_compounds(words: list[Morpheme]) -> list[Morpheme]:
    """MeCab reads よやくし as よ and the verb 約す. After other kana, the し is that of する."""
    mended: list[Morpheme] = []
    for word in words:
        if word.flags & m.KANA_COMPOUND and mended and _may_start_noun(mended[-1]):
            cut = len(word.base.removesuffix("る")) - 1
            nouns = [each for each in words_spelt(word.text[:cut]) if "名詞" in each.tags]
            verbs = [
                each
                for each in words_spelt(word.text[cut:])
                if each.base == "する" and each.form == word.form
            ]
            if nouns and verbs and not word.flags & m.AFTER_SPACE:
                mended += nouns[0], verbs[0]
                continue
        mended.append(word)
    return mended


def _may_start_noun(word: Morpheme) -> bool:
    return bool(word.flags & m.KANA) and not {"格助詞", "係助詞", "副詞"}.intersection(word.tags)


def _join_verbs(words: list[Morpheme]) -> list[Morpheme]:
    """MeCab reads おして as a prefix and the し of する, which no prefix can stand before."""
    mended: list[Morpheme] = []
    for word in words:
        if mended and _are_halves(mended[-1].flags, word.flags) and "接頭辞" in mended[-1].tags:
            whole = words_spelt(mended[-1].text + word.text)
            if verbs := [each for each in whole if "動詞" in each.tags and each.form == word.form]:
                verb = min(verbs, key=lambda each: each.costs.own)
                space = mended[-1].flags & (m.AFTER_SPACE | m.AFTER_LINE_BREAK)
                mended[-1] = verb._replace(flags=verb.flags | space)
                continue
        mended.append(word)
    return mended


@inlined
def _are_halves(first: int, second: int) -> bool:
    """One kana that is no verb or particle, and then a verb of one kana."""
    tested = _LONE_KANA | m.DEPENDENT | m.MATCHES_BY_BASE
    verb = _LONE_KANA | m.MATCHES_BY_BASE
    return first & tested == _LONE_KANA and second & (tested | m.AFTER_SPACE) == verb


_REPAIRS = (  # after `close_spaces`
    shorten_vowels,
    _split_compounds,
    _join_verbs,
    _mark_faces,
    split_counters,
    join_numbers,
)
_SPACES, _VOWELS, _COMPOUNDS, _VERBS, _FACES, _COUNTERS, _NUMBERS = (1 << n for n in range(7))


@inlined
def _suspicion(before: int, flags: int, after: int) -> int:
    """A bit for each repair that may be needed at a word with these flags."""
    wanted = 0
    if flags & m.LONE_CHARACTER:
        wanted |= _SPACES * is_cut_off(before, flags, after)
        wanted |= _VERBS * _are_halves(before, flags)
    if flags & (m.STRETCHED | m.KANA_COMPOUND | m.FACE | m.HOLDS_NUMBER) or before & m.NUMERAL:
        wanted |= _VOWELS * (flags & m.STRETCHED != 0 and may_hide_a_word(before, flags, after))
        wanted |= _COMPOUNDS * (flags & m.KANA_COMPOUND != 0)
        wanted |= _FACES * (flags & m.FACE != 0 and (before | flags) & m.PUNCTUATION != 0)
        needs_numeral = flags & m.LONE_CHARACTER != 0 and not (before | after) & m.NUMERAL
        wanted |= _COUNTERS * (flags & m.HOLDS_NUMBER != 0 and not needs_numeral)
        if before & m.NUMERAL:
            following = after if flags & m.NUMBER_SEPARATOR else flags
            wanted |= _NUMBERS * (following & m.NUMERAL != 0)
    if flags & m.DOT and after & m.NUMERAL:
        wanted |= _NUMBERS
    return wanted


def _suspicions(words: list[Morpheme]) -> int:
    flags = [m.PUNCTUATION, *[word.flags for word in words], m.PUNCTUATION]
    return reduce(or_, map(_suspicion, flags, flags[1:], flags[2:]), 0)


def _repair(
    words: list[Morpheme], wanted: int, closed: list[Morpheme] | None = None
) -> list[Morpheme]:
    if wanted & _SPACES and (mended := close_spaces(words, closed)) is not words:
        words, wanted = mended, _suspicions(mended)
    for number, mend in enumerate(_REPAIRS, 1):
        if wanted >> number & 1 and (mended := mend(words)) != words:
            words = mended
            if mend is split_counters:
                wanted |= _NUMBERS
            elif mend is shorten_vowels:
                wanted = _suspicions(words)
    return words


def morphemes(text: str) -> list[Morpheme]:
    """For a literal or one line. `tokens.encode` is for many."""
    words = analyse(prepare(text))
    return _repair(words, _suspicions(words))


@inlined
def _is_unsure(links: Array, words: Array, ids: Array, first: int, stop: int, token: int) -> bool:
    if not first <= token < stop:
        return False
    right = words[ids[token - 1], RIGHT] if token > first else 0
    link = links[words[ids[token], LEFT], right]
    return bool(link + words[ids[token], COST] > UNSURE_COST)


@Kernel
def find_suspects(links: Array, words: Array, offsets: Array, ids: Array, out: Array) -> int:
    """Writes each row that may need repairs, with their bits. Returns the number of rows."""
    count = 0
    for row in range(len(offsets) - 1):
        first, stop = offsets[row], offsets[row + 1]
        before, wanted = m.PUNCTUATION, 0
        for token in range(first, stop):
            flags = words[ids[token], FLAGS]
            after = words[ids[token + 1], FLAGS] if token + 1 < stop else m.PUNCTUATION
            here, before = _suspicion(before, flags, after), flags
            if here & (_SPACES | _VOWELS) and not _is_unsure(links, words, ids, first, stop, token):
                here &= ~_SPACES
                if not (
                    runs_on(after)
                    or _is_unsure(links, words, ids, first, stop, token - 1)
                    or _is_unsure(links, words, ids, first, stop, token + 1)
                ):
                    here &= ~_VOWELS
            wanted |= here
        out[count, 0], out[count, 1] = row, wanted
        count += wanted != 0
    return count


def repair_rows(tokens: Ragged, vocabulary: Vocabulary) -> Ragged:
    suspects = np.empty((len(tokens.offsets), 2), np.int32)
    count = find_suspects(dictionary().connections, vocabulary.table().rows, *tokens, suspects)
    if not count:
        return tokens
    rows = [
        (row, wanted, vocabulary.words(tokens, row)) for row, wanted in suspects[:count].tolist()
    ]
    # In a recogniser's output most rows are read again, so the kernel reads them, together.
    spaced = {row: closed_line(words) for row, wanted, words in rows if wanted & _SPACES}
    reread = vocabulary.tokenise([*spaced.values()]) if spaced else tokens
    closed = {row: vocabulary.words(reread, index) for index, row in enumerate(spaced)}
    changed = {}
    for row, wanted, words in rows:
        if (mended := _repair(words, wanted, closed.get(row))) is not words:
            changed[row] = mended
    return vocabulary.replace_rows(tokens, changed) if changed else tokens
