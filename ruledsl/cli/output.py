"""Results to standard output, and what went wrong with the rows to standard error."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from ruledsl.cli import terminal
from ruledsl.core.diagnostics import Diagnostic, Span, counted

if TYPE_CHECKING:
    from ruledsl.batch.chunks import ReadReport
    from ruledsl.runtime.rules import Rules


class Output:
    def __init__(self, format: str) -> None:
        self.rows = 0
        self._bad_rows = 0
        self._speakers: set[str] = set()
        # JSONL and CSV are for programs, and hold what a terminal would act on.
        self._shield = format != "table" and sys.stdout.isatty()

    def write(self, data: bytes) -> None:
        if self._shield:
            print(*map(terminal.safe, data.decode().split("\n")), sep="\n", end="", flush=True)
            return
        unwritten = memoryview(data)
        while unwritten:  # under `python -u` a write may take only a part
            unwritten = unwritten[sys.stdout.buffer.write(unwritten) :]
        sys.stdout.buffer.flush()

    def record(self, report: ReadReport) -> None:
        self.rows += report.rows
        self._bad_rows += len(report.problems)
        self._speakers |= report.speakers
        if report.problems:
            terminal.report(report.problems)

    def finish(self, rules: Rules | None) -> None:
        """Exits with status 1 if any row was bad."""
        if rules and not rules.statement_names:
            message, place = "this file has no rules", Span(next(iter(rules.sources)))
            hint = "a file of definitions is for (use NAME), which takes in no rules"
            terminal.report([Diagnostic("no-rules", message, place, hint, "warning")])
        if rules and self.rows and (silent := sorted(set(rules.speakers) - self._speakers)):
            from ruledsl.analysis.lint.speakers import unknown_speaker

            terminal.report(map(unknown_speaker, silent))
        if self._bad_rows:
            bad, total = self._bad_rows, counted(self.rows, "row")
            terminal.echo(f"No result for {bad:,} of {total}.", stderr=True, fg="red")
            raise SystemExit(1)
