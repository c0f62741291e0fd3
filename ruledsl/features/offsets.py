"""Where morphemes stand in the text as typed."""

import sys
from collections.abc import Sequence

import numpy as np

from ruledsl.core.arrays import Array
from ruledsl.core.text import prepare, typed_extents
from ruledsl.core.turn import Turn
from ruledsl.features.mecab import LOCK
from ruledsl.features.tokens import TokenBatch
from ruledsl.features.vocabulary import LENGTH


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


def typed_offsets(
    turns: Sequence[Turn | str], tokens: TokenBatch, rows: Array, firsts: Array, stops: Array
) -> tuple[Array, Array]:
    """The start and end of each run of morphemes. `firsts` and `stops` count within its row.

    The morphemes hold a row's letters in order, so it is enough to count letters on both sides.
    """
    distinct, which = np.unique(rows, return_inverse=True)
    texts = [_text_of(turns[row]) for row in distinct.tolist()]
    text_edges = _sums(np.fromiter(map(len, texts), np.int64, len(texts)))
    with LOCK:
        typed = _sums(_letter_counts("".join(texts)))
        read = _sums(tokens.vocabulary.table().rows[tokens.ids, LENGTH])
    row_starts, text_starts = tokens.offsets[rows], text_edges[which]
    shift = typed[text_starts] - read[row_starts]
    starts = typed.searchsorted(read[row_starts + firsts] + shift, "right") - 1 - text_starts
    ends = typed.searchsorted(read[row_starts + stops] + shift) - text_starts
    # The counts differ where two characters make one letter, as ｶ and ﾞ do.
    differs = typed[text_edges[which + 1]] != read[tokens.offsets[rows + 1]] + shift
    known: dict[int, list[tuple[int, int]]] = {}
    for run in np.flatnonzero(differs).tolist():
        row = rows.item(run)
        if row not in known:
            known[row] = morpheme_extents(turns[row], tokens, row)
        starts[run], ends[run] = known[row][firsts[run]][0], known[row][stops[run] - 1][1]
    return starts, ends


def _text_of(turn: Turn | str) -> str:
    """Nothing for a row that brings its own words or features, so that its counts differ."""
    if isinstance(turn, str):
        return turn
    return turn.text if turn.features is None and turn.words is None else ""


def _sums(counts: Array) -> Array:
    sums = np.zeros(len(counts) + 1, np.int64)
    counts.cumsum(out=sums[1:])
    return sums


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
