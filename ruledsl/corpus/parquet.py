"""Parquet, through pyarrow, which is large and so comes with the extra `parquet`."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from ruledsl.core.diagnostics import Span, fault
from ruledsl.core.extras import require_extra
from ruledsl.corpus.batch import Batch, Faults
from ruledsl.corpus.cells import from_spreadsheet
from ruledsl.corpus.chunk import CHUNK_ROWS, TAIL_ROWS, Reader, RecordChunk, in_sequence
from ruledsl.corpus.columns import find_columns
from ruledsl.corpus.lines import can_seek
from ruledsl.corpus.memory import spell_texts
from ruledsl.corpus.options import ReadOptions
from ruledsl.corpus.table import distinct_names


@contextmanager
def _reading(file: str) -> Iterator[None]:
    require_extra("parquet", "pyarrow", span=Span(file))
    import pyarrow

    try:
        yield
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        raise fault("bad-parquet", f"not a readable Parquet file: {error}", Span(file)) from None


@dataclass
class ParquetChunk(RecordChunk):
    table: Any  # a pyarrow.RecordBatch
    first_row: int

    def rows(self, faults: Faults) -> Batch:
        with _reading(self.file):
            columns = list(map(_cells, self.table.columns))
        names = distinct_names(self.table.schema.names)
        records = [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]
        spell_texts(records, self.columns.text)
        return Batch(self.file, records, list(range(self.first_row, self.first_row + len(records))))

    def tail(self) -> "ParquetChunk":
        return replace(self, table=self.table[-TAIL_ROWS:])


def _cells(column: Any) -> list[Any]:
    from pyarrow import types

    cells: list[Any] = column.to_pylist()
    if types.is_temporal(column.type):
        return [None if cell is None else str(cell) for cell in cells]
    if bytes in map(type, cells):  # Hive and Impala write text without marking it as such
        return list(map(_decoded, cells))
    return list(map(from_spreadsheet, cells)) if types.is_floating(column.type) else cells


def _decoded(cell: bytes | None) -> str | bytes | None:
    try:
        return None if cell is None else cell.decode()
    except UnicodeDecodeError:
        return cell


class ParquetReader(Reader):
    def __init__(self, stream: io.BufferedIOBase, name: str, options: ReadOptions) -> None:
        self._name = name
        with _reading(name):
            from pyarrow.parquet import ParquetFile

            # The index is at the file's end.
            self._file = ParquetFile(stream if can_seek(stream) else io.BytesIO(stream.read()))
            names = self._file.schema_arrow.names
        self.fields, self.columns = distinct_names(names), find_columns(names, options, Span(name))
        self.has_dialogue_column = self.columns.dialogue in self.fields

    def chunks(self) -> Iterator[RecordChunk]:
        return in_sequence(self._chunks(), self)

    def _chunks(self) -> Iterator[ParquetChunk]:
        row = 1
        with _reading(self._name):
            for table in self._file.iter_batches(CHUNK_ROWS, use_threads=False):
                yield ParquetChunk(self._name, self.columns, table, row)
                row += len(table)
