"""Looking up and adding the spans of a chart."""

from ruledsl.compiler import program as p
from ruledsl.core.arrays import Array
from ruledsl.jit import inlined
from ruledsl.runtime.kernels.buffers import END, FURTHEST, LINK, NEWEST, RECENT_SPANS, START, SYMBOL


@inlined
def follow(edges: Array, left: int, right: int) -> int:
    slot = p.edge_slot(left, right, len(edges))
    while edges[slot, p.LEFT] and (edges[slot, p.LEFT] != left or edges[slot, p.RIGHT] != right):
        slot = (slot + 1) & (len(edges) - 1)
    joined: int = edges[slot, p.JOINED]
    return joined


@inlined
def newest_span(chart: Array, latest: Array, count: int, symbol: int) -> int:
    span: int = latest[symbol, NEWEST]
    return span if span < count and chart[span, SYMBOL] == symbol else -1


@inlined
def span_from(chart: Array, latest: Array, count: int, symbol: int, start: int) -> int:
    """The symbol's newest span that starts here, or -1. LINK leads to its others."""
    span = newest_span(chart, latest, count, symbol)
    while span >= 0 and chart[span, START] < start:
        span = chart[span, LINK]
    return span if span >= 0 and chart[span, START] == start else -1


@inlined
def covers(chart: Array, span: int, start: int, end: int) -> bool:
    while span >= 0 and chart[span, START] == start:
        if chart[span, END] == end:
            return True
        span = chart[span, LINK]
    return False


@inlined
def add_span(chart: Array, latest: Array, count: int, symbol: int, start: int, end: int) -> int:
    newest = newest_span(chart, latest, count, symbol)
    if newest < 0 or chart[newest, START] != start:
        latest[symbol, FURTHEST] = end
    else:
        slot = len(latest) - 1 - (symbol * 1021 + end) % RECENT_SPANS
        seen = latest[slot, NEWEST]
        # A repetition has many spans from one start, each longer than the last, and so new.
        if end > latest[symbol, FURTHEST]:
            latest[symbol, FURTHEST] = end
        elif (
            seen < count
            and chart[seen, SYMBOL] == symbol
            and chart[seen, START] == start
            and chart[seen, END] == end
        ) or covers(chart, newest, start, end):
            return count
        latest[slot, NEWEST] = count
    if count == len(chart):
        return count
    chart[count, SYMBOL], chart[count, START] = symbol, start
    chart[count, END], chart[count, LINK] = end, newest
    latest[symbol, NEWEST] = count
    return count + 1
