"""What each row sees of the other utterances of its dialogue, as the context clauses do."""

from typing import Literal

import numpy as np
from scipy.sparse import csc_array, csr_array

from ruledsl.core.arrays import Array
from ruledsl.core.dataset import Dataset
from ruledsl.induce.candidates.matrices import presence

# "first" is here and in no earlier utterance.
Scope = Literal["prev", "next", "prev-turn", "earlier", "first"]


def in_scope(matrix: csr_array, dataset: Dataset, scope: Scope) -> csr_array:
    """From what each of the dataset's rows has, to what it has in that scope."""
    rows = np.arange(len(dataset))
    dialogue = dialogue_numbers(dataset)
    if scope in ("prev", "next"):
        neighbour = (rows + (1 if scope == "next" else -1)).clip(0, len(rows) - 1)
        exists = (dialogue[neighbour] == dialogue) & (neighbour != rows)
        return _gather(matrix, neighbour, exists)
    if scope == "prev-turn":
        return _in_previous_turn(matrix, dataset)

    by_column = matrix.tocsc().tocoo()
    row, column = by_column.row, by_column.col
    is_first = (np.diff(column, prepend=-1) != 0) | (np.diff(dialogue[row], prepend=-1) != 0)
    row, column = row[is_first], column[is_first]
    if scope == "first":
        return csr_array((np.ones(len(row), np.float32), (row, column)), matrix.shape)
    ends = np.array([*dataset.starts[1:], len(dataset)])
    later = ends[dialogue[row]] - row - 1
    offsets = np.append(0, np.cumsum(later))
    seen_by = np.repeat((row + 1 - offsets[:-1]).astype(np.int32), later)
    seen_by += np.arange(len(seen_by), dtype=np.int32)
    column_offsets = offsets[np.searchsorted(column, np.arange(matrix.shape[1] + 1))]
    entries = (np.ones(len(seen_by), np.float32), seen_by, column_offsets.astype(np.int32))
    return csc_array(entries, matrix.shape).tocsr()


def dialogue_numbers(dataset: Dataset) -> Array:
    return np.searchsorted(dataset.starts, np.arange(len(dataset)), side="right") - 1


def speaker_numbers(dataset: Dataset) -> tuple[list[str], Array]:
    """The speakers' names, and each row's index into them: -1 where it is unknown."""
    names = sorted({turn.speaker for turn in dataset.turns if turn.speaker is not None})
    numbers = {None: -1} | {name: number for number, name in enumerate(names)}
    return names, np.array([numbers[turn.speaker] for turn in dataset.turns])


def has_new_speaker(dataset: Dataset) -> Array:
    _, speaker = speaker_numbers(dataset)
    last = np.roll(speaker, 1)
    last[dataset.starts] = -1
    changed: Array = (speaker >= 0) & (last >= 0) & (speaker != last)
    return changed


def _in_previous_turn(matrix: csr_array, dataset: Dataset) -> csr_array:
    _, speaker = speaker_numbers(dataset)
    opens_run = speaker != np.roll(speaker, 1)
    opens_run[dataset.starts] = True
    run = np.cumsum(opens_run) - 1
    runs = csr_array((np.ones(len(run), np.float32), (run, np.arange(len(run))))) @ presence(matrix)
    return _gather(runs, run - 1, has_new_speaker(dataset)[opens_run][run])


def _gather(matrix: csr_array, sources: Array, exists: Array) -> csr_array:
    found = matrix[sources[exists]]
    offsets = found.indptr[np.append(0, np.cumsum(exists))]
    shape = (len(sources), matrix.shape[1])
    return presence(csr_array((found.data, found.indices, offsets), shape))
