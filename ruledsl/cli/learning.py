"""The options of the commands that learn rules."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import click

from ruledsl.cli.options import DATA, RULES, Command
from ruledsl.core.dataset import Dataset
from ruledsl.core.diagnostics import RuledslError
from ruledsl.corpus.options import ReadOptions


def learning_options(command: Command) -> Command:
    click.option(
        "--extend",
        type=RULES,
        metavar="RULES",
        help="Keep every line of this file, and add what fixes its errors on the data.",
    )(command)
    click.option(
        "--teacher",
        metavar="MODEL",
        help="Learn with the help of a sentence-transformers model: a folder, or a name to "
        "download from the Hugging Face Hub. The rules will not need it.",
    )(command)
    click.option(
        "--unlabelled",
        type=DATA,
        multiple=True,
        metavar="DATA",
        help="Also learn from this log, which needs no labels. May be repeated.",
    )(command)
    click.option(
        "--fallback", metavar="LABEL", help="The label for text that is like none of the examples."
    )(command)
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


def read_log(paths: Sequence[Path], reading: ReadOptions) -> Dataset | None:
    """The options that name the data's columns hold for the log too, if it has those columns."""
    from ruledsl.corpus.datasets import as_dataset

    if not paths:
        return None
    columns = ("text_column", "dialogue_column", "speaker_column")
    try:
        return as_dataset(paths, ReadOptions(**{name: getattr(reading, name) for name in columns}))
    except RuledslError as error:
        if error.diagnostics[0].code != "missing-column":
            raise
        return as_dataset(paths)


@contextmanager
def as_wrong_usage() -> Iterator[None]:
    """For the API's checks of which options go together."""
    try:
        yield
    except RuledslError as error:
        problem = error.diagnostics[0]
        raise click.UsageError(f"{problem.message}: {problem.hint}") from None
