"""Where morphemes stand in the text as typed."""

from collections.abc import Sequence

import numpy as np

from ruledsl.core.arrays import Array
from ruledsl.core.text import prepare, typed_extents
from ruledsl.core.turn import Turn
from ruledsl.features.tokens import TokenBatch


def morpheme_extents(turn: Turn | str, tokens: TokenBatch, row: int) -> list[tuple[int, int]]:
    """For a row that gave a feature list, they index that list."""
    ids = tokens.ids[tokens.offsets[row] : tokens.offsets[row + 1]].tolist()
    if not isinstance(turn, str) and turn.features is not None:
        return [(index, index + 1) for index in range(len(ids))]
    text = turn if isinstance(turn, str) else turn.text
    prepared, typed = prepare(text), typed_extents(text)
    extents, cursor = [], 0
    for word in map(tokens.vocabulary.morphemes.__getitem__, ids):
        start = prepared.find(word.surface, cursor)
        if start < 0:  # a caller's own words need not be in the text
            extents.append((len(text), len(text)))
            continue
        cursor = start + len(word.surface)
        extents.append((typed[start][0], typed[cursor - 1][1]))
    return extents


def typed_offsets(
    turns: Sequence[Turn | str], tokens: TokenBatch, rows: Array, firsts: Array, stops: Array
) -> tuple[Array, Array]:
    """The start and end of each run of morphemes. `firsts` and `stops` count within its row."""
    extents = {row: morpheme_extents(turns[row], tokens, row) for row in set(rows.tolist())}
    runs = zip(rows.tolist(), firsts.tolist(), stops.tolist(), strict=True)
    offsets = [(extents[row][first][0], extents[row][stop - 1][1]) for row, first, stop in runs]
    starts, ends = np.array(offsets, np.int64).reshape(-1, 2).T
    return starts, ends
