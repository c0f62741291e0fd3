"""A linear SVM for each label, cut down to the weights that matter and calibrated."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.sparse import csr_array, hstack
from scipy.special import log_softmax
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from ruledsl.core.arrays import Array
from ruledsl.induce.candidates.columns import Candidate, find_candidates
from ruledsl.induce.candidates.matrices import highest, row_counts
from ruledsl.induce.context import Scope
from ruledsl.induce.methods.maxent.folds import FOLDS, fold_numbers, splits
from ruledsl.induce.methods.maxent.scaling import scale_columns
from ruledsl.induce.task import ALWAYS, Task
from ruledsl.syntax.tree import Rule, RuleFile, Weight

TERMS, PAIRS, CONTEXT = 30_000, 10_000, 1000
SCOPES: tuple[Scope, ...] = ("prev", "prev-turn", "first")

# How far each kind of candidate is trusted before any is seen: the width of its prior.
TRUST_BY_LENGTH = {1: 1, 2: 0.5, 3: 0.3}
PAIR_TRUST = 0.25
CONTEXT_TRUST = 0.3

INVERSE_PENALTY = 1
REFIT_INVERSE_PENALTY = 2
SPREAD_POWER = 0.4
MIN_WEIGHTS = 1000
HELD_OUT_EXAMPLES = 2000
DECIMALS = 2
BIAS = 0  # its column
ABSENT_BIAS = -5  # for a label that a fold lacks


class Design(NamedTuple):
    gaps: bool
    budget: float  # weights per example


# The smallest and fastest file first. The first whose held-out loss is near the best is taken.
DESIGNS = (*(Design(False, budget) for budget in (0.5, 1, 2, 4)), Design(True, 1), Design(True, 4))
TOLERANCE = 0.015


def learn_labels(task: Task) -> RuleFile:
    task.progress("Finding patterns", 0, None)
    found = find_candidates(task, terms=TERMS, pairs=PAIRS, context=CONTEXT, scopes=SCOPES)
    matrix = hstack([np.ones((len(found.rows), 1), np.float32), found.matrix], format="csr")

    def fit(examples: Array, designs: Sequence[Design]) -> Iterator[Array]:
        for gaps, alike in groupby(designs, lambda design: design.gaps):
            trust = np.array([1, *(_trust(column, gaps=gaps) for column in found.columns)])
            targets, labels = found.targets[examples], len(found.labels)
            machines = _Machines(matrix[examples], targets, labels, trust, task.max_rules)
            yield from (machines.pruned(design.budget) for design in alike)

    answers: list[Array] = []
    scores: list[list[Array]] = []
    for fitted, held in splits(fold_numbers(task)[found.rows], found.targets, HELD_OUT_EXAMPLES):
        task.progress("Weighing patterns", len(answers), FOLDS + 1)
        answers.append(found.targets[held])
        scores.append([matrix[held] @ weights.T for weights in fit(fitted, DESIGNS)])
    task.progress("Weighing patterns", FOLDS, FOLDS + 1)
    design, sharpness = _choose(scores, answers)
    [weights] = fit(np.arange(len(found.rows)), [design])
    return RuleFile(tuple(_rules(weights * sharpness, found.labels, found.columns)))


def _trust(candidate: Candidate, *, gaps: bool) -> float:
    if len(candidate.items) > 1:
        return PAIR_TRUST if gaps else 0
    is_context = candidate.scope not in ("self", "speaker")
    return TRUST_BY_LENGTH[candidate.length] * (CONTEXT_TRUST if is_context else 1)


class _Machines:
    """One against the rest, on rows of unit length.

    Rules cannot divide by a row's length, and need not: with the bias as a column, that would
    divide every label's score alike.
    """

    def __init__(
        self, matrix: csr_array, targets: Array, labels: int, trust: Array, max_rules: int | None
    ) -> None:
        counts = row_counts(matrix)
        rarity = np.log((len(targets) + 1) / (counts + 1)) + 1
        self._widths = trust * np.sqrt(rarity)
        self._matrix = normalize(scale_columns(matrix, self._widths)).tocsc()
        self._targets = targets
        spread = (self._widths * np.sqrt(counts)) ** SPREAD_POWER
        allowed = np.tile(spread > 0, (labels, 1))
        self._merits = self._rate(allowed, spread)
        if max_rules is not None and max_rules < len(counts):
            # Halving lets a pattern take over from a like one that has gone.
            for size in (4 * max_rules, 2 * max_rules, max_rules):
                allowed[:] = False
                allowed[:, highest((self._merits**2).sum(axis=0), size)] = True
                self._merits = self._rate(allowed, spread)

    def pruned(self, budget: float) -> Array:
        """Labels by columns, with at most `budget` weights per example beside the bias."""
        allowed = np.zeros(self._merits.shape, bool)
        size = len(allowed) + max(int(budget * len(self._targets)), MIN_WEIGHTS)
        allowed.flat[highest(self._merits.ravel(), size)] = True
        weights: Array = self._fit(allowed, REFIT_INVERSE_PENALTY) * self._widths
        return weights

    def _rate(self, allowed: Array, spread: Array) -> Array:
        """What each weight is worth keeping."""
        merits: Array = np.abs(self._fit(allowed, INVERSE_PENALTY)) * spread
        merits[:, BIAS] = np.inf
        return merits

    def _fit(self, allowed: Array, inverse_penalty: float) -> Array:
        weights = np.zeros(allowed.shape, np.float32)
        machine = LinearSVC(
            C=inverse_penalty, fit_intercept=False, dual=True, tol=0.1, random_state=0
        )
        for label, columns in enumerate(allowed):
            if label == 0 or not np.array_equal(columns, allowed[label - 1]):
                matrix = self._matrix[:, columns].tocsr()
            if (is_label := self._targets == label).any():
                weights[label, columns] = machine.fit(matrix, is_label).coef_[0]
            else:
                weights[label, BIAS] = ABSENT_BIAS
        return weights


def _choose(scores: list[list[Array]], answers: list[Array]) -> tuple[Design, float]:
    """The design, and the factor that makes the softmax of the scores a probability."""
    if not answers:
        return DESIGNS[0], 1
    gold = np.concatenate(answers)
    trials = [_calibrate(np.vstack(parts), gold) for parts in zip(*scores, strict=True)]
    enough = min(loss for loss, _ in trials) * (1 + TOLERANCE)
    return next(
        (design, sharpness)
        for design, (loss, sharpness) in zip(DESIGNS, trials, strict=True)
        if loss <= enough
    )


def _calibrate(scores: Array, gold: Array) -> tuple[float, float]:
    """The least log loss, and the factor that gives it."""
    doubt = 1 / (len(gold) + 2)  # as in Platt's scaling: a few right answers are no certainty

    def loss(sharpness: float) -> float:
        logs = log_softmax(scores * sharpness, axis=1)
        return float(-(1 - doubt) * logs[np.arange(len(gold)), gold].mean() - doubt * logs.mean())

    best = minimize_scalar(loss, bounds=(0.1, 20))
    return best.fun, best.x


def _rules(weights: Array, labels: list[str], columns: list[Candidate]) -> Iterator[Rule]:
    """The bias, then each label's rules, the heaviest first."""
    if len(labels) == 2:
        weights = weights - weights.min(axis=0)
    by_column = weights.T.round(DECIMALS)
    yield Rule("bias", ALWAYS, weights=tuple(map(Weight, labels, by_column[BIAS].tolist())))
    for column in np.lexsort((-by_column.max(axis=1), by_column.argmax(axis=1))).tolist():
        values = by_column[column]
        if column != BIAS and values.any():
            order = sorted(np.flatnonzero(values).tolist(), key=lambda label: -values[label])
            own = tuple(Weight(labels[label], float(values[label])) for label in order)
            yield Rule(None, columns[column - 1].condition(), weights=own)
