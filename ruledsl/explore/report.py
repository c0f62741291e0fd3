"""Counting the labels, tags and topics in a log of any size."""

import os
import pickle
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ruledsl.batch.chunks import ReadReport
from ruledsl.batch.jobs import Jobs
from ruledsl.batch.labeller import Labeller
from ruledsl.batch.pipeline import Pipeline
from ruledsl.core.diagnostics import Diagnostic, Span, counted, did_you_mean, fault
from ruledsl.core.files import write_atomically
from ruledsl.corpus.batch import Record
from ruledsl.corpus.columns import column_named
from ruledsl.corpus.datasets import MAX_PROBLEMS, raise_problems
from ruledsl.corpus.options import ReadOptions
from ruledsl.corpus.reader import Input, open_input
from ruledsl.evaluation.request import require_report_path
from ruledsl.explore.counts import Counts
from ruledsl.explore.counts_coding import CodingView
from ruledsl.explore.counts_log import CodedLog
from ruledsl.explore.report_tables import build_table, describe_data
from ruledsl.induce.task import Progress, quietly
from ruledsl.runtime.rules import Rules, load

SUFFIXES = (".html", ".htm", ".xlsx")
# For each code. With 30 marks a precision is known to about ±0.15, and each costs a reading.
SAMPLE_SIZE = 30


@dataclass(repr=False)
class Report:
    counts: Counts
    name: str  # of the input

    def __repr__(self) -> str:
        return f"<Report on {describe_data(self.counts)}>"

    def table(self, name: str = "summary") -> list[Record]:
        """One of `report_tables.TABLES`, as rows that `pandas.DataFrame` takes."""
        return build_table(name, self.counts)

    def save(
        self,
        path: str | os.PathLike[str],
        *,
        sample: int = SAMPLE_SIZE,
        force: bool = False,
        progress: Progress | None = None,
    ) -> None:
        """Writes a page or a workbook, by the suffix. Both quote the data.

        `sample` is the number of utterances to mark for each code. `force` replaces a workbook
        that has marks, or is no report.
        """
        path, log = Path(path), self.counts.log
        require_output(path, map(Path, {*log.files, *log.rules.sources}), force)
        if _is_workbook(path):
            from ruledsl.explore.workbook import build_workbook

            data = build_workbook(self.counts, sample, progress or quietly)
        else:
            from ruledsl.explore.report_page import build_page

            data = build_page(self.counts, self.name, progress or quietly)
        write_atomically(path, data)


def report(
    data: Any,
    rules: Rules | str | os.PathLike[str] = "fig2",
    *,
    by: str | None = None,
    jobs: int | None = 1,
    progress: Progress | None = None,
    **reading: Any,
) -> Report:
    """Count what the rules find in a file, a folder, a list of files, a DataFrame or mappings.

    `by` names a column to cross the counts with. `jobs` is the number of processes; None chooses
    it by the input's size. `reading` takes the options of `read_dataset`. Bad rows are an error.
    """
    problems: list[Diagnostic] = []

    def on_read(read: ReadReport) -> None:
        problems.extend(read.problems)
        if len(problems) > MAX_PROBLEMS:
            raise_problems(problems, problems[0].span.file)

    loaded = rules if isinstance(rules, Rules) else load(rules)
    made = count_input(data, loaded, ReadOptions(**reading), by, jobs, on_read, progress or quietly)
    raise_problems(problems, made.name)
    return made


def count_input(
    data: Any,
    rules: Rules,
    reading: ReadOptions,
    by: str | None,
    jobs: int | None,
    on_read: Callable[[ReadReport], None],
    progress: Progress,
) -> Report:
    """Bad rows go to `on_read`, and are not counted."""
    labeller, rows = Labeller(rules), 0
    # Counts by dialogue need the dialogues, whatever the rules need.
    reading = reading._replace(expect_speakers=True, fields=tuple(rules.fields))
    with open_input(data, reading) as source, Jobs(jobs, source) as workers:

        def advance(read: ReadReport) -> None:
            nonlocal rows
            rows += read.rows
            on_read(read)
            progress(counted(rows, "row"), source.position, source.size)

        by = None if by is None else _find_column(by, source)
        outputs = Pipeline(labeller, CodingView(rules, by), workers.map, advance).run(source)
        log = CodedLog(rules, map(pickle.loads, filter(None, outputs)))
    if not len(log):
        raise fault("no-data", "there are no rows to count", Span(source.name))
    if by is not None:
        _require_column(by, list(log.fields), source)
    return Report(Counts(log, by), source.name)


def _find_column(wanted: str, source: Input) -> str:
    """By its name, or by its role: `speaker` finds 話者."""
    reader = source.reader
    found = column_named(wanted, reader.fields) or reader.columns.roles().get(wanted, wanted)
    if reader.fields and not reader.more_fields:
        _require_column(found, list(reader.fields), source)
    return found


def _require_column(name: str, fields: list[str], source: Input) -> None:
    if name not in fields:
        message = f'no column "{name}" among: {", ".join(fields)}'
        raise fault("missing-column", message, Span(source.name), did_you_mean(name, fields))


def _is_workbook(path: Path) -> bool:
    return path.suffix.lower() == ".xlsx"


def require_output(path: Path, inputs: Iterable[Path], force: bool = False) -> None:
    """A report replaces an earlier one, but not an input, nor the marks that someone has made."""
    if path.suffix.lower() not in SUFFIXES:
        hint = "end its name in .html for a page, or in .xlsx for a workbook"
        raise fault("bad-output", "this is no kind of report", Span(str(path)), hint)
    require_report_path(path, inputs, SUFFIXES)
    if _is_workbook(path) and not force and path.exists() and path.stat().st_size:
        from ruledsl.evaluation.marked_sample import MARK, read_sample

        if (sample := read_sample(path)) is None or any(row[MARK] for row in sample.values()):
            what = "is no report" if sample is None else "has marks in its sample"
            hint = "name another file, or replace it with --force"
            raise fault("bad-output", f"this workbook {what}", Span(str(path)), hint)
