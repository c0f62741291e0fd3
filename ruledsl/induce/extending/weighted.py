"""Extending a weighted file: a new model's weights are scaled and added to the user's."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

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
SCALES = (0, 0.125, 0.25, 0.5, 1, 2, 4, 8, 16)
DECIMALS = 2  # of a weight in the file; fewer read better, and move more close decisions
MARGIN = 0.1  # by which a correction wins; higher also turns more of the text that is like it


class Weighted:
    def __init__(self, task: Task, original: Original) -> None:
        self._task, self._original = task, original
        self._labels = list(dict.fromkeys([*original.compiled.labels, *task.labels]))
        self._gold = np.array([self._labels.index(each) for each in task.labels])[task.label_ids]
        hits, weights = self._evidence(original.annotations, original.rules)
        self._scores = hits @ weights

    def propose(self, learner: Learner) -> list[Addition]:
        task, scores, statements = self._task, self._scores, []
        is_enough = len(task.rows) >= ENOUGH_EXAMPLES
        if is_enough and (scale := choose(task, learner, SCALES, self._predict)):
            trial = learn_from(task, learner)
            hits, weights = self._evidence(trial.definitions, trial.rules)
            weights = self._helpful(trial, hits, weights * scale).round(DECIMALS)
            scores = scores + hits @ weights
            statements += trial.definitions
            for rule, row in zip(trial.rules, weights, strict=True):
                own = ((each.label, row[self._labels.index(each.label)]) for each in rule.weights)
                if kept := tuple(Weight(label, float(value)) for label, value in own if value):
                    statements.append(replace(rule, weights=kept))
        is_right = scores.argmax(axis=1) == self._gold
        lacking = scores.max(axis=1) - scores[np.arange(len(scores)), self._gold]
        room = (task.max_rules or np.inf) - sum(isinstance(each, Rule) for each in statements)
        found = Corrector(task, is_right).corrections(np.arange(len(scores)), ALWAYS)
        for done, (condition, label, examples) in enumerate(found):
            wanted = examples[self._gold[examples] == self._labels.index(label)]
            weight = Weight(label, round(float(lacking[wanted].max()) + MARGIN, DECIMALS))
            statements += [Rule(None, condition, weights=(weight,))] * (done < room)
        return self._original.at_end(statements)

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
            scores = self._scores + hits @ self._helpful(trial, hits, weights * scale)
            yield np.array(self._labels, object)[scores.argmax(axis=1)]

    def _helpful(self, trial: Trial, hits: csr_array, weights: Array) -> Array:
        """The weights, with none for a rule that has no part in any fix."""
        given = (self._scores + hits @ weights).argmax(axis=1)
        is_fitted = np.isin(np.arange(len(given)), trial.fitted)
        examples, rules = self._parts(hits, weights, given)
        is_fix = (given == self._gold)[examples] & is_fitted[examples]
        is_kept = np.isin(np.arange(len(weights)), rules[is_fix])
        is_kept |= [rule.condition == ALWAYS for rule in trial.rules]
        kept: Array = weights * is_kept[:, None]
        return kept

    def _parts(self, hits: csr_array, weights: Array, given: Array) -> tuple[Array, Array]:
        """The pairs of an example whose label changes and a rule that favours the change."""
        examples, rules = hits.nonzero()
        before = self._scores.argmax(axis=1)
        favours = weights[rules, given[examples]] > weights[rules, before[examples]]
        return examples[favours], rules[favours]

    def account(self, additions: list[Addition]) -> tuple[Tally, dict[int, tuple[Array, Array]]]:
        """By its number in the tally, the examples that each addition helps to fix and to break."""
        tally = self.tally(additions)
        hits, weights = self._evidence(tally.definitions, tally.rules)
        given = (hits @ weights).argmax(axis=1)
        examples, rules = self._parts(hits, weights, given)
        was_right = self._scores.argmax(axis=1) == self._gold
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
