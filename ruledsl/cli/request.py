"""What `run` or `segment` was asked for, turned into rules and a view."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import ruledsl
from ruledsl.cli.streaming.answers import Question
from ruledsl.cli.streaming.chunk_work import View

if TYPE_CHECKING:
    from ruledsl.corpus.batch import Batch
    from ruledsl.corpus.columns import Columns
    from ruledsl.corpus.reader import Survey


class Request(NamedTuple):
    rules: str
    format: str
    trace: bool
    segments: bool = False
    why_not: str | None = None
    bom: bool = False

    def question(self) -> Question:
        if self.why_not is not None:
            from ruledsl.analysis.analysed_file import AnalysedFile
            from ruledsl.analysis.explain.why_not import WhyNot

            version = AnalysedFile(self.rules)  # read once: it may be a pipe
            return Question(version.program, self.segments, WhyNot(version, self.why_not))
        rules = ruledsl.load(self.rules)
        if self.segments:
            rules.segment([])  # refuses rules that cannot, before any input is read
        return Question(rules, self.segments)

    def view(self, question: Question, roles: Columns, sample: Batch, fields: Survey) -> View:
        """A table takes its widths from `sample`, and CSV its header from `fields`."""
        if self.format == "table":
            return self._table(question, roles, sample)
        from ruledsl.cli.views.records import RecordView, added_fields
        from ruledsl.corpus.writers import CsvWriter, JsonlWriter

        added = added_fields(question, self.trace)
        writer = CsvWriter(added, fields, self.bom) if self.format == "csv" else JsonlWriter(added)
        return RecordView(writer, added)

    def _table(self, question: Question, roles: Columns, sample: Batch) -> View:
        from ruledsl.cli.views.columns import InputColumns
        from ruledsl.cli.views.screen import Screen
        from ruledsl.cli.views.segments import SegmentView
        from ruledsl.cli.views.table import TableView
        from ruledsl.cli.views.trace import Tracer, TraceView

        screen = Screen.of_stdout()
        tracer = Tracer(question.rules, screen)
        shown_apart = {roles.text, roles.features, *([roles.dialogue] if self.segments else [])}
        # A dialogue of speakers and their words alone explains itself.
        is_plain = self.segments and set().union(*sample.records) <= {*shown_apart, roles.speaker}
        columns = InputColumns(sample, shown_apart, screen, titled=not is_plain)
        if self.segments:
            return SegmentView(columns, screen, tracer if self.trace else None)
        if self.trace:
            return TraceView(tracer, columns, screen)
        return TableView(question.rules, columns, screen)
