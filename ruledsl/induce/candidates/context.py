"""From what each row has, to what it has in a scope. `core.dialogue` says what a scope sees."""

from typing import Literal

import numpy as np
from scipy.sparse import csc_array, csr_array

from ruledsl.core.arrays import int32
from ruledsl.core.dialogue import scope_ranges
from ruledsl.induce.candidates.matrices import count_matrix, presence
from ruledsl.induce.task import Task

# The language's scopes, and two that are written with them: "prev-2" is two utterances back,
# where the same speaker usually spoke, and "first" is here and in no earlier utterance.
Scope = Literal["self", "prev", "next", "prev-turn", "earlier", "prev-2", "first"]


def in_scope(matrix: csr_array, task: Task, scope: Scope) -> csr_array:
    """`matrix` has all the dataset's rows. So has the result, with 1 for each column in scope."""
    if scope == "self":
        return presence(matrix)
    if scope == "prev-2":
        return in_scope(in_scope(matrix, task, "prev"), task, "prev")
    starts, stops = scope_ranges(task.dialogue_table, "earlier" if scope == "first" else scope)
    sees = starts < stops
    if scope in ("prev", "next"):  # one row at most, which is quicker to select
        selection = count_matrix(int32(np.append(0, np.cumsum(sees))), starts[sees], len(starts))
        return presence(selection @ matrix)

    entries = matrix.tocsc().tocoo()
    follows = np.flatnonzero(np.diff(entries.col) == 0) + 1  # an entry of the same column
    if scope == "first":
        entries.data[follows] *= entries.row[follows - 1] < starts[entries.row[follows]]
        entries.eliminate_zeros()
        return presence(entries.tocsr())

    # The ranges only move forward, so the rows that see a given row are a run of `viewers`.
    viewers, rows = np.flatnonzero(sees), np.arange(len(starts))
    low = np.searchsorted(stops[viewers], rows, "right")[entries.row]
    high = np.searchsorted(starts[viewers], rows, "right")[entries.row]
    low[follows] = np.maximum(low[follows], high[follows - 1])  # so that no row is listed twice
    offsets = np.append(0, np.cumsum(high - low))
    seen_by = np.repeat((low - offsets[:-1]).astype(np.int32), high - low)
    seen_by += np.arange(len(seen_by), dtype=np.int32)
    by_column = offsets[np.searchsorted(entries.col, np.arange(matrix.shape[1] + 1))]
    found = (np.ones(len(seen_by), np.float32), int32(viewers)[seen_by], int32(by_column))
    return csc_array(found, matrix.shape).tocsr()
