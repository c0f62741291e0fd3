"""The work that `run` and `segment` share: from an input to standard output."""

import gc
import signal
import sys
from collections.abc import Sequence
from typing import Any

import click

from ruledsl.batch.chunks import ReadReport
from ruledsl.batch.jobs import Jobs
from ruledsl.batch.labeller import refusals
from ruledsl.batch.pipeline import Pipeline
from ruledsl.cli import terminal
from ruledsl.cli.options import choose_rules
from ruledsl.cli.output import Output
from ruledsl.cli.prompt import prompt
from ruledsl.cli.request import Request
from ruledsl.core.diagnostics import counted
from ruledsl.core.fields import NOW
from ruledsl.corpus.batch import Batch
from ruledsl.corpus.columns import Columns
from ruledsl.corpus.reader import Survey, open_input

ROWS_BEFORE_PROGRESS = 10_000
# A chunk's rows are alive together and form no cycles, so looking through them is wasted time.
OBJECTS_BETWEEN_COLLECTIONS = 100_000


def label(rules: str | None, texts: Sequence[str] = (), **arguments: Any) -> None:
    if arguments["bom"] and arguments["format"] != "csv":
        raise click.UsageError("--bom is for CSV: add --format csv")
    request = Request(choose_rules(rules, segments=arguments.get("segments", False)), **arguments)
    if texts:
        _label_texts(request, texts)
    elif not request.paths and sys.stdin.isatty():
        prompt(request)
    else:
        _label_input(request)


def _label_texts(request: Request, texts: Sequence[str]) -> None:
    labeller, batch, output = request.labeller(), Batch.of_texts(texts), Output(request.format)
    view = request.view(labeller, Columns(), batch, Survey(("text",)))
    answers = labeller.answer(batch.turns)
    output.record(ReadReport(len(batch), batch.problems + refusals(batch, answers)))
    output.write(view.header() + view.format(batch, answers))
    slots = [slot for result, _ in answers for slot in result.slots]
    if NOW in labeller.rules.fields and not request.now and any(s.value is None for s in slots):
        terminal.note("A date such as 明日 has a value only with --now DATE or --now today.")
    output.finish(labeller.rules)


def _label_input(request: Request) -> None:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    labeller, output = request.labeller(), Output(request.format)
    reading = labeller.reading(request.reading)
    with (
        open_input(request.paths or None, reading) as source,
        Jobs(1 if labeller.why_not else request.jobs, source, _unwind_on_sigterm) as jobs,
        terminal.progress(wanted=not sys.stdout.isatty()) as advance,
    ):

        def on_read(report: ReadReport) -> None:
            output.record(report)
            if output.rows >= ROWS_BEFORE_PROGRESS or (request.trace and source.size):
                advance(counted(output.rows, "row"), source.position, source.size)

        fields = source.columns(jobs.map) if request.format == "csv" else Survey(())
        sample = source.sample() if request.format == "table" else Batch("")
        view = request.view(labeller, source.reader.columns, sample, fields)
        for data in Pipeline(labeller, view, jobs.map, on_read).run(source):
            output.write(data)
    output.finish(labeller.rules)


def _unwind_on_sigterm() -> None:
    """Python warns of leaked semaphores if a process dies with its pool open."""
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
