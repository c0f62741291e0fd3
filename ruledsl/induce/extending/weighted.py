"""Extending a weighted file: a new model's weights are scaled and added to the user's."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, product, starmap
from math import ceil
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ruledsl.core.arrays import Array
from ruledsl.induce.candidates.matrices import row_counts
from ruledsl.induce.extending.corrections import Corrector
from ruledsl.induce.extending.original import FOR_NEW_LABELS, Addition, Original, for_new_text
from ruledsl.induce.extending.trials import ENOUGH_EXAMPLES, HeldOut, Learner, Trial, learn_from
from ruledsl.induce.finishing.tally import Tally
from ruledsl.induce.task import ALWAYS, Task
from ruledsl.syntax.tree import Rule, Statement, Weight

# Factors on the new model's weights, of which held-out examples choose one. With the last, the
# user's weights only settle close decisions.
SCALES = (0.125, 0.25, 0.5, 1, 2, 4, 8, 32)
SHARES = (1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 1)  # of its rules to add, the weightiest first
# How much of the gain over the better of the two models may go for a shorter file.
BREVITY = 0.5
# A label that the user's file lacks starts from this quantile of the scores of its own labels, and
# a fallback from this quantile of its winning scores. Higher gives either more of the text.
LABEL_QUANTILE, FALLBACK_QUANTILE = 0.5, 0.05
DECIMALS = 2  # of a weight in the file; fewer read better, and move more close decisions
MARGIN = 0.1  # by which a correction wins; higher also turns more of the text that is like it


class Mixture(NamedTuple):
    scale: float
    share: float = 1


class Weighted:
    HEADING = "Added: with the others,"

    def __init__(self, task: Task, original: Original) -> None:
        self._task, self._original = task, original
        own = original.compiled.labels
        self._labels = list(dict.fromkeys([*own, *task.labels, *filter(None, [task.fallback])]))
        self._gold = np.array([self._labels.index(each) for each in task.labels])[task.label_ids]
        self._hits, self._weights = self._evidence(original.annotations, original.rules)
        self._scores = self._hits @ self._weights
        own_scores = self._scores[:, : len(own)]
        self._given = own_scores.argmax(axis=1)
        # The user's scores may all lie far from 0, where a new label would start. At its floor it
        # wins no example, and at its offset it is level with the user's labels.
        is_new = np.arange(len(self._labels)) >= len(own)
        self._floors = is_new * np.floor(min(own_scores.min(), 0))
        self._offsets = is_new * np.quantile(own_scores, LABEL_QUANTILE)
        self._has_new_fallback = task.fallback not in (None, *own)
        if task.fallback is not None and self._has_new_fallback:
            winning = np.quantile(own_scores.max(axis=1), FALLBACK_QUANTILE)
            self._offsets[self._labels.index(task.fallback)] = winning

    def propose(self, learner: Learner) -> list[Addition]:
        task, original = self._task, self._original
        if not (mixture := self._choose_mixture(learner)):
            corrections = list(islice(self._corrections(), task.max_rules))
            return original.at_end(self._with_floors(corrections))
        trial = learn_from(task, learner)
        hits, weights = self._new_evidence(trial)
        scaled = weights * mixture.scale
        scaled[[rule.condition == ALWAYS for rule in trial.rules]] += self._offsets - self._floors
        rules = [
            for_new_text(replace(trial.rules[number], weights=own))
            for number in _weightiest(trial, hits, weights, mixture.share).tolist()
            if (own := self._written(scaled[number]))
        ]
        return original.at_end([*trial.definitions, *self._with_floors(rules)])

    def _choose_mixture(self, learner: Learner) -> Mixture | None:
        """The best scale, and then the fewest rules that keep most of what it gains."""
        task, alone, anew = self._task, Mixture(0), Mixture(SCALES[-1])
        if len(task.labels) == 1:
            return None
        if len(task.rows) < ENOUGH_EXAMPLES:
            return Mixture(1) if self._has_new_fallback else None
        mixtures = [alone, *starmap(Mixture, product(SCALES, SHARES))]
        held_out = HeldOut(task, learner, mixtures, self._predict)
        whole = list(map(Mixture, SCALES))
        if not (better := whole if self._has_new_fallback else held_out.improvements(whole)):
            return None
        best = max(better, key=lambda each: (held_out.score(each), -abs(np.log(each.scale))))
        gain = held_out.score(best) - max(map(held_out.score, (alone, anew)))
        floor = held_out.score(best) - BREVITY * max(gain, 0) * held_out.beats(best, anew)
        shorter = (best._replace(share=share) for share in SHARES)
        return next(each for each in shorter if held_out.score(each) >= floor)

    def _corrections(self) -> Iterator[Rule]:
        """Each is a narrower form of the rule that most favours an error."""
        given, rules = self._given, self._original.rules
        corrector = Corrector(self._task, given == self._gold)
        every = np.arange(len(given))
        lacking = self._scores[every, given] - self._scores[every, self._gold]
        wrong = np.flatnonzero(given != self._gold)
        blame = (self._weights[:, given[wrong]] - self._weights[:, self._gold[wrong]]).T
        blame *= self._hits[wrong].toarray()
        groups = [
            (self._hits[:, [number]].nonzero()[0], rules[number].condition)
            for number in np.unique(blame.argmax(axis=1)[blame.max(axis=1) > 0]).tolist()
        ]
        groups += [(np.arange(len(given)), ALWAYS)] * bool((blame.max(axis=1) <= 0).any())
        lacking -= self._floors[self._gold]
        for examples, base in sorted(groups, key=lambda group: len(group[0])):
            for condition, label, fixed in corrector.corrections(examples, base):
                weight = Weight(label, round(float(lacking[fixed].max()) + MARGIN, DECIMALS))
                yield Rule(None, condition, weights=(weight,))

    def _with_floors(self, rules: list[Rule]) -> list[Rule]:
        """Or else a new label would win wherever all the user's scores are below 0."""
        named = {each.label for rule in rules for each in rule.weights}
        floors = tuple(each for each in self._written(self._floors) if each.label in named)
        first = Rule(None, ALWAYS, weights=floors, comments=(FOR_NEW_LABELS,))
        return [first, *rules][: self._task.max_rules] if floors else rules

    def _written(self, values: Array) -> tuple[Weight, ...]:
        """Those that do not round to 0, the highest first."""
        rounded, order = values.round(DECIMALS), np.argsort(-values, kind="stable")
        return tuple(Weight(self._labels[n], float(rounded[n])) for n in order[rounded[order] != 0])

    def _evidence(
        self, definitions: Sequence[Statement], rules: Sequence[Rule]
    ) -> tuple[csr_array, Array]:
        """Examples by rules, and rules by labels."""
        return self._tally(definitions, rules).hits[:, :-1], self._weights_of(rules)

    def _new_evidence(self, trial: Trial) -> tuple[csr_array, Array]:
        """Each rule's weights are centred, so that a label of the user's which the new data lacks
        scores as a middling one does. That changes no choice among the others."""
        hits, weights = self._evidence(trial.definitions, trial.rules)
        is_known = weights.any(axis=0)
        middles = np.quantile(weights[:, is_known], 0.5, axis=1, method="lower", keepdims=True)
        return hits, weights - middles * is_known

    def _weights_of(self, rules: Sequence[Rule]) -> Array:
        columns = {label: column for column, label in enumerate(self._labels)}
        weights = np.zeros((len(rules), len(columns)))
        for row, rule in zip(weights, rules, strict=True):
            for each in rule.weights:
                row[columns[each.label]] = each.value
        return weights

    def _tally(self, definitions: Sequence[Statement], rules: Sequence[Rule]) -> Tally:
        """A last rule that weighs nothing gives every example a label."""
        labels = self._original.compiled.labels
        nothing = Rule(None, ALWAYS, weights=tuple(Weight(label, 0) for label in labels))
        return Tally(self._task, definitions, [*rules, nothing])

    def _predict(self, trial: Trial, mixtures: Sequence[Mixture]) -> Iterator[Array]:
        hits, weights = self._new_evidence(trial)
        kept = {share: _weightiest(trial, hits, weights, share) for share in SHARES}
        added = {share: hits[:, rules] @ weights[rules] for share, rules in kept.items()}
        labels = np.array(self._labels, object)
        for scale, share in mixtures:
            scores = self._scores + self._offsets + added[share] * scale
            yield labels[scores.argmax(axis=1) if scale else self._given]

    def account(self, additions: list[Addition]) -> tuple[Tally, dict[int, tuple[Array, Array]]]:
        """By its number in the tally, the examples that each addition helps to fix and to break."""
        tally = self.tally(additions)
        weights = self._weights_of(tally.rules)
        is_unnamed = ~np.isin(self._labels, tally.compiled.labels)
        given = np.where(is_unnamed, -np.inf, tally.hits @ weights).argmax(axis=1)
        is_right, was_right = given == self._gold, self._given == self._gold
        changes = {}
        for number in range(len(self._original.rules), len(tally.rules) - 1):
            examples, own = tally.covered[number], weights[number]
            helped = examples[own[given[examples]] > own[self._given[examples]]]
            changes[number] = helped[is_right[helped]], helped[was_right[helped]]
        return tally, changes

    def tally(self, additions: list[Addition]) -> Tally:
        rules = [each for _, each in additions if isinstance(each, Rule)]
        others = [each for _, each in additions if not isinstance(each, Rule)]
        return self._tally([*self._original.annotations, *others], [*self._original.rules, *rules])


def _weightiest(trial: Trial, hits: csr_array, weights: Array, share: float) -> Array:
    """The numbers of that share of the rules: the bias, and those that move the scores most."""
    influence = (row_counts(hits[trial.fitted]) + 1) * (weights**2).sum(axis=1)
    influence[[rule.condition == ALWAYS for rule in trial.rules]] = np.inf
    return np.argsort(-influence, kind="stable")[: ceil(share * len(weights))]
