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
from ruledsl.runtime.kernels.literals import add_long_literals, end_of_number
from ruledsl.runtime.kernels.spans import add_span, covers, follow, newest_span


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
        found = covers(chart, newest_span(chart, work.latest, count, other), start, end)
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
    count = 0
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
            count = add_long_literals(patterns, entries, work, count, start, stop)
        if rows[entry, ENTRY_FLAGS] & m.NUMERAL:
            end = end_of_number(rows, places, start)
            if end:
                count = add_span(chart, latest, count, p.NUMBER, start, end)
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
                    count = add_span(chart, latest, count, guard, start, end)
                continue
            symbol, end = chart[done, SYMBOL], chart[done, END]
            done += 1
            bits |= symbols[symbol, p.BIT]
            last = symbols[symbol, p.LOCAL if done <= settled else p.USES]
            for index in range(symbols[symbol, p.PARENTS], last):
                parent = lists[index]
                if not symbols[parent, p.FLAGS] & p.GUARD:
                    count = add_span(chart, latest, count, parent, start, end)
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
                        joined = follow(edges, symbol, right)
                        if joined:
                            count = add_span(chart, latest, count, joined, start, chart[span, END])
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
