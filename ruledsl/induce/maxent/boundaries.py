"""Logistic regression for boundaries: fit on all the evidence, keep the best, and fit again."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression

from ruledsl.arrays import Array
from ruledsl.induce.boundary_model import is_boundary, weigh
from ruledsl.induce.information import highest, row_counts
from ruledsl.induce.maxent.evidence import gather_evidence
from ruledsl.induce.maxent.folds import FOLDS, fold_numbers, splits
from ruledsl.induce.maxent.scaling import scale_columns
from ruledsl.induce.task import Task
from ruledsl.syntax.tree import RuleFile

MAX_RULES = 500
INVERSE_PENALTY = 0.04
AMPLE_EXAMPLES = 3000  # with fewer, that penalty would flatten every weight, and it eases
PRIOR_EXAMPLES = 4
LEANING_POWER = 0.75
MIN_WEIGHT = 0.01
MAX_EXAMPLES = 12_000  # of each answer
HELD_OUT_EXAMPLES = 3000
SPREAD_POWER = 0.3  # under a half, since a rule that matches often is slow to run


class Model(NamedTuple):
    """Its scores are log-odds, less their mean on the examples that it was fitted on."""

    columns: Array
    weights: Array
    bias: float

    def scores(self, matrix: csr_array) -> Array:
        scores: Array = matrix[:, self.columns] @ self.weights + self.bias
        return scores


def learn_boundaries(task: Task) -> RuleFile:
    task.progress("Finding cues", 0, None)
    folds = fold_numbers(task)
    examples, stands_for = _sample(is_boundary(task))
    evidence = gather_evidence(task, examples, folds)
    matrix, cuts = evidence.matrix, is_boundary(task)[examples]
    limit = (MAX_RULES if task.max_rules is None else task.max_rules) - 1

    scores, is_held = np.zeros(len(cuts)), np.zeros(len(cuts), bool)
    trials = splits(folds[list(task.answers)][examples], cuts, HELD_OUT_EXAMPLES)
    for done, (fitted, held) in enumerate(trials):
        task.progress("Weighing cues", done, FOLDS + 1)
        model = _fit(matrix[fitted], cuts[fitted], evidence.trust, limit)
        scores[held], is_held[held] = model.scores(matrix[held]), True
    task.progress("Weighing cues", FOLDS, FOLDS + 1)
    model = _fit(matrix, cuts, evidence.trust, limit)
    if len(np.unique(cuts[is_held])) < 2:  # too little data to hold any out
        scores, is_held[:] = model.scores(matrix), True
    threshold = best_threshold(scores[is_held], cuts[is_held], stands_for[is_held])

    rules = map(evidence.rule, model.columns.tolist())
    return RuleFile((*evidence.definitions, *weigh(rules, model.weights, model.bias - threshold)))


def _sample(cuts: Array) -> tuple[Array, Array]:
    """The examples to fit on, and how many each stands for."""
    order = np.random.default_rng(0).permutation(len(cuts))
    chosen = np.sort(np.concatenate([order[cuts[order] == cut][:MAX_EXAMPLES] for cut in (0, 1)]))
    answers = cuts[chosen].astype(int)
    return chosen, (np.bincount(cuts) / np.bincount(answers))[answers]


def best_threshold(scores: Array, cuts: Array, counts: Array) -> float:
    """Where F1 is expected to peak, by calibrated chances: the observed peak is too noisy."""
    standard = (scores / (scores.std() or 1))[:, None]
    chances = LogisticRegression(C=100).fit(standard, cuts, counts).predict_proba(standard)[:, 1]
    levels, level_of = np.unique(-scores.round(6), return_inverse=True)
    found = np.bincount(level_of, chances * counts).cumsum()
    proposed = np.bincount(level_of, counts).cumsum()
    last = np.argmax(found / (proposed + found[-1]))
    following = np.append(levels, levels[-1] + 1)[last + 1]
    return float(-(levels[last] + following) / 2)


def _fit(matrix: csr_array, cuts: Array, trust: Array, limit: int) -> Model:
    """At most `limit` columns, the heaviest first."""
    widths = trust * _leaning(matrix, cuts) ** LEANING_POWER
    shares = row_counts(matrix) / len(cuts)
    effects = np.abs(_regress(matrix, cuts, widths)) * (shares * (1 - shares)) ** SPREAD_POWER
    columns = highest(effects, limit)
    weights = _regress(matrix[:, columns], cuts, widths[columns])
    kept = np.argsort(-np.abs(weights), kind="stable")[: np.sum(np.abs(weights) >= MIN_WEIGHT)]
    return Model(columns[kept], weights[kept], -float(shares[columns[kept]] @ weights[kept]))


def _leaning(matrix: csr_array, cuts: Array) -> Array:
    """How far each column moves the log-odds by itself. Those that do not are held near 0."""
    rate = cuts.mean()
    with_cut = cuts.astype(np.float32) @ matrix
    without = row_counts(matrix) - with_cut
    ratio = (with_cut / rate + PRIOR_EXAMPLES) / (without / (1 - rate) + PRIOR_EXAMPLES)
    leaning: Array = np.abs(np.log(ratio))
    return leaning


def _regress(matrix: csr_array, cuts: Array, widths: Array) -> Array:
    """Weights under a Gaussian prior of these widths."""
    if not matrix.shape[1]:
        return widths
    ease = max(1, np.sqrt(AMPLE_EXAMPLES / len(cuts)))
    model = LogisticRegression(C=INVERSE_PENALTY * ease, tol=2e-4, max_iter=1000)
    weights: Array = model.fit(scale_columns(matrix, widths), cuts).coef_[0] * widths
    return weights
