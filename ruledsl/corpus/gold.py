"""The right tags and slots of each row, as `run` writes them or as people fill in a sheet."""

import ast
import json
import re
from collections.abc import Collection
from decimal import Decimal
from functools import partial
from typing import Any, TypeVar

from ruledsl.core.dataset import GoldSlot
from ruledsl.core.diagnostics import Diagnostic, Span
from ruledsl.corpus.batch import Batch, Faults
from ruledsl.corpus.cells import as_boundary, as_name, describe
from ruledsl.corpus.chunk import convert
from ruledsl.corpus.columns import Columns, column_named, is_column_name, missing_column
from ruledsl.corpus.options import ReadOptions

Item = TypeVar("Item")

NAMES = {"tags": ("tags", "タグ"), "slots": ("slots", "スロット")}
# A column with this share of yes and no is a tag's, and its other cells are errors. A lower share
# would catch more slips, but also take a count that is mostly 1 for a tag.
FLAG_SHARE = 0.9

_SEPARATOR = re.compile(r"[,，、;；|｜\n]")
_SPACE = re.compile(r"\s")


def gold_column(role: str, names: Collection[str], options: ReadOptions) -> str | None:
    wanted = NAMES[role] if (chosen := options.column(role)) is None else (chosen,)
    return next(filter(None, (column_named(name, names) for name in wanted)), None)


def read_tags(
    rows: Batch, names: Collection[str], columns: Columns, options: ReadOptions, faults: Faults
) -> list[list[str] | None]:
    """From one column of lists, or else from a column of yes and no for each tag."""
    if column := gold_column("tags", names, options):
        cells = (record.get(column) for record in rows.records)
        marked = any(isinstance(cell, str) and _SEPARATOR.search(cell) for cell in cells)
        read = partial(_as_tags, separator=_SEPARATOR if marked else _SPACE)
        return _filled_in(convert(rows, column, read, faults))
    if options.tags_column is None:
        others = (name for name in names if name not in columns.roles().values())
        flags = [name for name in others if not is_column_name(name) and _has_flags(rows, name)]
    else:
        flags = [column_named(name, names) or "" for name in options.tags_column.split(",")]
    if not flags or not all(flags):
        raise missing_column("tags", names, options, Span(rows.file))
    table = list(zip(*(convert(rows, name, as_boundary, faults) for name in flags), strict=True))
    return _filled_in(
        [
            None
            if set(row) == {None}
            else [name for name, has in zip(flags, row, strict=True) if has]
            for row in table
        ]
    )


def read_slots(
    rows: Batch, names: Collection[str], options: ReadOptions, faults: Faults
) -> list[list[GoldSlot] | None]:
    if not (column := gold_column("slots", names, options)):
        raise missing_column("slots", names, options, Span(rows.file))
    slots: list[list[GoldSlot] | None] = [None] * len(rows)
    for row, (record, text) in enumerate(zip(rows.records, rows.texts, strict=True)):
        try:
            if (items := _as_list(record.get(column))) is not None:
                found = (_as_slot(item, text) for item in items)
                slots[row] = sorted(found, key=lambda slot: (slot.start, slot.end))
        except ValueError as error:
            faults.setdefault(row, Diagnostic("bad-value", f'"{column}" {error}', rows.place(row)))
    return _filled_in(slots)


def _filled_in(answers: list[list[Item] | None]) -> list[list[Item] | None]:
    """An empty cell is context only if other rows say "none" outright. Otherwise it says so."""
    if [] in answers or not any(answers):
        return answers
    return [answer or [] for answer in answers]


def _has_flags(rows: Batch, column: str) -> bool:
    others: Faults = {}
    flags = len(rows) - convert(rows, column, as_boundary, others).count(None)
    return flags > 0 and flags >= FLAG_SHARE * (flags + len(others))


def _as_list(value: object) -> list[Any] | None:
    if isinstance(value, str):
        if not value.strip():
            return None
        value = _parsed(value.strip())
    if value is not None and not isinstance(value, list | tuple):
        raise ValueError(f"is {describe(value)}, not an array")
    return None if value is None else list(value)


def _parsed(cell: str) -> object:
    """JSON, or the same as Python prints it, which is how pandas saves a list."""
    for parse in (json.loads, ast.literal_eval):
        try:
            return parse(cell)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    raise ValueError(f"is {describe(cell)}, which is not JSON")


def _as_tags(value: object, separator: re.Pattern[str]) -> list[str] | None:
    if isinstance(value, int | float | Decimal):
        value = as_name(value)
    if isinstance(value, str) and value.strip() and not value.lstrip().startswith("["):
        value = separator.split(value)
    items = _as_list(value)
    return None if items is None else list(dict.fromkeys(filter(None, map(as_name, items))))


def _as_slot(item: object, text: str) -> GoldSlot:
    if not isinstance(item, dict) or not (name := as_name(item.get("name"))):
        raise ValueError('has an item that is not an object with a "name", "start" and "end"')
    start, end, value = item.get("start"), item.get("end"), item.get("value")
    if type(start) is not int or type(end) is not int:
        raise ValueError(f'has {name} without whole numbers for its "start" and "end"')
    if not 0 <= start < end <= len(text):
        raise ValueError(f"has {name} from {start} to {end}, in a text of {len(text)} characters")
    if item.get("text") not in (None, text[start:end]):
        said, found = describe(item["text"]), describe(text[start:end])
        raise ValueError(f"has {name} as {said}, but from {start} to {end} the text is {found}")
    value = float(value) if isinstance(value, Decimal) else value
    return GoldSlot(name, start, end, text[start:end], value)
