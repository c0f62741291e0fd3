"""`ruledsl test`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from ruledsl.cli import options, terminal
from ruledsl.core.diagnostics import RuledslError, counted

if TYPE_CHECKING:
    from ruledsl.analysis.analysed_file import AnalysedFile
    from ruledsl.analysis.testing import TestOutcome

MOST_EXPLAINED = 20  # failures, as each takes a few small compiles


@click.command(epilog=options.examples("ruledsl test my.rules", "ruledsl test fig2"))
@click.argument("rules", type=options.RULES, nargs=-1)
def command(rules: tuple[str, ...]) -> None:
    """Run a rule file's inline tests.

    Shows the trace of each failure, and lists the statements that no test makes fire.
    """
    passed = [_test(name) for name in rules or [options.choose_rules(None)]]
    if not all(passed):
        raise SystemExit(1)


def _test(name: str) -> bool:
    from textwrap import wrap

    from ruledsl.analysis.analysed_file import AnalysedFile
    from ruledsl.analysis.testing import run_tests
    from ruledsl.syntax.tree import Rule

    try:
        file = AnalysedFile(name)
        report = run_tests(file)
    except RuledslError as error:
        terminal.report(error.diagnostics, error.sources)
        return False
    for count, outcome in enumerate(report.failures):
        _show_failure(file, outcome, explained=count < MOST_EXPLAINED)
    if report.untested:
        noun = "rule" if all(isinstance(each, Rule) for each in report.untested) else "statement"
        terminal.echo(f"{counted(len(report.untested), noun)} with no test:", fg="yellow")
        names = [
            each.name
            or f"{each.span.file}:{each.span.line}"
            + ("" if isinstance(each, Rule) else f" ({each.label})")
            for each in report.untested
        ]
        for line in wrap(", ".join(names), 76, break_on_hyphens=False, break_long_words=False):
            terminal.echo(f"  {line}")
    failed, total = len(report.failures), len(report.outcomes)
    summary = (
        f"{failed:,} of {counted(total, 'test')} failed"
        if failed
        else f"{counted(total, 'test')} passed"
    )
    terminal.echo(
        f"{file.source.name}: {summary if total else 'no tests'}",
        fg="red" if failed else "green",
        bold=True,
    )
    return not failed


def _show_failure(file: AnalysedFile, outcome: TestOutcome, explained: bool) -> None:
    from ruledsl.analysis.explain.why_not import WhyNot
    from ruledsl.cli.views.trace import print_trace

    assert outcome.failure is not None
    terminal.report([outcome.failure], file.linked.sources, stderr=False)
    print_trace(outcome.result, file.program)
    if explained and outcome.rule is not None and not outcome.test.negated:
        explanation = WhyNot(file, outcome.rule).explain(outcome.test.turns, outcome.test.subject)
        for line in explanation.lines():
            terminal.echo(line)
        terminal.echo()
