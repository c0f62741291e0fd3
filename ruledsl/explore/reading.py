"""One pass over a log of any size, with its progress and its bad rows reported on the way."""

import pickle
import warnings
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple, TypeVar

from ruledsl.batch.chunks import ReadReport, View
from ruledsl.batch.jobs import Jobs
from ruledsl.batch.labeller import Labeller
from ruledsl.batch.pipeline import Pipeline
from ruledsl.core.diagnostics import Diagnostic, Span, counted, did_you_mean, fault
from ruledsl.corpus.batch import Batch
from ruledsl.corpus.chunk import Chunk
from ruledsl.corpus.columns import column_named
from ruledsl.corpus.datasets import MAX_PROBLEMS, raise_problems
from ruledsl.corpus.notices import DataWarning
from ruledsl.corpus.options import ReadOptions
from ruledsl.corpus.reader import Input, Map, open_input
from ruledsl.explore.arguments import as_data
from ruledsl.induce.task import Progress, quietly
from ruledsl.runtime.rules import Rules

Part = TypeVar("Part")


class Reading(NamedTuple):
    """How to read a log, and whom to tell. `jobs` is None to choose it by the input's size."""

    options: ReadOptions
    jobs: int | None
    on_read: Callable[[ReadReport], None]
    progress: Progress


@contextmanager
def strict_reading(
    jobs: int | None, progress: Progress | None, **options: Any
) -> Iterator[Reading]:
    """For Python callers, to whom bad rows are an error."""
    problems: list[Diagnostic] = []

    def on_read(read: ReadReport) -> None:
        problems.extend(read.problems)
        if len(problems) > MAX_PROBLEMS:
            raise_problems(problems, problems[0].span.file)

    yield Reading(ReadOptions(**options), jobs, on_read, progress or quietly)
    raise_problems(problems, "")


@contextmanager
def warnings_kept() -> Iterator[list[Diagnostic]]:
    """Those about the data. All are issued when the block ends."""
    kept: list[Diagnostic] = []
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", DataWarning)
            yield kept
    finally:
        for each in caught:
            if isinstance(each.message, DataWarning):
                kept.append(each.message.args[0])
            warnings.warn_explicit(each.message, each.category, each.filename, each.lineno)


class Log:
    def __init__(self, source: Input, map: Map, reading: Reading) -> None:
        self.source = source
        self.map = map
        self._reading = reading
        self._rows = 0

    def labelled(self, labeller: Labeller, view: View) -> Iterator[Any]:
        """What the view makes of each batch and its answers, which it gives pickled."""
        pipeline = Pipeline(labeller, view, self.map, self._advance)
        return map(pickle.loads, filter(None, pipeline.run(self.source)))

    def parts(self, work: Callable[[Batch], Part]) -> Iterator[Part]:
        """What `work`, which may run in another process, makes of each batch."""
        for report, part in self.map(partial(_work_on, work), self.source.chunks()):
            self._advance(report)
            yield part

    def find_column(self, wanted: str) -> str:
        """By its name, or by its role: `speaker` finds 話者. Later rows may yet bring it."""
        if not isinstance(wanted, str):
            raise TypeError(f"by must be the name of one column, not {wanted!r}")
        reader = self.source.reader
        found = column_named(wanted, reader.fields) or reader.columns.roles().get(wanted, wanted)
        if reader.fields and not reader.more_fields:
            self.require_column(found, reader.fields)
        return found

    def require_column(self, name: str, fields: Collection[str]) -> None:
        if name not in fields:
            message = f'no column "{name}" among: {", ".join(fields)}'
            hint = did_you_mean(name, fields)
            raise fault("missing-column", message, Span(self.source.name), hint)

    def _advance(self, report: ReadReport) -> None:
        self._rows += report.rows
        self._reading.on_read(report)
        self._reading.progress(counted(self._rows, "row"), self.source.position, self.source.size)


@contextmanager
def open_log(data: Any, reading: Reading, rules: Rules | None = None) -> Iterator[Log]:
    # Whatever the rules need, a speaker's name is not speech, and dialogues are counted.
    fields = tuple(rules.fields if rules else ())
    options = reading.options._replace(expect_speakers=True, fields=fields)
    with open_input(as_data(data), options) as source, Jobs(reading.jobs, source) as workers:
        yield Log(source, workers.map, reading)


def _work_on(work: Callable[[Batch], Part], chunk: Chunk) -> tuple[ReadReport, Part]:
    batch = chunk.parse()
    return ReadReport(len(batch), batch.problems), work(batch)
