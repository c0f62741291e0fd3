"""Where morphemes stand in the text as typed."""

import sys
from collections.abc import Collection, Sequence
from itertools import accumulate

import numpy as np

from ruledsl.core.arrays import Array, Ragged, int32
from ruledsl.core.text import prepare, typed_extents
from ruledsl.core.turn import Turn
from ruledsl.features.mecab import LOCK
from ruledsl.features.tokens import TokenBatch
from ruledsl.features.vocabulary import LENGTH
from ruledsl.jit import Kernel


def morpheme_extents(turn: Turn | str, tokens: TokenBatch, row: int) -> list[tuple[int, int]]:
    """For a row that gave a feature list, they index that list."""
    ids = tokens.ids[tokens.offsets[row] : tokens.offsets[row + 1]].tolist()
    if not isinstance(turn, str) and turn.features is not None:
        return [(index, index + 1) for index in range(len(ids))]
    text = turn if isinstance(turn, str) else turn.text
    letters = [
        (letter, extent)
        for letter, extent in zip(prepare(text), typed_extents(text), strict=True)
        if letter not in " \n"
    ]
    prepared, extents, cursor = "".join(letter for letter, _ in letters), [], 0
    for word in map(tokens.vocabulary.morphemes.__getitem__, ids):
        start = prepared.find(word.surface, cursor)
        if start < 0:  # a caller's own words need not be in the text
            extents.append((len(text), len(text)))
            continue
        cursor = start + len(word.surface)
        extents.append((letters[start][1][0], letters[cursor - 1][1][1]))
    return extents


@Kernel
def _count_off(
    letters: Array, edges: Array, rows: Array, tokens: Ragged, words: Array, extents: Array
) -> int:
    """Moves to the front of `rows` those whose two counts differ, and returns their number."""
    differing = 0
    for index in range(len(rows)):
        row, first, stop = rows[index], edges[index], edges[index + 1]
        at, typed, read = first, 0, 0  # the letters before `at`, and in the morphemes so far
        for token in range(tokens.offsets[row], tokens.offsets[row + 1]):
            while at < stop and typed <= read:
                at, typed = at + 1, typed + letters[at]
            extents[0, token] = at - 1 - first
            read += words[tokens.values[token], LENGTH]
            while at < stop and typed < read:
                at, typed = at + 1, typed + letters[at]
            extents[1, token] = at - first
        for place in range(at, stop):
            typed += letters[place]
        rows[differing] = row
        differing += typed != read
    return differing


def token_extents(turns: Sequence[Turn | str], tokens: TokenBatch, rows: Collection[int]) -> Array:
    """The starts and the ends, by token. They are set only for the morphemes of these rows.

    The morphemes hold a row's letters in order, so it is enough to count letters on both sides.
    """
    texts = [_text_of(turns[row]) for row in rows]
    edges, numbers = int32([*accumulate(map(len, texts), initial=0)]), int32([*rows])
    extents = np.empty((2, len(tokens.ids)), np.int64)
    with LOCK:
        letters, words = _letter_counts("".join(texts)), tokens.vocabulary.table().rows
    count = _count_off(letters, edges, numbers, Ragged(*tokens[:2]), words, extents)
    # The counts differ where two characters make one letter, as ｶ and ﾞ do.
    for row in numbers[:count].tolist():
        if found := morpheme_extents(turns[row], tokens, row):
            extents.T[tokens.offsets[row] : tokens.offsets[row + 1]] = found
    return extents


def typed_offsets(
    turns: Sequence[Turn | str], tokens: TokenBatch, rows: Array, firsts: Array, stops: Array
) -> tuple[Array, Array]:
    """The start and end of each run of morphemes. `firsts` and `stops` count within its row."""
    (starts, ends), bases = token_extents(turns, tokens, set(rows.tolist())), tokens.offsets[rows]
    return starts[bases + firsts], ends[bases + stops - 1]


def _text_of(turn: Turn | str) -> str:
    """Nothing for a row that brings its own words or features, so that its counts differ."""
    if isinstance(turn, str):
        return turn
    return turn.text if turn.features is None and turn.words is None else ""


_counts = np.zeros(sys.maxunicode + 1, np.int8)  # by character: 1 more than its count, once known


def _letter_counts(text: str) -> Array:
    """How many letters, white space aside, each character becomes."""
    codes = np.frombuffer(text.encode("utf-32-le"), np.uint32)
    counts: Array = _counts.take(codes)
    if not counts.all():
        for code in np.unique(codes[counts == 0]).tolist():
            _counts[code] = 1 + sum(letter not in " \n" for letter in prepare(chr(code)))
        counts = _counts.take(codes)
    return counts - 1
