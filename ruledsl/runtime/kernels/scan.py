"""From morpheme ids to the sequences of patterns that each utterance holds."""

from ruledsl.compiler import program as p
from ruledsl.core.arrays import Array
from ruledsl.core.dialogue import UNBOUNDED
from ruledsl.features import morpheme as m
from ruledsl.jit import Kernel, helper, inlined
from ruledsl.runtime.kernels import buffers as b
from ruledsl.runtime.kernels.buffers import END, FULL, LINK, MARK, START, SYMBOL, Entries, Work
from ruledsl.runtime.kernels.chart import fill_chart
from ruledsl.runtime.kernels.positions import derive_features, lay_out_morphemes


@inlined
def _leftmost(work: Work, first: int, last: int, symbol: int) -> int:
    span: int = work.latest[symbol, b.NEWEST]
    return span if first <= span < last and work.spans[span, SYMBOL] == symbol else -1


@inlined
def _fit_in_order(patterns: p.Patterns, work: Work, sequence: int, first: int, last: int) -> bool:
    """With gaps of any length, it is enough to end each pattern as early as it can end."""
    spans, sequences = work.spans, patterns.sequences
    end = 0
    for index in range(sequences[sequence, p.FIRST], sequences[sequence, p.LAST]):
        span, earliest = _leftmost(work, first, last, patterns.lists[index]), UNBOUNDED
        while span >= 0 and spans[span, START] < earliest:
            if spans[span, START] >= end:
                earliest = min(earliest, spans[span, END])
            span = spans[span, LINK]
        if earliest == UNBOUNDED:
            return False
        end = earliest
    return True


@helper
def _fit_within(
    patterns: p.Patterns,
    rows: Array,
    work: Work,
    sequence: int,
    first: int,
    last: int,
    start: int,
    stop: int,
) -> bool:
    """MARK has a bit at each place where the patterns so far can end."""
    places, spans, sequences = work.places, work.spans, patterns.sequences
    words = places[stop, MARK] = 0
    for place in range(start, stop):
        places[place, MARK], places[place, b.WORDS] = 0, words
        words += not rows[places[place, b.ENTRY], b.ENTRY_FLAGS] & m.NO_WORD
    for index in range(sequences[sequence, p.FIRST], sequences[sequence, p.LAST]):
        span = _leftmost(work, first, last, patterns.lists[index])
        place, nearest, placed = start, -1, False
        while span >= 0:
            while place <= spans[span, START]:
                if places[place, MARK] & 2:
                    nearest = place
                place += 1
            if index == sequences[sequence, p.FIRST] or (
                nearest >= 0
                and places[spans[span, START], b.WORDS] - places[nearest, b.WORDS]
                <= sequences[sequence, p.WITHIN]
            ):
                places[spans[span, END], MARK] |= 1
                placed = True
            span = spans[span, LINK]
        if not placed:
            return False
        for place in range(start, stop + 1):
            places[place, MARK] = (places[place, MARK] & 1) << 1
    return True


@inlined
def _find_facts(
    patterns: p.Patterns,
    rows: Array,
    work: Work,
    first: int,
    last: int,
    start: int,
    stop: int,
    count: int,
) -> int:
    symbols, lists, sequences = patterns.symbols, patterns.lists, patterns.sequences
    spans = work.spans
    for span in range(last - 1, first - 1, -1):
        spans[span, LINK] = _leftmost(work, span + 1, last, spans[span, SYMBOL])
        work.latest[spans[span, SYMBOL], b.NEWEST] = span
    for span in range(first, last):
        symbol = spans[span, SYMBOL]
        if spans[span, LINK] >= 0:  # each symbol once
            continue
        for use in range(symbols[symbol, p.USES], symbols[symbol, p.USES_END]):
            sequence = lists[use]
            if sequences[sequence, p.LAST] - sequences[sequence, p.FIRST] > 1 and not (
                _fit_in_order(patterns, work, sequence, first, last)
                and (
                    sequences[sequence, p.WITHIN] == UNBOUNDED
                    or _fit_within(patterns, rows, work, sequence, first, last, start, stop)
                )
            ):
                continue
            if count == len(work.facts):
                return FULL
            work.facts[count] = sequence
            count += 1
    return count


@inlined
def _place_runs(runs: Array, run: int, first: int, last: int, places: Array, place: int) -> int:
    """Finds the places of the runs in the morphemes `first` to `last`. Returns the next run."""
    while run < len(runs) and runs[run, b.RUN_FIRST] < last:
        while places[place, b.ORIGIN_END] <= runs[run, b.RUN_FIRST] - first:
            place += 1
        end = place + runs[run, b.RUN_STOP] - runs[run, b.RUN_FIRST]
        while places[end - 1, b.ORIGIN_END] < runs[run, b.RUN_STOP] - first:  # anchors lie between
            end += 1
        runs[run, b.RUN_START], runs[run, b.RUN_END] = place, end
        run += 1
    return run


@Kernel
def scan_patterns(
    patterns: p.Patterns,
    entries: Entries,
    work: Work,
    offsets: Array,
    ids: Array,
    runs: Array,
    features: int,
    keep: int,
) -> int:
    """Fills `work` for as many utterances as it has room for, and returns their number.

    `features` is how many the program derives. `keep` is KEPT, or -1 to keep every span.
    """
    places = work.places
    place = span = fact = run = 0
    while run < len(runs) and runs[run, b.RUN_FIRST] < offsets[0]:
        run += 1
    for row in range(len(offsets)):
        if row == len(work.rows):
            return row - 1
        work.rows[row, b.FIRST_PLACE], work.rows[row, b.FIRST_SPAN] = place, span
        work.rows[row, b.FIRST_FACT] = fact
        if row == len(offsets) - 1 or place + 3 * (offsets[row + 1] - offsets[row]) + 8 > len(
            places
        ):
            return row
        first, last = offsets[row], offsets[row + 1]
        stop = lay_out_morphemes(entries.rows, features, ids, first, last, places, place)
        first_run, run = run, _place_runs(runs, run, first, last, places, place)
        if features:
            last_span = fill_chart(
                patterns, entries, work, place, stop, runs, first_run, run, span, keep & p.KEPT
            )
            if last_span == FULL:
                return row
            end = derive_features(patterns, entries, work, place, stop, span, last_span)
            if end == FULL:
                return row
            for source in range(stop, end):  # the features take the morphemes' places
                for column in range(b.BOUND):
                    places[place + source - stop, column] = places[source, column]
            stop, first_run = place + end - stop, run
        last_span = fill_chart(
            patterns, entries, work, place, stop, runs, first_run, run, span, keep
        )
        if last_span == FULL:
            return row
        fact = _find_facts(patterns, entries.rows, work, span, last_span, place, stop, fact)
        if fact == FULL:
            return row
        place, span = stop, last_span
    return 0
