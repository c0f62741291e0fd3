"""The arrays that the kernels work in. A kernel that runs out of room returns FULL."""

from typing import NamedTuple

from ruledsl.core.arrays import Array

FULL = -1
STEPS_PER_SPAN = 32  # of joining, before a chart counts as full. More refuses less, but later

# Columns of `Entries.rows`: what is known of each distinct position. Ranges point into `lists`.
# Its symbols can grow only if the next place has one of the bits in WANTS; they have OFFERS.
# A morpheme that a guess has cut takes up several places, its PIECES.
ENTRY_FLAGS, PREFIX, WANTS, OFFERS, ATOMS, TEXT, BASE, BASE_END, GUESSES_END, PIECES = range(10)
ENTRY_COLUMNS = 10

# Columns of `Work.chart` and `Work.spans`. LINK is another span of the same symbol.
SYMBOL, START, END, LINK = range(4)

# Columns of `Work.places`. A derived feature comes from the places ORIGIN to ORIGIN_END.
# BOUND, BITS, WORDS and MARK are scratch for the chart and for placing gapped patterns.
ENTRY, ORIGIN, ORIGIN_END, BOUND, BITS, WORDS, MARK = range(7)
PLACE_COLUMNS = 8

# Columns of `Work.latest`: a symbol's newest span, and its furthest end from that span's start.
NEWEST, FURTHEST = range(2)
RECENT_SPANS = 1 << 14  # rows after the symbols', whose NEWEST is a span, by its symbol and end

# Columns of the runs that regexes match: in the batch's morphemes, and then in places.
RUN_FIRST, RUN_STOP, RUN_SYMBOL, RUN_START, RUN_END = range(5)
RUN_COLUMNS = 5

# Columns of `Work.rows`: where each utterance's places, spans and facts begin.
FIRST_PLACE, FIRST_SPAN, FIRST_FACT = range(3)


class Entries(NamedTuple):
    """The program's features first, then the vocabulary's morphemes."""

    rows: Array
    lists: Array


class Work(NamedTuple):
    rows: Array
    places: Array
    chart: Array  # all spans of one utterance, from its end backwards
    spans: Array  # the spans that are kept, by utterance and start
    ended: Array  # the spans that guards look behind for
    facts: Array
    latest: Array  # by symbol. Never cleared, so always checked
