"""The literals and numbers that run over several positions."""

from ruledsl.compiler import program as p
from ruledsl.core.arrays import Array
from ruledsl.features import morpheme as m
from ruledsl.jit import inlined
from ruledsl.runtime.kernels.buffers import (
    BASE,
    BASE_END,
    ENTRY,
    ENTRY_FLAGS,
    PREFIX,
    TEXT,
    Entries,
    Work,
)
from ruledsl.runtime.kernels.spans import add_span, follow

_SPACE = ord(" ")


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
    """Literals whose text begins with this position's and runs on over the next ones."""
    symbols, edges, rows, places = patterns.symbols, patterns.edges, entries.rows, work.places
    entry = places[start, ENTRY]
    state = rows[entry, PREFIX]
    for place in range(start + 1, stop):
        after_latin = rows[entry, ENTRY_FLAGS] & m.ENDS_LATIN
        flags = rows[places[place, ENTRY], ENTRY_FLAGS]
        if flags & m.ANCHOR:
            continue
        entry = places[place, ENTRY]
        if after_latin and flags & m.STARTS_LATIN and flags & m.AFTER_SPACE:
            state = follow(edges, state, ~_SPACE)
        by_base = 0
        if rows[entry, BASE] < rows[entry, BASE_END]:
            by_base = _spell(edges, entries.lists, state, rows[entry, BASE], rows[entry, BASE_END])
        state = _spell(edges, entries.lists, state, rows[entry, TEXT], rows[entry, BASE])
        if symbols[state, p.FLAGS] & p.LITERAL:
            count = add_span(work.chart, work.latest, count, state, start, place + 1)
        if symbols[by_base, p.FLAGS] & p.LITERAL:
            count = add_span(work.chart, work.latest, count, by_base, start, place + 1)
        if not symbols[state, p.FLAGS] & p.LONGER:
            break
    return count


@inlined
def _next_numeral(rows: Array, places: Array, place: int) -> int:
    """The numeral that goes on the number at `place`, or -1. Anchors keep this in bounds."""
    if not rows[places[place, ENTRY], ENTRY_FLAGS] & m.NUMERAL:
        return -1
    kind = m.NUMERAL | m.NUMBER_SEPARATOR | m.AFTER_SPACE
    place += 1
    if rows[places[place, ENTRY], ENTRY_FLAGS] & kind == m.NUMBER_SEPARATOR:
        place += 1
    return place if rows[places[place, ENTRY], ENTRY_FLAGS] & kind == m.NUMERAL else -1


@inlined
def end_of_number(rows: Array, places: Array, start: int) -> int:
    """Where the number that starts at this numeral ends, or 0 if it began before."""
    if start in (_next_numeral(rows, places, start - 1), _next_numeral(rows, places, start - 2)):
        return 0
    last = following = start
    while following >= 0:
        last, following = following, _next_numeral(rows, places, following)
    return last + 1
