"""Tables as an Excel workbook, within Excel's limits. Text is never a formula or a link."""

from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import msgspec
from rich.cells import cell_len
from rustpy_xlsxwriter import Format, write_worksheets

from ruledsl.core.diagnostics import fault
from ruledsl.corpus.batch import Record
from ruledsl.induce.task import Progress

# Excel's limits. A cell's is in UTF-16 units, and the first row is the header.
MOST_ROWS, MOST_COLUMNS, LONGEST_CELL, MOST_DIGITS = 1_048_575, 16_384, 32_767, 15
CUT_SHORT = "… (cut short: too long for a cell)"

MEASURED_ROWS = 200  # for the columns' widths
WIDEST = 70
FILTER_BUTTON = 4  # the width that it takes from a heading
PROGRESS_EVERY = 10_000
NUMBER_FORMATS = {
    **dict.fromkeys(["utterance_share", "dialogue_share"], "0.0%"),
    **dict.fromkeys(["utterance_jaccard", "dialogue_jaccard"], "0.000"),
}


class Sheet(NamedTuple):
    """Every record has the same fields, in the same order. A sheet with none is left out."""

    name: str
    records: Iterable[Record]
    size: int
    is_storable: bool = False  # its columns have been through `storable`
    frozen: int = 0  # columns that stay in view
    layout: Mapping[str, Any] = {}  # more options of `write_worksheets`, for this sheet


def write_workbook(sheets: list[Sheet], progress: Progress) -> bytes:
    """Rows past a sheet's limit go on in `NAME 2`, `NAME 3` and so on."""
    total, done = sum(sheet.size for sheet in sheets), 0

    def counted(records: Iterable[Record]) -> Iterator[Record]:
        nonlocal done
        for record in records:
            if done % PROGRESS_EVERY == 0:
                progress("Writing the workbook", done, total)
            done += 1
            yield record
        progress("Compressing the workbook", 0, None)

    parts: list[tuple[str, Any]] = []
    settings: dict[str, Any] = {}
    for sheet in (sheet for sheet in sheets if sheet.size):
        records = iter(sheet.records)
        if not sheet.is_storable:
            records = ({field: _cell(value) for field, value in each.items()} for each in records)
        head = list(islice(records, MEASURED_ROWS))
        records, layout = chain(head, records), _layout(sheet, head)
        for number, _ in enumerate(range(0, sheet.size, MOST_ROWS), 1):
            name = f"{sheet.name} {number}" if number > 1 else sheet.name
            parts.append((name, counted(islice(records, MOST_ROWS))))
            for setting, value in layout.items():
                settings.setdefault(setting, {})[name] = value
    with TemporaryDirectory() as folder:  # given a buffer, the library makes copies of it
        write_worksheets(parts, draft := Path(folder) / "report.xlsx", **settings)
        return draft.read_bytes()


def _layout(sheet: Sheet, head: list[Record]) -> dict[str, Any]:
    if len(header := head[0]) > MOST_COLUMNS:
        message = (
            f"the sheet {sheet.name} needs {len(header):,} columns, and Excel has {MOST_COLUMNS:,}"
        )
        raise fault("too-many-columns", message, hint="write the page, or JSONL")

    def width(field: str) -> float:
        cells = (record[field] for record in head if not isinstance(record[field], float | None))
        longest = max((cell_len(str(cell)[:WIDEST]) for cell in cells), default=0)
        return min(max(longest + 2, cell_len(field) + FILTER_BUTTON), WIDEST)

    return {
        "header_format": Format().set_bold().set_background_color("#E8EDF7"),
        "freeze_panes": {"row": 1, "col": sheet.frozen},
        "autofilter": True,
        "column_widths": list(map(width, header)),
        "column_formats": {
            field: Format().set_num_format(NUMBER_FORMATS[field])
            for field in header.keys() & NUMBER_FORMATS
            if isinstance(header[field], float)
        },
        **sheet.layout,
    }


def storable(column: list[Any]) -> list[Any]:
    """A column at a time, since most have nothing to change."""
    if set(map(type, column)) == {str} and max(map(len, column)) < LONGEST_CELL // 2:
        return column
    return list(map(_cell, column))


def _cell(value: object) -> object:
    """A number that Excel would round, such as a long id, becomes text."""
    if isinstance(value, str):
        if len(value) < LONGEST_CELL // 2:
            return value
    elif value is None or (isinstance(value, int | float) and abs(value) < 10**MOST_DIGITS):
        return value
    if isinstance(value, Decimal) and len(value.as_tuple().digits) <= MOST_DIGITS:
        return float(value)
    if isinstance(value, list | tuple | dict):
        value = msgspec.json.Encoder(decimal_format="number", enc_hook=str).encode(value).decode()
    units = (text := str(value)).encode("utf_16_le")
    if len(units) <= 2 * LONGEST_CELL:
        return text
    return units[: 2 * (LONGEST_CELL - len(CUT_SHORT))].decode("utf_16_le", "ignore") + CUT_SHORT
