"""Guards: `and`, `except` and looking around, which keep a span or drop it by another symbol."""

from ruledsl.compiler import program as p
from ruledsl.core.arrays import Array
from ruledsl.jit import helper, inlined
from ruledsl.runtime.kernels.buffers import END, LINK, MARK, SYMBOL, Work
from ruledsl.runtime.kernels.spans import covers, newest_span, span_from


@inlined
def guard_holds(
    symbols: Array, work: Work, count: int, ended: int, guard: int, start: int, end: int
) -> bool:
    """`ended` is how many spans `index_ends` has listed."""
    flags, other = symbols[guard, p.FLAGS], symbols[guard, p.OTHER]
    if flags & p.GUARD_AHEAD:
        found = span_from(work.chart, work.latest, count, other, end) >= 0
    elif flags & p.GUARD_BEHIND:
        span = work.places[start, MARK] if ended else -1
        while span >= 0 and work.ended[span, SYMBOL] != other:
            span = work.ended[span, LINK]
        found = span >= 0
    else:
        found = covers(work.chart, newest_span(work.chart, work.latest, count, other), start, end)
    return found != bool(flags & p.GUARD_NEGATED)


@helper
def index_ends(
    symbols: Array, work: Work, count: int, known: int, first: int, stop: int
) -> tuple[int, bool]:
    """Indexes the spans that guards look behind for. Returns how many, and if they changed."""
    chart, places, ended = work.chart, work.places, work.ended
    for place in range(first, stop + 1):
        places[place, MARK] = -1
    listed, changed = 0, False
    for span in range(count):
        symbol, end = chart[span, SYMBOL], chart[span, END]
        if symbols[symbol, p.FLAGS] & p.LOOKED_BEHIND_FOR:
            changed |= ended[listed, SYMBOL] != symbol or ended[listed, END] != end
            ended[listed, SYMBOL], ended[listed, END] = symbol, end
            ended[listed, LINK], places[end, MARK] = places[end, MARK], listed
            listed += 1
    return listed, changed or listed != known


# Guards wait in a binary heap, `heap[base:base + size]`. One depends only on symbols that were
# made before it, so the lowest can always be settled.


@inlined
def push_guard(heap: Array, base: int, size: int, guard: int, end: int) -> None:
    at = size
    while at and heap[base + (at - 1) // 2, SYMBOL] > guard:
        parent = base + (at - 1) // 2
        heap[base + at, SYMBOL], heap[base + at, END] = heap[parent, SYMBOL], heap[parent, END]
        at = parent - base
    heap[base + at, SYMBOL], heap[base + at, END] = guard, end


@inlined
def pop_guard(heap: Array, base: int, size: int) -> tuple[int, int]:
    lowest, last, at = (heap[base, SYMBOL], heap[base, END]), base + size - 1, 0
    while 2 * at + 1 < size - 1:
        child = base + 2 * at + 1
        if heap[child + 1, SYMBOL] < heap[child, SYMBOL]:
            child += 1
        if heap[child, SYMBOL] >= heap[last, SYMBOL]:
            break
        heap[base + at, SYMBOL], heap[base + at, END] = heap[child, SYMBOL], heap[child, END]
        at = child - base
    heap[base + at, SYMBOL], heap[base + at, END] = heap[last, SYMBOL], heap[last, END]
    return lowest
