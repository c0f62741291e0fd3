"""Takes matched stretches apart again, by reading their derivations back from the chart."""

from ruledsl.compiler import program as p
from ruledsl.core.arrays import Array
from ruledsl.jit import Kernel, inlined
from ruledsl.runtime.kernels.buffers import END, FULL, SYMBOL
from ruledsl.runtime.kernels.chart import skippable

# Columns of the stack and of the output, after the part's node or name, and its START and END.
DEPTH = 3


@inlined
def _covers(spans: Array, first_span: Array, symbol: int, start: int, end: int) -> bool:
    for span in range(first_span[start], first_span[start + 1]):
        if spans[span, SYMBOL] == symbol and spans[span, END] == end:
            return True
    return False


@inlined
def _put(table: Array, row: int, what: int, start: int, end: int, depth: int) -> int:
    table[row, 0], table[row, 1], table[row, END], table[row, DEPTH] = what, start, end, depth
    return row + 1


@Kernel
def find_parts(
    parts: p.Parts,
    entries: Array,
    places: Array,
    spans: Array,
    first_span: Array,
    wanted: Array,
    with_constants: bool,
    stack: Array,
    offsets: Array,
    out: Array,
) -> int:
    """Writes the named parts of each (node, start, end) in `wanted`, parents first.

    `spans` has every span, by start, and those of a place begin at `first_span[place]`.
    """
    nodes, children = parts
    count = offsets[0] = 0
    for query in range(len(wanted)):
        top = _put(stack, 0, wanted[query, 0], wanted[query, 1], wanted[query, END], 0)
        while top:
            top -= 1
            node, start, end, depth = (
                stack[top, 0],
                stack[top, 1],
                stack[top, END],
                stack[top, DEPTH],
            )
            first, last = nodes[node, p.FIRST], nodes[node, p.LAST]
            if count == len(out) or top + last - first > len(stack):
                return FULL
            if nodes[node, p.NAME] >= 0 or (with_constants and nodes[node, p.NAME] != p.UNNAMED):
                count = _put(out, count, nodes[node, p.NAME], start, end, depth)
                depth += 1
            kind = nodes[node, p.KIND]
            if kind == p.REPETITION and _covers(spans, first_span, children[first, 0], start, end):
                top = _put(stack, top, children[first, 1], start, end, depth)
            elif kind in (p.PAIR, p.REPETITION):  # the left side takes all that it can
                middle = resumed = start
                for span in range(first_span[start], first_span[start + 1]):
                    cut = spans[span, END]
                    if spans[span, SYMBOL] == children[first, 0] and middle < cut < end:
                        most = skippable(entries, places, cut, end) if kind == p.PAIR else 0
                        for skip in (most, 0):
                            after = cut + skip
                            if _covers(spans, first_span, children[first + 1, 0], after, end):
                                middle, resumed = cut, after
                rest = children[first + 1, 1] if kind == p.PAIR else node
                top = _put(stack, top, rest, resumed, end, depth)
                top = _put(stack, top, children[first, 1], start, middle, depth)
            elif kind == p.EVERY:
                for child in range(last - 1, first - 1, -1):
                    top = _put(stack, top, children[child, 1], start, end, depth)
            else:
                for child in range(first, last):
                    if _covers(spans, first_span, children[child, 0], start, end):
                        top = _put(stack, top, children[child, 1], start, end, depth)
                        break
        offsets[query + 1] = count
    return count
