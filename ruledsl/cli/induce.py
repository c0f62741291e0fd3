"""`ruledsl induce`: learn a rule file."""

from __future__ import annotations

from pathlib import Path

import click

from ruledsl.cli import options, terminal
from ruledsl.cli.learning import as_wrong_usage, learning_options, read_log
from ruledsl.core.diagnostics import counted
from ruledsl.corpus.options import ReadOptions
from ruledsl.induce.methods import (
    METHODS,
    check_annotation_options,
    check_label_options,
    choose_method,
    needed_answers,
)


@click.command(
    epilog=options.examples(
        "ruledsl induce data.csv -o my.rules",
        "ruledsl induce few.csv -o my.rules --unlabelled log.txt --fallback その他",
        "ruledsl induce data.xlsx -o short.rules --max-rules 50 --label-column 意図",
        "ruledsl induce data.csv -o types.rules --method paper --use my-words.rules",
        "ruledsl induce marked.jsonl -o slots.rules --slots",
        "ruledsl induce new.csv -o more.rules --extend my.rules",
        "ruledsl induce dialogues.jsonl -o cuts.rules --segments",
    )
)
@click.argument("data", type=options.DATA, nargs=-1, required=True)
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="The rule file to write.",
)
@click.option(
    "--method", type=click.Choice(METHODS), help="By default list, or maxent with --segments."
)
@click.option("--segments", is_flag=True, help="Learn where topics start, not labels.")
@click.option("--tags", is_flag=True, help="Learn tags, of which a row may have several.")
@click.option("--slots", is_flag=True, help="Learn slots from the stretches that the data marks.")
@learning_options
@click.option("--no-examples", is_flag=True, help="Do not quote the data in tests.")
@click.option("--force", is_flag=True, help="Overwrite the output file if it exists.")
@options.reading_options
def command(
    data: tuple[Path, ...],
    output: Path,
    method: str | None,
    segments: bool,
    tags: bool,
    slots: bool,
    extend: str | None,
    use: str | None,
    max_rules: int | None,
    unigrams: bool,
    fallback: str | None,
    unlabelled: tuple[Path, ...],
    teacher: str | None,
    no_examples: bool,
    force: bool,
    reading: ReadOptions,
) -> None:
    """Learn a rule file from labelled utterances."""
    with as_wrong_usage():
        choose_method(method, segments=segments, unigrams=unigrams)
        log = unlabelled or None
        check_label_options(segments=segments, fallback=fallback, unlabelled=log, teacher=teacher)
        others = {"use": use, "fallback": fallback, "unlabelled": log, "teacher": teacher}
        check_annotation_options(
            method, segments=segments, tags=tags, slots=slots, extend=extend, **others
        )
    if output.resolve() in [path.resolve() for path in (*data, *unlabelled)]:
        raise click.UsageError("the output would replace the data")

    from ruledsl.corpus.datasets import read_dataset
    from ruledsl.induce.learn import learn
    from ruledsl.induce.learned import require_writable

    require_writable(output, force=force)
    with terminal.progress() as advance:
        advance("Reading the data")
        learned = learn(
            read_dataset(
                data, reading, need=needed_answers(segments=segments, tags=tags, slots=slots)
            ),
            method=method,
            segments=segments,
            tags=tags,
            slots=slots,
            extend=extend,
            use=use,
            max_rules=max_rules,
            unigrams=unigrams,
            fallback=fallback,
            unlabelled=read_log(unlabelled, reading),
            teacher=teacher,
            examples=not no_examples,
            output=output,
            progress=advance,
        )
    learned.save(output, force)

    terminal.report(learned.warnings)
    rules = counted(len(learned.statements), "statement" if tags or slots else "rule")
    written = output if extend else f"{rules} to {output}"  # a note counts the additions
    terminal.echo(f"Wrote {written}", stderr=True, bold=True)
    for note in learned.notes:
        terminal.note(note)
    terminal.note(f"Right on {learned.score} training examples; `ruledsl eval` scores new ones.")
    if not (segments or tags or slots) and learned.default_label is not None:
        advice = "; --fallback gives it a label of its own" if fallback is None else ""
        terminal.note(f"Unknown text will get the label {learned.default_label}{advice}.")
    if not no_examples:
        terminal.note("The file quotes the data in its tests; --no-examples leaves them out.")
