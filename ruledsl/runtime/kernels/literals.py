"""The literals that run over several positions."""

from ruledsl.compiler import program as p
from ruledsl.core.arrays import Array
from ruledsl.features import morpheme as m
from ruledsl.jit import inlined
from ruledsl.runtime.kernels.buffers import (
    BASE,
    BASE_END,
    ENTRY,
    ENTRY_FLAGS,
    GUESSES_END,
    PIECES,
    PREFIX,
    TEXT,
    Entries,
    Work,
)
from ruledsl.runtime.kernels.spans import add_span, follow

_SPACE, _MIDDLE_DOT = map(ord, " ・")


@inlined
def _spell(edges: Array, characters: Array, state: int, first: int, last: int) -> int:
    while state and first < last:
        state = follow(edges, state, ~characters[first])
        first += 1
    return state


@inlined
def add_long_literals(
    patterns: p.Patterns, entries: Entries, work: Work, count: int, start: int, stop: int
) -> int:
    """Literals that are guessed to start here, or whose text runs on from this position's."""
    symbols, edges, rows, places = patterns.symbols, patterns.edges, entries.rows, work.places
    entry = places[start, ENTRY]
    for guess in range(rows[entry, BASE_END], rows[entry, GUESSES_END], 2):
        end, pieces = start, entries.lists[guess + 1]
        while pieces:
            pieces -= not rows[places[end, ENTRY], ENTRY_FLAGS] & m.ANCHOR
            end += 1
        count = add_span(work.chart, work.latest, count, entries.lists[guess], start, end)
    state, before = max(rows[entry, PREFIX], 0), rows[entry, ENTRY_FLAGS]
    for place in range(start + 1, stop):
        entry = places[place, ENTRY]
        flags = rows[entry, ENTRY_FLAGS]
        if flags & (m.ANCHOR | m.INSIDE):
            continue
        if flags & m.JOINER and _joins(entries, entry, before, places[place + 1, ENTRY]):
            continue
        if before & m.ENDS_LATIN and flags & m.STARTS_LATIN and flags & m.AFTER_SPACE:
            state = follow(edges, state, ~_SPACE)
        by_base = 0
        if rows[entry, BASE] < rows[entry, BASE_END]:
            by_base = _spell(edges, entries.lists, state, rows[entry, BASE], rows[entry, BASE_END])
        state = _spell(edges, entries.lists, state, rows[entry, TEXT], rows[entry, BASE])
        end, before = place + rows[entry, PIECES], flags
        if symbols[state, p.FLAGS] & p.LITERAL:
            count = add_span(work.chart, work.latest, count, state, start, end)
        if symbols[by_base, p.FLAGS] & p.LITERAL:
            count = add_span(work.chart, work.latest, count, by_base, start, end)
        if not symbols[state, p.FLAGS] & p.LONGER:
            break
    return count


@inlined
def _joins(entries: Entries, joiner: int, before: int, following: int) -> bool:
    """Whether this is a ・ between katakana, or a hyphen that joins a Latin word to another."""
    after = entries.rows[following, ENTRY_FLAGS]
    if (entries.rows[joiner, ENTRY_FLAGS] | after) & m.AFTER_SPACE:
        return False
    if entries.lists[entries.rows[joiner, TEXT]] == _MIDDLE_DOT:
        return bool(before & after & m.KATAKANA)
    return bool(before & m.ENDS_LATIN) and bool(after & (m.STARTS_LATIN | m.KATAKANA))
