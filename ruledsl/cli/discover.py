"""`ruledsl discover`: draft a file of topics from a log."""

from pathlib import Path

import click

from ruledsl.cli import options, terminal
from ruledsl.cli.explore_options import speaker_option
from ruledsl.cli.output import Output
from ruledsl.core.diagnostics import counted
from ruledsl.corpus.options import ReadOptions

TOPIC_LIMIT = 200
WORDS_SHOWN = 6
# With fewer topics, or a larger one, more are suggested.
FEW_TOPICS, LARGEST_SHARE = 5, 0.5


@click.command(
    epilog=options.examples(
        "ruledsl discover calls.csv -o calls.rules",
        "ruledsl discover transcripts/ -o calls.rules --speaker 客 --topics 12",
        "ruledsl discover questions.txt -o questions.rules --teacher models/minilm",
    )
)
@click.argument("data", type=options.DATA, nargs=-1, required=True)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The rule file to write. Without it, the topics are only listed.",
)
@click.option(
    "--topics",
    type=click.IntRange(1, TOPIC_LIMIT),
    metavar="N",
    help="How many to look for. It is chosen from the log, unless given.",
)
@speaker_option("Let only this speaker's words name topics. Repeatable.")
@click.option(
    "--teacher",
    metavar="MODEL",
    help="A sentence-transformers model, to group by meaning. The file does not need it.",
)
@click.option("--no-examples", is_flag=True, help="Do not quote the data in tests.")
@click.option("--force", is_flag=True, help="Overwrite the output file if it exists.")
@options.format_option
@options.reading_options
def command(
    data: tuple[Path, ...],
    output: Path | None,
    topics: int | None,
    speakers: tuple[str, ...],
    teacher: str | None,
    no_examples: bool,
    force: bool,
    format: str,
    reading: ReadOptions,
) -> None:
    """Draft a file of topics from a log that has no labels, for you to edit."""
    if output and output.resolve() in [path.resolve() for path in data]:
        raise click.UsageError("the output would replace the data")

    from ruledsl.cli.views.grid import Share, for_programs, grid
    from ruledsl.cli.views.screen import Screen
    from ruledsl.explore.discover import draft_topics
    from ruledsl.explore.reading import Reading
    from ruledsl.induce.learned import require_writable

    if output:
        require_writable(output, force=force)
    out = Output(format)
    with terminal.progress() as advance:
        told = Reading(reading, 1, out.record, advance)
        draft = draft_topics(data, told, topics, speakers, teacher, not no_examples)
    if output:
        draft.save(output, force)

    if format == "table":
        screen, rows = Screen.of_stdout(), list[dict[str, object]]()
        for each in draft.topics:
            words = " ".join(each["words"][:WORDS_SHOWN]) + " …" * (
                len(each["words"]) > WORDS_SHOWN
            )
            rows.append(each | {"share": Share(each["share"]), "words": words, "examples": None})
        shown = {name: name for name, value in rows[0].items() if value is not None}
        out.write(screen.encode(grid(rows, shown, screen)))
    else:
        out.write(for_programs(draft.topics, (), format))
    if draft.utterances < draft.total:
        terminal.note(f"The counts are of a sample: {draft.utterances:,} of {draft.total:,} rows.")
    if topics and len(draft.topics) < topics:
        terminal.note(f"Only {len(draft.topics)} of the {topics} groups have words of their own.")
    if not topics and (len(draft.topics) < FEW_TOPICS or draft.topics[0]["share"] > LARGEST_SHARE):
        more = 2 * max(len(draft.topics), FEW_TOPICS)
        terminal.note(f"These topics may be too broad. For finer ones, try --topics {more}.")
    if output:
        written = counted(len(draft.topics), "topic")
        terminal.echo(f"Wrote {written} to {output}", stderr=True, bold=True)
        if not no_examples:
            terminal.note("The file quotes the data in its tests; --no-examples leaves them out.")
    else:
        terminal.note("-o FILE.rules writes them as a rule file.")
    out.finish(None)
