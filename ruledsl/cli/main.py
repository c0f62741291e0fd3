"""The `ruledsl` command: finds the subcommand, and turns faults into messages and exit codes."""

import io
import os
import sys
from importlib import import_module
from typing import Any

import click

from ruledsl import __version__
from ruledsl.cli import terminal
from ruledsl.cli.options import examples
from ruledsl.diagnostics import Diagnostic, RuledslError, Span

# Each is `command` in the module of its name, imported only when it is wanted.
COMMANDS = ("run", "segment", "compile", "induce", "eval", "check", "test", "fmt", "diff", "lsp")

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

    def invoke(self, ctx: click.Context) -> Any:
        try:
            try:
                return super().invoke(ctx)
            except KeyboardInterrupt:
                if not sys.stdout.seekable():  # flushing would wait for a reader that has paused
                    discard_output()
                raise
            finally:
                sys.stdout.flush()
        except RuledslError as error:
            terminal.report(error.diagnostics, error.sources)
            ctx.exit(1)
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)
        except BrokenPipeError:
            abandon_output()
            ctx.exit(PIPE_CLOSED)
        except OSError as error:
            place = Span(str(error.filename or ""))
            terminal.report([Diagnostic("io", error.strerror or str(error), place)])
            abandon_output()
            ctx.exit(1)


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
    """Label utterances and cut dialogues into topics, with rules that people can read."""


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Files and pipes get UTF-8 in every locale. A terminal shows only its own encoding.
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    cli(prog_name="ruledsl")
