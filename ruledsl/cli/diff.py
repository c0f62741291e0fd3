"""`ruledsl diff`."""

import sys
from pathlib import Path

import click

from ruledsl.cli import options, terminal
from ruledsl.corpus.options import ReadOptions

SHOWN = 5  # changes of one cause, and examples of one change


@click.command(
    epilog=options.examples(
        "ruledsl diff old.rules new.rules",
        "ruledsl diff old.rules new.rules labelled.csv",
        "ruledsl diff fig2 my.rules --exit-code",
    )
)
@click.argument("old", type=options.RULES)
@click.argument("new", type=options.RULES)
@click.argument("data", type=options.DATA, nargs=-1)
@click.option(
    "--all", "everything", is_flag=True, help=f"Show every example, not the first {SHOWN}."
)
@click.option("--exit-code", is_flag=True, help="Exit with 1 unless the files are equivalent.")
@click.option("--steps", type=click.IntRange(1), metavar="N", help="The search's budget.")
@click.option(
    "--format",
    "output",
    type=click.Choice(["table", "jsonl"]),
    default="table",
    help="For people (the default), or one changed utterance a line and then the verdict.",
)
@options.reading_options
def command(
    old: str,
    new: str,
    data: tuple[Path, ...],
    everything: bool,
    exit_code: bool,
    steps: int | None,
    output: str,
    reading: ReadOptions,
) -> None:
    """Show what an edit to a rule file changes.

    With DATA, lists the utterances whose label, tags, topic or slots change, by cause. Without,
    derives an utterance for each change. The verdict is equivalent, different or unknown.
    """
    from ruledsl.analysis.analysed_file import AnalysedFile, read_for
    from ruledsl.analysis.diff.difference import STEPS, compare
    from ruledsl.cli.views.changes import print_changes, print_records, print_verdict

    files = AnalysedFile(old), AnalysedFile(new)
    dataset = read_for(files, data, reading) if data else None
    with terminal.progress() as advance:
        advance("Comparing")
        difference = compare(*files, dataset, steps or STEPS)
    if output == "jsonl":
        print_records(difference)
    else:
        several = len(data) > 1 or any(map(Path.is_dir, data))
        print_changes(difference.changes, sys.maxsize if everything else SHOWN, several)
        annotated = any(file.resolved.annotations for file in files)
        print_verdict(difference, None if dataset is None else len(dataset), annotated)
    if exit_code and difference.verdict != "equivalent":
        raise SystemExit(1)
