"""Who speaks, where dialogues begin, and which rows each context clause looks at.

A *dialogue table* has a row for each utterance. Every scope is a range of its rows.
"""

from collections.abc import Sequence
from functools import lru_cache
from hashlib import blake2b
from typing import Literal, get_args

import numpy as np

from ruledsl.core.arrays import Array
from ruledsl.core.text import fold
from ruledsl.core.turn import Turn
from ruledsl.jit import Kernel, helper, inlined

Scope = Literal["here", "prev", "next", "prev-turn", "earlier", "later"]
SCOPES: tuple[Scope, ...] = get_args(Scope)
HERE, PREV, NEXT, PREV_TURN, EARLIER, LATER = range(len(SCOPES))
UNBOUNDED = 2**31 - 1  # as a reach

# Columns of a dialogue table. `locate_rows` works out the last four from the first two.
OPENS_DIALOGUE, SPEAKER, IS_BAD = range(3)
DIALOGUE_START, DIALOGUE_STOP, PREV_TURN_START, PREV_TURN_STOP = range(3, 7)
UNKNOWN_SPEAKER = -1

_ALONE, _WITHIN = (np.array([[opens, UNKNOWN_SPEAKER, 0, 0, 0, 0, 0]], "i8") for opens in (1, 0))


def speaker_key(name: str | None) -> str:
    """Equal for names of one speaker, and empty where the speaker is unknown."""
    return fold(name or "")


@lru_cache(maxsize=4096)
def speaker_id(name: str | None) -> int:
    """A digest, so that the names of a long log need not be remembered."""
    key = speaker_key(name).encode(errors="surrogatepass")
    return int.from_bytes(blake2b(key, digest_size=7).digest()) if key else UNKNOWN_SPEAKER


def dialogue_table(
    turns: Sequence[Turn | str], starts: Sequence[int] | Array | None, speakers: bool = True
) -> Array:
    """`starts` has each dialogue's first row. Without it, each row stands alone."""
    table = (_ALONE if starts is None else _WITHIN).repeat(len(turns), 0)
    if starts is not None and len(turns):
        table[0, OPENS_DIALOGUE] = table[list(starts), OPENS_DIALOGUE] = True
    if speakers:
        table[:, SPEAKER] = [speaker_id(None if isinstance(t, str) else t.speaker) for t in turns]
    return table


@helper
def locate_rows(table: Array) -> None:
    start = run_start = turn_start = turn_stop = 0
    for row in range(len(table)):
        if table[row, OPENS_DIALOGUE]:
            start, run_start, turn_start, turn_stop = row, row, 0, 0
        elif table[row, SPEAKER] != table[row - 1, SPEAKER]:
            known = min(table[row, SPEAKER], table[row - 1, SPEAKER]) != UNKNOWN_SPEAKER
            turn_start, turn_stop = (run_start, row) if known else (0, 0)
            run_start = row
        table[row, DIALOGUE_START] = start
        table[row, PREV_TURN_START], table[row, PREV_TURN_STOP] = turn_start, turn_stop
    stop = len(table)
    for row in range(len(table) - 1, -1, -1):
        table[row, DIALOGUE_STOP] = stop
        if table[row, OPENS_DIALOGUE]:
            stop = row


@inlined
def rows_in_scope(table: Array, row: int, scope: int, reach: int) -> tuple[int, int]:
    """The start and stop of the range, in a table that has been located."""
    if scope == HERE:
        return row, row + 1
    if scope == PREV_TURN:
        return table[row, PREV_TURN_START], table[row, PREV_TURN_STOP]
    if scope in (NEXT, LATER):
        return row + 1, min(row + 1 + (1 if scope == NEXT else reach), table[row, DIALOGUE_STOP])
    return max(row - (1 if scope == PREV else reach), table[row, DIALOGUE_START]), row


@inlined
def has_new_speaker(table: Array, row: int) -> bool:
    return bool(0 < table[row, PREV_TURN_STOP] == row)


@Kernel
def _write_ranges(table: Array, scope: int, reach: int, ranges: Array) -> int:
    locate_rows(table)
    for row in range(len(table)):
        ranges[0, row], ranges[1, row] = rows_in_scope(table, row, scope, reach)
    return 0


def scope_ranges(table: Array, scope: Scope, reach: int = UNBOUNDED) -> tuple[Array, Array]:
    """For each row, the start and stop of the rows that it sees in that scope."""
    ranges = np.empty((2, len(table)), np.int64)
    _write_ranges(table, SCOPES.index(scope), reach, ranges)
    return ranges[0], ranges[1]
