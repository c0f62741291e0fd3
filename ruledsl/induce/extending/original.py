"""The user's file: what it says, and where lines can go between its own."""

from __future__ import annotations

import re
from bisect import bisect
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ruledsl.analysis.analysed_file import AnalysedFile
from ruledsl.core.diagnostics import Span, fault
from ruledsl.corpus.datasets import as_dataset
from ruledsl.corpus.options import ReadOptions
from ruledsl.induce.finishing.tally import SUGGESTED
from ruledsl.induce.task import Task
from ruledsl.ir.linker import link
from ruledsl.ir.sources import SUFFIX
from ruledsl.syntax.printer import format_file
from ruledsl.syntax.tree import (
    Annotation,
    Include,
    Rule,
    RuleFile,
    Statement,
    Test,
    Use,
)

# On an addition that is kept even if it fixes no example, since held-out ones speak for its kind.
FOR_NEW_TEXT = " For wordings that the examples lack."
# On one that only makes the new labels lose, and so never needs an exception.
FOR_NEW_LABELS = " Keeps the new labels below yours, except where other additions raise them."

_lines_of = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+").findall


class Addition(NamedTuple):
    """`place` is the number of the user's rule that it stands above, or else their count."""

    place: int
    statement: Statement

    @property
    def name(self) -> str | None:
        """That of a rule, tag or slot."""
        return self.statement.name if isinstance(self.statement, Rule | Annotation) else None


def for_new_text(rule: Rule) -> Rule:
    """Of a new model's comments, only the teacher's mark still holds in the user's file."""
    return replace(rule, comments=(FOR_NEW_TEXT, *{SUGGESTED}.intersection(rule.comments)))


class Original:
    def __init__(self, name: str | Path) -> None:
        self.file = AnalysedFile(name)
        self.source = source = self.file.source
        if not source.name.endswith(SUFFIX):
            message = f"the name of a file to extend must end in {SUFFIX}"
            raise fault("bad-option", message, Span(source.name))
        self.compiled, self.linked = self.file.program, self.file.linked
        own = self.linked.tree.statements
        self.uses = tuple(Use(each.name) for each in own if isinstance(each, Use))
        # What else a file that uses this one would get, perhaps through an `include`.
        self.definitions = [s for s in own if not isinstance(s, Use | Rule | Annotation | Test)]
        self.rules = self.linked.rules
        self.annotations = [s for s in self.linked.statements if isinstance(s, Annotation)]
        self.stem = Path(source.name).stem
        self.folder = None if source.shipped or not source.folder else source.folder.absolute()
        self.fallback = min(self.compiled.catch_alls, default=len(self.rules))
        self.default_label = self.compiled.classify("").label  # that of text with no known word
        self._lines: list[str] = _lines_of(source.text)
        self._line_above = [*self._lines_above_rules(), len(self._lines)]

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

    def place_below(self, rule: int) -> int:
        """The first place below this rule where lines can go."""
        return bisect(self._line_above, self._line_above[rule])

    def task(self, task: Task) -> Task:
        """With this file's definitions as the feature set, and the columns that it reads."""
        dataset = as_dataset(task.dataset, ReadOptions(fields=tuple(self.compiled.fields)))
        # Each compile parses the files that it uses, and a weighted one can have megabytes.
        uses = (Use(self.stem),) if self.definitions else self.uses
        return replace(task, dataset=dataset, uses=uses, folder=self.folder)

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

    def analysed(self, additions: Sequence[Addition]) -> AnalysedFile:
        return AnalysedFile(self.source._replace(text=self.text_with(additions)))
