"""A rule file as both its source and its program."""

from collections.abc import Sequence
from functools import cached_property
from os import PathLike, fspath

from ruledsl.analysis.naming import rule_name
from ruledsl.analysis.prover.formulas import FormulaBuilder
from ruledsl.analysis.queries import statements_of
from ruledsl.core.dataset import Dataset
from ruledsl.core.diagnostics import NOWHERE, Span, fault
from ruledsl.corpus.datasets import as_dataset
from ruledsl.corpus.options import DEFAULT_OPTIONS, ReadOptions
from ruledsl.ir.resolver import resolve
from ruledsl.ir.sources import Source, find_source
from ruledsl.runtime.rules import Rules
from ruledsl.syntax.tree import Test


class AnalysedFile:
    def __init__(self, rules: str | PathLike[str] | Source) -> None:
        if isinstance(rules, Rules):
            raise TypeError("this works on a rule file's source: give its path, not loaded rules")
        self.source = rules if isinstance(rules, Source) else find_source(rules)
        self.resolved = resolve(self.source)
        self.linked = self.resolved.linked
        self.rules = self.linked.rules
        self.statements = statements_of(self.resolved)

    @cached_property
    def program(self) -> Rules:
        """Raises `RuledslError` if the file has errors."""
        return Rules.from_resolved(self.resolved)

    @cached_property
    def builder(self) -> FormulaBuilder:
        return FormulaBuilder(self.resolved)

    @cached_property
    def tests(self) -> list[tuple[Test, int | None]]:
        """Each test in order of place, with the number of the statement that it is in."""
        tests: list[tuple[Test, int | None]] = [
            (test, number)
            for number, each in enumerate(self.statements)
            for test in each.syntax.tests
        ]
        tests += [(s, None) for s in self.linked.statements if isinstance(s, Test)]
        return sorted(tests, key=lambda pair: pair[0].span)

    def name_of(self, number: int) -> str:
        """How a message refers to that statement."""
        return rule_name(self.statements[number].syntax, self.source.name)


# A path, a shipped file's name, or a file already read.
RulesName = str | PathLike[str] | Source | AnalysedFile


def analysed(rules: RulesName) -> AnalysedFile:
    return rules if isinstance(rules, AnalysedFile) else AnalysedFile(rules)


def read_for(
    files: Sequence[AnalysedFile], data: object, options: ReadOptions = DEFAULT_OPTIONS
) -> Dataset:
    """Data to run these files on. Its labels or boundaries are optional."""
    programs = [file.program for file in files]
    in_dialogue = any(each.speakers or each.uses_context or each.topics for each in programs)
    fields = tuple(dict.fromkeys(name for each in programs for name in each.fields))
    dataset = as_dataset(data, options._replace(expect_speakers=in_dialogue, fields=fields))
    if not dataset:
        first = data[0] if isinstance(data, tuple) and data else data
        place = Span(fspath(first)) if isinstance(first, str | PathLike) else NOWHERE
        raise fault("no-data", "there are no rows", place)
    return dataset
