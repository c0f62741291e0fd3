"""The facts that dialogue measures add."""

import numpy as np

from ruledsl.compiler.program import REPEATS, Measure
from ruledsl.core.arrays import Array, Ragged, int32, stack
from ruledsl.runtime.kernels import buffers as b
from ruledsl.runtime.kernels.measures import find_repeats, tile
from ruledsl.runtime.scanner import Scan

Terms = dict[int, Ragged]  # by symbol: the base forms of the words that start it, by row


def terms_of(scan: Scan, measures: list[Measure]) -> Terms:
    (offsets, places), spans, terms = scan.places, scan.spans.values, {}
    for symbol in {measure.terms for measure in measures}:
        is_start = np.zeros(len(places), bool)
        is_start[spans[spans[:, b.SYMBOL] == symbol, b.START]] = True
        (starts,) = is_start.nonzero()
        terms[symbol] = Ragged(
            starts.searchsorted(offsets), scan.table.bases.array[places[starts, b.ENTRY]]
        )
    return terms


def add_measures(
    facts: Ragged, measures: list[Measure], scans: list[Terms], opens_dialogue: Array
) -> Ragged:
    count = len(opens_dialogue)
    bounds = np.concatenate([opens_dialogue.nonzero()[0], [count]])
    terms = {symbol: _numbered(stack(each[symbol] for each in scans)) for symbol in scans[0]}
    holds, scores = np.zeros((len(measures), count), bool), np.zeros((2, count))
    for out, (_, symbol, method, block, smooth, c) in zip(holds, measures, strict=True):
        counts = np.zeros((2, len(terms[symbol].values)), np.int64)
        if method == REPEATS:
            find_repeats(bounds, *terms[symbol], counts, out)
        else:
            compares = method == "block-comparison"
            tile(bounds, *terms[symbol], counts, out, scores, compares, block, smooth, float(c))
    rows, which = holds.T.nonzero()
    return facts.with_values(rows, int32([measure.fact for measure in measures])[which])


def _numbered(terms: Ragged) -> Ragged:
    """Equal terms get equal numbers, below the count of all."""
    return Ragged(terms.offsets, np.sort(terms.values).searchsorted(terms.values))
