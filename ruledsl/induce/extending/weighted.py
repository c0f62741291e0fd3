"""Extending a weighted file: a new model's weights are scaled and added to the user's."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
from scipy.sparse import csr_array

from ruledsl.core.arrays import Array
from ruledsl.induce.extending.corrections import Corrector
from ruledsl.induce.extending.original import Addition, Original
from ruledsl.induce.extending.trials import ENOUGH_EXAMPLES, Learner, Trial, choose, learn_from
from ruledsl.induce.finishing.tally import Tally
from ruledsl.induce.task import ALWAYS, Task
from ruledsl.syntax.tree import Rule, Statement, Weight

# Factors on the new model's weights, of which held-out examples choose one. 0 adds no new model.
SCALES = (0, 0.125, 0.25, 0.5, 1, 2, 4, 8)
DECIMALS = 2  # of a weight in the file; fewer read better, and move more close decisions
MARGIN = 0.1  # by which a correction wins; higher also turns more of the text that is like it


class Weighted:
    def __init__(self, task: Task, original: Original) -> None:
        self._task, self._original = task, original
        self._labels = list(dict.fromkeys([*original.compiled.labels, *task.labels]))
        self._gold = np.array([self._labels.index(each) for each in task.labels])[task.label_ids]
        self._hits, self._weights = self._evidence(original.annotations, original.rules)
        self._scores = self._hits @ self._weights

    def propose(self, learner: Learner) -> list[Addition]:
        task = self._task
        is_enough = len(task.rows) >= ENOUGH_EXAMPLES and len(task.labels) > 1
        scale = is_enough and choose(task, learner, SCALES, self._predict)
        if not scale:
            return self._original.at_end(islice(self._corrections(), task.max_rules))
        trial = learn_from(task, learner)
        statements = list(trial.definitions)
        for rule in trial.rules:
            own = (Weight(each.label, round(each.value * scale, DECIMALS)) for each in rule.weights)
            if kept := tuple(each for each in own if each.value):
                statements.append(replace(rule, weights=kept))
        return self._original.at_end(statements)

    def _corrections(self) -> Iterator[Rule]:
        """Each is a narrower form of the rule that most favours an error."""
        given, rules = self._scores.argmax(axis=1), self._original.rules
        corrector = Corrector(self._task, given == self._gold)
        lacking = self._scores.max(axis=1) - self._scores[np.arange(len(given)), self._gold]
        wrong = np.flatnonzero(given != self._gold)
        blame = (self._weights[:, given[wrong]] - self._weights[:, self._gold[wrong]]).T
        blame *= self._hits[wrong].toarray()
        groups = [
            (self._hits[:, [number]].nonzero()[0], rules[number].condition)
            for number in np.unique(blame.argmax(axis=1)[blame.max(axis=1) > 0]).tolist()
        ]
        groups += [(np.arange(len(given)), ALWAYS)] * bool((blame.max(axis=1) <= 0).any())
        for examples, base in sorted(groups, key=lambda group: len(group[0])):
            for condition, label, fixed in corrector.corrections(examples, base):
                weight = Weight(label, round(float(lacking[fixed].max()) + MARGIN, DECIMALS))
                yield Rule(None, condition, weights=(weight,))

    def _evidence(
        self, definitions: Sequence[Statement], rules: Sequence[Rule]
    ) -> tuple[csr_array, Array]:
        """Examples by rules, and rules by labels."""
        weights = np.zeros((len(rules), len(self._labels)))
        for row, rule in zip(weights, rules, strict=True):
            for each in rule.weights:
                row[self._labels.index(each.label)] = each.value
        return self._tally(definitions, rules).hits[:, :-1], weights

    def _tally(self, definitions: Sequence[Statement], rules: Sequence[Rule]) -> Tally:
        """A last rule that weighs nothing gives every example a label."""
        nothing = Rule(None, ALWAYS, weights=tuple(Weight(label, 0) for label in self._labels))
        return Tally(self._task, definitions, [*rules, nothing])

    def _predict(self, trial: Trial, scales: Sequence[float]) -> Iterator[Array]:
        hits, weights = self._evidence(trial.definitions, trial.rules)
        for scale in scales:
            scores = self._scores + hits @ weights * scale
            yield np.array(self._labels, object)[scores.argmax(axis=1)]

    def account(self, additions: list[Addition]) -> tuple[Tally, dict[int, tuple[Array, Array]]]:
        """By its number in the tally, the examples that each addition helps to fix and to break."""
        tally = self.tally(additions)
        hits, weights = self._evidence(tally.definitions, tally.rules)
        given = (hits @ weights).argmax(axis=1)
        examples, rules = hits.nonzero()
        before = self._scores.argmax(axis=1)
        favours = weights[rules, given[examples]] > weights[rules, before[examples]]
        examples, rules, was_right = examples[favours], rules[favours], before == self._gold
        fixes, breaks = (given == self._gold)[examples], was_right[examples]
        return tally, {
            number: (examples[fixes & (rules == number)], examples[breaks & (rules == number)])
            for number in range(len(self._original.rules), len(tally.rules) - 1)
        }

    def tally(self, additions: list[Addition]) -> Tally:
        rules = [each for _, each in additions if isinstance(each, Rule)]
        others = [each for _, each in additions if not isinstance(each, Rule)]
        return self._tally([*self._original.annotations, *others], [*self._original.rules, *rules])

    @staticmethod
    def comment(fixed: int, broken: int) -> str:
        return f" Added: with the others, fixes {fixed}, breaks {broken}"
