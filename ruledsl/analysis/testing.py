"""Running a file's inline tests."""

from typing import NamedTuple

from ruledsl.analysis.analysed_file import AnalysedFile, RulesName, analysed
from ruledsl.analysis.cases import batch_of
from ruledsl.analysis.naming import rule_name
from ruledsl.analysis.queries import is_segmentation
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
    file = analysed(rules)
    program = file.program
    batch = batch_of([test for test, _ in file.tests])
    try:
        results = program.results(batch.turns, batch.starts)
    except UtteranceError as error:
        faults = error.placed(lambda row: file.tests[batch.case_at(row)][0].span)
        raise RuledslError(faults, file.linked.sources) from None
    unmatched = CONTINUATION if is_segmentation(program.labels) else None
    outcomes, tested = [], set()
    for (test, number), row in zip(file.tests, batch.subjects, strict=True):
        result = results[row]
        fired = result.hits if program.weighted else [result.index]
        if number is not None:
            tested.add(number)
            passed = number in fired
        elif passed := test.label == (unmatched if result.label is None else result.label):
            tested.update(fired)
        failure = None if passed else _failure(file, test, number, result)
        outcomes.append(TestOutcome(test, number, result, failure))
    untested = [rule for number, rule in enumerate(file.rules) if number not in tested]
    return TestReport(outcomes, untested)


def _failure(file: AnalysedFile, test: Test, number: int | None, result: Result) -> Diagnostic:
    winner = file.rules[result.index] if result.index >= 0 else None
    if number is None:
        found = f"{rule_name(winner)} gave {result.label}" if winner else "no rule matched"
        message = f"expected the label {test.label}, but {found}"
    elif file.program.weighted:
        message = f"expected {rule_name(file.rules[number])} to match, but it did not"
    else:
        found = f"{rule_name(winner)} fired" if winner else "no rule matched"
        message = f"expected {rule_name(file.rules[number])} to fire, but {found}"
    return Diagnostic("test-failed", message, test.span)
