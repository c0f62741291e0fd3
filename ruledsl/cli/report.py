"""`ruledsl report`: count the labels, tags and topics in a log."""

import gc
from codecs import BOM_UTF8
from pathlib import Path

import click

import ruledsl
from ruledsl.cli import options, terminal
from ruledsl.cli.explore_options import by_option
from ruledsl.cli.labelling import OBJECTS_BETWEEN_COLLECTIONS
from ruledsl.cli.output import Output
from ruledsl.corpus.options import ReadOptions

TABLES = ("summary", "by", "pairs", "uncovered", "dialogues", "segments")


@click.command(
    epilog=options.examples(
        "ruledsl report -r calls.rules calls.csv --by speaker",
        "ruledsl report -r calls.rules transcripts/ -o calls.html -o calls.xlsx",
        "ruledsl report -r calls.rules calls.csv --format jsonl",
    )
)
@click.argument("data", type=options.DATA, nargs=-1, required=True)
@options.rules_option
@by_option("Also count for each of its values.")
@click.option(
    "--one-dialogue", is_flag=True, help="Let topics last through rows that look like a list."
)
@click.option(
    "-o",
    "--output",
    "outputs",
    type=click.Path(dir_okay=False, path_type=Path),
    multiple=True,
    help="Also write a page (.html) or a workbook (.xlsx). May be repeated.",
)
@click.option(
    "--sample",
    type=click.IntRange(min=1),
    metavar="N",
    help="In the workbook, the utterances to mark for each code: 30, unless given.",
)
@click.option("--force", is_flag=True, help="Replace a workbook that has marks, or is no report.")
@click.option("--show", type=click.Choice(TABLES), help="Print this one table, in full.")
@options.format_option
@options.bom_option
@options.jobs_option
@options.reading_options
def command(
    data: tuple[Path, ...],
    rules: str | None,
    by: str | None,
    one_dialogue: bool,
    outputs: tuple[Path, ...],
    sample: int | None,
    force: bool,
    show: str | None,
    format: str,
    bom: bool,
    jobs: int | None,
    reading: ReadOptions,
) -> None:
    """Count the labels, tags and topics in a log, as tables, a workbook or a page."""
    if bom and format != "csv":
        raise click.UsageError("--bom is for CSV: add --format csv")
    if show == "by" and by is None:
        raise click.UsageError("--show by needs a column: add --by")
    if sample and not any(path.suffix.lower() == ".xlsx" for path in outputs):
        raise click.UsageError("--sample is for the workbook: add -o FILE.xlsx")

    from ruledsl.cli.views.counts import format_report
    from ruledsl.explore.reading import Reading
    from ruledsl.explore.report import SAMPLE_SIZE, count_codes, require_output

    for path in outputs:
        require_output(path, data, force)
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    loaded, output = ruledsl.load(options.choose_rules(rules)), Output(format)
    with terminal.progress() as advance:
        told = Reading(reading, jobs, output.record, advance)
        made = count_codes(data, told, loaded, by, one_dialogue)
    try:  # the files come before any printing, which `| head` may cut off
        for path in outputs:
            with terminal.progress() as advance:
                made.save(path, sample=sample or SAMPLE_SIZE, force=force, progress=advance)
    finally:
        output.write(BOM_UTF8 * bom + format_report(made.counts, show, format))
    for path in outputs:
        terminal.note(f"Wrote {path}. It quotes the data.")
    # The report has warned of the speakers itself.
    output.finish(None if loaded.speakers else loaded)
