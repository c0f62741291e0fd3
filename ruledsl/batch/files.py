"""`ruledsl run` and `ruledsl segment` for Python callers."""

import os
from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any

import msgspec

from ruledsl.batch.chunks import ReadReport
from ruledsl.batch.jobs import Jobs
from ruledsl.batch.labeller import Labeller
from ruledsl.batch.pipeline import Pipeline
from ruledsl.batch.records import RecordView
from ruledsl.core.diagnostics import Diagnostic
from ruledsl.corpus.datasets import MAX_PROBLEMS, raise_problems
from ruledsl.corpus.options import ReadOptions
from ruledsl.corpus.reader import open_input
from ruledsl.runtime.inputs import as_now
from ruledsl.runtime.rules import Rules, load


def label_file(
    rules: Rules | str | os.PathLike[str],
    path: str | os.PathLike[str] | Sequence[str | os.PathLike[str]],
    *,
    segments: bool = False,
    trace: bool = False,
    jobs: int | None = 1,
    now: date | str | None = None,
    **reading: Any,
) -> Iterator[dict[str, Any]]:
    """The records of `run --format jsonl`, or with `segments` of `segment`, one at a time.

    `jobs` is the number of processes; None chooses it by the file's size. `reading` takes the
    options of `read_dataset`. A bad row has an `error`, and `RuledslError` is raised at the end.
    """
    labeller = Labeller(
        rules if isinstance(rules, Rules) else load(rules), segments, now=as_now(now), trace=trace
    )
    if segments:
        labeller.rules.segment([])  # refuses rules that cannot
    options = labeller.reading(ReadOptions(**reading))
    problems: list[Diagnostic] = []

    def on_read(report: ReadReport) -> None:
        if len(problems) <= MAX_PROBLEMS:
            problems.extend(report.problems)

    with open_input(path, options) as source, Jobs(jobs, source) as workers:
        pipeline = Pipeline(labeller, RecordView(labeller, trace), workers.map, on_read)
        # JSON is also the cheapest form in which records can leave a worker.
        for output in pipeline.run(source):
            yield from msgspec.json.Decoder(float_hook=float).decode_lines(output)
    raise_problems(problems, source.name)
