"""`ruledsl run`"""

import os
from pathlib import Path
from typing import Any

import click

from ruledsl.cli import options
from ruledsl.core.diagnostics import Span, fault


@click.command(
    epilog=options.examples(
        "ruledsl run --trace --text 終了を押せばいいんですね",
        "ruledsl run -r my.rules calls.xlsx --text-column 質問 --format csv --bom > calls.csv",
        "ruledsl run --why-not rule-18 --text 終了を押しました",
        "tail -f chat.jsonl | ruledsl run --format jsonl",
    )
)
@click.option(
    "--text",
    "texts",
    type=options.text,
    multiple=True,
    help="An utterance that stands alone. Repeatable.",
)
@click.option(
    "--why-not",
    type=options.text,
    metavar="RULE",
    help="Say why this rule, tag, topic or slot (a name or a line) did not fire.",
)
@options.labelling_options
def command(paths: tuple[Path, ...], texts: tuple[str, ...], **arguments: Any) -> None:
    """Label utterances, and find their tags and slots.

    INPUT is text, a table, JSON or a transcript, or several files or a folder of them. Without it,
    reads standard input, or on a terminal gives a prompt that picks up edits to the rules.

    The rules are main.rules in this folder, or else the shipped fig2.
    """
    if texts and paths:
        raise click.UsageError("Give either INPUT or --text, not both.")
    for path in paths:
        if str(path) != "-" and not (path.suffix or path.parent.name or os.path.lexists(path)):
            hint = "INPUT is a file; give an utterance with --text"
            raise fault("unreadable-file", "No such file or directory", Span(str(path)), hint)
    from ruledsl.cli.labelling import label

    label(paths=paths, texts=texts, **arguments)
