"""What a draft's rules do on the training data, by the production matcher."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ruledsl.induce.naming import favoured_label
from ruledsl.induce.task import ALWAYS, Task
from ruledsl.syntax.tree import Rule, Statement

# A method's comment on a rule that is to be kept although it may win no example.
UNSEEN = " For wordings that the examples lack."
SUGGESTED = " The teacher suggested these words."


class Tally:
    """An example is an index into `rows`, which are the dataset's rows that have a target."""

    def __init__(self, task: Task, definitions: Sequence[Statement], rules: Sequence[Rule]) -> None:
        self.task, self.definitions, self.rules = task, definitions, rules
        self.compiled = task.compile([*definitions, *rules])
        self.weighted = self.compiled.weighted
        self.rows = task.rows
        self.labels = list(dict.fromkeys([*self.compiled.labels, *task.answers.values()]))
        ids = {label: number for number, label in enumerate(self.labels)}
        self.gold = np.array([ids[label] for label in task.answers.values()])
        self.favoured = np.array([ids[favoured_label(rule)] for rule in rules])

        decisions = self.compiled.decide(task.dataset.turns, task.starts, task.tokens)
        self.right = decisions.label[self.rows] == self.gold
        offsets, values = decisions.hits.offsets, decisions.hits.values
        shape = (len(task.dataset), len(rules))
        self.hits = csr_array((np.ones(len(values), bool), values, offsets), shape)[self.rows]
        self.hits.sort_indices()
        self.covered = self._cover(decisions.rule[self.rows])
        self.kept = [
            index
            for index, rule in enumerate(rules)
            if len(self.covered[index]) or rule.condition == ALWAYS or UNSEEN in rule.comments
        ]

    def _cover(self, winners: NDArray[np.int32]) -> list[NDArray[np.intp]]:
        """Each rule's examples: those that it wins or, in a weighted file, matches."""
        if self.weighted:
            by_rule = self.hits.tocsc()
            return np.split(by_rule.indices, by_rule.indptr[1:-1])
        sizes = np.bincount(winners, minlength=len(self.rules))
        return np.split(np.argsort(winners, kind="stable"), np.cumsum(sizes)[:-1])

    def agreeing(self, index: int) -> NDArray[np.intp]:
        """The rule's examples that have the label which it gives, or weighs most."""
        covered: NDArray[np.intp] = self.covered[index]
        return covered[np.flatnonzero(self.gold[covered] == self.favoured[index])]
