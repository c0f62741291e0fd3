"""A learned rule file, ready to run or to save."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from statistics import median_low
from typing import NamedTuple

from ruledsl.analysis.lint.warnings import similar_labels
from ruledsl.core.diagnostics import Diagnostic, Span, counted, fault
from ruledsl.core.files import write_atomically
from ruledsl.induce.feature_sets import Origin, require_usable_from, use_from
from ruledsl.induce.naming import favoured_label
from ruledsl.induce.task import ALWAYS, Task
from ruledsl.runtime.rules import Rules
from ruledsl.syntax.printer import format_file
from ruledsl.syntax.tree import Annotation, Rule, RuleFile

ENOUGH_EXAMPLES = 20  # of the median label; higher warns of data that gives fair rules too


class Score(NamedTuple):
    """How the file does on the examples that it was learned from."""

    right: int
    examples: int

    def __str__(self) -> str:
        return f"{self.right:,} of {self.examples:,} ({self.right / self.examples:.1%})"


@dataclass(frozen=True)
class Learned:
    """`tree` and `text` name a user's feature set as seen from `folder`."""

    tree: RuleFile
    score: Score
    folder: Path | None
    origins: tuple[Origin, ...]  # of the file's first statements, which are its `use`s
    advice: tuple[Diagnostic, ...] = ()  # warnings about the data
    notes: tuple[str, ...] = ()  # what else the learner has to report

    def __repr__(self) -> str:
        return f"<Learned: {len(self.statements):,} rules, right on {self.score}>"

    @property
    def statements(self) -> list[Rule | Annotation]:
        return [each for each in self.tree.statements if isinstance(each, Rule | Annotation)]

    @cached_property
    def text(self) -> str:
        return format_file(self.tree)

    @cached_property
    def rules(self) -> Rules:
        return Rules.from_text(self.text, "<learned>", self.folder)

    @property
    def warnings(self) -> list[Diagnostic]:
        """Of too little data, and of labels that look like each other."""
        return [*self.advice, *similar_labels(self.statements)]

    @property
    def default_label(self) -> str | None:
        """The label of text in which the rules know no word."""
        always = [rule for rule in self.tree.rules if rule.condition == ALWAYS]
        return favoured_label(always[0]) if always else None

    def save(self, path: str | Path, force: bool = False) -> None:
        """Write the file, naming its feature set as seen from `path`."""
        path = Path(path)
        require_writable(path, force=force)
        require_usable_from(path, self.origins)
        uses = tuple(use_from(path.parent, origin) for origin in self.origins)
        moved = replace(self.tree, statements=uses + self.tree.statements[len(uses) :])
        write_atomically(path, format_file(moved).encode())


def too_few_examples(task: Task, kind: str = "label") -> Iterator[Diagnostic]:
    """`kind` is "label", "tag" or "slot"."""
    dataset = task.dataset
    names: dict[str, Iterable[str]] = {
        "label": task.answers.values(),
        "tag": (tag for own in dataset.tags for tag in own or ()),
        "slot": (slot.name for own in dataset.slots for slot in own or ()),
    }
    usual = median_low(Counter(names[kind]).values())
    if usual < ENOUGH_EXAMPLES:
        which = "the rarer answer has" if task.segments else f"half of the {kind}s have"
        message = f"{which} at most {counted(usual, 'example')}, too few to trust the rules"
        hint = f"label {ENOUGH_EXAMPLES} or more of each, and measure with `ruledsl eval --method`"
        yield Diagnostic("too-few-examples", message, Span(dataset.places[0].file), hint, "warning")


def require_writable(path: Path, *, force: bool) -> None:
    place = Span(str(path))
    if path.is_dir():
        raise fault("bad-output", "this is a folder", place, "name a file, such as my.rules")
    if not path.parent.is_dir():
        raise fault("bad-output", f"there is no folder {path.parent}", place)
    if not os.access(path.resolve().parent, os.W_OK):
        raise fault("bad-output", f"the folder {path.parent} cannot be written to", place)
    if path.exists() and not force:
        message = "the file exists, and may hold someone's edits"
        raise fault("output-exists", message, place, "--force overwrites it")
