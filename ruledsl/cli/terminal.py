"""Talking to a person: colour, messages and progress, with users' text kept as text."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Protocol, TextIO

import click

from ruledsl.core.diagnostics import Diagnostic
from ruledsl.syntax.spelling import visible

# Controls, line separators, marks that reorder text, and halves of characters.
ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
SEVERITY_COLOURS = {"error": "red", "warning": "yellow"}


def safe(text: str) -> str:
    """One line on which a terminal will not act: an escape is shown as `\\u001b`."""
    return text if text.isprintable() else ACTIVE.sub(lambda found: visible(found[0]), text)


def has_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def echo(line: str = "", *, stderr: bool = False, **style: Any) -> None:
    """Prints one line safely, in a style of `click.style` where colour is wanted."""
    stream = sys.stderr if stderr else sys.stdout
    shown = safe(line)
    print(click.style(shown, **style) if style and has_colour(stream) else shown, file=stream)


def note(message: str) -> None:
    echo(message, stderr=True, dim=True)


def report(
    diagnostics: Iterable[Diagnostic],
    sources: Mapping[str, str] | None = None,
    *,
    stderr: bool = True,
) -> None:
    """Prints each diagnostic, with its source line where `sources` has the file."""
    from ruledsl.syntax.render import render

    for diagnostic in diagnostics:
        heading, *details = render(diagnostic, sources or {}).rstrip("\n").split("\n")
        echo(heading, stderr=stderr, fg=SEVERITY_COLOURS[diagnostic.severity], bold=True)
        for line in details:
            echo(line, stderr=stderr)
        if details:
            echo(stderr=stderr)


class Advance(Protocol):
    def __call__(self, stage: str, done: float = 0, total: float | None = None) -> None: ...


@contextmanager
def progress(*, wanted: bool = True) -> Iterator[Advance]:
    """A bar on standard error, if that is a terminal. It appears at the first call."""
    if not (wanted and sys.stderr.isatty()):
        yield lambda stage, done=0, total=None: None
        return

    from rich import progress as bars
    from rich.console import Console

    bar = bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeElapsedColumn(),
        console=Console(stderr=True, markup=False, emoji=False, highlight=False),
        transient=True,
        redirect_stdout=False,
    )
    task = bar.add_task("", total=None)

    def advance(stage: str, done: float = 0, total: float | None = None) -> None:
        bar.tasks[0].total = total  # `update` cannot make a total unknown again
        bar.update(task, description=safe(stage), completed=done)
        bar.start()

    try:
        yield advance
    finally:
        if bar.live.is_started:
            bar.stop()
