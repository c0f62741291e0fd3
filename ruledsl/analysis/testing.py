"""Running a file's inline tests."""

from bisect import bisect_right
from typing import NamedTuple

from ruledsl.analysis.analysed_file import AnalysedFile, RulesName
from ruledsl.analysis.cases import batch_of
from ruledsl.analysis.lint.warnings import is_segmentation
from ruledsl.analysis.naming import rule_name
from ruledsl.core.diagnostics import Diagnostic, RuledslError, UtteranceError
from ruledsl.core.turn import CONTINUATION
from ruledsl.runtime.result import Result
from ruledsl.syntax.tree import Rule, Test


class TestOutcome(NamedTuple):
    """`rule` is the number of the rule that the test is in. `failure` is None if it passed."""

    test: Test
    rule: int | None
    result: Result
    failure: Diagnostic | None


class TestReport(NamedTuple):
    outcomes: list[TestOutcome]
    untested: list[Rule]

    @property
    def failures(self) -> list[TestOutcome]:
        return [outcome for outcome in self.outcomes if outcome.failure]

    @property
    def passed(self) -> bool:
        return not self.failures


def run_tests(rules: RulesName) -> TestReport:
    """Run the inline tests of a rule file. Raises `RuledslError` if it does not compile."""
    return run_tests_of(AnalysedFile(rules))


def run_tests_of(version: AnalysedFile) -> TestReport:
    program = version.program
    batch = batch_of([test for test, _ in version.tests])
    try:
        results = program.results(batch.turns, batch.starts)
    except UtteranceError as error:
        spans = [test.span for test, _ in version.tests]
        faults = error.placed(lambda row: spans[bisect_right(batch.starts, row) - 1])
        raise RuledslError(faults, version.linked.sources) from None
    hits = program.decide(batch.turns, batch.starts).hits if program.weighted else None
    unmatched = CONTINUATION if is_segmentation(program.labels) else None
    outcomes, tested = [], set()
    for (test, number), row in zip(version.tests, batch.subjects, strict=True):
        result = results[row]
        fired = hits.row(row).tolist() if hits else [result.index]
        if number is not None:
            tested.add(number)
            passed = number in fired
        elif passed := test.label == (unmatched if result.label is None else result.label):
            tested.update(fired)
        failure = None if passed else _failure(version, test, number, result)
        outcomes.append(TestOutcome(test, number, result, failure))
    untested = [rule for number, rule in enumerate(version.rules) if number not in tested]
    return TestReport(outcomes, untested)


def _failure(version: AnalysedFile, test: Test, number: int | None, result: Result) -> Diagnostic:
    winner = version.rules[result.index] if result.index >= 0 else None
    if number is None:
        found = f"{rule_name(winner)} gave {result.label}" if winner else "no rule matched"
        message = f"expected the label {test.label}, but {found}"
    elif version.program.weighted:
        message = f"expected {rule_name(version.rules[number])} to match, but it did not"
    else:
        found = f"{rule_name(winner)} fired" if winner else "no rule matched"
        message = f"expected {rule_name(version.rules[number])} to fire, but {found}"
    return Diagnostic("test-failed", message, test.span)
