"""The facts that dialogue measures add."""

import numpy as np

from ruledsl.arrays import Array, Ragged, int32, stack
from ruledsl.compiler.program import Program
from ruledsl.features.vocabulary import Vocabulary
from ruledsl.runtime.kernels import buffers as b
from ruledsl.runtime.kernels.measures import find_repeats, tile
from ruledsl.runtime.observer import Observation


class Measures:
    """Collects the terms of some dialogues, row by row, and then measures them."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._numbers: dict[str, int] = {}  # of the base forms
        self._terms: dict[int, list[Ragged]] = {symbol: [] for _, symbol, *_ in program.measures}

    def collect(self, observation: Observation, vocabulary: Vocabulary) -> None:
        places, spans = observation.places, observation.spans.values
        features = self._program.features
        for symbol, parts in self._terms.items():
            starts = np.unique(spans[spans[:, b.SYMBOL] == symbol, b.START])
            entries, which = np.unique(places.values[starts, b.ENTRY], return_inverse=True)
            bases = [
                features[entry]
                if entry < len(features)
                else vocabulary.morphemes[entry - len(features)].base
                for entry in entries.tolist()
            ]
            numbers = int32([self._numbers.setdefault(base, len(self._numbers)) for base in bases])
            parts.append(Ragged(int32(np.searchsorted(starts, places.offsets)), numbers[which]))

    def add_to(self, facts: Ragged, opens_dialogue: Array) -> Ragged:
        count = len(opens_dialogue)
        bounds = np.append(np.flatnonzero(opens_dialogue), count)
        terms = {symbol: stack(parts) for symbol, parts in self._terms.items()}
        measures = self._program.measures
        holds, scores = np.zeros((len(measures), count), bool), np.zeros((2, count))
        for out, (_, symbol, method, block, smooth, c) in zip(holds, measures, strict=True):
            counts = np.zeros((2, len(self._numbers)), np.int64)
            if method == "repeats":
                find_repeats(bounds, *terms[symbol], counts, out)
            else:
                compares = method == "block-comparison"
                tile(bounds, *terms[symbol], counts, out, scores, compares, block, smooth, float(c))
        rows, which = holds.T.nonzero()
        offsets, values = facts
        values = np.insert(values, offsets[rows], int32([each[0] for each in measures])[which])
        return Ragged(offsets + int32(rows.searchsorted(np.arange(count + 1))), values)
