"""`ruledsl run`"""

import os
from pathlib import Path

import click

from ruledsl.cli import options
from ruledsl.core.diagnostics import Span, fault
from ruledsl.corpus.options import ReadOptions


@click.command(
    epilog=options.examples(
        "ruledsl run --trace --text 終了を押せばいいんですね",
        "ruledsl run -r my.rules calls.xlsx --text-column 質問 --format csv --bom > calls.csv",
        "ruledsl run --why-not rule-18 --text 終了を押しました",
        "tail -f chat.jsonl | ruledsl run --format jsonl",
    )
)
@options.input_argument
@options.rules_option
@click.option(
    "--text",
    "texts",
    type=options.text,
    multiple=True,
    help="An utterance that stands alone. Repeatable.",
)
@options.format_option
@options.bom_option
@options.trace_option
@click.option(
    "--why-not",
    type=options.text,
    metavar="RULE",
    help="Say why this rule (a name or a line) did not fire.",
)
@options.jobs_option
@options.reading_options
def command(
    path: Path | None,
    rules: str | None,
    texts: tuple[str, ...],
    format: str,
    bom: bool,
    trace: bool,
    why_not: str | None,
    jobs: int | None,
    reading: ReadOptions,
) -> None:
    """Label utterances.

    INPUT is plain text, JSONL, CSV, TSV or xlsx. Without it, reads standard input, or on a
    terminal gives a prompt that picks up edits to the rules.

    The rules are main.rules in this folder, or else the shipped fig2.
    """
    options.require_csv_for_bom(format, bom)
    if texts and path:
        raise click.UsageError("Give either INPUT or --text, not both.")
    if path and str(path) != "-" and not (path.suffix or path.parent.name or os.path.lexists(path)):
        hint = "INPUT is a file; give an utterance with --text"
        raise fault("unreadable-file", "No such file or directory", Span(str(path)), hint)
    from ruledsl.cli.labelling import label_input, label_texts
    from ruledsl.cli.request import Request

    request = Request(options.choose_rules(rules), format, trace, why_not=why_not, bom=bom)
    if texts:
        label_texts(request, texts)
    else:
        label_input(request, path, reading, jobs)
