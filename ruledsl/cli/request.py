"""What `run` or `segment` was asked for, turned into rules and a view."""

from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import ruledsl
from ruledsl.batch.chunks import View
from ruledsl.batch.labeller import Labeller
from ruledsl.batch.records import RecordView, answer_fields
from ruledsl.corpus.batch import Batch
from ruledsl.corpus.columns import Columns
from ruledsl.corpus.options import ReadOptions
from ruledsl.corpus.reader import Survey


class Request(NamedTuple):
    rules: str
    paths: tuple[Path, ...]
    reading: ReadOptions
    jobs: int | None
    format: str
    trace: bool
    segments: bool = False
    why_not: str | None = None
    bom: bool = False
    now: datetime | None = None

    def labeller(self) -> Labeller:
        if self.why_not is not None:
            from ruledsl.analysis.analysed_file import AnalysedFile
            from ruledsl.analysis.explain.why_not import WhyNot

            analysed = AnalysedFile(self.rules)  # read once: it may be a pipe
            why_not = WhyNot(analysed, self.why_not)
            return Labeller(analysed.program, self.segments, why_not, self.now, self.trace)
        rules = ruledsl.load(self.rules)
        if self.segments:
            rules.segment([])  # refuses rules that cannot, before any input is read
        return Labeller(rules, self.segments, now=self.now, trace=self.trace)

    def view(self, labeller: Labeller, roles: Columns, sample: Batch, fields: Survey) -> View:
        """A table takes its widths from `sample`, and CSV its header from `fields`."""
        if self.format == "table":
            return self._table(labeller, roles, sample)
        return RecordView(labeller, self.trace, fields if self.format == "csv" else None, self.bom)

    def _table(self, labeller: Labeller, roles: Columns, sample: Batch) -> View:
        from ruledsl.cli.views.columns import InputColumns
        from ruledsl.cli.views.screen import Screen
        from ruledsl.cli.views.segments import SegmentView
        from ruledsl.cli.views.table import TableView
        from ruledsl.cli.views.trace import Tracer, TraceView

        screen = Screen.of_stdout()
        tracer = Tracer(labeller.rules, screen)
        shown_apart = {roles.text, roles.features, *([roles.dialogue] if self.segments else [])}
        # A dialogue of speakers and their words alone explains itself.
        is_plain = self.segments and set().union(*sample.records) <= {*shown_apart, roles.speaker}
        columns = InputColumns(
            sample,
            shown_apart,
            answer_fields(labeller.rules, self.segments),
            screen,
            titled=not is_plain,
        )
        if self.segments:
            return SegmentView(labeller.rules, columns, screen, tracer if self.trace else None)
        if self.trace:
            return TraceView(tracer, columns, screen)
        return TableView(labeller.rules, columns, screen)
