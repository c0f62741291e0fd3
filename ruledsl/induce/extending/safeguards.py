"""What additions must not do: make a test of the user's fail, or stand where they never match."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from ruledsl.analysis.analysed_file import AnalysedFile
from ruledsl.analysis.cases import batch_of
from ruledsl.analysis.lint.warnings import find_warnings
from ruledsl.analysis.testing import run_tests
from ruledsl.induce.annotations.names import Names
from ruledsl.induce.extending.original import FOR_NEW_LABELS, Addition, Original
from ruledsl.ir.items import MAX_CLASS_WIDTH, MAX_LITERAL_CHARACTERS
from ruledsl.runtime.rules import Rules
from ruledsl.syntax.tree import (
    Annotation,
    Condition,
    Definition,
    Item,
    Literal,
    Name,
    Only,
    Pattern,
    Rule,
    Scoped,
    Test,
)

_EXPLANATION = " For the additions: utterances that they leave to your rules, which test them."


class Safeguards:
    def __init__(self, original: Original) -> None:
        self._original = original
        self._failing = set(_failures(original.file))
        self._class = Name(Names(original.linked.definitions).new("tested"))
        self._exception = Scoped("not", Condition(clauses=(Only((self._class,)),)))
        self._tested: dict[Test, Item] = {}

    @property
    def definitions(self) -> list[Addition]:
        """The class that the exceptions name, if there are any."""
        items = tuple(dict.fromkeys(self._tested.values()))
        definition = Definition("class", self._class, items, comments=(_EXPLANATION,))
        return self._original.at_end([definition] if items else [])

    def keeping_tests(self, additions: list[Addition]) -> list[Addition]:
        """An addition that makes a test fail gets an exception for it, or else is left out."""
        while additions:
            file = self._original.analysed([*additions, *self.definitions])
            tests = [test for test in _failures(file) if test not in self._failing]
            if not tests:
                break
            names = {
                a.name for a in additions if a.name and FOR_NEW_LABELS not in a.statement.comments
            }
            to_except: set[str] = set()
            to_drop: set[str] = set()
            excepted = {each.name for each in additions if self._has_exception(each)}
            for test, suspects in zip(tests, _suspects(file.program, tests, names), strict=True):
                if test in self._tested:
                    to_drop |= suspects & excepted  # the exception has not helped
                elif item := _as_item(test, file.program):
                    self._tested[test] = item
                else:
                    to_drop |= suspects
                to_except |= suspects
            if not to_except:  # so a new `use` or class is the cause
                return []
            additions = [
                self._with_exception(each) if each.name in to_except - excepted else each
                for each in additions
                if each.name not in to_drop
            ]
        return additions

    def unshadowed(self, additions: list[Addition]) -> list[Addition]:
        """Without those that can never fire. One that hides a rule of the user's for the same label
        goes below it."""
        original = self._original
        file = original.analysed([*additions, *self.definitions])
        rules = {rule.span: rule for rule in file.rules}
        added = {each.name for each in additions if each.name}
        own = [rule.span for rule in rules.values() if rule.name not in added]
        dead: set[str | None] = set()
        lowered: dict[str | None, int] = {}
        for warning in find_warnings(file.resolved):
            if warning.code != "shadowed" or not (hidden := rules.get(warning.span)):
                continue
            if hidden.name in added:
                dead.add(hidden.name)
            elif (place := original.place_below(own.index(hidden.span))) <= original.fallback:
                for hider in (rules[span] for span, _ in warning.related):
                    if hider.name in added and hider.label == hidden.label:
                        lowered[hider.name] = place
        moved = [a._replace(place=lowered[a.name]) for a in additions if a.name in lowered]
        others = [each for each in additions if each.name not in {*dead, *lowered}]
        return sorted([*moved, *others], key=lambda each: each.place)

    def _has_exception(self, addition: Addition) -> bool:
        each = addition.statement
        holder = each.condition if isinstance(each, Rule) else each
        return isinstance(holder, Condition | Annotation) and self._exception in holder.clauses

    def _with_exception(self, addition: Addition) -> Addition:
        place, each = addition
        if isinstance(each, Rule):
            condition = replace(each.condition, clauses=(*each.condition.clauses, self._exception))
            return Addition(place, replace(each, condition=condition))
        assert isinstance(each, Annotation)
        return Addition(place, replace(each, clauses=(*each.clauses, self._exception)))


def _failures(file: AnalysedFile) -> list[Test]:
    return [outcome.test for outcome in run_tests(file).failures]


def _suspects(rules: Rules, tests: Sequence[Test], added: set[str]) -> Iterator[set[str]]:
    """For each test, the additions that have a say in any of its turns."""
    batch, names = batch_of(tests), rules.statement_names
    results = rules.results(batch.turns, batch.starts)
    for start, subject, test in zip(batch.starts, batch.subjects, tests, strict=True):
        numbers = set(results[subject].hits)
        if not rules.weighted:  # those below the user's first rule have none
            numbers = set(takewhile(lambda number: names[number] in added, sorted(numbers)))
        for result in results[start : start + len(test.turns)]:
            numbers.update(result.slot_statements)
            holding = ((n, rules.annotations[n - len(rules.names)]) for n in result.annotations)
            numbers.update(number for number, each in holding if each.kind != "slot")
        yield added.intersection(names[number] for number in numbers)


def _as_item(test: Test, rules: Rules) -> Item | None:
    """The utterance that the test is about, unless no item can spell it."""
    turn = test.turns[test.subject]
    if rules.feature_names:
        names = rules.feature_lists([turn])[0][:-1]
        return Pattern(tuple(map(Name, names))) if 0 < len(names) <= MAX_CLASS_WIDTH else None
    can_be_quoted = turn.text.strip() and len(turn.text) <= MAX_LITERAL_CHARACTERS
    return Literal(turn.text) if can_be_quoted else None
