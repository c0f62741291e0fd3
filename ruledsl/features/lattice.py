"""Viterbi's search over the dictionary. It finds MeCab's own path, ties included, in half the time.

Most of that time goes in waiting for memory, since the table of connection costs has 70 MB. So each
step is a pass over the whole line, which asks early for what the next pass will read. That also
lets the nodes which end at one place lie side by side, where MeCab links them in lists.
"""

from typing import NamedTuple

import numpy as np

from ruledsl.core.arrays import Array
from ruledsl.features import dictionary as d
from ruledsl.features.dictionary import BASE, CATEGORIES, CHECK, Dictionary, character_at
from ruledsl.jit import helper, inlined, prefetch

NO_ROOM = -1

# Columns of a path, and the first of `Lattice.spellings`, where TOKEN is a range: of tokens,
# and then of their nodes.
# Places index the bytes. White space lies between AFTER, the end of the word before, and START.
TOKEN, AFTER, START, END = range(4)
PATH_COLUMNS = 4

# Columns of `Lattice.nodes`, after TOKEN. A node is a token at a place. Its SCORE is the cost of
# the best path to it, and then its own number, so that the least score names the best node.
_SPELLING, _LEFT, _RIGHT, _COST, _PREVIOUS, _SCORE = range(1, 7)
_NODE_BITS = 28
_NODE_MASK = (1 << _NODE_BITS) - 1
_UNREACHED = 1 << 62

# Columns of `Lattice.ends`: the nodes that end at a place.
_FIRST, _COUNT = range(2)
_MOST_BYTES = 1 << 16  # in a line
_LONGEST_GROUP = 25  # characters, as in MeCab
_SPACE = ord(" ")


class Lattice(NamedTuple):
    """Scratch, for one thread."""

    spellings: Array
    nodes: Array
    ends: Array  # by byte of the line


def new_lattice(room: int = 1 << 14) -> Lattice:
    return Lattice(
        np.empty((room, PATH_COLUMNS), np.int64),
        np.empty((room, _SCORE + 1), np.int64),
        np.empty((_MOST_BYTES, 2), np.int32),
    )


@inlined
def _put(spellings: Array, count: int, tokens: int, end: int) -> int:
    spellings[count, TOKEN], spellings[count, END] = tokens, end
    return count + 1


@inlined
def _prefetch_spellings(trie: Array, data: Array, first: int, stop: int) -> None:
    """Walks two Japanese characters from each start. With no branch, the walks overlap."""
    for start in range(first, stop - 5):
        if data[start] >= 0xE0:
            state = trie[0, BASE]
            for at in range(start, start + 5):
                row = state + data[at] + 1
                state = trie[row, BASE] * (trie[row, CHECK] == state)
            prefetch(trie, state + data[start + 5] + 1, BASE)


@inlined
def _add_known(trie: Array, data: Array, at: int, spellings: Array, count: int) -> int:
    state = trie[0, BASE]
    while data[at] and trie[state + data[at] + 1, CHECK] == state:
        state = trie[state + data[at] + 1, BASE]
        at += 1
        if data[at] & 0xC0 != 0x80:  # a character ends. Counting it or not leaves no branch
            _put(spellings, count, ~trie[state, BASE], at)
            count += trie[state, CHECK] == state
    return count


@inlined
def _add_unknown(words: Dictionary, data: Array, start: int, spellings: Array, count: int) -> int:
    """The run of characters of the first one's kind, and its shortest beginnings."""
    first, width = character_at(words.characters, data, start)
    tokens, group_end = d.unknown_range(words, first), 0
    if first & d.MAKES_GROUP:
        end, last = start + width, first
        for _ in range(_LONGEST_GROUP):
            character, width_next = character_at(words.characters, data, end)
            if not (data[end] and character & last & CATEGORIES):
                count, group_end = _put(spellings, count, tokens, end), end
                break
            end, last = end + width_next, character
    end = start + width
    for _ in range(d.longest_unknown(first)):
        if end == group_end:
            break
        count = _put(spellings, count, tokens, end)
        character, width = character_at(words.characters, data, end)
        if not (data[end] and character & first & CATEGORIES):
            break
        end += width
    return count


@inlined
def _look_up(words: Dictionary, data: Array, first: int, stop: int, lattice: Lattice) -> int:
    """Lists the spellings that some path reaches, and counts the nodes that end at each place."""
    spellings, _, ends = lattice
    for place in range(stop - first + 1):
        ends[place, _COUNT] = 0
    ends[0, _COUNT], count = 1, 0
    for after in range(first, stop):
        if not ends[after - first, _COUNT]:
            continue
        if count + stop - after + _LONGEST_GROUP > len(spellings):
            return NO_ROOM
        start, before = after, count
        character, width = character_at(words.characters, data, start)
        while start < stop and character & words.characters[_SPACE] & CATEGORIES:
            start += width
            character, width = character_at(words.characters, data, start)
        if start == stop:
            continue
        count = _add_known(words.trie, data, start, spellings, count)
        if count == before or character & d.ALWAYS_UNKNOWN:
            count = _add_unknown(words, data, start, spellings, count)
            if count == before:
                count = _put(spellings, count, d.unknown_range(words, character), start + width)
        for each in range(before, count):
            spellings[each, AFTER], spellings[each, START] = after, start
            ends[spellings[each, END] - first, _COUNT] += spellings[each, TOKEN] & 0xFF
    return count


@inlined
def _make_nodes(words: Dictionary, first: int, count: int, lattice: Lattice) -> None:
    """Each place's _FIRST comes pointing past its nodes, and moves back as they are made.

    Of equal paths, MeCab keeps that through the word which starts last and is listed first. So that
    this has the lowest number, the spellings of one start are taken backwards too.
    """
    spellings, nodes, ends = lattice
    done = 0
    while done < count:
        after, following = spellings[done, AFTER], done + 1
        while following < count and spellings[following, AFTER] == after:
            following += 1
        before = ends[after - first, _FIRST]
        stop_before = before + ends[after - first, _COUNT]
        for spelling in range(following - 1, done - 1, -1):
            tokens, end = spellings[spelling, TOKEN], spellings[spelling, END] - first
            size = tokens & 0xFF
            base = ends[end, _FIRST] = ends[end, _FIRST] - size
            spellings[spelling, TOKEN] = base << 8 | size
            for node in range(base, base + size):
                token = (tokens >> 8) + node - base
                left, nodes[node, _RIGHT], nodes[node, _COST] = d.token_costs(words, token)
                nodes[node, TOKEN], nodes[node, _SPELLING], nodes[node, _LEFT] = (
                    token,
                    spelling,
                    left,
                )
                for other in range(before, stop_before):
                    prefetch(words.connections, left, nodes[other, _RIGHT])
        done = following


@inlined
def _best_before(words: Dictionary, nodes: Array, first: int, count: int, left: int) -> int:
    """The least score of these nodes, with the cost of a word with this left id after them."""
    best = _UNREACHED
    for node in range(first, first + count):
        link = words.connections[left, nodes[node, _RIGHT]]
        best = min(best, nodes[node, _SCORE] + (link << _NODE_BITS))
    return best


@helper
def find_path(
    words: Dictionary, data: Array, first: int, stop: int, lattice: Lattice, path: Array, row: int
) -> int:
    """Writes the words of `data[first:stop]`, which a NUL follows, from `row` on. Gives the end."""
    spellings, nodes, ends = lattice
    _prefetch_spellings(words.trie, data, first, stop)
    count = _look_up(words, data, first, stop, lattice)
    total = last_end = 0
    for place in range(stop - first + 1):
        total += ends[place, _COUNT]
        ends[place, _FIRST] = total
        last_end = place if ends[place, _COUNT] else last_end
    if count == NO_ROOM or total > len(nodes):
        return NO_ROOM
    ends[0, _FIRST] = nodes[0, _SCORE] = nodes[0, _RIGHT] = 0
    _make_nodes(words, first, count, lattice)
    for spelling in range(count):
        own, after = spellings[spelling, TOKEN], spellings[spelling, AFTER] - first
        before, rivals = ends[after, _FIRST], ends[after, _COUNT]
        for node in range(own >> 8, (own >> 8) + (own & 0xFF)):
            best = _best_before(words, nodes, before, rivals, nodes[node, _LEFT])
            nodes[node, _SCORE] = ((best >> _NODE_BITS) + nodes[node, _COST] << _NODE_BITS) + node
            nodes[node, _PREVIOUS] = best & _NODE_MASK
    last = _best_before(words, nodes, ends[last_end, _FIRST], ends[last_end, _COUNT], 0)
    return _write_path(lattice, last & _NODE_MASK, path, row)


@inlined
def _write_path(lattice: Lattice, last: int, path: Array, row: int) -> int:
    spellings, nodes, _ = lattice
    node = last
    while node:
        node, row = nodes[node, _PREVIOUS], row + 1
    node, stop = last, row
    while node:
        row -= 1
        path[row, TOKEN] = nodes[node, TOKEN]
        for column in range(AFTER, PATH_COLUMNS):
            path[row, column] = spellings[nodes[node, _SPELLING], column]
        node = nodes[node, _PREVIOUS]
    return stop
