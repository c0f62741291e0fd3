"""Whole inputs in memory, grouped by dialogue, for learning and scoring."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, Literal

from ruledsl.core.dataset import Dataset
from ruledsl.core.diagnostics import Diagnostic, RuledslError, Span, UtteranceError, fault
from ruledsl.core.turn import Turn
from ruledsl.corpus.batch import Batch, Record
from ruledsl.corpus.cells import as_boundary, as_name, from_spreadsheet
from ruledsl.corpus.chunk import RecordChunk, convert
from ruledsl.corpus.columns import Columns, find_columns, missing_column
from ruledsl.corpus.options import DEFAULT_OPTIONS, ReadOptions
from ruledsl.corpus.reader import open_input

MAX_PROBLEMS = 50
IN_MEMORY = "<data>"

Need = Literal["label", "boundary"] | None


def read_dataset(
    path: str | os.PathLike[str],
    options: ReadOptions = DEFAULT_OPTIONS,
    need: Need = None,
    **settings: Any,
) -> Dataset:
    """`need` is the column that some row must have filled. Any bad row is an error.

    `settings` are fields of `ReadOptions`, such as `text_column`.
    """
    options = ReadOptions(**options._asdict() | settings)
    batches = []
    problems = 0
    with open_input(path, options) as source:
        for chunk in source.chunks():
            batches.append(chunk.parse())
            problems += len(batches[-1].problems)
            if problems > MAX_PROBLEMS:
                break
    rows = Batch.join([Batch(source.name), *batches])
    return _group(rows, source.reader.columns, options, need)


def as_dataset(data: Any, options: ReadOptions = DEFAULT_OPTIONS, need: Need = None) -> Dataset:
    """From a Dataset, a path, a pandas DataFrame or an iterable of mappings."""
    if isinstance(data, Dataset):
        return data
    if isinstance(data, str | os.PathLike):
        return read_dataset(data, options, need)
    if hasattr(data, "columns") and hasattr(data, "notna"):
        data = data.astype(object).where(data.notna(), None).to_dict("records")
    elif isinstance(data, Mapping) or not isinstance(data, Iterable):
        kind = type(data).__name__
        raise TypeError(f"data must be a path, a DataFrame or an iterable of mappings, not {kind}")
    records = [_record(row, number) for number, row in enumerate(data, 1)]
    names = dict.fromkeys(name for record in records for name in record)
    columns = find_columns(names, options, Span(IN_MEMORY)) if records else Columns()
    return _group(_MemoryChunk(IN_MEMORY, columns, records).parse(), columns, options, need)


def placed_in_data(error: UtteranceError, dataset: Dataset) -> RuledslError:
    """The same faults, at the file and line of each utterance."""
    return RuledslError(error.placed(dataset.places.__getitem__)[:MAX_PROBLEMS])


def _record(row: object, number: int) -> Record:
    if not isinstance(row, Mapping):
        message = f"the row is a {type(row).__name__}, not a mapping of column names to values"
        raise fault("bad-value", message, Span(IN_MEMORY, number))
    return {
        str(name): from_spreadsheet(value.tolist() if hasattr(value, "tolist") else value)
        for name, value in row.items()
    }


@dataclass
class _MemoryChunk(RecordChunk):
    records: list[Record]

    def rows(self) -> Batch:
        # pandas reads an empty text cell as NaN, and the utterance 123 as a number.
        for record in self.records:
            if isinstance(text := record.get(self.columns.text, ""), int | float | None):
                record[self.columns.text] = as_name(text) or ""
        return Batch(self.file, self.records, list(range(1, len(self.records) + 1)))


def _group(rows: Batch, columns: Columns, options: ReadOptions, need: Need) -> Dataset:
    # A fault in the column that the caller has no use for does not stop it.
    faults: dict[int, Diagnostic] = {}
    labels = convert(rows, columns.label, as_name, {} if need == "boundary" else faults)
    boundaries = convert(rows, columns.boundary, as_boundary, {} if need == "label" else faults)
    raise_problems(rows.without(faults).problems, rows.file)
    if need and all(value is None for value in (labels if need == "label" else boundaries)):
        _raise_unfilled(rows, getattr(columns, need), need, options)
    if True in boundaries and False not in boundaries:  # only the boundaries were marked
        boundaries = list(map(bool, boundaries))

    dialogues: dict[str, list[int]] = {}
    for row, name in enumerate(rows.dialogues):
        dialogues.setdefault(name, []).append(row)
    order = [row for members in dialogues.values() for row in members]
    turns = [Turn(turn) if isinstance(turn, str) else turn for turn in rows.turns]
    marked = any(record.get(columns.dialogue) not in (None, "") for record in rows.records)
    return Dataset(
        [turns[row] for row in order],
        [labels[row] for row in order],
        [boundaries[row] for row in order],
        [Span(rows.file, rows.lines[row]) for row in order],
        list(accumulate(map(len, dialogues.values()), initial=0))[:-1],
        list(dialogues),
        has_dialogues=marked or len(dialogues) > 1,
    )


def raise_problems(problems: list[Diagnostic], file: str) -> None:
    if len(problems) > MAX_PROBLEMS:
        message = f"stopped after {MAX_PROBLEMS} bad rows"
        problems = [*problems[:MAX_PROBLEMS], Diagnostic("too-many-errors", message, Span(file))]
    if problems:
        raise RuledslError(problems)


def _raise_unfilled(rows: Batch, column: str, role: str, options: ReadOptions) -> None:
    place = Span(rows.file)
    if not rows:
        raise fault("no-data", "there are no rows", place)
    names = dict.fromkeys(name for record in rows.records for name in record)
    if column not in names:
        raise missing_column(role, names, options, place)
    hint = f"fill it in, or name another column with --{role}-column"
    raise fault("no-data", f'the column "{column}" is empty in every row', place, hint)
