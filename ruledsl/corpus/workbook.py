"""Excel workbooks. A sheet cannot be streamed, so it is held in memory."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any
from xml.etree.ElementTree import ParseError

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetVisibleEnum,
)

from ruledsl.core.diagnostics import Span, fault
from ruledsl.corpus.batch import Batch, Faults
from ruledsl.corpus.cells import from_spreadsheet
from ruledsl.corpus.chunk import CHUNK_ROWS, TAIL_ROWS, RecordChunk
from ruledsl.corpus.options import ReadOptions
from ruledsl.corpus.table import (
    HEAD_ROWS,
    Cells,
    Header,
    TableReader,
    header_row,
    is_numbered,
    no_header,
    to_records,
)
from ruledsl.corpus.workbook_scan import MAX_UNPACKED_BYTES, scan

# What zipfile, the XML parser and calamine raise for a damaged file.
_DAMAGE = (
    CalamineError,
    zipfile.BadZipFile,
    zlib.error,
    ParseError,
    EOFError,
    LookupError,
    OSError,
    RuntimeError,
    ValueError,
)


@dataclass
class SheetChunk(RecordChunk):
    table: list[Cells]
    first_line: int
    header: Header

    def rows(self, faults: Faults) -> Batch:
        columns = [
            column if set(map(type, column)) == {str} else self._as_entered(column, at)
            for at, column in enumerate(zip(*self.table, strict=True))
        ]
        table = list(map(list, zip(*columns, strict=True)))
        lines = list(range(self.first_line, self.first_line + len(table)))
        return to_records(table, lines, self.header, self.file, faults)

    def tail(self) -> "SheetChunk":
        return replace(self, table=self.table[-TAIL_ROWS:])

    def _as_entered(self, column: tuple[object, ...], at: int) -> tuple[object, ...]:
        """Numbers stay numbers, unless they are an utterance or a label."""
        as_text = set(self.header.fields[at : at + 1]) & {self.columns.text, self.columns.label}
        return tuple(
            cell if isinstance(cell, int | float) and not as_text else _as_text(cell)
            for cell in map(from_spreadsheet, column)
        )


def _as_text(cell: object) -> str:
    return str(cell).upper() if isinstance(cell, bool) else "" if cell is None else str(cell)


class WorkbookReader(TableReader):
    def __init__(self, stream: io.BufferedIOBase, name: str, options: ReadOptions) -> None:
        self._name = name
        data = stream.read(MAX_UNPACKED_BYTES + 1)
        try:
            formulas = scan(data, name)
            book = CalamineWorkbook.from_filelike(io.BytesIO(data))
            self._sheet = _choose_sheet(book, options, name)
        except _DAMAGE as error:
            hint = "save it from Excel as .xlsx, with no password"
            message = f"not a readable xlsx workbook: {error}"
            raise fault("bad-workbook", message, Span(name), hint) from None
        self._formulas = formulas.get(self._sheet.name, {})
        self._top, self._left = self._sheet.start or (0, 0)
        head = _head(self._sheet)
        lines = range(self._top + 1, self._top + 1 + len(head))
        super().__init__(head, lines, options, name)

    def _chunks(self) -> Iterator[SheetChunk]:
        line = max(self._header.line, self._top) + 1
        rows = islice(self._rows(), line - 1, None)
        while table := list(islice(rows, CHUNK_ROWS)):
            yield SheetChunk(self._name, self.columns, table, line, self._header)
            line += len(table)

    def _rows(self) -> Iterator[Cells]:
        """From row 1. A cell merged downwards, such as a dialogue's name, is in each row."""
        merged = self._merged_downwards()
        carried: dict[int, tuple[Any, int]] = {}
        rows: Iterator[Cells] = self._sheet.iter_rows(preserve_errors=True)
        for row, cells in enumerate(rows):
            if CellError in map(type, cells):
                cells = [cell.value if isinstance(cell, CellError) else cell for cell in cells]
            for column, text in self._formulas.get(row, {}).items():
                if 0 <= column - self._left < len(cells):
                    cells[column - self._left] = text
            for column, (value, bottom) in carried.items():
                if row <= bottom:
                    cells[column] = value
            for column, bottom in merged.get(row, ()):
                carried[column] = cells[column], bottom
            yield cells

    def _merged_downwards(self) -> dict[int, list[tuple[int, int]]]:
        """By first row, the column and the last row. An utterance is not said twice."""
        columns = {at for at, name in enumerate(self.fields) if name != self.columns.text}
        merged: dict[int, list[tuple[int, int]]] = {}
        for (top, column), (bottom, _) in self._sheet.merged_cell_ranges or ():
            if top >= max(self._header.line, self._top) and column - self._left in columns:
                merged.setdefault(top, []).append((column - self._left, bottom))
        return merged


def _head(sheet: CalamineSheet) -> list[Cells]:
    if sheet.start is None:
        return []
    return list(islice(sheet.iter_rows(), sheet.start[0], sheet.start[0] + HEAD_ROWS))


def _choose_sheet(book: CalamineWorkbook, options: ReadOptions, file: str) -> CalamineSheet:
    if options.sheet is not None:
        if options.sheet not in book.sheet_names:
            message = f'no sheet "{options.sheet}" among: {", ".join(book.sheet_names)}'
            raise fault("missing-sheet", message, Span(file), "name one with --sheet")
        return book.get_sheet_by_name(options.sheet, load_merged_cells=True)
    found, heads = [], []
    for about in book.sheets_metadata:
        if about.visible == SheetVisibleEnum.Visible:
            sheet = book.get_sheet_by_name(about.name, load_merged_cells=True)
            heads += (head := _head(sheet))
            if head and (is_numbered(options) or header_row(head, options) is not None):
                found.append(sheet)
    if not found:
        raise no_header(heads, options, file)
    if len(found) > 1:
        message = f"several sheets have utterances: {', '.join(sheet.name for sheet in found)}"
        raise fault("ambiguous-sheet", message, Span(file), "choose one with --sheet")
    return found[0]
