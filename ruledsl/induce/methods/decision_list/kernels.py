"""The search's inner loops. A set of rows is a bit set: an array of 64-bit words.

A rule's key on a row packs its priority and, in the low byte, its label's reward there. The rule
with the highest key decides the row. A rule's gain is the sum, over the rows that it would decide,
of its reward less that of the rule which decides them now.
"""

from typing import NamedTuple

import numpy as np

from ruledsl.core.arrays import Array, Ragged
from ruledsl.jit import EagerKernel, trailing_zeros

REWARD_MASK = 255
NUMBER_SHIFT = 8  # a priority is a level, and the rule's number to break ties
LEVEL_SHIFT = 23
LEVELS = 256  # places in the list; a level is comparable with a reward
MAX_NUMBER = (1 << (LEVEL_SHIFT - NUMBER_SHIFT)) - 1
HOPELESS = -(1 << 40)

_ONE = np.uint64(1)
_MIN_GAIN = 8  # estimates skip rows that gain no more; higher draws more telling rows, with bias
_MAX_CHECKS = 12  # exact gains computed for each word chosen; more find better words, more slowly
_STOPPING_BOUND = 12  # squared standard errors below zero that end a sum; lower is quick but rash


@EagerKernel
def fill_columns(rows: Ragged, columns: Array) -> None:
    for row in range(len(rows.offsets) - 1):
        for entry in range(rows.offsets[row], rows.offsets[row + 1]):
            columns[rows.values[entry], row >> 6] |= _ONE << np.uint64(row & 63)


@EagerKernel
def list_rows(bits: Array, rows: Array) -> int:
    count = 0
    for place in range(len(bits)):
        word = bits[place]
        while word:
            rows[count] = place * 64 + trailing_zeros(word)
            word &= word - _ONE
            count += 1
    return count


@EagerKernel
def _change(reward: int, top_key: int, priority: int) -> int:
    """What a rule gains on one row."""
    return (int(reward) - (top_key & REWARD_MASK)) * (top_key < priority)


@EagerKernel
def gain(pool: Array, bits: Array, reward: Array, top_key: Array, priority: int, sign: int) -> int:
    """`sign` times the gain on the rows of both sets, or HOPELESS once it is clearly negative."""
    total = squares = 0
    for place in range(len(pool)):
        word = pool[place] & bits[place]
        if not word:
            continue
        while word:
            row = place * 64 + trailing_zeros(word)
            word &= word - _ONE
            change = _change(reward[row], top_key[row], priority)
            total += change
            squares += change * change
        if total * sign < 0 and total * total > _STOPPING_BOUND * squares:
            return HOPELESS
    return int(total * sign)


class Workspace(NamedTuple):
    offsets: Array  # of the sample's rows, into `values`
    values: Array
    columns: Array
    groups: Array  # columns of one group may share an `or`
    top_key: Array  # each row's highest key
    estimates: Array
    shortlist: Array
    drawn: Array  # (row, gain) pairs


@EagerKernel
def _estimate(
    space: Workspace, pool: Array, stratum: Array, reward: Array, priority: int, sign: int
) -> None:
    """Adds each column's gain on the pool's rows in `stratum`, scaled up from the first few."""
    top_key, drawn, estimates = space.top_key, space.drawn, space.estimates
    count = place = 0
    while place < len(pool) and count < len(drawn) - 64:
        word = pool[place] & stratum[place]
        while word:
            row = place * 64 + trailing_zeros(word)
            word &= word - _ONE
            change = _change(reward[row], top_key[row], priority)
            drawn[count, 0], drawn[count, 1] = row, change
            count += change * change > _MIN_GAIN * _MIN_GAIN
        place += 1
    for index in range(count):
        row, share = drawn[index, 0], np.float32(drawn[index, 1] * sign * len(pool) / place)
        for entry in range(space.offsets[row], space.offsets[row + 1]):
            estimates[space.values[entry]] += share


@EagerKernel
def cover(
    space: Workspace,
    pool: Array,
    strata: Array,
    reward: Array,
    priority: int,
    sign: int,
    costs: Array,
    chosen: Array,
) -> int:
    """Greedy set cover: picks columns whose rows gain more than they cost, and uses `pool` up.

    With a `sign` of -1 they are rows to exclude, and may be of any group. Returns the count.
    """
    estimates, shortlist, group = space.estimates, space.shortlist, -1
    for count in range(len(chosen)):
        for column in range(len(costs)):
            estimates[column] = -costs[column]
        for stratum in range(len(strata)):
            _estimate(space, pool, strata[stratum], reward, priority, sign)
        listed = 0
        for column in range(len(costs)):
            if estimates[column] > 0 and (group < 0 or space.groups[column] == group):
                shortlist[listed] = column
                listed += 1

        best, best_gain = -1, 0.0
        for _ in range(min(listed, _MAX_CHECKS)):
            column = shortlist[0]
            for index in range(listed):
                if estimates[shortlist[index]] > estimates[column]:
                    column = shortlist[index]
            if estimates[column] <= best_gain:
                break
            estimates[column] = 0
            bits = space.columns[column]
            net_gain = gain(pool, bits, reward, space.top_key, priority, sign) - costs[column]
            if net_gain > best_gain:
                best, best_gain = column, net_gain
        if best < 0:
            return count

        chosen[count] = best
        if sign > 0:
            group = space.groups[best]
        bits = space.columns[best]
        for place in range(len(pool)):
            pool[place] &= ~bits[place]
    return len(chosen)


@EagerKernel
def best_level(rows: Array, reward: Array, top_key: Array, shrinkage: float, gains: Array) -> int:
    """The level where a rule gains most on its rows, shrunk towards its precision."""
    for level in range(LEVELS):
        gains[level] = 0
    precision = 0.0
    for row in rows:
        gains[top_key[row] >> LEVEL_SHIFT] += np.int64(reward[row]) - (top_key[row] & REWARD_MASK)
        precision += reward[row] / len(rows)
    best, best_score, below = 1, -1e18, gains[0]
    for level in range(1, LEVELS):
        score = below + min(gains[level], 0) - shrinkage * abs(level - precision)
        if score > best_score:
            best, best_score = level, score
        below += gains[level]
    return best


@EagerKernel
def add_keys(rows: Array, reward: Array, priority: int, keys: Array, top_key: Array) -> None:
    """Each row keeps its few highest `keys`, in order, and then that of the last rule."""
    for row in rows:
        new = priority + np.int64(reward[row])
        for place in range(keys.shape[1] - 1):
            old = keys[row, place]
            keys[row, place], new = max(old, new), min(old, new)
        top_key[row] = keys[row, 0]


@EagerKernel
def remove_keys(rows: Array, priority: int, keys: Array, top_key: Array) -> None:
    for row in rows:
        is_gone = False
        for place in range(keys.shape[1] - 1):
            is_gone |= keys[row, place] & ~REWARD_MASK == priority
            keys[row, place] = keys[row, place + is_gone]
        top_key[row] = keys[row, 0]
