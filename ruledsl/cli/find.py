"""`ruledsl find`: every hit of a pattern in a log."""

from __future__ import annotations

import gc
import sys
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ruledsl.cli import options, terminal
from ruledsl.cli.output import Output
from ruledsl.core.diagnostics import counted
from ruledsl.corpus.options import ReadOptions
from ruledsl.syntax.spelling import quote

if TYPE_CHECKING:
    from ruledsl.explore.find import HitFormat
    from ruledsl.explore.reading import Log


@click.command(
    epilog=options.examples(
        "ruledsl find キャンセル calls.csv",
        'ruledsl find \'("キャンセル" 打消) (speaker "客")\' calls.csv',
        'ruledsl find \'("予約")("変更") (within 3)\' transcripts/ --count',
        "ruledsl find 金額 calls.csv --format csv --bom > amounts.csv",
    )
)
@click.argument("pattern", type=options.text)
@click.argument("data", type=options.DATA, nargs=-1, required=True)
@options.rules_option
@click.option("-c", "--count", is_flag=True, help="Print only the counts.")
@options.format_option
@options.bom_option
@options.now_option
@options.jobs_option
@options.reading_options
def command(
    pattern: str,
    data: tuple[Path, ...],
    rules: str | None,
    count: bool,
    format: str,
    bom: bool,
    now: datetime | None,
    jobs: int | None,
    reading: ReadOptions,
) -> None:
    """Show every hit of a pattern, with the text on both sides, and count them.

    PATTERN is a word, the name of a class, or items and clauses as a rule file has them. With -r
    it may name that file's classes, tags, topics and slots.
    """
    if bom and format != "csv":
        raise click.UsageError("--bom is for CSV: add --format csv")

    from ruledsl.cli.labelling import OBJECTS_BETWEEN_COLLECTIONS
    from ruledsl.cli.views.concordance import Concordance, describe_totals, totals
    from ruledsl.cli.views.grid import for_programs
    from ruledsl.cli.views.screen import Screen
    from ruledsl.explore.find import HitRecords, Tally, search
    from ruledsl.explore.query import compile_query
    from ruledsl.explore.reading import Reading

    def format_for(log: Log) -> HitFormat | None:
        if count:
            return None
        if format == "table":
            return Concordance(log.source.sample(), log.source.reader.columns, Screen.of_stdout())
        return HitRecords(log.source.columns(log.map) if format == "csv" else None, bom)

    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    query, output, tally = compile_query(pattern, rules), Output(format), Tally()
    with ExitStack() as bar:
        advance = bar.enter_context(terminal.progress())
        told = Reading(reading, jobs, output.record, lambda *state: advance(*state))
        for found in filter(None, search(query, data, told, format_for, tally, now)):
            if sys.stdout.isatty():  # the hits would tear the bar, so a new one starts below them
                bar.close()
                advance = bar.enter_context(terminal.progress())
            output.write(found)
    if count and format != "table":
        output.write(for_programs([totals(tally)], (), format))
    else:
        terminal.echo(describe_totals(tally), stderr=format != "table", bold=True)
    sys.stdout.flush()
    word = quote(pattern.strip())
    if query.read_as:
        terminal.note(f"{word[1:-1]} was read as a {query.read_as}. For the word, type '{word}'.")
    if inside := tally.sums["inside"]:
        more = counted(inside, "more utterance")
        terminal.note(f"It is part of a longer word in {more}: '(contains {word})' finds it there.")
    elif query.word and not tally.sums["hits"] and not query.word.isalnum():
        others = """'"A" "B"' finds either of two words, and '(regex "…")' an expression"""
        terminal.note(f"It was read as plain text, marks and all. {others}.")
    output.finish(query.rules)
