"""Chooses the stretch that each item of a rule is shown to have matched."""

from ruledsl.core.arrays import Array
from ruledsl.features import morpheme as m
from ruledsl.jit import Kernel, inlined
from ruledsl.runtime.kernels.buffers import (
    END,
    ENTRY,
    ENTRY_FLAGS,
    ORIGIN,
    ORIGIN_END,
    SYMBOL,
)
from ruledsl.runtime.kernels.chart import skippable

_NODE, _AFTER_GAP = 1, 2  # columns of the steps, after SYMBOL

# Columns of the scratch, by step and place: the step's best end from there, where the next step
# starts if this one ends there, and the words before the place. -1 stands for none.
_BEST, _THEN, _WORDS = range(3)
SCRATCH_COLUMNS = 3
PLACED_COLUMNS = 5  # the node, its places and its morphemes


@inlined
def shown_morphemes(entries: Array, places: Array, start: int, end: int) -> tuple[int, int]:
    """-1 for none: an anchor takes the punctuation at its edge, but is no stretch of words."""
    first = last = -1
    has_anchor = has_word = False
    for place in range(start, end):
        flags = entries[places[place, ENTRY], ENTRY_FLAGS]
        if flags & m.ANCHOR:
            has_anchor = True
        else:
            first, last = places[place, ORIGIN] if first < 0 else first, places[place, ORIGIN_END]
            has_word = has_word or not flags & m.PUNCTUATION
    return (first, last) if has_word or not has_anchor else (-1, -1)


@Kernel
def place_steps(
    steps: Array,
    within: int,
    entries: Array,
    places: Array,
    spans: Array,
    first_span: Array,
    base: int,
    scratch: Array,
    out: Array,
) -> bool:
    """Places the steps leftmost, then longest, one by one. Returns whether they fit.

    The row's places begin at `base`, and `scratch` has room for one more than their number.
    """
    stop, words = scratch.shape[1] - 1, 0
    for place in range(stop):
        scratch[0, place, _WORDS], scratch[len(steps) - 1, place, _THEN] = words, stop
        words += not entries[places[base + place, ENTRY], ENTRY_FLAGS] & m.NO_WORD
    scratch[len(steps) - 1, stop, _THEN] = stop
    nearest = -1
    # From the last item back: the best end of each start from which the rest can be placed.
    for step in range(len(steps) - 1, -1, -1):
        nearest = scratch[step, stop, _BEST] = -1
        if step:
            scratch[step - 1, stop, _THEN] = -1
        for place in range(stop - 1, -1, -1):
            best = then = -1
            for span in range(first_span[base + place], first_span[base + place + 1]):
                end = spans[span, END] - base
                if spans[span, SYMBOL] == steps[step, SYMBOL] and scratch[step, end, _THEN] >= 0:
                    best = max(best, end)
            scratch[step, place, _BEST] = best
            if best >= 0:
                then = nearest = place
            elif nearest >= 0:
                gap = scratch[0, nearest, _WORDS] - scratch[0, place, _WORDS]
                skipped = place + skippable(entries, places, base + place, base + stop)
                if steps[step, _AFTER_GAP] and gap <= within:
                    then = nearest
                elif scratch[step, skipped, _BEST] >= 0:
                    then = skipped
            if step:
                scratch[step - 1, place, _THEN] = then
    start = nearest
    for step in range(len(steps) if nearest >= 0 else 0):
        end = scratch[step, start, _BEST]
        out[step, 0], out[step, 1], out[step, 2] = steps[step, _NODE], base + start, base + end
        out[step, 3], out[step, 4] = shown_morphemes(entries, places, base + start, base + end)
        start = scratch[step, end, _THEN]
    return nearest >= 0
