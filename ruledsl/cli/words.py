"""`ruledsl words`: the commonest and the most distinctive words of a log."""

import gc
from pathlib import Path

import click

import ruledsl
from ruledsl.cli import options, terminal
from ruledsl.cli.explore_options import by_option, speaker_option
from ruledsl.cli.output import Output
from ruledsl.corpus.options import ReadOptions

PARTS_OF_SPEECH = ("noun", "proper-noun", "adverbial", "verb", "adjective", "latin")


@click.command(
    epilog=options.examples(
        "ruledsl words calls.csv",
        "ruledsl words transcripts/ --by speaker --pos noun",
        "ruledsl words calls.csv -r calls.rules --uncovered",
        "ruledsl words calls.csv --by month --format csv --bom > words.csv",
    )
)
@click.argument("data", type=options.DATA, nargs=-1, required=True)
@by_option("Count for each of its values. With -r, it can also be the rules' label or topic.")
@speaker_option("Count only this speaker's words. Repeatable.")
@options.rules_option
@click.option("--uncovered", is_flag=True, help="Only the rows that the rules leave uncovered.")
@click.option(
    "--pos", type=click.Choice(PARTS_OF_SPEECH), multiple=True, help="Only such words. Repeatable."
)
@click.option(
    "--sort",
    type=click.Choice(["count", "keyness"]),
    help="The commonest first, or the most distinctive.",
)
@click.option(
    "--top",
    type=click.IntRange(min=1),
    metavar="N",
    help="The words of each list: a few in a table, and all in JSONL or CSV, unless given.",
)
@options.format_option
@options.bom_option
@options.jobs_option
@options.reading_options
def command(
    data: tuple[Path, ...],
    by: str | None,
    speakers: tuple[str, ...],
    rules: str | None,
    uncovered: bool,
    pos: tuple[str, ...],
    sort: str | None,
    top: int | None,
    format: str,
    bom: bool,
    jobs: int | None,
    reading: ReadOptions,
) -> None:
    """List the commonest and the most distinctive words, with counts and an example."""
    from ruledsl.cli.labelling import OBJECTS_BETWEEN_COLLECTIONS
    from ruledsl.cli.views.word_lists import word_lists, word_records
    from ruledsl.explore.reading import Reading
    from ruledsl.explore.words import count_words, misuse_of

    if bom and format != "csv":
        raise click.UsageError("--bom is for CSV: add --format csv")
    if misuse := misuse_of(rules is not None, uncovered, by, sort):
        raise click.UsageError(misuse)
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    loaded = ruledsl.load(options.choose_rules(rules)) if rules or uncovered else None
    output = Output(format)
    with terminal.progress() as advance:
        told = Reading(reading, jobs, output.record, advance)
        table = count_words(data, told, loaded, uncovered, by, pos, speakers)
    if format == "table":
        output.write(word_lists(table, sort, top, uncovered))
    else:
        for part in word_records(table, sort or "count", top, format, bom):
            output.write(part)
    output.finish(loaded)
