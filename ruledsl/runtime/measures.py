"""The facts that dialogue measures add."""

import numpy as np

from ruledsl.compiler.program import REPEATS, Program
from ruledsl.core.arrays import Array, Ragged, int32, stack
from ruledsl.runtime.kernels import buffers as b
from ruledsl.runtime.kernels.measures import find_repeats, tile
from ruledsl.runtime.scanner import Scan


class Measures:
    """Collects the terms of some dialogues, row by row, and then measures them."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._terms: dict[int, list[Ragged]] = {symbol: [] for _, symbol, *_ in program.measures}

    def collect(self, scan: Scan) -> None:
        (offsets, places), spans = scan.places, scan.spans.values
        for symbol, parts in self._terms.items():
            is_start = np.zeros(len(places), bool)
            is_start[spans[spans[:, b.SYMBOL] == symbol, b.START]] = True
            (starts,) = is_start.nonzero()
            bases = scan.table.bases[places[starts, b.ENTRY]]
            parts.append(Ragged(starts.searchsorted(offsets), bases))

    def add_to(self, facts: Ragged, opens_dialogue: Array) -> Ragged:
        count = len(opens_dialogue)
        bounds = np.concatenate([opens_dialogue.nonzero()[0], [count]])
        terms = {symbol: _numbered(stack(parts)) for symbol, parts in self._terms.items()}
        measures = self._program.measures
        holds, scores = np.zeros((len(measures), count), bool), np.zeros((2, count))
        for out, (_, symbol, method, block, smooth, c) in zip(holds, measures, strict=True):
            counts = np.zeros((2, len(terms[symbol].values)), np.int64)
            if method == REPEATS:
                find_repeats(bounds, *terms[symbol], counts, out)
            else:
                compares = method == "block-comparison"
                tile(bounds, *terms[symbol], counts, out, scores, compares, block, smooth, float(c))
        rows, which = holds.T.nonzero()
        offsets, values = facts
        values = np.insert(values, offsets[rows], int32([each[0] for each in measures])[which])
        return Ragged(offsets + int32(rows.searchsorted(np.arange(count + 1))), values)


def _numbered(terms: Ragged) -> Ragged:
    """Equal terms get equal numbers, below the count of all."""
    return Ragged(terms.offsets, np.sort(terms.values).searchsorted(terms.values))
