"""The sheets of a report's workbook."""

from collections.abc import Iterator
from itertools import repeat

import numpy as np
from rustpy_xlsxwriter import Format

from ruledsl.analysis.naming import shown
from ruledsl.core.arrays import Array
from ruledsl.corpus.batch import Record
from ruledsl.corpus.writers import kept_names
from ruledsl.evaluation.marked_sample import MARK, RIGHT, SHEET, WRONG
from ruledsl.explore import report_tables as tables
from ruledsl.explore.counts import Counts
from ruledsl.explore.counts_coding import KINDS, Code
from ruledsl.explore.workbook_writer import Sheet, storable, write_workbook
from ruledsl.induce.task import Progress

SEED = 0
SUMMARY_LAYOUT = {"conditional_formats": {"utterances": {"type": "data_bar", "color": "#9DB9F5"}}}
WARNINGS_LAYOUT = {"column_formats": dict.fromkeys(["warning", "hint"], Format().set_text_wrap())}
HOW_TO_MARK = (
    f"Put {RIGHT} where the name fits the text, and {WRONG} where it does not. "
    "Save the workbook, and run: ruledsl eval FILE.xlsx"
)
SAMPLE_LAYOUT = {
    "data_validations": {
        MARK: {"type": "list", "values": [RIGHT, WRONG], "error_style": "warning"}
    },
    "notes": {MARK: HOW_TO_MARK},
    "column_formats": {"text": Format().set_text_wrap()},
}


def build_workbook(counts: Counts, sample: int, progress: Progress) -> bytes:
    log = counts.log
    summary = list(_summary(counts))
    warnings = [{"warning": each.message, "hint": each.hint} for each in counts.warnings]
    sheets = [
        Sheet("warnings", warnings, len(warnings), layout=WARNINGS_LAYOUT),
        Sheet("summary", summary, len(summary), layout=SUMMARY_LAYOUT),
    ]
    if counts.by:
        units = ("utterances", "dialogues") if log.has_dialogues else ("utterances",)
        cross = (record for unit in units for record in _cross(counts, unit))
        sheets.append(Sheet("cross-table", cross, len(units) * len(log.groups.values), frozen=2))
    sheets.append(Sheet("pairs", tables.pairs(counts), len(counts.pairs)))
    uncovered = list(tables.uncovered(counts))
    sheets.append(Sheet("uncovered", uncovered, len(uncovered)))
    sheets.append(Sheet("dialogues", tables.dialogues(counts), counts.total.dialogues, frozen=1))
    sheets.append(Sheet("segments", tables.segments(counts), len(counts.segments.sizes)))
    sheets.append(Sheet("utterances", _utterances(counts), len(log), is_storable=True))
    marking = list(_sample(counts, sample))
    sheets.append(Sheet(SHEET, marking, len(marking), layout=SAMPLE_LAYOUT))
    errors = ({"file": at.file, "line": at.line, "error": error} for at, error in log.errors)
    sheets.append(Sheet("errors", errors, len(log.errors)))
    return write_workbook(sheets, progress)


def _summary(counts: Counts) -> Iterator[Record]:
    """With the rows that have no code of a kind, those uncovered, and the whole."""
    for kind in KINDS:
        yield from (tables.code_record(counts, code) for code in counts.ranked(kind))
        if Code(kind, None) in counts.log.codes:
            record = tables.code_record(counts, counts.log.codes.index(Code(kind, None)))
            if record["utterances"]:
                yield record | {"kind": f"no {kind}"}
    yield (record := tables.code_record(counts, counts.uncovered))
    utterances, dialogues = counts.total
    yield dict(zip(record, ("all", None, utterances, 1.0, dialogues, 1.0), strict=True))


def _cross(counts: Counts, unit: str) -> Iterator[Record]:
    """The values go down the sheet, where there is room for any number of them."""
    codes = [*counts.named, counts.uncovered]
    own = ["counted", *kept_names([str(counts.by)], ["counted", "all"]), "all"]
    header = [*own, *tables.code_columns(counts, codes, own)]
    table, sizes = getattr(counts.cross, unit)[:, codes], getattr(counts.by_group, unit).tolist()
    groups = counts.largest_groups()
    for group, cells in zip(groups, tables.dense_rows(table[groups]), strict=True):
        row = [unit, counts.log.groups.values[group], sizes[group], *cells]
        yield dict(zip(header, row, strict=True))


def _utterances(counts: Counts) -> Iterator[Record]:
    """The input's own columns, then the answers, with a 0 or 1 for each tag."""
    log, segments = counts.log, counts.segments
    answers: dict[str, Array] = {}
    if counts.is_segmented:
        answers["segment"] = segments.numbers[segments.of_row]
    names = np.array([*(code.name for code in log.codes), None], object)
    for kind, column in (("topic", "topic"), ("label", "predicted")):
        if log.codes_of(kind):
            answers[column] = names[log.row_codes(kind)]
    place = ["file", "line"] if len(log.files) > 1 and "file" not in log.fields else ["line"]
    fields = kept_names(log.fields, [*place, *answers])
    flagged = [*counts.ranked("tag"), counts.uncovered]
    header = [*place, *fields, *answers]
    header += tables.code_columns(counts, flagged, header)
    flags = log.has[:, flagged]
    for rows, records, files in log.batches():
        columns = [
            *([files] if "file" in place else []),
            log.lines[rows].tolist(),
            *(storable([record.get(field) for record in records]) for field in log.fields),
            *(column[rows].tolist() for column in answers.values()),
            *flags[rows].toarray().T.tolist(),
        ]
        yield from map(dict, map(zip, repeat(header), zip(*columns, strict=True)))


def _sample(counts: Counts, size: int) -> Iterator[Record]:
    """Drawn at random for each code. A topic is judged by the utterances that name its segments."""
    log, segments, random = counts.log, counts.segments, np.random.default_rng(SEED)
    drawn: list[tuple[int, int]] = []
    for code in counts.named:
        rows = log.rows_with(code)
        if log.codes[code].kind == "topic":
            rows = segments.naming_rows[segments.topics == code]
        chosen = random.choice(rows, min(size, len(rows)), replace=False)
        drawn += [(code, row) for row in chosen.tolist()]
    rows = np.array([row for _, row in drawn], int)
    before = _previous_rows(log.dialogues.numbers)[rows]
    turns = log.turns(np.concatenate([rows, np.maximum(before, 0)]))
    for n, (code, row) in enumerate(drawn):
        record = log.codes[code]._asdict() | {
            MARK: None,
            "text": shown(turns[n]),
            "speaker": turns[n].speaker,
        }
        record["previous"] = shown(turns[len(rows) + n]) if before[n] >= 0 else None
        if log.has_dialogues:
            record["dialogue"] = log.dialogues.values[log.dialogues.numbers[row]]
        yield record | {"line": int(log.lines[row])}


def _previous_rows(dialogues: Array) -> Array:
    """For each row, the one before it in its dialogue, or -1."""
    order = np.argsort(dialogues, kind="stable")
    previous = np.full(len(order), -1)
    previous[order[1:]] = np.where(np.diff(dialogues[order]) == 0, order[:-1], -1)
    return previous
