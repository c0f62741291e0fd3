"""Finding gapped pairs in variants, whose two words may come from different examples."""

import numpy as np

from ruledsl.core.arrays import Array, Ragged
from ruledsl.induce.candidates.columns import Candidates
from ruledsl.jit import EagerKernel


class PairFinder:
    def __init__(self, candidates: Candidates) -> None:
        words = sorted({word for pair in candidates.pairs.values() for word in pair})
        self._word_of = np.full(len(candidates.columns), -1, np.int32)
        self._word_of[words] = range(len(words))
        self._table = np.full((len(words), len(words)), -1, np.int32)
        for column, (left, right) in candidates.pairs.items():
            self._table[self._word_of[left], self._word_of[right]] = column

    def added_to(self, rows: Ragged) -> Ragged:
        """`rows` list their words in the order of the text."""
        if not self._table.size:
            return rows
        seen, room = np.empty(len(self._table), np.int32), 2 * len(rows.values) + 1
        while True:
            out = Ragged(np.zeros_like(rows.offsets), np.empty(room, rows.values.dtype))
            if _add_pairs(rows, self._word_of, self._table, seen, out):
                return out.rows(0, len(rows.offsets) - 1)
            room *= 2


@EagerKernel
def _add_pairs(rows: Ragged, word_of: Array, table: Array, seen: Array, out: Ragged) -> bool:
    """Whether `out` had room."""
    written = 0
    for row in range(len(rows.offsets) - 1):
        count = 0
        for entry in range(rows.offsets[row], rows.offsets[row + 1]):
            if written + count >= len(out.values):
                return False
            out.values[written] = rows.values[entry]
            written += 1
            word = word_of[rows.values[entry]]
            if word < 0:
                continue
            for earlier in range(count):
                if table[seen[earlier], word] >= 0:
                    out.values[written] = table[seen[earlier], word]
                    written += 1
            seen[count] = word
            count += 1
        out.offsets[row + 1] = written
    return True
