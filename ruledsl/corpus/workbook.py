"""Excel workbooks. A sheet cannot be streamed, so its size is checked before it is loaded."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import IO

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from ruledsl.corpus.cells import from_spreadsheet
from ruledsl.corpus.chunk import RecordChunk, Rows
from ruledsl.corpus.options import ReadOptions
from ruledsl.corpus.table import (
    HEAD_ROWS,
    Cells,
    Header,
    find_header,
    header_row,
    is_numbered,
    no_header,
    to_records,
)
from ruledsl.diagnostics import Span, fault

MAX_UNPACKED_BYTES = 1 << 30
MAX_CELLS = 30_000_000
CHUNK_ROWS = 4000

_FILLED_CELL = re.compile(rb' r="([A-Z]{1,7})(\d{1,10})"[^<>/]*>')


@dataclass
class SheetChunk(RecordChunk):
    table: list[Cells]
    first_line: int
    header: Header

    def rows(self) -> Rows:
        columns = [
            column if set(map(type, column)) == {str} else self._as_entered(column, at)
            for at, column in enumerate(zip(*self.table, strict=True))
        ]
        table = list(map(list, zip(*columns, strict=True)))
        lines = list(range(self.first_line, self.first_line + len(table)))
        return to_records(table, lines, self.header, self.file)

    def _as_entered(self, column: tuple[object, ...], at: int) -> tuple[object, ...]:
        """Numbers stay numbers, unless they are an utterance or a label."""
        as_text = set(self.header.fields[at : at + 1]) & {self.columns.text, self.columns.label}
        return tuple(
            cell if isinstance(cell, int | float) and not as_text else _shown(cell)
            for cell in map(from_spreadsheet, column)
        )


def _shown(cell: object) -> str:
    return str(cell).upper() if isinstance(cell, bool) else "" if cell is None else str(cell)


class WorkbookReader:
    def __init__(self, stream: io.BufferedIOBase, name: str, options: ReadOptions) -> None:
        self._name = name
        data = stream.read(MAX_UNPACKED_BYTES + 1)
        try:
            _check_size(data, name)
            self._sheet = _choose_sheet(
                CalamineWorkbook.from_filelike(io.BytesIO(data)), options, name
            )
        except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            hint = "save it from Excel as .xlsx, with no password"
            message = f"not a readable xlsx workbook: {error}"
            raise fault("bad-workbook", message, Span(name), hint) from None
        self._first_line, head = _head(self._sheet)
        lines = range(self._first_line, self._first_line + len(head))
        self._header = find_header(head, lines, options, name)
        self.columns = self._header.columns
        self.fields: tuple[str, ...] | None = self._header.fields

    def chunks(self) -> Iterator[SheetChunk]:
        line = max(self._header.line + 1, self._first_line)
        rows = islice(self._rows(), line - 1, None)
        while table := list(islice(rows, CHUNK_ROWS)):
            yield SheetChunk(self._name, self.columns, table, line, self._header)
            line += len(table)

    def _rows(self) -> Iterator[Cells]:
        """From row 1. A cell merged downwards, such as a dialogue's name, is in each row."""
        left = self._sheet.start[1] if self._sheet.start else 0
        merged: dict[int, list[tuple[int, int]]] = {}
        for (top, column), (bottom, _) in self._sheet.merged_cell_ranges or ():
            merged.setdefault(top, []).append((column - left, bottom))
        carried: dict[int, tuple[object, int]] = {}
        texts = [at for at, name in enumerate(self._header.fields) if name == self.columns.text]
        for row, cells in enumerate(self._sheet.iter_rows()):
            for column, (value, bottom) in carried.items():
                if row <= bottom:
                    cells[column] = value  # type: ignore[call-overload]
            for column, bottom in merged.get(row, ()):
                if 0 <= column < len(cells) and column not in texts and row >= self._header.line:
                    carried[column] = cells[column], bottom
            yield cells


def _head(sheet: CalamineSheet) -> tuple[int, list[Cells]]:
    if sheet.start is None:
        return 1, []
    top = sheet.start[0]
    return top + 1, list(islice(sheet.iter_rows(), top, top + HEAD_ROWS))


def _choose_sheet(book: CalamineWorkbook, options: ReadOptions, file: str) -> CalamineSheet:
    if options.sheet is not None:
        if options.sheet not in book.sheet_names:
            message = f'no sheet "{options.sheet}" among: {", ".join(book.sheet_names)}'
            raise fault("missing-sheet", message, Span(file), "name one with --sheet")
        return book.get_sheet_by_name(options.sheet)
    found, heads = [], []
    for about in book.sheets_metadata:
        if about.visible == SheetVisibleEnum.Visible:
            sheet = book.get_sheet_by_name(about.name)
            head = _head(sheet)[1]
            heads += head
            if head and (is_numbered(options) or header_row(head, options) is not None):
                found.append(sheet)
    if not found:
        raise no_header(heads, options, file)
    if len(found) > 1:
        message = f"several sheets have utterances: {', '.join(sheet.name for sheet in found)}"
        raise fault("ambiguous-sheet", message, Span(file), "choose one with --sheet")
    return found[0]


def _check_size(data: bytes, file: str) -> None:
    """A sheet takes memory for the whole rectangle out to its furthest cell."""
    too_large = f"the workbook unpacks to over {MAX_UNPACKED_BYTES >> 30} GiB"
    if len(data) > MAX_UNPACKED_BYTES:
        raise fault("too-large", too_large, Span(file), "save it as CSV")
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise fault("too-large", too_large, Span(file), "save it as CSV")
        if "xl/workbook.xml" not in archive.namelist():
            raise zipfile.BadZipFile("it is another kind of zip file")
        cells = 0
        for part in archive.infolist():
            if "worksheets/" in part.filename:
                with archive.open(part) as content:
                    cells += _extent(content)
            if cells > MAX_CELLS:
                message = f"the workbook's sheets span over {MAX_CELLS:,} cells"
                hint = "delete stray cells far from the table, or save it as CSV"
                raise fault("too-large", message, Span(file), hint)


def _extent(sheet: IO[bytes]) -> int:
    height = width = 0
    xml = b""
    while block := sheet.read(1 << 20):
        xml = xml[-200:] + block  # a tag may straddle two blocks
        if cells := _FILLED_CELL.findall(xml):
            height = max(height, int(cells[-1][1]))
            for letters in {letters for letters, _ in cells}:
                digits = (letter - ord("@") for letter in reversed(letters))
                width = max(width, sum(digit * 26**at for at, digit in enumerate(digits)))
    return height * width
