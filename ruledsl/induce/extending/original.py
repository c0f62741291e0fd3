"""The user's file: what it says, where lines can go between its own, and what its tests forbid."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ruledsl.analysis.analysed_file import AnalysedFile
from ruledsl.analysis.cases import batch_of
from ruledsl.analysis.testing import run_tests
from ruledsl.core.diagnostics import Span, fault
from ruledsl.corpus.datasets import as_dataset
from ruledsl.corpus.options import ReadOptions
from ruledsl.induce.task import Task
from ruledsl.ir.linker import link
from ruledsl.ir.resolver import resolve
from ruledsl.ir.sources import SUFFIX, find_source
from ruledsl.runtime.rules import Rules
from ruledsl.syntax.printer import format_file
from ruledsl.syntax.tree import (
    Annotation,
    Condition,
    Include,
    Item,
    Literal,
    Name,
    Only,
    Pattern,
    Rule,
    RuleFile,
    Scoped,
    Statement,
    Test,
    Use,
)

_lines_of = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+").findall


class Addition(NamedTuple):
    """`place` is the number of the user's rule that it stands above, or else their count."""

    place: int
    statement: Statement


class Original:
    def __init__(self, name: str | Path) -> None:
        self.source = source = find_source(name)
        if not source.name.endswith(SUFFIX):
            message = f"the name of a file to extend must end in {SUFFIX}"
            raise fault("bad-option", message, Span(source.name))
        file = resolve(source)
        self.compiled, self.linked = Rules.from_resolved(file), file.linked
        self.rules = self.linked.rules
        self.annotations = [s for s in self.linked.statements if isinstance(s, Annotation)]
        self.stem = Path(source.name).stem
        self.folder = None if source.shipped or not source.folder else source.folder.absolute()
        self.fallback = min(self.compiled.catch_alls, default=len(self.rules))
        self._lines: list[str] = _lines_of(source.text)
        self._line_above = [*self._lines_above_rules(), len(self._lines)]
        self._failing = set(self._failures(source.text)[1])

    def _lines_above_rules(self) -> Iterable[int]:
        """How many lines come before each rule and its comments, or before what includes it."""
        statements, above, end = self.linked.tree.statements, 0, 0
        count = 0
        for number, statement in enumerate(statements, 1):
            if statement.span.line > end:  # it starts its line
                above = statement.span.line - 1
                while above > end and self._lines[above - 1].lstrip().startswith((";", "；")):
                    above -= 1
            end, before = statement.span.end_line, count
            count += isinstance(statement, Rule)
            if isinstance(statement, Include):
                count = len(link(self.source, RuleFile(statements[:number])).rules)
            yield from [above] * (count - before)

    def first_place(self, rule: int) -> int:
        """The last place above this rule where lines can go."""
        return self._line_above.index(self._line_above[rule])

    def task(self, task: Task) -> Task:
        """With this file's definitions as the feature set, and the columns that it reads."""
        dataset = as_dataset(task.dataset, ReadOptions(fields=tuple(self.compiled.fields)))
        return replace(task, dataset=dataset, uses=(Use(self.stem),), folder=self.folder)

    def at_end(self, statements: Iterable[Statement]) -> list[Addition]:
        return [Addition(len(self.rules), each) for each in statements]

    def text_with(self, additions: Sequence[Addition]) -> str:
        newline = next((end for end in ("\r\n", "\r") if end in self.source.text), "\n")
        blocks: dict[int, list[Statement]] = {}
        for place, statement in additions:
            blocks.setdefault(self._line_above[place], []).append(statement)
        lines = self._lines.copy()
        for above, statements in sorted(blocks.items(), reverse=True):
            block = format_file(RuleFile(tuple(statements)))
            before = lines[above - 1] if above else "\n"
            gap = "\n" * (bool(before.strip()) + (not before.endswith(("\n", "\r"))))
            block = gap + block + "\n" * (above < len(self._lines))
            lines.insert(above, block.replace("\n", newline))
        return "".join(lines)

    def keeping_tests(self, additions: list[Addition]) -> list[Addition]:
        """An addition that makes a test fail gets an exception for it, or else is left out."""
        excepted: set[tuple[str, Test]] = set()
        while additions:
            rules, failures = self._failures(self.text_with(additions))
            tests = [test for test in failures if test not in self._failing]
            if not tests:
                break
            names = {s.name for _, s in additions if isinstance(s, Rule | Annotation)}
            spoilt: dict[str, list[Test]] = {}
            for test, suspects in zip(tests, _suspects(rules, tests), strict=True):
                for name in names.intersection(suspects):
                    spoilt.setdefault(name or "", []).append(test)
            if not spoilt:  # so a new `use` or class is the cause
                return []
            kept = []
            for place, each in additions:
                if isinstance(each, Rule | Annotation) and (own := spoilt.get(each.name or "")):
                    trials = {(each.name or "", test) for test in own}
                    if trials & excepted:
                        continue
                    excepted |= trials
                    each = _with_exception(each, own, rules)
                kept.append(Addition(place, each))
            additions = kept
        return additions

    def _failures(self, text: str) -> tuple[Rules, list[Test]]:
        file = AnalysedFile(self.source._replace(text=text))
        return file.program, [outcome.test for outcome in run_tests(file).failures]


def _suspects(rules: Rules, tests: Sequence[Test]) -> Iterable[set[str]]:
    """For each test, the statements that have a say in any of its turns."""
    batch = batch_of(tests)
    results = rules.results(batch.turns, batch.starts)
    for start, subject, test in zip(batch.starts, batch.subjects, tests, strict=True):
        numbers = {*results[subject].hits} if rules.weighted else {results[subject].index} - {-1}
        for result in results[start : start + len(test.turns)]:
            numbers.update(result.slot_statements)
            holding = ((n, rules.annotations[n - len(rules.names)]) for n in result.annotations)
            numbers.update(number for number, each in holding if each.kind != "slot")
        yield {rules.statement_names[number] for number in numbers}


def _with_exception(each: Rule | Annotation, tests: list[Test], rules: Rules) -> Rule | Annotation:
    """It no longer holds of the very utterances that these tests are about."""
    turns = [test.turns[test.subject] for test in tests]
    items: list[Item]
    if rules.feature_names:
        lists = [names[:-1] for names in rules.feature_lists(turns)]
        items = [Pattern(tuple(map(Name, names))) for names in lists if names]
    else:
        items = [Literal(turn.text) for turn in turns if turn.text.strip()]
    if not items:
        return each
    exception = Scoped("not", Condition(clauses=(Only(tuple(dict.fromkeys(items))),)))
    if isinstance(each, Annotation):
        return replace(each, clauses=(*each.clauses, exception))
    clauses = (*each.condition.clauses, exception)
    return replace(each, condition=replace(each.condition, clauses=clauses))
