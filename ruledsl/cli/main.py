"""The `ruledsl` command: finds the subcommand, and turns faults into messages and exit codes."""

import errno
import io
import os
import stat
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from glob import glob
from importlib import import_module
from itertools import pairwise
from typing import Any

import click

from ruledsl import __version__
from ruledsl.cli import terminal
from ruledsl.cli.options import examples
from ruledsl.core.diagnostics import Diagnostic, RuledslError, Span

# Each is `command` in the module of its name, imported only when it is wanted.
COMMANDS = (
    "run",
    "segment",
    "serve",
    "words",
    "find",
    "discover",
    "report",
    "compile",
    "induce",
    "eval",
    "check",
    "test",
    "fmt",
    "diff",
    "lsp",
)

# What a shell reports for a process that SIGINT or SIGPIPE ended.
INTERRUPTED, PIPE_CLOSED = 130, 141


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"ruledsl.cli.{cmd_name}").command
        command.name = cmd_name
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with faults_reported():  # --help prints from here
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with faults_reported(), output_flushed(), warnings.catch_warnings():
            warnings.showwarning = partial(show_warning, warnings.showwarning, set())
            return super().invoke(ctx)


def show_warning(
    show_others: Callable[..., None], shown: set[Diagnostic], warning: Warning | str, *rest: Any
) -> None:
    """Each once, although a command may read its data several times."""
    if isinstance(warning, Warning) and warning.args and isinstance(warning.args[0], Diagnostic):
        terminal.report(list({warning.args[0]} - shown))
        shown.add(warning.args[0])
    else:
        show_others(warning, *rest)


@contextmanager
def faults_reported() -> Iterator[None]:
    try:
        yield
    except RuledslError as error:
        terminal.report(error.diagnostics, error.sources)
        sys.exit(1)
    except MemoryError:
        terminal.report([Diagnostic("out-of-memory", "there is not enough memory to go on")])
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except OSError as error:
        if _is_closed_pipe(error):
            abandon_output()
            sys.exit(PIPE_CLOSED)
        place = Span(str(error.filename or ""))
        terminal.report([Diagnostic("io", error.strerror or str(error), place)])
        abandon_output()
        sys.exit(1)


def _is_closed_pipe(error: OSError) -> bool:
    """Windows reports one as an invalid argument, with no file's name."""
    on_windows = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
    return isinstance(error, BrokenPipeError) or on_windows


@contextmanager
def output_flushed() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        # Flushing would wait for a reader that has paused. On Windows a pipe claims to be seekable.
        if not stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode):
            discard_output()
        raise
    finally:
        sys.stdout.flush()


def abandon_output() -> None:
    """Python flushes once more as it exits, and would print the same failure as a traceback."""
    try:
        sys.stdout.flush()
    except OSError:
        discard_output()


def discard_output() -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@click.group(
    cls=Commands,
    commands=[click.Command(name) for name in COMMANDS],  # for click's "Did you mean"
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog=examples(
        "ruledsl run --trace --text 終了を押せばいいんですね",
        "ruledsl induce labelled.csv -o main.rules",
        "ruledsl run calls.xlsx --format csv > calls.csv",
        "ruledsl segment dialogue.txt",
    ),
)
@click.version_option(__version__, message="ruledsl %(version)s")
def cli() -> None:
    """Label utterances, pull out values and cut dialogues into topics, by readable rules."""


def with_files_expanded(arguments: list[str]) -> list[str]:
    """What other systems' shells do: ~ and * are expanded, but only to name files that exist."""
    expanded = []
    for before, argument in pairwise(["", *arguments]):
        is_text = before == "--text" or (before == "find" and not argument.startswith("-"))
        path = os.path.expanduser(argument) if argument[:2] in ("~/", "~\\") else argument  # noqa: PTH111
        files = [] if is_text or os.path.lexists(argument) else sorted(glob(path, recursive=True))  # noqa: PTH207
        expanded += files or [argument if is_text else path]
    return expanded


def main() -> None:
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:  # closed by the caller
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDWR), "r+"))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Files and pipes get UTF-8 in every locale. A terminal shows only its own encoding.
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    # On Windows click would expand ~, %X% and * in every argument, and so in --text too.
    arguments = with_files_expanded(sys.argv[1:]) if sys.platform == "win32" else None
    cli(arguments, prog_name="ruledsl", windows_expand_args=False)
