"""Reads a stretch again without its stray marks, and keeps the likelier reading."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate

from ruledsl.features import morpheme as m
from ruledsl.features.mecab import analyse, costs_at, is_unsure, path_cost
from ruledsl.features.morpheme import Costs, Morpheme
from ruledsl.jit import inlined

# How much cheaper the new reading must be. Less mends more, and makes かれ of かれー.
_SPACES_MARGIN = 2000
_VOWELS_MARGIN = 4000
_JOINING_MARGIN = -1000  # where the mark turns out to be inside a word that MeCab had cut there
_REACH = 3  # words on each side of a mark that are read again with it

_space_in_japanese = re.compile("(?<=[ぁ-ヿ々一-鿿]) (?=[ぁ-ヿ々一-鿿])").sub
_A, _I, _U = (
    "あかがさざただなはばぱまやゃらわ",
    "いきぎしじちにひびぴみり",
    "うくぐすずつぬふぶぷむゆゅる",
)
_E, _O = "えけげせぜてでねへべぺめれ", "おこごそぞとどのほぼぽもよょろを"
# A small vowel stretches only its like: したぁい, but not ふぁいる.
_stretches = re.compile(
    "(?<=[ぁ-ゔ])[ー〜]+|(?<=[一-龥])[ー〜]+(?=[いすん])|"
    f"(?<=[{_A}])ぁ+|(?<=[{_I}])ぃ+|(?<=[{_U}])ぅ+|(?<=[{_E}])ぇ+|(?<=[{_O}])ぉ+"
).finditer
# The letter that a mark may stand for: おいしー, せんせー, おはよー.
_LONG_VOWELS = {**dict.fromkeys(_I + _E, "い"), **dict.fromkeys(_O + _U, "う")}


def _line_of(words: Sequence[Morpheme]) -> str:
    return "".join([space_before(word) + word.surface for word in words])


def space_before(word: Morpheme) -> str:
    return "\n" if word.flags & m.AFTER_LINE_BREAK else " " * bool(word.flags & m.AFTER_SPACE)


def _cost(before: Costs, words: Sequence[Morpheme], after: Costs) -> int:
    return path_cost([before, *[word.costs for word in words], after])


def closed_line(words: list[Morpheme]) -> str:
    return _space_in_japanese("", _line_of(words))


def close_spaces(words: list[Morpheme], closed: list[Morpheme] | None = None) -> list[Morpheme]:
    """A recogniser's 照 明 を 消 し て becomes 照明を消して.

    `closed` is the reading of `closed_line`, if the caller has found that worth making.
    """
    if closed is None:
        flags = [m.PUNCTUATION, *[word.flags for word in words], m.PUNCTUATION]
        if not any(
            is_cut_off(*flags[at : at + 3]) and is_unsure(words, at) for at in range(len(words))
        ):
            return words
        closed = analyse(closed_line(words))
    gain = _cost(Costs(), words, Costs()) - _cost(Costs(), closed, Costs())
    return closed if gain > _SPACES_MARGIN else words


@inlined
def is_cut_off(before: int, flags: int, after: int) -> bool:
    """Whether this is one character, with only a space between it and another word."""
    if not flags & m.LONE_CHARACTER:
        return False
    is_after_space = flags & m.AFTER_SPACE != 0 and not before & m.PUNCTUATION
    return is_after_space or after & (m.AFTER_SPACE | m.PUNCTUATION) == m.AFTER_SPACE


def shorten_vowels(words: list[Morpheme]) -> list[Morpheme]:
    """したーい gets the words of したい. They keep their text as typed."""
    flags = [m.PUNCTUATION, *[word.flags for word in words], m.PUNCTUATION]
    marked = [at for at, word in enumerate(words) if word.flags & m.STRETCHED]
    suspects = [
        at
        for at in marked
        if may_hide_a_word(*flags[at : at + 3])
        and (runs_on(flags[at + 2]) or any(is_unsure(words, at + step) for step in (0, -1, 1)))
    ]
    done = len(words)
    for at in reversed(suspects):
        if at >= done:
            continue  # it was read again with a later one
        first, stop = at, at + 1
        while first > max(at - _REACH, 0) and not _is_barrier(words[first - 1]):
            first -= 1
        while stop < min(at + _REACH, len(words)) and not _is_barrier(words[stop]):
            stop += 1
        edges = costs_at(words, first - 1), costs_at(words, stop)
        if shortened := _shortened(tuple(words[first:stop]), at - first, *edges):
            kept = next(n for n, word in enumerate(shortened) if word.flags & m.SHORTENED)
            same = shortened[:kept] == words[first : first + kept]
            words, done = [*words[:first], *shortened, *words[stop:]], first + kept * same
    return words


@inlined
def may_hide_a_word(before: int, flags: int, after: int) -> bool:
    """Not あー at the start of a clause or ねー at the end of one, which are meant as they are."""
    if flags & m.PUNCTUATION:  # a mark by itself goes with the word before it
        if not before & (m.KANA | m.STRETCHED):
            return runs_on(after) and not before & (m.NUMERAL | m.PUNCTUATION)
        is_settled = before & (m.FINAL | m.INTERJECTION) != 0
    elif flags & m.INTERJECTION:
        return not (before & m.PUNCTUATION or flags & m.AFTER_SPACE) or runs_on(after)
    else:
        is_settled = (
            before & flags & m.FINAL != 0 or before & (m.PUNCTUATION | m.STRETCHED) == m.PUNCTUATION
        )
    return not is_settled or runs_on(after)


@inlined
def runs_on(after: int) -> bool:
    """MeCab is sure of たー and い in したーい, so a lone kana after a mark is always suspect."""
    is_lone_kana = after & (m.KANA | m.LONE_CHARACTER) == m.KANA | m.LONE_CHARACTER
    return is_lone_kana and after & (m.DEPENDENT | m.FINAL) != m.DEPENDENT  # not the と of なーと


def _is_barrier(word: Morpheme) -> bool:
    """Punctuation, or what has been shortened already."""
    if word.flags & m.PUNCTUATION:
        return not word.flags & m.STRETCHED
    return bool(word.flags & m.SHORTENED)


@lru_cache(maxsize=1024)
def _shortened(
    words: tuple[Morpheme, ...], at: int, before: Costs, after: Costs
) -> list[Morpheme] | None:
    line, start = _line_of(words), len(_line_of(words[:at]))
    stop = len(_line_of(words[: at + 1]))
    marks = [mark for mark in _stretches(line) if mark.end() > start and mark.start() < stop]
    if not marks:
        return None
    first, last = marks[-1].span()
    best, limit = None, _cost(before, words, after)
    for vowel in dict.fromkeys(["", _LONG_VOWELS.get(line[first - 1], "")]):
        reread = analyse(line[:first] + vowel + line[last:])
        cost = _cost(before, reread, after)
        if cost + _JOINING_MARGIN >= limit:
            continue
        edges = [*accumulate([len(space_before(word) + word.surface) for word in reread])]
        if vowel and first in edges:
            continue  # the letter has gone to the next word
        is_joined = last >= stop and first + len(vowel) not in edges
        cost += _JOINING_MARGIN if is_joined else _VOWELS_MARGIN
        if cost < limit:
            best, limit = _as_typed(reread, line, first + len(vowel), last), cost
    return best


def _as_typed(words: list[Morpheme], line: str, first: int, last: int) -> list[Morpheme]:
    """The words of `line` without `line[first:last]`, each with the characters that were typed."""
    typed, end = [], 0
    for word in words:
        start = end + len(space_before(word))
        end = start + len(word.surface)
        if start < first <= end:
            end += last - first
        surface = line[start:end]
        if start < first <= end:
            flags = word.flags & ~(m.KANA | m.STRETCHED) | m.SHORTENED | m.MATCHES_BY_BASE
            word = word._replace(surface=surface, text=surface.casefold(), flags=flags)
        typed.append(word)
    return typed
