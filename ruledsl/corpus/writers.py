"""Results as JSONL or CSV, after the input's own fields. A writer has no state and pickles."""

import re
from collections.abc import Collection, Sequence
from decimal import Decimal
from typing import Any

import msgspec

from ruledsl.corpus.batch import Batch, Record
from ruledsl.corpus.reader import Survey

# Holds, as JSON, the fields that a pipe first sends after the CSV header has gone out.
OTHER_FIELDS = "other_fields"

_JSON = msgspec.json.Encoder(decimal_format="number", enc_hook=str)
_FORMULA_SIGNS = "=+-@＝＋－＠"
_FORMULA = re.compile(rf"[\t\r]|\s*[{re.escape(_FORMULA_SIGNS)}]")
_NUMBER = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?|-", re.ASCII)
_NEEDS_QUOTES = re.compile(r'[",\n\r;\t]')
_NEEDS_CARE = f'",\n\r;\t{_FORMULA_SIGNS}'

Values = Sequence[Sequence[object]]


def kept_names(fields: Collection[str], added: Collection[str]) -> list[str]:
    """The output's name for each input field: `input_NAME` where it clashes, until it is free."""
    names = []
    for name in fields:
        if name in added:
            while name in added or name in fields:
                name = f"input_{name}"
        names.append(name)
    return names


class JsonlWriter:
    def __init__(self, added: Sequence[str]) -> None:
        self.added = tuple(added)

    def header(self) -> bytes:
        return b""

    def format(self, batch: Batch, values: Values) -> bytes:
        """`values` has a column for each added name."""
        if set().union(*batch.records).isdisjoint(self.added):
            rows = list(map(dict.copy, batch.records))
        else:
            rows = list(map(self._renamed, batch.records))
        for name, column in zip(self.added, values, strict=True):
            for row, value in zip(rows, column, strict=True):
                row[name] = value
        return _JSON.encode_lines(rows)

    def _renamed(self, record: Record) -> Record:
        return dict(zip(kept_names(record, self.added), record.values(), strict=True))


class CsvWriter:
    def __init__(self, added: Sequence[str], survey: Survey, bom: bool = False) -> None:
        self.added = tuple(added) if survey.complete else (*added, OTHER_FIELDS)
        self.survey = survey
        self.bom = bom

    def header(self) -> bytes:
        names = [*kept_names(self.survey.columns, self.added), *self.added]
        return (",".join(_cells(names)) + "\n").encode("utf_8_sig" if self.bom else "utf_8")

    def format(self, batch: Batch, values: Values) -> bytes:
        """`values` has a column for each added name."""
        fields, records = self.survey.columns, batch.records
        columns = [*([record.get(name) for record in records] for name in fields), *values]
        if not self.survey.complete:
            columns.append([_others(record, fields) for record in records])
        lines = map(",".join, zip(*map(_cells, columns), strict=True))
        return "\n".join([*lines, ""]).encode()


def _others(record: Record, fields: Collection[str]) -> Record | None:
    return {name: value for name, value in record.items() if name not in fields} or None


def _cells(column: Sequence[Any]) -> Sequence[str]:
    """A column at a time, since most have nothing to escape: several times `csv`'s speed."""
    if set(map(type, column)) != {str}:
        column = [value if type(value) is str else _as_text(value) for value in column]
    joined = "".join(column)
    present = "".join(sign for sign in _NEEDS_CARE if sign in joined)
    if not present:
        return column
    needs_care = re.compile(f"[{re.escape(present)}]").search
    escaped = {cell: _escape(cell) for cell in filter(needs_care, set(column))}
    return list(map(escaped.get, column, column))


def _as_text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, str | int | float | Decimal):
        return str(value)
    return _JSON.encode(value).decode()


def _escape(cell: str) -> str:
    if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell):
        cell = f"'{cell}"  # a spreadsheet would run it
    return '"' + cell.replace('"', '""') + '"' if _NEEDS_QUOTES.search(cell) else cell
