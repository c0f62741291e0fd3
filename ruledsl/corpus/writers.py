"""Results as JSONL or CSV, after the input's own fields. A writer has no state and pickles."""

import csv
import re
from collections.abc import Collection, Iterable, Sequence
from decimal import Decimal
from itertools import compress
from types import SimpleNamespace
from typing import Any

import msgspec

from ruledsl.corpus.batch import Batch, Record
from ruledsl.corpus.reader import Survey

# Holds, as JSON, the fields that a pipe first sends after the CSV header has gone out.
OTHER_FIELDS = "other_fields"
ERROR = "error"  # why a bad row could not be read

_JSON = msgspec.json.Encoder(decimal_format="number", enc_hook=str)
_FORMULA_SIGNS = "=+-@＝＋－＠"
_FORMULA = re.compile(rf"[\t\r]|\s*[{re.escape(_FORMULA_SIGNS)}]")
_NUMBER = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?|-", re.ASCII)
# `csv` quotes a cell that has a character of its line ending. Some spreadsheets split at these.
_ROW_END = ";\t\r\n"

Values = Sequence[Sequence[object]]
Errors = Sequence[str | None] | None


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
    """Only a bad row has the field `error`."""

    def __init__(self, added: Sequence[str]) -> None:
        self.added = tuple(added)
        self._reserved = (*added, ERROR)

    def header(self) -> bytes:
        return b""

    def format(self, batch: Batch, values: Values, errors: Errors = None) -> bytes:
        """`values` has a column for each added name. `errors` are the batch's, unless given."""
        if set().union(*batch.records).isdisjoint(self._reserved):
            rows = list(map(dict.copy, batch.records))
        else:
            rows = list(map(self._renamed, batch.records))
        for name, column in zip(self.added, values, strict=True):
            for row, value in zip(rows, column, strict=True):
                row[name] = value
        errors = errors or batch.errors
        for at in compress(range(len(errors)), errors):
            rows[at][ERROR] = errors[at]
        return _JSON.encode_lines(rows)

    def _renamed(self, record: Record) -> Record:
        return dict(zip(kept_names(record, self._reserved), record.values(), strict=True))


class CsvWriter:
    """The header goes out before any bad row is known, so `error_column` must be asked for."""

    def __init__(
        self, added: Sequence[str], survey: Survey, bom: bool = False, error_column: bool = False
    ) -> None:
        self.added = (*added, *[ERROR] * error_column, *[OTHER_FIELDS] * (not survey.complete))
        self.survey = survey
        self.bom = bom
        self.error_column = error_column

    def header(self) -> bytes:
        names = [*kept_names(self.survey.columns, self.added), *self.added]
        return _csv([_cells(names)]).encode("utf_8_sig" if self.bom else "utf_8")

    def format(self, batch: Batch, values: Values, errors: Errors = None) -> bytes:
        """`values` has a column for each added name. `errors` are the batch's, unless given."""
        fields, records = self.survey.columns, batch.records
        columns = [*([record.get(name) for record in records] for name in fields), *values]
        if self.error_column:
            columns.append([error or "" for error in errors or batch.errors])
        if not self.survey.complete:
            columns.append([_others(record, fields) for record in records])
        return _csv(zip(*map(_cells, columns), strict=True)).encode()


def _csv(rows: Iterable[Sequence[str]]) -> str:
    lines: list[str] = []
    csv.writer(SimpleNamespace(write=lines.append), lineterminator=_ROW_END).writerows(rows)
    return "\n".join([*(line.removesuffix(_ROW_END) for line in lines), ""])


def _others(record: Record, fields: Collection[str]) -> Record | None:
    return {name: value for name, value in record.items() if name not in fields} or None


def _cells(column: Sequence[Any]) -> Sequence[str]:
    """A column at a time, since most have nothing that could be a formula."""
    if set(map(type, column)) != {str}:
        column = [value if type(value) is str else _as_text(value) for value in column]
    joined = "".join(column)
    if not any(sign in joined for sign in f"\t\r{_FORMULA_SIGNS}"):
        return column
    formulas = filter(_FORMULA.match, set(column))
    guarded = {cell: f"'{cell}" for cell in formulas if not _NUMBER.fullmatch(cell)}
    return list(map(guarded.get, column, column))


def _as_text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, str | int | float | Decimal):
        return str(value)
    return _JSON.encode(value).decode()
