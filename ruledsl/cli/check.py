"""`ruledsl check`."""

import json
import sys
from pathlib import Path

import click

from ruledsl.cli import options, terminal
from ruledsl.core.diagnostics import Diagnostic, RuledslError, Span, counted
from ruledsl.corpus.options import ReadOptions


@click.command(
    epilog=options.examples(
        "ruledsl check my.rules",
        "ruledsl check my.rules --data labelled.csv",
        "ruledsl check --strict --format jsonl",
    )
)
@click.argument("rules", type=options.RULES, nargs=-1)
@click.option(
    "--data", type=options.DATA, multiple=True, help="Also report what these utterances show."
)
@click.option("--strict", is_flag=True, help="Exit with 1 on warnings too.")
@click.option(
    "--format",
    "output",
    type=click.Choice(["table", "jsonl"]),
    default="table",
    help="For people (the default), or one diagnostic a line.",
)
@options.reading_options
def command(
    rules: tuple[str, ...], data: tuple[Path, ...], strict: bool, output: str, reading: ReadOptions
) -> None:
    """Find errors, and rules that can never fire.

    With --data, also finds rules that never fire there or are mostly wrong, rules that take
    each other's examples, and longer words that a literal misses.
    """
    names = rules or [options.choose_rules(None)]
    found = [each for name in names for each in _check(name, data, reading, output)]
    if any(strict or diagnostic.severity == "error" for diagnostic in found):
        raise SystemExit(1)


def _check(
    name: str, data: tuple[Path, ...], reading: ReadOptions, output: str
) -> list[Diagnostic]:
    from ruledsl.analysis.analysed_file import AnalysedFile
    from ruledsl.analysis.lint.checking import check

    try:
        file = AnalysedFile(name)
        name, sources = file.source.name, file.linked.sources
        found = check(file, data or None, reading)
    except RuledslError as error:
        found, sources = list(error.diagnostics), error.sources
    if output == "jsonl":
        for diagnostic in found:
            print(json.dumps(_record(diagnostic), ensure_ascii=False))
    else:
        terminal.report(found, sources, stderr=False)
    errors = sum(diagnostic.severity == "error" for diagnostic in found)
    counts = [(errors, "error"), (len(found) - errors, "warning")]
    summary = ", ".join(counted(*count) for count in counts if count[0])
    sys.stdout.flush()
    terminal.echo(f"{name}: {summary or 'no problems'}", stderr=True, bold=True)
    return found


def _record(diagnostic: Diagnostic) -> dict[str, object]:
    def place(span: Span) -> dict[str, object]:
        return {"file": span.file, "line": span.line or None, "column": span.column or None}

    return {
        "code": diagnostic.code,
        "severity": diagnostic.severity,
        "message": diagnostic.message,
        **place(diagnostic.span),
        "hint": diagnostic.hint,
        "related": [{"message": note, **place(span)} for span, note in diagnostic.related],
    }
