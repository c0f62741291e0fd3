"""Lists the stretches that could fill a slot, and chooses among those that overlap."""

from ruledsl.compiler import program as p
from ruledsl.core.arrays import Array, Ragged
from ruledsl.features import morpheme as m
from ruledsl.jit import Kernel, inlined
from ruledsl.runtime.kernels.buffers import (
    END,
    ENTRY,
    ENTRY_FLAGS,
    FULL,
    ORIGIN,
    ORIGIN_END,
    START,
    SYMBOL,
)

# Columns of a candidate, with START and END in places. FIRST and STOP count the batch's morphemes.
NODE, ROW, STATEMENT, FIRST, STOP = 0, 3, 4, 5, 6
CANDIDATE_COLUMNS = 7


@inlined
def _has(facts: Ragged, row: int, fact: int) -> bool:
    for index in range(facts.offsets[row], facts.offsets[row + 1]):
        if facts.values[index] == fact:
            return True
    return False


@inlined
def _flags(entries: Array, places: Array, place: int) -> int:
    flags: int = entries[places[place, ENTRY], ENTRY_FLAGS]
    return flags


@Kernel
def list_candidates(
    slots: p.Slots,
    entries: Array,
    places: Array,
    spans: Ragged,
    facts: Ragged,
    token_offsets: Array,
    out: Array,
) -> int:
    """Writes each span of a slot whose clauses hold, less any anchor and its punctuation."""
    count = 0
    for row in range(len(spans.offsets) - 1):
        for span in range(spans.offsets[row], spans.offsets[row + 1]):
            symbol = spans.values[span, SYMBOL]
            for slot in range(slots.offsets[symbol], slots.offsets[symbol + 1]):
                if not _has(facts, row, slots.rows[slot, p.SLOT_FACT]):
                    continue
                start, end = spans.values[span, START], spans.values[span, END]
                first, last = start + 0, end - 1
                if _flags(entries, places, first) & m.ANCHOR:
                    while first < end and _flags(entries, places, first) & (
                        m.ANCHOR | m.PUNCTUATION
                    ):
                        first += 1
                if _flags(entries, places, last) & m.ANCHOR:
                    while last >= first and _flags(entries, places, last) & (
                        m.ANCHOR | m.PUNCTUATION
                    ):
                        last -= 1
                if first > last:
                    continue
                if count == len(out):
                    return FULL
                out[count, NODE], out[count, START], out[count, END] = (
                    slots.rows[slot, p.SLOT_NODE],
                    start,
                    end,
                )
                out[count, ROW], out[count, STATEMENT] = row, slots.rows[slot, p.SLOT_STATEMENT]
                out[count, FIRST] = token_offsets[row] + places[first, ORIGIN]
                out[count, STOP] = token_offsets[row] + places[last, ORIGIN_END]
                count += 1
    return count


@Kernel
def count_in_morphemes(chosen: Array, token_offsets: Array, places: Array, parts: Ragged) -> None:
    """Turns the places of each candidate's parts into morphemes from the candidate's start."""
    found = parts.values
    for each in range(len(chosen)):
        shift = chosen[each, FIRST] - token_offsets[chosen[each, ROW]]
        for part in range(parts.offsets[each], parts.offsets[each + 1]):
            found[part, START] = places[found[part, START], ORIGIN] - shift
            found[part, END] = places[found[part, END] - 1, ORIGIN_END] - shift


@Kernel
def choose_candidates(candidates: Array, best_first: Array, owners: Array) -> int:
    """`owners` starts as -1 for each morpheme, and gets the candidate that takes it."""
    for rank in range(len(best_first)):
        candidate = best_first[rank]
        first, stop = candidates[candidate, FIRST], candidates[candidate, STOP]
        # Those chosen so far are no shorter, so none can lie strictly inside this one.
        if owners[first] < 0 and owners[stop - 1] < 0:
            for morpheme in range(first, stop):
                owners[morpheme] = candidate
    return 0
