"""Arguments and options that several commands share."""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime
from functools import reduce, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import ruledsl
from ruledsl.cli import terminal
from ruledsl.core.fields import parse_now
from ruledsl.core.turn import BOUNDARY
from ruledsl.corpus.options import FORMATS, SUFFIXES, ReadOptions

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

Command = Callable[..., Any]

MAIN_RULES = "main.rules"
COLUMNS = ("text", "label", "dialogue", "speaker", "boundary", "features", "tags", "slots")


class RuleFileName(click.types.StringParamType):
    """A path, or the name of a shipped rule file."""

    name = "rules"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if Path(value).suffix.lower() in SUFFIXES:
            advice = " Give data with --data." if _has_option(ctx, "--data") else ""
            self.fail(f"{terminal.safe(str(value))} is data, not a rule file.{advice}", param, ctx)
        return super().convert(value, param, ctx)

    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list[CompletionItem]:
        from click.shell_completion import CompletionItem

        from ruledsl.ir.sources import shipped_files

        names = [name for name in shipped_files() if incomplete and name.startswith(incomplete)]
        if not names:
            return [CompletionItem(incomplete, type="file")]
        # Bash offers either our words or its own list of files, never both.
        names += [file.name for file in Path().iterdir() if file.name.startswith(incomplete)]
        return [CompletionItem(name) for name in names]


class DataPath(click.Path):
    """A rule file would be read as plain text, a line for each utterance, so it is refused."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if Path(value).suffix.lower() == ".rules":
            advice = " Give rules with -r." if _has_option(ctx, "-r") else ""
            self.fail(f"{terminal.safe(str(value))} is a rule file, not data.{advice}", param, ctx)
        return super().convert(value, param, ctx)


def _has_option(ctx: click.Context | None, option: str) -> bool:
    return ctx is not None and any(option in param.opts for param in ctx.command.params)


def text(argument: str) -> str:
    """Bytes that the locale could not decode are taken to be UTF-8."""
    return argument.encode(errors="surrogateescape").decode(errors="surrogateescape")


def _moment(text: str) -> datetime:
    return datetime.now() if text in ("today", "now") else parse_now(text)


def _only_one(ctx: click.Context, param: click.Parameter, files: tuple[str, ...]) -> str | None:
    if len(files) > 1:
        raise click.BadParameter("give one rule file. It can take in others with (include NAME).")
    return files[0] if files else None


RULES = RuleFileName()
DATA = DataPath(allow_dash=True, path_type=Path)

rules_argument = click.argument("rules", type=RULES, required=False)
rules_option = click.option(
    "-r",
    "--rules",
    type=RULES,
    multiple=True,
    callback=_only_one,
    help="A rule file, or the name of a shipped one.",
)
now_option = click.option(
    "--now",
    type=_moment,
    metavar="DATE",
    help="A date, or today, from which to count 明日 in rows that have no now column.",
)
jobs_option = click.option(
    "-j",
    "--jobs",
    type=click.IntRange(min=1),
    metavar="N",
    help="Processes to use. Large inputs use the cores, unless given.",
)
bom_option = click.option(
    "--bom", is_flag=True, help="Start CSV with the mark by which Excel knows UTF-8."
)
format_option = click.option(
    "--format",
    type=click.Choice(["table", "jsonl", "csv"]),
    default="table",
    help="How to print the results: a table, unless given.",
)


def labelling_options(command: Command) -> Command:
    """What `run` and `segment` share."""
    return _with_options(
        reading_options(command),
        click.argument("paths", metavar="[INPUT]...", type=DATA, nargs=-1),
        rules_option,
        format_option,
        now_option,
        bom_option,
        click.option(
            "--trace", is_flag=True, help="Show the rule, its matches, and what the rules saw."
        ),
        jobs_option,
    )


def _with_options(command: Command, *options: Callable[[Command], Command]) -> Command:
    return reduce(lambda command, option: option(command), reversed(options), command)


def choose_rules(given: str | None, *, segments: bool = False) -> str:
    """The rule file to use. When the user named none, says which on standard error."""
    if given is not None:
        return given
    if not Path(MAIN_RULES).exists():
        reason = f"there is no {MAIN_RULES} here"
    elif segments and not ((rules := ruledsl.load(MAIN_RULES)).topics or BOUNDARY in rules.labels):
        reason = f"no rule in {MAIN_RULES} gives {BOUNDARY}, and it has no topics"
    else:
        terminal.note(f"Using {MAIN_RULES}")
        return MAIN_RULES
    shipped = "topics" if segments else "fig2"
    terminal.note(f"Using the shipped {shipped}.rules: {reason}")
    return shipped


def reading_options(command: Command) -> Command:
    """Adds the options that say how to read data. They reach the command as one `reading`."""

    @wraps(command)
    def with_reading(**arguments: Any) -> Any:
        names = ("encoding", "sheet", *(f"{column}_column" for column in COLUMNS))
        settings = {name: arguments.pop(name) for name in names}
        reading = ReadOptions(format=arguments.pop("input_format"), **settings)
        return command(reading=reading, **arguments)

    return _with_options(
        with_reading,
        click.option(
            "--input-format",
            type=click.Choice(FORMATS),
            metavar="FORMAT",
            help=f"Detected, unless given: {', '.join(FORMATS)}.",
        ),
        click.option("--encoding", metavar="NAME", help="Detected, unless given."),
        click.option("--sheet", type=text, metavar="NAME", help="The sheet of a workbook to read."),
        *(
            click.option(
                f"--{name}-column", type=text, metavar="NAME", help=f"The column to read as {name}."
            )
            for name in COLUMNS
        ),
    )


def examples(*commands: str) -> str:
    """The `epilog` of a command's help."""
    return "\n".join(["\b", "Examples:", *(f"  {command}" for command in commands)])
