"""Rows that are all in memory: a caller's own, or those of a format that is parsed whole."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ruledsl.core.dataset import field_names
from ruledsl.core.diagnostics import Diagnostic, Span, fault
from ruledsl.corpus.batch import Batch, Faults, Record, writable_record
from ruledsl.corpus.cells import as_name, from_spreadsheet
from ruledsl.corpus.chunk import CHUNK_ROWS, TAIL_ROWS, Reader, RecordChunk, in_sequence
from ruledsl.corpus.columns import find_columns
from ruledsl.corpus.lines import damage, is_damaged
from ruledsl.corpus.options import ReadOptions

IN_MEMORY = "<data>"


@dataclass
class Rows:
    """What a parser has found in a file so far."""

    file: str
    records: list[Record] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    faults: Faults = field(default_factory=dict)

    def add(self, record: Record, line: int, source: str = "") -> None:
        """`source` is the text that it was made from, which may have damaged bytes."""
        if is_damaged(source):
            self.faults[len(self.records)] = damage(source, Span(self.file, line))
        self.records.append(record)
        self.lines.append(line)

    def add_bad(self, record: Record, line: int, code: str, message: str) -> None:
        self.faults[len(self.records)] = Diagnostic(code, message, Span(self.file, line))
        self.add(writable_record(record), line)


@dataclass
class MemoryChunk(RecordChunk):
    records: list[Record]
    lines: list[int]
    faults: Faults = field(default_factory=dict)

    def rows(self, faults: Faults) -> Batch:
        faults.update(self.faults)
        return Batch(self.file, self.records, self.lines)

    def tail(self) -> "MemoryChunk":
        return replace(self, records=self.records[-TAIL_ROWS:], lines=self.lines[-TAIL_ROWS:])


class MemoryReader(Reader):
    def __init__(self, rows: Rows, options: ReadOptions) -> None:
        self._rows = rows
        self.fields = tuple(field_names(rows.records))
        if self.fields:
            self.columns = find_columns(self.fields, options, Span(rows.file))
        self.has_dialogue_column = self.columns.dialogue in self.fields

    def chunks(self) -> Iterator[RecordChunk]:
        return in_sequence(map(self._chunk, range(0, len(self._rows.records), CHUNK_ROWS)), self)

    def _chunk(self, start: int) -> MemoryChunk:
        rows, stop = self._rows, start + CHUNK_ROWS
        faults = {row - start: rows.faults[row] for row in rows.faults.keys() & range(start, stop)}
        records, lines = rows.records[start:stop], rows.lines[start:stop]
        return MemoryChunk(rows.file, self.columns, records, lines, faults)


def read_mappings(mappings: Iterable[Any], options: ReadOptions) -> MemoryReader:
    records = [_record(row, number) for number, row in enumerate(mappings, 1)]
    reader = MemoryReader(Rows(IN_MEMORY, records, list(range(1, len(records) + 1))), options)
    spell_texts(records, reader.columns.text)
    return reader


def spell_texts(records: list[Record], column: str) -> None:
    """A data frame has an empty text as null or NaN, and the text 123 as a number."""
    for record in records:
        if isinstance(text := record.get(column, ""), int | float | None):
            record[column] = as_name(text) or ""


def _record(row: object, number: int) -> Record:
    if not isinstance(row, Mapping):
        message = f"the row is a {type(row).__name__}, not a mapping of column names to values"
        raise fault("bad-value", message, Span(IN_MEMORY, number))
    return {
        str(name): from_spreadsheet(value.tolist() if hasattr(value, "tolist") else value)
        for name, value in row.items()
    }
