"""`ruledsl segment`"""

from pathlib import Path

import click

from ruledsl.cli import options
from ruledsl.corpus.options import ReadOptions


@click.command(
    epilog=options.examples(
        "ruledsl segment dialogue.txt",
        "ruledsl segment -r texttiling-blocks --trace dialogue.txt",
        "ruledsl segment calls.csv --dialogue-column 通話ID --format csv > topics.csv",
    )
)
@options.input_argument
@options.rules_option
@options.format_option
@options.bom_option
@options.trace_option
@options.jobs_option
@options.reading_options
def command(
    path: Path | None,
    rules: str | None,
    format: str,
    bom: bool,
    trace: bool,
    jobs: int | None,
    reading: ReadOptions,
) -> None:
    """Cut dialogues into topics.

    INPUT is as for run. Plain text has `speaker: utterance` lines, and a blank line between
    dialogues.

    The rules are main.rules in this folder if it gives the label 境界, or else the shipped topics.
    """
    options.require_csv_for_bom(format, bom)
    from ruledsl.cli.labelling import label_input
    from ruledsl.cli.request import Request

    chosen = options.choose_rules(rules, segments=True)
    request = Request(chosen, format, trace, segments=True, bom=bom)
    label_input(request, path, reading, jobs)
