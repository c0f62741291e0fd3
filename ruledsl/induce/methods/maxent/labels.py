"""One-vs-rest linear SVMs, pruned to their most useful weights, refitted and calibrated.

The solver is LIBLINEAR's (Fan et al. 2008). Calibration is temperature scaling (Guo et al. 2017).
"""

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
from ruledsl.induce.candidates.context import Scope
from ruledsl.induce.candidates.matrices import (
    highest,
    inverse_frequency,
    row_counts,
    scale_columns,
    specificity,
)
from ruledsl.induce.methods.maxent.fallback import with_fallback
from ruledsl.induce.methods.maxent.folds import FOLDS, fold_numbers, splits
from ruledsl.induce.task import ALWAYS, Task
from ruledsl.syntax.tree import Rule, RuleFile, Weight

# The most candidates of each kind. More add rare evidence, and take longer to fit.
TERMS, PAIRS, CONTEXT = 30_000, 10_000, 1000
SCOPES: tuple[Scope, ...] = ("prev", "prev-turn", "first")

# The scale of a weight's prior, by kind of candidate. Lower needs more evidence for the same
# weight, which suits phrases and context: they are many, and overlap with single words.
PRIOR_SCALE_BY_LENGTH = {1: 1, 2: 0.5, 3: 0.3}
PAIR_PRIOR_SCALE = 0.25
CONTEXT_PRIOR_SCALE = 0.3
GRAMMAR_PRIOR_SCALE = 0.7  # for grammatical words, numbers and built-in classes
INFLECTED_PRIOR_SCALE = 0.5  # for a form that its base form covers too
# Higher gives less weight to a word that many labels share. The power falls to 0 at this many
# examples a label, where the SVM finds that out by itself.
SPECIFICITY_POWER, AMPLE_EXAMPLES = 0.4, 100

INVERSE_PENALTY = 1  # the SVM's C; higher fits the examples more closely, and their noise
REFIT_INVERSE_PENALTY = 2  # the same after pruning, when fewer weights can overfit
TOLERANCE = 0.1  # the solver's; tighter is slower
FREQUENCY_POWER = 0.4  # in pruning; higher keeps common patterns, and so gives fewer rules
MIN_WEIGHTS = 400  # a label, so that a small corpus is not pruned hard; lower gives a shorter file
HELD_OUT_EXAMPLES = 2000  # more choose the size more surely, and take more folds
ELIMINATION_STEPS = (4, 2, 1)  # times --max-rules; more steps choose better, at a fit each
LOSS_MARGIN = 0.015  # the share of held-out log loss that is given up for a smaller file
INVERSE_TEMPERATURES = (0.1, 20)  # the range searched; its top bounds confidence on easy data
DECIMALS = 2  # of a weight in the file; fewer read better, and move more close decisions
BIAS = 0  # its column
ABSENT_BIAS = -5  # for a label that a fold lacks; lower lets that label sway calibration more


class ModelSize(NamedTuple):
    gaps: bool
    budget: float  # weights per example


# The smallest and fastest file first. The first whose held-out loss is near the best is taken.
SIZES = [ModelSize(False, n) for n in (0.5, 1, 2, 4)] + [ModelSize(True, n) for n in (1, 4)]


def learn_labels(task: Task) -> RuleFile:
    task.progress("Finding patterns", 0, None)
    found = find_candidates(task, terms=TERMS, pairs=PAIRS, context=CONTEXT, scopes=SCOPES)
    matrix = hstack([np.ones((len(task.rows), 1), np.float32), found.matrix], format="csr")

    def fit(examples: Array, sizes: Sequence[ModelSize]) -> Iterator[Array]:
        for gaps, alike in groupby(sizes, lambda each: each.gaps):
            priors = np.array([1.0, *(_prior_scale(column, gaps=gaps) for column in found.columns)])
            priors[1 + np.flatnonzero(~found.terms.has_content)] *= GRAMMAR_PRIOR_SCALE
            priors[1 + np.flatnonzero(found.terms.is_inflected)] *= INFLECTED_PRIOR_SCALE
            targets, labels = task.label_ids[examples], len(task.labels)
            model = OneVsRestSVM(matrix[examples], targets, labels, priors, task.max_rules)
            yield from (model.pruned(each.budget) for each in alike)

    folds = fold_numbers(task)[task.rows]
    held_examples: list[Array] = []
    scores: list[list[Array]] = []
    for fitted, held in splits(folds, task.label_ids, HELD_OUT_EXAMPLES):
        task.progress("Weighing patterns", len(scores), FOLDS + 1)
        held_examples.append(held)
        scores.append([matrix[held] @ weights.T for weights in fit(fitted, SIZES)])
    task.progress("Weighing patterns", FOLDS, FOLDS + 1)
    size, factor = _choose(scores, [task.label_ids[held] for held in held_examples])
    [weights] = fit(np.arange(len(task.rows)), [size])
    weights, labels = weights * factor, task.labels
    if task.fallback is not None:
        chosen = (each[SIZES.index(size)] * factor for each in scores)
        held_out = list(zip(held_examples, chosen, strict=True))
        weights, labels = with_fallback(weights, task, found, held_out)
    return RuleFile(tuple(_rules(weights, labels, found.columns)))


def _prior_scale(candidate: Candidate, *, gaps: bool) -> float:
    if len(candidate.items) > 1:
        return PAIR_PRIOR_SCALE if gaps else 0
    return PRIOR_SCALE_BY_LENGTH[candidate.length] * (
        CONTEXT_PRIOR_SCALE if candidate.is_context else 1
    )


class OneVsRestSVM:
    """An SVM for each label, on IDF-weighted rows of unit length.

    Rules cannot divide by a row's length, and need not: with the bias as a column, that would
    divide every label's score alike.
    """

    def __init__(
        self,
        matrix: csr_array,
        targets: Array,
        labels: int,
        priors: Array,
        max_rules: int | None,
    ) -> None:
        counts = row_counts(matrix)
        power = SPECIFICITY_POWER * max(1 - len(targets) / labels / AMPLE_EXAMPLES, 0)
        weights = np.sqrt(inverse_frequency(matrix)) * specificity(matrix, targets) ** power
        self._scales = priors * np.where(np.arange(len(priors)) == BIAS, 1, weights)
        self._matrix = normalize(scale_columns(matrix, self._scales)).tocsc()
        self._targets = targets
        self._refitted: dict[int, Array] = {}
        frequency = (self._scales * np.sqrt(counts)) ** FREQUENCY_POWER
        allowed = np.tile(frequency > 0, (labels, 1))
        self._importance = self._rank(allowed, frequency)
        if max_rules is not None and max_rules < len(counts):
            # Recursive feature elimination: a pattern can take over from a similar, removed one.
            for size in np.multiply(ELIMINATION_STEPS, max_rules):
                allowed[:] = False
                allowed[:, highest((self._importance**2).sum(axis=0), size)] = True
                self._importance = self._rank(allowed, frequency)

    def pruned(self, budget: float) -> Array:
        """Labels by columns, with at most `budget` weights per example beside the bias."""
        allowed = np.zeros(self._importance.shape, bool)
        size = len(allowed) + max(int(budget * len(self._targets)), MIN_WEIGHTS * len(allowed))
        if size not in self._refitted:
            allowed.flat[highest(self._importance.ravel(), size)] = True
            self._refitted[size] = self._fit(allowed, REFIT_INVERSE_PENALTY) * self._scales
        return self._refitted[size]

    def _rank(self, allowed: Array, frequency: Array) -> Array:
        """How much each weight matters to the scores."""
        importance: Array = np.abs(self._fit(allowed, INVERSE_PENALTY)) * frequency
        importance[:, BIAS] = np.inf
        return importance

    def _fit(self, allowed: Array, inverse_penalty: float) -> Array:
        weights = np.zeros(allowed.shape, np.float32)
        svm = LinearSVC(
            C=inverse_penalty, fit_intercept=False, dual=True, tol=TOLERANCE, random_state=0
        )
        for label, columns in enumerate(allowed):
            if label == 0 or not np.array_equal(columns, allowed[label - 1]):
                matrix = self._matrix[:, columns].tocsr()
            if (is_label := self._targets == label).any():
                weights[label, columns] = svm.fit(matrix, is_label).coef_[0]
            else:
                weights[label, BIAS] = ABSENT_BIAS
        return weights


def _choose(scores: list[list[Array]], answers: list[Array]) -> tuple[ModelSize, float]:
    """The size, and the factor that makes the softmax of the scores a probability."""
    if not answers:
        return SIZES[0], 1
    gold = np.concatenate(answers)
    trials = [_calibrate(np.vstack(parts), gold) for parts in zip(*scores, strict=True)]
    enough = min(loss for loss, _ in trials) * (1 + LOSS_MARGIN)
    return next(
        (size, factor) for size, (loss, factor) in zip(SIZES, trials, strict=True) if loss <= enough
    )


def _calibrate(scores: Array, gold: Array) -> tuple[float, float]:
    """The least log loss, and the factor that gives it."""
    smoothing = 1 / (len(gold) + 2)  # as in Platt (1999): a few right answers are no certainty

    def loss(factor: float) -> float:
        logs = log_softmax(scores * factor, axis=1)
        return float(
            -(1 - smoothing) * logs[np.arange(len(gold)), gold].mean() - smoothing * logs.mean()
        )

    best = minimize_scalar(loss, bounds=INVERSE_TEMPERATURES)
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
