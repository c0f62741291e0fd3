"""Running a file's inline tests."""

from typing import NamedTuple

from ruledsl.analysis.analysed_file import AnalysedFile, RulesName, analysed
from ruledsl.analysis.cases import batch_of
from ruledsl.analysis.naming import listed, shown_slot
from ruledsl.analysis.queries import is_own, is_segmentation
from ruledsl.core.diagnostics import Diagnostic, RuledslError, UtteranceError
from ruledsl.core.text import fold
from ruledsl.core.turn import BOUNDARY, CONTINUATION
from ruledsl.ir import nodes as ir
from ruledsl.runtime.result import Result
from ruledsl.syntax.tree import Annotation, Rule, Test


class TestOutcome(NamedTuple):
    """`rule` is the number of the statement that the test is in. `failure` is None if it passed."""

    test: Test
    rule: int | None
    result: Result
    failure: Diagnostic | None


class TestReport(NamedTuple):
    outcomes: list[TestOutcome]
    untested: list[Rule | Annotation]

    @property
    def failures(self) -> list[TestOutcome]:
        return [outcome for outcome in self.outcomes if outcome.failure]

    @property
    def passed(self) -> bool:
        return not self.failures


class _Finding(NamedTuple):
    """Whether a test's claim is true, and the words for "expected X to Y, but Z"."""

    is_true: bool
    subject: str
    verb: str
    found: str


def run_tests(rules: RulesName) -> TestReport:
    """Run the inline tests of a rule file. Raises `RuledslError` if it does not compile."""
    file = analysed(rules)
    batch = batch_of([test for test, _ in file.tests])
    try:
        results = file.program.results(batch.turns, batch.starts)
    except UtteranceError as error:
        faults = error.placed(lambda row: file.tests[batch.case_at(row)][0].span)
        raise RuledslError(faults, file.linked.sources) from None
    outcomes, tested = [], set[int | None]()
    for (test, number), row in zip(file.tests, batch.subjects, strict=True):
        result, failure = results[row], None
        finding = (
            _label(file, test, result) if number is None else _statement(file, test, number, result)
        )
        if finding.is_true == test.negated:
            wish = f"{finding.subject} {'not ' * test.negated}to {finding.verb}"
            failure = Diagnostic("test-failed", f"expected {wish}, but {finding.found}", test.span)
        if number is not None and not test.negated:
            tested.add(number)
        elif not (failure or test.negated):
            tested.update(result.hits if file.program.weighted else [result.index])
        outcomes.append(TestOutcome(test, number, result, failure))
    untested = [each.syntax for n, each in enumerate(file.statements) if n not in tested]
    return TestReport(outcomes, [each for each in untested if is_own(file.resolved, each.span)])


def _label(file: AnalysedFile, test: Test, result: Result) -> _Finding:
    label, found = result.label, "no rule matched"
    if result.index >= 0:
        found = f"{file.name_of(result.index)} gave {label}"
    if result.boundary and label != BOUNDARY and is_segmentation([test.label]):
        label, found = BOUNDARY, f"the topic changed to {result.topic}"
    elif label is None and is_segmentation(file.program.labels):
        label = CONTINUATION
    return _Finding(test.label == label, "the label", f"be {test.label}", found)


def _statement(file: AnalysedFile, test: Test, number: int, result: Result) -> _Finding:
    statement = file.statements[number]
    name = file.name_of(number)
    if isinstance(statement, ir.Annotation) and statement.kind == "slot":
        return _slot(name, test, number, result)
    if isinstance(statement, ir.Annotation) or file.program.weighted:
        holds = number in (*result.hits, *result.annotations)
        return _Finding(holds, name, "match", "it did" if holds else "it did not")
    found = f"{file.name_of(result.index)} fired" if result.index >= 0 else "no rule matched"
    fired = result.index == number
    return _Finding(fired, name, "fire", "it did" if fired else found)


def _slot(name: str, test: Test, number: int, result: Result) -> _Finding:
    slots = [s for s, n in zip(result.slots, result.slot_statements, strict=True) if n == number]
    is_true = any(
        (test.stretch is None or fold(test.stretch) == fold(slot.text))
        and test.value in (None, slot.value)
        for slot in slots
    )
    wanted = "something" if test.stretch is None else shown_slot(test.stretch, test.value)
    found = listed([shown_slot(slot.text, slot.value) for slot in slots] or ["nothing"])
    if test.value is not None and any(slot.value is None for slot in slots):
        found += " with no value"
    return _Finding(is_true, name, f"find {wanted}", f"it found {found}")
