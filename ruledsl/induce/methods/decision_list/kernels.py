"""The search's inner loops. A set of rows is a bit set: an array of 64-bit words.

A rule's claim on a row is its priority and then, in the low byte, what its label is worth there.
The highest claim holds the row. A rule gains, on each row that it would take, the difference
between its own worth and the holder's.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from ruledsl.core.arrays import Array, Ragged
from ruledsl.induce.methods.decision_list.native import native

WORTH_MASK = 255
NUMBER_SHIFT = 8  # a priority is a level, and the rule's number to break ties
LEVEL_SHIFT = 23
LEVELS = 256
MAX_NUMBER = (1 << (LEVEL_SHIFT - NUMBER_SHIFT)) - 1
HOPELESS = -(1 << 40)

_ONE = np.uint64(1)
_SLIGHT = 8  # a gain that an estimate may ignore
_MAX_CHECKS = 12  # of estimates, for each word chosen
_SURE = 12  # squared standard errors below zero, at which a sum is given up


@native
def fill_columns(rows: Ragged, columns: Array) -> None:
    for row in range(len(rows.offsets) - 1):
        for entry in range(rows.offsets[row], rows.offsets[row + 1]):
            columns[rows.values[entry], row >> 6] |= _ONE << np.uint64(row & 63)


@native
def list_rows(bits: Array, rows: Array) -> int:
    count = 0
    for place in range(len(bits)):
        word = bits[place]
        while word:
            rows[count] = place * 64 + np.int64(trailing_zeros(word))
            word &= word - _ONE
            count += 1
    return count


@native
def gain(
    pool: Array, bits: Array, worth: Array, held: Array, priority: int, sign: int, floor: float
) -> int:
    """`sign` times the gain on the rows of both sets, or HOPELESS once it is far below `floor`."""
    total = squares = 0
    for place in range(len(pool)):
        word = pool[place] & bits[place]
        if not word:
            continue
        while word:
            row = place * 64 + np.int64(trailing_zeros(word))
            word &= word - _ONE
            change = (np.int64(worth[row]) - (held[row] & WORTH_MASK)) * (held[row] < priority)
            total += change
            squares += change * change
        if total * sign < floor and total * sign < 0 and total * total > _SURE * squares:
            return HOPELESS
    return int(total * sign)


class Workspace(NamedTuple):
    offsets: Array  # of the sample's rows, into `values`
    values: Array
    columns: Array
    groups: Array  # columns of one group may share an `or`
    held: Array  # each row's highest claim
    estimates: Array
    shortlist: Array
    drawn: Array  # (row, gain) pairs


@native
def _estimate(
    space: Workspace, pool: Array, stratum: Array, worth: Array, priority: int, sign: int
) -> None:
    """Adds each column's gain on the pool's rows in `stratum`, scaled up from the first few."""
    held, drawn, estimates = space.held, space.drawn, space.estimates
    count = place = 0
    while place < len(pool) and count < len(drawn) - 64:
        word = pool[place] & stratum[place]
        while word:
            row = place * 64 + np.int64(trailing_zeros(word))
            word &= word - _ONE
            change = (np.int64(worth[row]) - (held[row] & WORTH_MASK)) * (held[row] < priority)
            drawn[count, 0], drawn[count, 1] = row, change
            count += change * change > _SLIGHT * _SLIGHT
        place += 1
    for index in range(count):
        row, share = drawn[index, 0], np.float32(drawn[index, 1] * sign * len(pool) / place)
        for entry in range(space.offsets[row], space.offsets[row + 1]):
            estimates[space.values[entry]] += share


@native
def cover(
    space: Workspace,
    pool: Array,
    strata: Array,
    worth: Array,
    priority: int,
    sign: int,
    costs: Array,
    group: int,
    chosen: Array,
) -> int:
    """Greedily picks columns whose rows of `pool` gain more than they cost, and uses `pool` up.

    With a `sign` of -1 they are rows to shun, and may be of any group. Returns the count.
    """
    estimates, shortlist = space.estimates, space.shortlist
    for count in range(len(chosen)):
        for column in range(len(costs)):
            estimates[column] = -costs[column]
        for stratum in range(len(strata)):
            _estimate(space, pool, strata[stratum], worth, priority, sign)
        listed = 0
        for column in range(len(costs)):
            if estimates[column] > 0 and (group < 0 or space.groups[column] == group):
                shortlist[listed] = column
                listed += 1

        best, best_profit = -1, 0.0
        for _ in range(min(listed, _MAX_CHECKS)):
            column = shortlist[0]
            for index in range(listed):
                if estimates[shortlist[index]] > estimates[column]:
                    column = shortlist[index]
            if estimates[column] <= best_profit:
                break
            estimates[column] = 0
            bits = space.columns[column]
            profit = gain(pool, bits, worth, space.held, priority, sign, 0.0) - costs[column]
            if profit > best_profit:
                best, best_profit = column, profit
        if best < 0:
            return count

        chosen[count] = best
        if sign > 0:
            group = space.groups[best]
        bits = space.columns[best]
        for place in range(len(pool)):
            pool[place] &= ~bits[place]
    return len(chosen)


@native
def best_level(rows: Array, worth: Array, held: Array, pull: float, gains: Array) -> int:
    """The level where a rule gains most on its rows, drawn by `pull` towards its precision."""
    for level in range(LEVELS):
        gains[level] = 0
    precision = 0.0
    for row in rows:
        gains[held[row] >> LEVEL_SHIFT] += np.int64(worth[row]) - (held[row] & WORTH_MASK)
        precision += worth[row] / len(rows)
    best, best_score, below = 1, -1e18, gains[0]
    for level in range(1, LEVELS):
        score = below + min(gains[level], 0) - pull * abs(level - precision)
        if score > best_score:
            best, best_score = level, score
        below += gains[level]
    return best


@native
def claim(rows: Array, worth: Array, priority: int, claims: Array, held: Array) -> None:
    """Each row keeps its few highest `claims`, in order, and then that of the last rule."""
    for row in rows:
        new = priority + np.int64(worth[row])
        for place in range(claims.shape[1] - 1):
            old = claims[row, place]
            claims[row, place], new = max(old, new), min(old, new)
        held[row] = claims[row, 0]


@native
def release(rows: Array, priority: int, claims: Array, held: Array) -> None:
    for row in rows:
        is_gone = False
        for place in range(claims.shape[1] - 1):
            is_gone |= claims[row, place] & ~WORTH_MASK == priority
            claims[row, place] = claims[row, place + is_gone]
        held[row] = claims[row, 0]
