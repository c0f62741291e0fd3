"""The work that `run` and `segment` share: from an input to standard output."""

from __future__ import annotations

import gc
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from itertools import chain, islice
from pathlib import Path

from ruledsl.cli import terminal
from ruledsl.cli.output import Output
from ruledsl.cli.request import Request
from ruledsl.cli.streaming.answers import Question
from ruledsl.cli.streaming.chunk_work import ChunkWork, Findings
from ruledsl.cli.streaming.jobs import Jobs
from ruledsl.cli.streaming.stream import Stream
from ruledsl.core.diagnostics import counted
from ruledsl.corpus.batch import Batch
from ruledsl.corpus.columns import Columns
from ruledsl.corpus.options import ReadOptions
from ruledsl.corpus.reader import Input, Survey, open_input

ROWS_BEFORE_PROGRESS = 10_000
# A chunk's rows are alive together and form no cycles, so looking through them is wasted time.
OBJECTS_BETWEEN_COLLECTIONS = 100_000


def label_texts(request: Request, texts: Sequence[str]) -> None:
    question, batch, output = request.question(), Batch.of_texts(texts), Output(request.format)
    view = request.view(question, Columns(), batch, Survey(("text",)))
    output.take_note(Findings(len(batch), batch.problems, frozenset()))
    output.write(view.header() + ChunkWork(question, view).output(batch))
    output.finish(question.rules)


def label_input(
    request: Request, path: Path | None, reading: ReadOptions, workers: int | None
) -> None:
    if path is None and sys.stdin.isatty():
        from ruledsl.cli.prompt import prompt

        return prompt(request)
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    question, output = request.question(), Output(request.format)
    has_speakers = question.segments or question.needs_speakers
    with (
        open_input(path and str(path), reading._replace(expect_speakers=has_speakers)) as source,
        closing(_jobs(1 if question.why_not else workers, source)) as jobs,
        terminal.progress(wanted=not sys.stdout.isatty()) as advance,
    ):

        def on_read(findings: Findings) -> None:
            output.take_note(findings)
            if output.rows >= ROWS_BEFORE_PROGRESS or (request.trace and source.size):
                advance(counted(output.rows, "row"), source.position, source.size)

        for data in _stream(request, question, source, jobs, on_read):
            output.write(data)
    return output.finish(question.rules)


def _jobs(workers: int | None, source: Input) -> Jobs:
    return Jobs(workers, lambda: source.size or source.position, growing=source.size is None)


def _stream(
    request: Request,
    question: Question,
    source: Input,
    jobs: Jobs,
    on_read: Callable[[Findings], None],
) -> Iterator[bytes]:
    interleaved = question.needs_dialogues and source.survey(jobs.map).interleaved
    fields = source.columns(jobs.map) if request.format == "csv" else Survey(())
    chunks = source.chunks()
    first = list(islice(chunks, 1))
    sample = Batch.join(chunk.parse() for chunk in first if request.format == "table")
    view = request.view(question, source.reader.columns, sample, fields)
    yield view.header()
    stream = Stream(ChunkWork(question, view), jobs, on_read)
    follow = {False: stream.together, True: stream.interleaved, None: stream.unsurveyed}
    yield from follow[interleaved](chain(first, chunks))
