"""Options that the commands for exploring a log share."""

from collections.abc import Callable

import click

from ruledsl.cli import options


def _one_column(ctx: click.Context, param: click.Parameter, names: tuple[str, ...]) -> str | None:
    if len(names) > 1:
        raise click.BadParameter("give one column. For two, make a column that joins them.")
    return names[0] if names else None


def by_option(help: str) -> Callable[[options.Command], options.Command]:
    return click.option(
        "--by", type=options.text, multiple=True, callback=_one_column, metavar="COLUMN", help=help
    )


def speaker_option(help: str) -> Callable[[options.Command], options.Command]:
    return click.option(
        "--speaker", "speakers", type=options.text, multiple=True, metavar="NAME", help=help
    )
