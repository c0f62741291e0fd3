"""Each code's precision, from the sample in `report`'s workbook once someone has marked it."""

import os
from pathlib import Path
from typing import Any
from unicodedata import normalize

from python_calamine import CalamineError, CalamineWorkbook

from ruledsl.core.diagnostics import Diagnostic, Span, fault
from ruledsl.core.fields import field_text
from ruledsl.corpus.cells import describe
from ruledsl.corpus.datasets import raise_problems

SHEET, MARK = "sample", "○/×"
RIGHT, WRONG = "○", "×"
# What keyboards and input methods give for the two marks.
MARKS = {
    **dict.fromkeys([*"○〇◯⭕o1y", "yes", "true"], True),
    **dict.fromkeys([*"×✕✖✗☓❌x0n", "no", "false"], False),
}
_EMOJI_STYLE = "\ufe0f"


def read_sample(path: str | os.PathLike[str]) -> dict[int, dict[str, str]] | None:
    """The sample's rows by their number in the sheet, or None if the file has no sample."""
    if Path(path).suffix.lower() != ".xlsx":
        return None
    try:
        with CalamineWorkbook.from_path(os.fspath(path)) as book:
            sheet = book.get_sheet_by_name(SHEET, load_merged_cells=False)
            cells = sheet.to_python(skip_empty_area=False)
    except (CalamineError, OSError):
        return None
    table = [list(map(field_text, row)) for row in cells]
    for line, header in enumerate(table, 1):
        if {"kind", "name", MARK} <= set(header):
            rows = enumerate(table[line:], line + 1)
            return {n: dict(zip(header, row, strict=True)) for n, row in rows if any(row)}
    return None


def evaluate_sample(path: str | os.PathLike[str]) -> list[dict[str, Any]]:
    """A row for each label, tag and topic in the sample. Unmarked utterances do not count."""
    from ruledsl.evaluation.label_scores import wilson_interval  # slow to import

    file = os.fspath(path)
    if (rows := read_sample(path)) is None:
        hint = "`ruledsl report -o FILE.xlsx` writes one"
        raise fault("no-sample", "this is not a workbook with a sample to mark", Span(file), hint)
    marks = _marks_by_code(rows, file)
    if all(mark is None for own in marks.values() for mark in own):
        hint = f'put {RIGHT} or {WRONG} in the column "{MARK}" of the sheet "{SHEET}", and save it'
        raise fault("no-examples", "no row of the sample is marked", Span(file), hint)
    records = []
    for (kind, name), own in marks.items():
        right, marked = own.count(True), len(own) - own.count(None)
        low, high = wilson_interval(right, marked) if marked else (None, None)
        records.append(
            {"kind": kind, "name": name, "precision": right / marked if marked else None}
            | {"low": low, "high": high, "right": right, "marked": marked, "sampled": len(own)}
        )
    return records


def _marks_by_code(
    rows: dict[int, dict[str, str]], file: str
) -> dict[tuple[str, str], list[bool | None]]:
    marks: dict[tuple[str, str], list[bool | None]] = {}
    problems = []
    for line, row in rows.items():
        mark = normalize("NFKC", row[MARK]).replace(_EMOJI_STYLE, "").strip().casefold()
        if mark and mark not in MARKS:
            message = f'"{MARK}" is {describe(row[MARK])}, not {RIGHT}, {WRONG} or empty'
            problems.append(Diagnostic("bad-value", message, Span(file, line)))
        elif row["kind"] and row["name"]:
            marks.setdefault((row["kind"], row["name"]), []).append(MARKS.get(mark))
        elif mark:
            message = "the row is marked, but its kind or name is empty"
            problems.append(Diagnostic("bad-value", message, Span(file, line)))
    raise_problems(problems, file)
    return marks
