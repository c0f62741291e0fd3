"""What every learning method is given."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ruledsl.core.arrays import Array
from ruledsl.core.dataset import Dataset
from ruledsl.core.dialogue import dialogue_table, scope_ranges
from ruledsl.features.tokens import TokenBatch, encode
from ruledsl.induce import english
from ruledsl.induce.privacy import Private, find_private, private_speakers
from ruledsl.ir.linker import Linked, link
from ruledsl.ir.sources import Source
from ruledsl.runtime.probe import Occurrences, find_items
from ruledsl.runtime.rules import Rules
from ruledsl.syntax.tree import CATCH_ALL_BODY, Condition, Item, RuleFile, Statement, Use

# A stage's name, the steps done, and how many there are if that is known.
Progress = Callable[[str, int, int | None], None]

ALWAYS = Condition(CATCH_ALL_BODY)


def quietly(stage: str, done: int, total: int | None) -> None:
    """The progress callback of a caller who wants none."""


@dataclass(frozen=True)
class Task:
    """`uses` gives the feature set, and resolves from `folder`. None at all is the paper's set."""

    dataset: Dataset
    segments: bool = False
    uses: tuple[Use, ...] = ()
    folder: Path | None = None
    max_rules: int | None = None
    unigrams: bool = False
    progress: Progress = quietly
    fallback: str | None = None  # the label for text that is like no example
    first_guess: int | None = None  # from this row on, the labels are not the user's but guesses
    teacher: str | Path | None = None  # a model that says which words mean much the same

    @cached_property
    def targets(self) -> list[str | None]:
        return self.dataset.targets(self.segments)

    @cached_property
    def answers(self) -> dict[int, str]:
        """The rows that have a target, in order, each with it."""
        return {row: target for row, target in enumerate(self.targets) if target is not None}

    @cached_property
    def rows(self) -> Array:
        """The rows that have a target. An example is an index into these."""
        return np.array(list(self.answers))

    @cached_property
    def labels(self) -> list[str]:
        return sorted(set(self.answers.values()))

    @cached_property
    def label_ids(self) -> Array:
        """Each example's index into `labels`."""
        ids = {label: number for number, label in enumerate(self.labels)}
        return np.array([ids[label] for label in self.answers.values()])

    @cached_property
    def is_given(self) -> Array:
        """For each example, whether its label is the user's."""
        return self.rows < (len(self.dataset) if self.first_guess is None else self.first_guess)

    @property
    def default_label(self) -> str:
        """The best answer of a file that has only a catch-all."""
        commonest = Counter(self.answers.values()).most_common(1)[0][0]
        return commonest if self.fallback is None else self.fallback

    @property
    def context(self) -> bool:
        """Whether rules may look at other utterances and at speakers."""
        return self.segments or self.dataset.has_dialogues

    @property
    def starts(self) -> list[int] | None:
        """The dialogues' first rows, as `Rules.decide` takes them."""
        return self.dataset.starts if self.context else None

    @cached_property
    def dialogue_table(self) -> Array:
        table = dialogue_table(self.dataset.turns, self.dataset.starts)
        scope_ranges(table, "here")  # fills in where dialogues and turns start and stop
        return table

    @cached_property
    def is_english(self) -> bool:
        texts = [turn.text for turn in self.dataset.turns]
        return 2 * sum(map(english.is_english, texts)) > len(texts)

    @cached_property
    def tokens(self) -> TokenBatch:
        return encode(self.dataset.turns)

    @cached_property
    def private(self) -> Private:
        """The words and rows that the file must not hold."""
        return find_private(self.tokens)

    @cached_property
    def private_speakers(self) -> set[str]:
        return private_speakers(turn.speaker for turn in self.dataset.turns)

    @cached_property
    def feature_set(self) -> Rules:
        """The definitions alone. Its `feature_names` is empty where positions are morphemes."""
        return self.compile(())

    @cached_property
    def linked(self) -> Linked:
        return link(Source("<learned>", "", self.folder, False), self.file_of(()))

    @cached_property
    def feature_lists(self) -> list[list[str]]:
        """Of the rows in `answers`, where the feature set has one feature a position."""
        lists = self.feature_set.feature_lists(self.dataset.turns, self.tokens)
        return [lists[row] for row in self.answers]

    def derive(
        self, *, tokens: TokenBatch | None = None, private: Private | None = None, **changes: Any
    ) -> Task:
        """A copy with other fields, which does not read the text again.

        If the utterances change too, give their `tokens` and what is `private` in them.
        """
        derived = replace(self, **changes)
        vars(derived).update(tokens=tokens or self.tokens, private=private or self.private)
        return derived

    def find(self, items: Sequence[Item]) -> Occurrences:
        """Where the matcher finds these items in the dataset."""
        return find_items(items, self.uses, self.dataset.turns, self.tokens, self.folder)

    def compile(self, statements: Iterable[Statement]) -> Rules:
        return Rules.from_tree(self.file_of(statements), folder=self.folder)

    def file_of(self, statements: Iterable[Statement]) -> RuleFile:
        """These statements under the task's feature set."""
        own = (each for each in statements if not (isinstance(each, Use) and each in self.uses))
        return RuleFile((*self.uses, *own))
