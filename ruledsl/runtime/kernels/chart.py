"""Finds every stretch of an utterance that each symbol covers.

Starts are taken from right to left, so all that can follow a span is already in the chart.
The work depends on what the utterance holds, not on how many symbols there are.
"""

from ruledsl.compiler import program as p
from ruledsl.core.arrays import Array
from ruledsl.features import morpheme as m
from ruledsl.jit import helper, inlined
from ruledsl.runtime.kernels import buffers as b
from ruledsl.runtime.kernels.buffers import (
    BITS,
    BOUND,
    END,
    FULL,
    LINK,
    START,
    SYMBOL,
    Entries,
    Work,
)
from ruledsl.runtime.kernels.guards import guard_holds, index_ends, pop_guard, push_guard
from ruledsl.runtime.kernels.literals import add_long_literals
from ruledsl.runtime.kernels.spans import add_span, follow, newest_span, span_from

_FEW_SPANS = 16  # trying this many costs less than asking how many symbols could follow
_NEAR = 8  # places. To find a symbol's spans from further on is to pass too many of its others


@inlined
def skippable(rows: Array, places: Array, place: int, stop: int) -> int:
    """How many places may be skipped here between two items: a comma, or a sentence break."""
    flags = rows[places[place, b.ENTRY], b.ENTRY_FLAGS]
    if flags & m.COMMA:
        return 1
    return 2 if flags & m.SENTENCE_BREAK and place + 2 < stop else 0


@inlined
def _join(
    patterns: p.Patterns, work: Work, count: int, left: int, start: int, after: int
) -> tuple[int, int]:
    """Pairs `left` with the spans from `after`. Returns the new count, and the steps taken.

    It goes through the shorter of the two lists, and takes spans oldest first, so that those of a
    repetition grow longer and need no search for duplicates.
    """
    symbols, edges, rights = patterns.symbols, patterns.edges, patterns.rights
    chart, latest = work.chart, work.latest
    first, stop = work.places[after + 1, BOUND], work.places[after, BOUND]
    steps = int(rights[left + 1] - rights[left])
    if stop - first > _FEW_SPANS and steps < stop - first and after - start <= _NEAR:
        for index in range(rights[left], rights[left + 1]):
            right = patterns.lists[index]
            oldest = newest = span_from(chart, latest, count, right, after)
            if newest < 0:
                continue
            while chart[oldest, LINK] >= first:
                oldest = chart[oldest, LINK]
            joined = follow(edges, left, right)
            for span in range(oldest, newest + 1):
                if chart[span, SYMBOL] == right:
                    count = add_span(chart, latest, count, joined, start, chart[span, END])
            steps += newest - oldest
        return count, steps
    for span in range(first, stop):
        if symbols[left, p.FOLLOWERS] & symbols[chart[span, SYMBOL], p.BIT]:
            joined = follow(edges, left, chart[span, SYMBOL])
            if joined:
                count = add_span(chart, latest, count, joined, start, chart[span, END])
    return count, int(stop - first)


@inlined
def _chart_once(
    patterns: p.Patterns,
    entries: Entries,
    work: Work,
    first: int,
    stop: int,
    runs: Array,
    first_run: int,
    stop_run: int,
    kept: int,
    ended: int,
) -> tuple[int, bool]:
    """The number of spans, and whether a guard looked behind."""
    symbols, lists, rows = patterns.symbols, patterns.lists, entries.rows
    places, chart, heap, latest = work.places, work.chart, work.spans, work.latest
    count, run, looked_behind = 0, stop_run, False
    # A small chart allows few steps, since plain Python may be running them.
    steps_left = len(chart) * min(len(chart) >> 15, b.STEPS_PER_SPAN)
    # The spans that start at a place run from the next place's BOUND to its own.
    places[stop, BOUND] = places[stop + 1, BOUND] = 0
    places[stop, BITS] = p.ALWAYS_BIT
    for start in range(stop - 1, first - 1, -1):
        entry = places[start, b.ENTRY]
        end = start + rows[entry, b.PIECES]
        done, bits = count, rows[entry, b.OFFERS] | p.ALWAYS_BIT
        if count + rows[entry, b.TEXT] - rows[entry, b.ATOMS] >= len(chart):
            return FULL, False
        for atom in range(rows[entry, b.ATOMS], rows[entry, b.TEXT]):
            symbol = entries.lists[atom]
            chart[count, LINK] = newest_span(chart, latest, count, symbol)
            chart[count, SYMBOL], chart[count, START], chart[count, END] = symbol, start, end
            latest[symbol, b.NEWEST], latest[symbol, b.FURTHEST] = count, end
            count += 1
        settled = count  # an entry's symbols come with their local parents
        if not rows[entry, b.WANTS] & places[end, BITS]:
            done = settled
        if rows[entry, b.PREFIX]:
            count = add_long_literals(patterns, entries, work, count, start, stop)
        while run > first_run and runs[run - 1, b.RUN_START] == start:
            run -= 1
            count = add_span(
                chart, latest, count, runs[run, b.RUN_SYMBOL], start, runs[run, b.RUN_END]
            )
        waiting = 0  # guards, in the free part of `work.spans`
        while done < count or waiting:
            if done == count:
                guard, end = pop_guard(heap, kept, waiting)
                waiting -= 1
                looked_behind |= bool(symbols[guard, p.FLAGS] & p.GUARD_BEHIND)
                if guard_holds(symbols, work, count, ended, guard, start, end):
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
                elif kept + waiting == len(heap):
                    return FULL, False
                else:
                    push_guard(heap, kept, waiting, parent, end)
                    waiting += 1
            if not symbols[symbol, p.FOLLOWERS] & places[end, BITS]:
                continue
            skip = 0 if symbols[symbol, p.FLAGS] & p.TIGHT else skippable(rows, places, end, stop)
            while True:
                count, steps = _join(patterns, work, count, symbol, start, end + skip)
                steps_left -= steps
                if steps_left < 0 or count == len(chart):
                    return FULL, False
                if not skip:
                    break
                skip = 0
        if rows[entry, b.ENTRY_FLAGS] & (m.COMMA | m.SENTENCE_BREAK):
            bits |= places[start + skippable(rows, places, start, stop), BITS]
        places[start, BOUND], places[start, BITS] = count, bits
    return count, looked_behind


@helper
def fill_chart(
    patterns: p.Patterns,
    entries: Entries,
    work: Work,
    first: int,
    stop: int,
    runs: Array,
    first_run: int,
    stop_run: int,
    kept: int,
    keep: int,
) -> int:
    """Charts `places[first:stop]`, and adds to the `kept` spans those with a flag in `keep`.

    What lies behind a span is charted after it. So where a guard looks behind, the chart is made
    again from the last one's ends, until they stay the same: once more for each nested `after`.
    """
    symbols, chart, spans = patterns.symbols, work.chart, work.spans
    count, ended, again = 0, 0, True
    while again:
        count, again = _chart_once(
            patterns, entries, work, first, stop, runs, first_run, stop_run, kept, ended
        )
        if count == FULL or count == len(chart) or kept + count > len(spans):
            return FULL
        if again:
            ended, again = index_ends(symbols, work, count, ended, first, stop)
    # Copying each span, and moving on only past those that stay, leaves no branch to mispredict.
    for span in range(count - 1, -1, -1):
        for column in range(LINK):
            spans[kept, column] = chart[span, column]
        kept += (symbols[chart[span, SYMBOL], p.FLAGS] & keep != 0) | (keep < 0)
    return kept
