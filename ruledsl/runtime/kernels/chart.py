"""Finds every stretch of an utterance that each symbol covers.

Starts are taken from right to left, so all that can follow a span is already in the chart.
The work depends on what the utterance holds, not on how many symbols there are.
"""

from ruledsl.compiler import program as p
from ruledsl.core.arrays import Array
from ruledsl.features import morpheme as m
from ruledsl.jit import helper, inlined
from ruledsl.runtime.kernels.buffers import (
    ATOMS,
    BASE,
    BASE_END,
    BITS,
    BOUND,
    END,
    ENTRY,
    ENTRY_FLAGS,
    FULL,
    LINK,
    OFFERS,
    PREFIX,
    START,
    SYMBOL,
    TEXT,
    WANTS,
    Entries,
    Work,
)

_SPACE = ord(" ")


@inlined
def _follow(edges: Array, left: int, right: int) -> int:
    slot = p.edge_slot(left, right, len(edges))
    while edges[slot, p.LEFT] and (edges[slot, p.LEFT] != left or edges[slot, p.RIGHT] != right):
        slot = (slot + 1) & (len(edges) - 1)
    joined: int = edges[slot, p.JOINED]
    return joined


@inlined
def _newest(chart: Array, latest: Array, count: int, symbol: int) -> int:
    span: int = latest[symbol]
    return span if span < count and chart[span, SYMBOL] == symbol else -1


@inlined
def _covers(chart: Array, span: int, start: int, end: int) -> bool:
    while span >= 0 and chart[span, START] == start:
        if chart[span, END] == end:
            return True
        span = chart[span, LINK]
    return False


@inlined
def _add(chart: Array, latest: Array, count: int, symbol: int, start: int, end: int) -> int:
    newest = _newest(chart, latest, count, symbol)
    if count == len(chart) or _covers(chart, newest, start, end):
        return count
    chart[count, SYMBOL], chart[count, START] = symbol, start
    chart[count, END], chart[count, LINK] = end, newest
    latest[symbol] = count
    return count + 1


@inlined
def _spell(edges: Array, characters: Array, state: int, first: int, last: int) -> int:
    while state and first < last:
        state = _follow(edges, state, ~characters[first])
        first += 1
    return state


@inlined
def _add_long_literals(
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
            state = _follow(edges, state, ~_SPACE)
        by_base = 0
        if rows[entry, BASE] < rows[entry, BASE_END]:
            by_base = _spell(edges, entries.lists, state, rows[entry, BASE], rows[entry, BASE_END])
        state = _spell(edges, entries.lists, state, rows[entry, TEXT], rows[entry, BASE])
        if symbols[state, p.FLAGS] & p.LITERAL:
            count = _add(work.chart, work.latest, count, state, start, place + 1)
        if symbols[by_base, p.FLAGS] & p.LITERAL:
            count = _add(work.chart, work.latest, count, by_base, start, place + 1)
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
def skippable(rows: Array, places: Array, place: int, stop: int) -> int:
    """How many places may be skipped here between two items: a comma, or a sentence break."""
    flags = rows[places[place, ENTRY], ENTRY_FLAGS]
    if flags & m.COMMA:
        return 1
    return 2 if flags & m.SENTENCE_BREAK and place + 2 < stop else 0


@inlined
def _guard_holds(symbols: Array, work: Work, count: int, guard: int, start: int, end: int) -> bool:
    chart, places = work.chart, work.places
    flags, other = symbols[guard, p.FLAGS], symbols[guard, p.OTHER]
    found = False
    if flags & p.GUARD_AHEAD:
        for span in range(places[end + 1, BOUND], places[end, BOUND]):
            found |= chart[span, SYMBOL] == other
    else:
        found = _covers(chart, _newest(chart, work.latest, count, other), start, end)
    return found != bool(flags & p.GUARD_NEGATED)


@helper
def fill_chart(
    patterns: p.Patterns, entries: Entries, work: Work, first: int, stop: int, kept: int, keep: int
) -> int:
    """Charts `places[first:stop]`, and adds to the `kept` spans those with a flag in `keep`."""
    symbols, edges, lists = patterns.symbols, patterns.edges, patterns.lists
    rows, places, chart, spans, latest = (
        entries.rows,
        work.places,
        work.chart,
        work.spans,
        work.latest,
    )
    count = number_end = 0
    # The spans that start at a place run from the next place's BOUND to its own.
    places[stop, BOUND] = places[stop + 1, BOUND] = 0
    places[stop, BITS] = p.ALWAYS_BIT
    for start in range(stop - 1, first - 1, -1):
        entry = places[start, ENTRY]
        done, bits = count, rows[entry, OFFERS] | p.ALWAYS_BIT
        if count + rows[entry, TEXT] - rows[entry, ATOMS] >= len(chart):
            return FULL
        for atom in range(rows[entry, ATOMS], rows[entry, TEXT]):
            symbol = entries.lists[atom]
            chart[count, SYMBOL], chart[count, START] = symbol, start
            chart[count, END], chart[count, LINK] = start + 1, -1
            latest[symbol] = count
            count += 1
        settled = count  # an entry's symbols come with their local parents
        if not rows[entry, WANTS] & places[start + 1, BITS]:
            done = settled
        if rows[entry, PREFIX]:
            count = _add_long_literals(patterns, entries, work, count, start, stop)
        if rows[entry, ENTRY_FLAGS] & m.NUMERAL:
            if _next_numeral(rows, places, start) < 0:
                number_end = start + 1
            if start not in (
                _next_numeral(rows, places, start - 1),
                _next_numeral(rows, places, start - 2),
            ):
                count = _add(chart, latest, count, p.NUMBER, start, number_end)
        waiting = kept  # guards wait in the free part of `spans`
        while done < count or waiting > kept:
            if done == count:
                # A guard depends only on symbols made before it, so the lowest can be settled.
                waiting -= 1
                lowest = waiting
                for other in range(kept, waiting):
                    if spans[other, SYMBOL] < spans[lowest, SYMBOL]:
                        lowest = other
                guard, end = spans[lowest, SYMBOL], spans[lowest, END]
                spans[lowest, SYMBOL], spans[lowest, END] = (
                    spans[waiting, SYMBOL],
                    spans[waiting, END],
                )
                if _guard_holds(symbols, work, count, guard, start, end):
                    count = _add(chart, latest, count, guard, start, end)
                continue
            symbol, end = chart[done, SYMBOL], chart[done, END]
            done += 1
            bits |= symbols[symbol, p.BIT]
            last = symbols[symbol, p.LOCAL if done <= settled else p.USES]
            for index in range(symbols[symbol, p.PARENTS], last):
                parent = lists[index]
                if not symbols[parent, p.FLAGS] & p.GUARD:
                    count = _add(chart, latest, count, parent, start, end)
                elif waiting == len(spans):
                    return FULL
                else:
                    spans[waiting, SYMBOL], spans[waiting, END] = parent, end
                    waiting += 1
            followers = symbols[symbol, p.FOLLOWERS]
            if not followers & places[end, BITS]:
                continue
            skip = 0 if symbols[symbol, p.FLAGS] & p.TIGHT else skippable(rows, places, end, stop)
            while True:
                after = end + skip
                for span in range(places[after + 1, BOUND], places[after, BOUND]):
                    right = chart[span, SYMBOL]
                    if followers & symbols[right, p.BIT]:
                        joined = _follow(edges, symbol, right)
                        if joined:
                            count = _add(chart, latest, count, joined, start, chart[span, END])
                if not skip:
                    break
                skip = 0
        if rows[entry, ENTRY_FLAGS] & (m.COMMA | m.SENTENCE_BREAK):
            bits |= places[start + skippable(rows, places, start, stop), BITS]
        places[start, BOUND], places[start, BITS] = count, bits
    if count == len(chart) or kept + count > len(spans):
        return FULL
    # Copying each span, and moving on only past those that stay, leaves no branch to mispredict.
    for span in range(count - 1, -1, -1):
        for column in range(LINK):
            spans[kept, column] = chart[span, column]
        kept += (symbols[chart[span, SYMBOL], p.FLAGS] & keep != 0) | (keep < 0)
    return kept
