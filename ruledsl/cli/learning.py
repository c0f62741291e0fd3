"""The options of the commands that learn rules."""

from collections.abc import Iterator
from contextlib import contextmanager

import click

from ruledsl.cli.options import RULES, Command
from ruledsl.core.diagnostics import RuledslError


def learning_options(command: Command) -> Command:
    click.option(
        "--unigrams", is_flag=True, help="With --method paper: single semantic words only."
    )(command)
    click.option(
        "--max-rules",
        type=click.IntRange(min=1),
        metavar="N",
        help="Learn at most this many rules, counting the catch-all.",
    )(command)
    return click.option(
        "--use",
        type=RULES,
        metavar="NAME",
        help="The feature set to learn with: words, paper, or a file with your own definitions.",
    )(command)


@contextmanager
def as_wrong_usage() -> Iterator[None]:
    """For the API's checks of which options go together."""
    try:
        yield
    except RuledslError as error:
        problem = error.diagnostics[0]
        raise click.UsageError(f"{problem.message}: {problem.hint}") from None
