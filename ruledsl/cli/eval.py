"""`ruledsl eval`: score rule files and compare learning methods."""

from datetime import datetime
from pathlib import Path
from typing import Any

import click

from ruledsl.cli import options, terminal
from ruledsl.cli.learning import as_wrong_usage, learning_options, read_log
from ruledsl.cli.output import Output
from ruledsl.corpus.options import ReadOptions
from ruledsl.evaluation.request import (
    TABLES,
    choose_tasks,
    learners,
    require_report_path,
    require_table,
)
from ruledsl.induce.methods import METHODS


@click.command(
    epilog=options.examples(
        "ruledsl eval -r my.rules data.csv",
        "ruledsl eval -r my.rules data.csv --html report.html",
        "ruledsl eval -r my.rules data.jsonl --tags --slots",
        "ruledsl eval marked-report.xlsx",
        "ruledsl eval --method list --method c45 data.csv",
        "ruledsl eval --segments --method maxent dialogues.jsonl",
        "ruledsl eval -r my.rules data.csv --show rules --format csv > rules.csv",
    )
)
@click.argument("data", type=options.DATA, nargs=-1, required=True)
@click.option(
    "-r",
    "--rules",
    type=options.RULES,
    multiple=True,
    help="A rule file to score, or the name of a shipped one. May be repeated.",
)
@click.option(
    "--method",
    "methods",
    type=click.Choice(METHODS),
    multiple=True,
    help="A learning method to score over folds. May be repeated.",
)
@click.option("--segments", is_flag=True, help="Score where topics start, not labels.")
@click.option("--tags", is_flag=True, help="Score tags, against the column tags.")
@click.option("--slots", is_flag=True, help="Score slots, against the column slots.")
@options.now_option
@click.option(
    "--folds", type=click.IntRange(min=2), metavar="K", help="For --method: 5, unless given."
)
@learning_options
@click.option("--show", type=click.Choice(TABLES), help="Print this one table, in full.")
@options.format_option
@click.option(
    "--html",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write a report: one page that needs no other file.",
)
@options.reading_options
def command(
    data: tuple[Path, ...],
    rules: tuple[str, ...],
    methods: tuple[str, ...],
    segments: bool,
    tags: bool,
    slots: bool,
    now: datetime | None,
    folds: int | None,
    show: str | None,
    format: str,
    html: Path | None,
    reading: ReadOptions,
    **learning: Any,
) -> None:
    """Score rules against labelled data, or compare learning methods.

    With --segments and no -r, every shipped segmenter is scored too. Given the workbook of
    `ruledsl report`, it reads the marks in the sample and gives each code's precision.
    """
    with as_wrong_usage():
        tasks = choose_tasks(segments=segments, tags=tags, slots=slots)
        learners(methods, tasks, learning)
        require_table(show or "scores", tasks)
    if folds and not methods:
        raise click.UsageError("--folds is for learning methods: add --method")
    if len(data) == 1 and _is_sample(data[0], reading):
        if rules or methods or segments or slots or html or show not in (None, "scores"):
            raise click.UsageError(
                "the marks in a report's sample are scored alone: give only the workbook, "
                "or name another sheet with --sheet"
            )
        _score_sample(data[0], format)
        return
    shipped = not rules
    if not (rules or methods):
        rules = _default_rules(segments)
    if html:
        require_report_path(html, [*data, *map(Path, rules)])

    from ruledsl.cli.views.scores import format_evaluation
    from ruledsl.evaluation.evaluate import evaluate
    from ruledsl.evaluation.folds import FOLDS

    with terminal.progress() as advance:
        learning["unlabelled"] = read_log(learning["unlabelled"], reading)
        evaluation = evaluate(
            data,
            rules,
            methods,
            segments=segments,
            shipped=shipped,
            folds=folds or FOLDS,
            tags=tags,
            slots=slots,
            now=now,
            reading=reading,
            progress=advance,
            **learning,
        )
    try:
        Output(format).write(format_evaluation(evaluation, show, format))
        terminal.report(evaluation.warnings)
    finally:  # `| head` must not cost the report
        if html:
            with terminal.progress() as advance:
                evaluation.save_html(html, advance)
            terminal.note(f"Wrote {html}. It quotes the data.")


def _is_sample(data: Path, reading: ReadOptions) -> bool:
    if data.suffix.lower() != ".xlsx":  # spares importing the reader of workbooks
        return False
    from ruledsl.evaluation.marked_sample import SHEET, read_sample

    return reading.sheet in (None, SHEET) and read_sample(data) is not None


def _score_sample(workbook: Path, format: str) -> None:
    from ruledsl.cli.views.scores import format_sample_scores
    from ruledsl.evaluation.marked_sample import evaluate_sample

    Output(format).write(format_sample_scores(evaluate_sample(workbook), format))


def _default_rules(segments: bool) -> tuple[str, ...]:
    """The shipped segmenters are scored anyway, so only the user's own one is added."""
    if segments and not Path(options.MAIN_RULES).exists():
        return ()
    chosen = options.choose_rules(None, segments=segments)
    return (chosen,) if chosen == options.MAIN_RULES or not segments else ()
