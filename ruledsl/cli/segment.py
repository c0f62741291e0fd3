"""`ruledsl segment`"""

from typing import Any

import click

from ruledsl.cli import options


@click.command(
    epilog=options.examples(
        "ruledsl segment dialogue.txt",
        "ruledsl segment -r texttiling-blocks --trace dialogue.txt",
        "ruledsl segment calls.csv --dialogue-column 通話ID --format csv > topics.csv",
    )
)
@options.labelling_options
def command(**arguments: Any) -> None:
    """Cut dialogues into topics.

    INPUT is as for run. Plain text has `speaker: utterance` lines, and a blank line between
    dialogues.

    The rules are main.rules in this folder if it has topics or gives the label 境界, or else the
    shipped topics.
    """
    from ruledsl.cli.labelling import label

    label(segments=True, **arguments)
