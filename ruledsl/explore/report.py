"""Counting the labels, tags and topics in a log of any size."""

import os
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ruledsl.analysis.lint.speakers import unknown_speaker
from ruledsl.core.diagnostics import Diagnostic, Span, fault
from ruledsl.core.dialogue import speaker_key
from ruledsl.core.files import write_atomically
from ruledsl.corpus.batch import Record
from ruledsl.corpus.notices import warn
from ruledsl.evaluation.request import require_report_path
from ruledsl.explore.arguments import AnyRules, as_rules
from ruledsl.explore.counts import Counts
from ruledsl.explore.counts_coding import CodingView, SpeakerReadingLabeller
from ruledsl.explore.counts_log import CodedLog
from ruledsl.explore.reading import Reading, open_log, strict_reading, warnings_kept
from ruledsl.explore.report_tables import build_table, describe_data
from ruledsl.induce.task import Progress, quietly
from ruledsl.runtime.rules import Rules

SUFFIXES = (".html", ".htm", ".xlsx")
# For each code. With 30 marks a precision is known to about ±0.15, and each costs a reading.
SAMPLE_SIZE = 30
TIMES = ("start", "end")  # the fields of a transcript, which is a dialogue even with no speakers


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
    rules: AnyRules = "fig2",
    *,
    by: str | None = None,
    one_dialogue: bool = False,
    jobs: int | None = 1,
    progress: Progress | None = None,
    **reading: Any,
) -> Report:
    """Count what the rules find in a file, a folder, a list of files, a DataFrame or mappings.

    `by` names a column to cross the counts with. `one_dialogue` lets topics last through rows that
    look like a list. `jobs` is the number of processes; None chooses it by the input's size.
    `reading` takes the options of `read_dataset`. Bad rows are an error.
    """
    with strict_reading(jobs, progress, **reading) as strictly:
        return count_codes(data, strictly, as_rules(rules), by, one_dialogue)


def count_codes(
    data: Any, reading: Reading, rules: Rules, by: str | None, one_dialogue: bool = False
) -> Report:
    """Bad rows go to `reading.on_read`, and are not counted. Warnings are issued, and kept."""

    def are_dialogue(fields: Collection[str]) -> bool:
        is_named = log.source.reader.columns.dialogue in fields
        return one_dialogue or is_named or all(time in fields for time in TIMES)

    with warnings_kept() as warnings, open_log(data, reading, rules) as log:
        by = None if by is None else log.find_column(by)
        parts = log.labelled(SpeakerReadingLabeller(rules), CodingView(rules, by))
        coded = CodedLog(rules, parts, are_dialogue)
    if not len(coded):
        raise fault("no-data", "there are no rows to count", Span(log.source.name))
    if by is not None:
        log.require_column(by, coded.fields)
    for each in _warnings(coded):
        warn(each.code, each.message, Span(log.source.name), each.hint)
        warnings.append(each)
    return Report(Counts(coded, by, warnings), log.source.name)


def _warnings(log: CodedLog) -> Iterator[Diagnostic]:
    if log.topics_cut_short:
        message = "the rows look like a list, not a dialogue, so no topic lasts into the next row"
        hint = "if they are dialogues, name their column with --dialogue-column, or give "
        yield Diagnostic("rows-alone", message, hint=f"{hint}--one-dialogue", severity="warning")
    heard = set(map(speaker_key, log.speakers))
    for name in sorted(log.rules.speakers):
        if speaker_key(name) not in heard:
            yield unknown_speaker(name, heard=list(log.speakers))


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
