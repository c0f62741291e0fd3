"""Finds a file's literals where MeCab has misread kana, and marks them in a copy of the tokens.

A guess depends on its literal and the utterance alone, and takes nothing away: a morpheme that
it cuts becomes several pieces, of which the first still stands for the whole. So no literal can
change what another item matches.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby, pairwise, product
from operator import itemgetter

import numpy as np

from ruledsl.compiler.kana_forms import KanaForm, KanaIndex
from ruledsl.core.arrays import Array, Ragged
from ruledsl.features import morpheme as m
from ruledsl.features.dictionary import dictionary
from ruledsl.features.mecab import costs_at, path_cost, words_spelt, words_starting
from ruledsl.features.morpheme import Costs, Morpheme
from ruledsl.features.scripts import (
    SMALL_KANA,
    hiragana,
    is_hiragana,
    is_katakana,
    kanji_of,
    standard,
)
from ruledsl.features.tokens import TokenBatch
from ruledsl.features.vocabulary import FLAGS
from ruledsl.runtime.kernels.buffers import FULL
from ruledsl.runtime.kernels.guesses import LEFT_OVER, find_candidates

CUT_MARGIN = 1000  # added for each morpheme that a guess cuts. Lower finds more, as other margins
GRAMMAR_MARGIN = 5000  # added where the kana may be grammar: しよう is seldom 使用
UNKNOWN_REST_COST = 9000  # of the rest of a cut morpheme, where it is no word
_LONGEST_LOANWORD = 16

# A place between characters: a morpheme's index, and how many of its characters come before.
Edge = tuple[int, int]


def add_guesses(tokens: TokenBatch, index: KanaIndex) -> TokenBatch:
    """Call it under `LOCK`."""
    offsets, ids, vocabulary = tokens
    room, count = 16 + len(ids) // 8, FULL if index.forms else 0
    while count == FULL:
        found = np.empty((room, LEFT_OVER + 1), np.int32)
        links, table = dictionary().connections, vocabulary.table()
        count = find_candidates(links, table, index.nodes, index.costs, offsets, ids, found)
        room *= 8
    if not count:
        return tokens
    rows, changed = Ragged(offsets, ids), {}
    for row, candidates in groupby(found[:count].tolist(), itemgetter(0)):
        words, first = vocabulary.words(rows, row), offsets.item(row)
        guesses = set()
        for _, form, head, skipped, last, left_over in candidates:
            if is_likelier(
                index.forms[form], words, head - first, skipped, last - first, left_over
            ):
                end = (last - first + 1, 0)
                if left_over:
                    end = (last - first, len(words[last - first].surface) - left_over)
                guesses.add((index.forms[form].literal, (head - first, skipped), end))
        if guesses:
            changed[row] = _with_guesses(words, sorted(guesses))
    return TokenBatch(*vocabulary.replace_rows(rows, changed), vocabulary) if changed else tokens


def first_pieces(tokens: TokenBatch) -> Array:
    """Where each morpheme starts among the pieces, and where the last one ends."""
    flags = tokens.vocabulary.table().rows[tokens.ids, FLAGS]
    return np.append(np.flatnonzero(flags & m.INSIDE == 0), len(flags))


def is_likelier(
    form: KanaForm, words: Sequence[Morpheme], head: int, skipped: int, last: int, left_over: int
) -> bool:
    """Whether to read this form in `words[head:last + 1]`, whose sound holds it."""
    run = words[head : last + 1]
    if not (skipped or left_over):
        lemmas = tuple([word.lemma for word in run])
        # MeCab has read these very words, or one that has no other spelling, as ほうほう.
        if lemmas == form.lemmas or (head == last and is_hiragana(lemmas[0])):
            return False
    typed = "".join([word.text for word in run])
    before, after = typed[:skipped], typed[len(typed) - left_over :]
    inside = typed[skipped : len(typed) - left_over].replace("・", "")
    if not set(kanji_of(standard(inside))) <= set(standard(form.written)):
        return False
    if after and (hiragana(after[0]) in SMALL_KANA or after[0] in "んン"):
        return False
    cut = [word for word, rest in ((run[0], before), (run[-1], after)) if rest]
    if any(word.flags & m.KATAKANA for word in cut):
        is_unknown = all(word.flags & m.UNKNOWN_KATAKANA for word in cut)
        if is_unknown and inside == form.written:
            return _is_part_of_compound(typed, skipped, len(typed) - left_over)
        if is_unknown or len(run) == 1 or not is_katakana(typed):
            return False
    outside = costs_at(words, head - 1), costs_at(words, last + 1)
    cost = min(
        path_cost([outside[0], *left, form.costs, *right, outside[1]])
        for left, right in product(_readings(before), _readings(after))
    )
    read = path_cost([outside[0], *(word.costs for word in run), outside[1]])
    margin = form.margin + CUT_MARGIN * len(cut)
    return read - cost > margin + GRAMMAR_MARGIN * _is_grammar(inside, form.lemmas)


@lru_cache(maxsize=4096)
def _is_grammar(typed: str, lemmas: tuple[str, ...]) -> bool:
    """Whether these kana also spell another word, of those that are seldom written otherwise."""
    words = [w for w in words_spelt(typed) if w.flags & m.DEPENDENT or "非自立可能" in w.tags]
    return bool(words) and all((word.lemma,) != lemmas for word in words)


@lru_cache(maxsize=4096)
def _readings(rest: str) -> list[tuple[Costs, ...]]:
    if not rest:
        return [()]
    known = sorted({word.costs for word in words_spelt(rest)}, key=lambda costs: costs.own)
    return [(each,) for each in [*known[:8], _unknown_rest()]]


def _unknown_rest() -> Costs:
    return words_spelt("物事")[0].costs._replace(own=UNKNOWN_REST_COST)


@lru_cache(maxsize=4096)
def _is_part_of_compound(run: str, start: int, end: int) -> bool:
    """Whether `run[start:end]` is a word of this katakana, which the dictionary lacks."""
    before, after = run[:start].strip("ー"), run[end:].strip("ー")
    if any(len(rest) == 1 and rest != "・" for rest in (before, after)):
        return False
    if after and run[end] == "ー":
        return False
    reach = range(max(end - _LONGEST_LOANWORD, 0), end)
    known = {
        (at, at + len(word.text))
        for at in [*reach, end]
        for word in words_starting(run[at : at + _LONGEST_LOANWORD])
        if len(word.text) > 2
    }
    if any(a <= start and end <= b and b - a > end - start for a, b in known):
        return False  # as ライン is in オンライン
    if end - start > 2:
        return True
    # Two letters are too often chance, unless they are at one end, with a known word beside them.
    if run[end - 1] == "ー" or (before and after):
        return False
    return not (before or after) or any(a == end or b == start for a, b in known)


def _with_guesses(words: list[Morpheme], guesses: list[tuple[str, Edge, Edge]]) -> list[Morpheme]:
    cuts: dict[int, set[int]] = {}
    for _, *edges in guesses:
        for at, characters in edges:
            if characters:
                cuts.setdefault(at, set()).add(characters)
    pieces: list[Morpheme] = []
    places: dict[Edge, int] = {}
    for at, word in enumerate(words):
        places[at, 0] = len(pieces)
        if at not in cuts:
            pieces.append(word)
            continue
        bounds = [*sorted(cuts[at]), len(word.surface)]
        pieces.append(word._replace(surface=word.surface[: bounds[0]], pieces=len(bounds)))
        for start, end in pairwise(bounds):
            places[at, start] = len(pieces)
            pieces.append(Morpheme(word.surface[start:end], "", word.base, "", "", (), m.INSIDE))
    places[len(words), 0] = len(pieces)
    for literal, first, stop in guesses:
        piece, guess = pieces[places[first]], (literal, places[stop] - places[first])
        pieces[places[first]] = piece._replace(guesses=(*piece.guesses, guess))
    return pieces
