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
PRIOR_EXAMPLES = 4
LEANING_POWER = 0.75
MIN_WEIGHT = 0.01
SELECTION_EXAMPLES = 8000  # of each answer; the second fit takes them all
HELD_OUT_EXAMPLES = 8000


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
    evidence = gather_evidence(task, folds)
    matrix, cuts = evidence.matrix, is_boundary(task)
    limit = (MAX_RULES if task.max_rules is None else task.max_rules) - 1

    trials = []
    for fitted, held in splits(folds[list(task.answers)], cuts, HELD_OUT_EXAMPLES):
        task.progress("Weighing cues", len(trials), FOLDS + 1)
        model = _fit(matrix[fitted], cuts[fitted], evidence.trust, limit)
        trials.append((model.scores(matrix[held]), cuts[held]))
    task.progress("Weighing cues", FOLDS, FOLDS + 1)
    model = _fit(matrix, cuts, evidence.trust, limit)
    if len({cut for _, answers in trials for cut in answers.tolist()}) < 2:
        trials = [(model.scores(matrix), cuts)]
    threshold = best_threshold(*map(np.concatenate, zip(*trials, strict=True)))

    rules = map(evidence.rule, model.columns.tolist())
    return RuleFile((*evidence.definitions, *weigh(rules, model.weights, model.bias - threshold)))


def best_threshold(scores: Array, cuts: Array) -> float:
    """Where F1 is expected to peak, by calibrated chances: the observed peak is too noisy."""
    levels, level_of = np.unique(-scores.round(6), return_inverse=True)
    standard = (scores / (scores.std() or 1))[:, None]
    chances = LogisticRegression(C=100).fit(standard, cuts).predict_proba(standard)[:, 1]
    found, proposed = np.bincount(level_of, chances).cumsum(), np.bincount(level_of).cumsum()
    last = np.argmax(found / (proposed + chances.sum()))
    following = np.append(levels, levels[-1] + 1)[last + 1]
    return float(-(levels[last] + following) / 2)


def _fit(matrix: csr_array, cuts: Array, trust: Array, limit: int) -> Model:
    """At most `limit` columns, the heaviest first."""
    widths = trust * _leaning(matrix, cuts) ** LEANING_POWER
    order = np.random.default_rng(0).permutation(len(cuts))
    sample = np.concatenate([order[cuts[order] == cut][:SELECTION_EXAMPLES] for cut in (0, 1)])
    weights = _regress(matrix[sample], cuts[sample], widths)
    shares = row_counts(matrix) / len(cuts)
    columns = highest(np.abs(weights) * np.sqrt(shares * (1 - shares)), limit)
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
    model = LogisticRegression(
        C=INVERSE_PENALTY, solver="liblinear", tol=1e-3, intercept_scaling=10, random_state=0
    )
    weights: Array = model.fit(scale_columns(matrix, widths), cuts).coef_[0] * widths
    return weights
