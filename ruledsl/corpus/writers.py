"""Results as JSONL or CSV, after the input's own fields. A writer has no state and pickles."""

import csv
import re
from collections.abc import Collection, Iterable, Sequence
from decimal import Decimal
from types import SimpleNamespace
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
# `csv` quotes a cell that has a character of its line ending. Some spreadsheets split at these.
_ROW_END = ";\t\r\n"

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
        return _csv([_cells(names)]).encode("utf_8_sig" if self.bom else "utf_8")

    def format(self, batch: Batch, values: Values) -> bytes:
        """`values` has a column for each added name."""
        fields, records = self.survey.columns, batch.records
        columns = [*([record.get(name) for record in records] for name in fields), *values]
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
