"""Learning anew, on all the examples and on folds, to see how far to trust the new rules."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from ruledsl.core.arrays import Array
from ruledsl.core.turn import BOUNDARY
from ruledsl.induce.methods.maxent.folds import FOLDS, fold_numbers, splits
from ruledsl.induce.task import ALWAYS, Task, quietly
from ruledsl.syntax.tree import Rule, RuleFile, Statement

HELD_OUT_EXAMPLES = 1200  # more choose more surely, and take more folds
# With fewer examples, new rules cannot be judged against the user's, and only correct them in
# single cases. Lower trusts a handful of errors to stand for all text.
ENOUGH_EXAMPLES = 60
# The standard errors by which new rules must beat the user's file, where several settings are
# tried. Lower takes more small gains, and more that are only chance.
SIGNIFICANCE = 2
RESAMPLES = 50  # for a standard error; more give a steadier one, and take longer

Setting = TypeVar("Setting", bound=Hashable)
Learner = Callable[[Task], RuleFile]


class Trial(NamedTuple):
    """Rules that were learned from the `fitted` examples."""

    definitions: list[Statement]
    rules: list[Rule]
    fitted: Array


def learn_from(task: Task, learner: Learner, fitted: Array | None = None) -> Trial:
    """The other examples stay in the data, as context."""
    if fitted is None:
        fitted, draft = np.arange(len(task.rows)), learner(task)
    else:
        old, rows = task.dataset, set(task.rows[fitted].tolist())
        labels = [label if row in rows else None for row, label in enumerate(old.labels)]
        cuts = [cut if row in rows else None for row, cut in enumerate(old.boundaries)]
        dataset = replace(old, labels=labels, boundaries=cuts)
        draft = learner(task.derive(dataset=dataset, progress=quietly))
    rules = draft.rules
    if task.fallback is not None and not any(rule.weights for rule in rules):
        rules = [*(r for r in rules if r.condition != ALWAYS), Rule(None, ALWAYS, task.fallback)]
    return Trial([s for s in draft.statements if not isinstance(s, Rule)], rules, fitted)


class HeldOut(Generic[Setting]):
    """How ways of combining new rules with the user's do on examples that those did not see.

    The first setting is the baseline. `predict` gives each setting's labels for all the examples.
    """

    def __init__(
        self,
        task: Task,
        learner: Learner,
        settings: Sequence[Setting],
        predict: Callable[[Trial, Sequence[Setting]], Iterable[Array]],
    ) -> None:
        self._task, self._baseline = task, settings[0]
        gold = np.array(list(task.answers.values()), object)
        table = np.empty((len(settings), len(gold)), object)
        is_held = np.zeros(len(gold), bool)
        folds = fold_numbers(task)[task.rows]
        for done, (fitted, held) in enumerate(splits(folds, task.label_ids, HELD_OUT_EXAMPLES)):
            task.progress("Trying new rules on held-out examples", done, FOLDS)
            is_held[held] = True
            trial = learn_from(task, learner, fitted)
            table[:, held] = [each[held] for each in predict(trial, settings)]
        self._gold, self._given = gold[is_held], dict(zip(settings, table[:, is_held], strict=True))

    def score(self, setting: Setting) -> float:
        return quality(self._task, self._given[setting], self._gold)

    def beats(self, setting: Setting, other: Setting, errors: float = 1) -> bool:
        """Whether it is better by so many standard errors, which a paired bootstrap gives."""
        size = len(self._gold)
        if not size:
            return False
        own, others, gold = self._given[setting], self._given[other], self._gold
        differences = [
            quality(self._task, own[drawn], gold[drawn])
            - quality(self._task, others[drawn], gold[drawn])
            for drawn in np.random.default_rng(0).integers(size, size=(RESAMPLES, size))
        ]
        return bool(self.score(setting) - self.score(other) > errors * np.std(differences))

    def improvements(self, settings: Iterable[Setting]) -> list[Setting]:
        """Those that beat the baseline."""
        return [each for each in settings if self.beats(each, self._baseline, SIGNIFICANCE)]


def quality(task: Task, given: Array, gold: Array) -> float:
    """Accuracy or, for segments, the F1 of boundaries."""
    if not task.segments:
        return float((given == gold).sum() / max(len(gold), 1))
    found, wanted = given == BOUNDARY, gold == BOUNDARY
    return float(2 * (found & wanted).sum() / max(found.sum() + wanted.sum(), 1))
