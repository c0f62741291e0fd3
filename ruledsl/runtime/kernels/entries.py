"""Works out all the symbols that a position has by itself, from those that it has directly."""

from ruledsl.compiler import program as p
from ruledsl.core.arrays import Array
from ruledsl.jit import Kernel, inlined
from ruledsl.runtime.kernels import buffers as b
from ruledsl.runtime.kernels.buffers import FULL, Entries
from ruledsl.runtime.kernels.guards import pop_guard, push_guard

# The head of a record. Its text and base are in the literals' trie at two STATEs, or 0.
# The text, the base, the guesses and the symbols follow, with these lengths.
_FLAGS, _PIECES, _TEXT_STATE, _BASE_STATE, _TEXT, _BASE, _GUESSES, _SYMBOLS, _HEAD = range(9)

# Columns of the scratch, after those of a heap of guards: a set of symbols that needs no clearing.
_MEMBER, _PLACE = b.LINK, b.LINK + 1
SCRATCH_COLUMNS = _PLACE + 1

_ONLY_GUESSES = -1  # in place of a state, so that the chart still asks for long literals


@inlined
def _has(scratch: Array, size: int, symbol: int) -> bool:
    place = scratch[symbol, _PLACE]
    return bool(place < size and scratch[place, _MEMBER] == symbol)


@inlined
def _add(scratch: Array, size: int, symbol: int) -> int:
    if _has(scratch, size, symbol):
        return size
    scratch[size, _MEMBER], scratch[symbol, _PLACE] = symbol, size
    return size + 1


@inlined
def _close(patterns: p.Patterns, scratch: Array, size: int) -> int:
    """Adds the symbols that follow at one position. Guards go lowest first, as in the chart."""
    symbols, done, waiting = patterns.symbols, 0, 0
    while done < size or waiting:
        if done == size:
            guard, _ = pop_guard(scratch, 0, waiting)
            waiting -= 1
            is_negated = symbols[guard, p.FLAGS] & p.GUARD_NEGATED != 0
            if _has(scratch, size, symbols[guard, p.OTHER]) != is_negated:
                size = _add(scratch, size, guard)
            continue
        symbol, done = scratch[done, _MEMBER], done + 1
        for index in range(symbols[symbol, p.LOCAL], symbols[symbol, p.USES]):
            parent = patterns.lists[index]
            if symbols[parent, p.FLAGS] & p.GUARD:
                push_guard(scratch, 0, waiting, parent, 0)
                waiting += 1
            else:
                size = _add(scratch, size, parent)
    return size


@Kernel
def add_entries(
    patterns: p.Patterns, records: Array, keep: int, scratch: Array, entries: Entries, entry: int
) -> int:
    """Writes one for each record, from `entry` on. Returns the next, or FULL for longer lists.

    `scratch` has a row for each symbol. Only those with a flag in `keep`, or charted, are listed.
    """
    symbols, (rows, lists) = patterns.symbols, entries
    head, used = 0, rows[entry - 1, b.GUESSES_END] if entry else 0
    while head < len(records):
        text, base = records[head + _TEXT], records[head + _BASE]
        first = head + _HEAD + text + base + records[head + _GUESSES]
        stop, size = first + records[head + _SYMBOLS], 0
        for index in range(first, stop):
            size = _add(scratch, size, records[index])
        for index in range(head + _TEXT_STATE, head + _BASE_STATE + 1):
            if symbols[records[index], p.FLAGS] & p.LITERAL:
                size = _add(scratch, size, records[index])
        size = _close(patterns, scratch, size)
        if used + size + first - head > len(lists):
            return FULL
        rows[entry, b.ATOMS], wants, offers = used, 0, 0
        for index in range(size):
            symbol = scratch[index, _MEMBER]
            if keep < 0 or symbols[symbol, p.FLAGS] & (keep | p.CHARTED):
                is_guarded = symbols[symbol, p.PARENTS] < symbols[symbol, p.LOCAL]
                wants |= symbols[symbol, p.FOLLOWERS] | p.ALWAYS_BIT * is_guarded
                offers |= symbols[symbol, p.BIT]
                lists[used], used = symbol, used + 1
        rows[entry, b.WANTS], rows[entry, b.OFFERS] = wants, offers
        rows[entry, b.TEXT], rows[entry, b.BASE] = used, used + text
        rows[entry, b.BASE_END] = used + text + base
        for index in range(head + _HEAD, first):
            lists[used], used = records[index], used + 1
        state = records[head + _TEXT_STATE]
        if not symbols[state, p.FLAGS] & p.LONGER:
            state = _ONLY_GUESSES if records[head + _GUESSES] else 0
        rows[entry, b.GUESSES_END], rows[entry, b.PREFIX] = used, state
        rows[entry, b.ENTRY_FLAGS] = records[head + _FLAGS]
        rows[entry, b.PIECES] = records[head + _PIECES]
        head, entry = stop, entry + 1
    return entry
