"""Logistic regression for boundaries: fit on all the evidence, keep the best, and fit again."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from ruledsl.core.arrays import Array
from ruledsl.induce.boundary_model import is_boundary, weigh
from ruledsl.induce.candidates.matrices import highest, row_counts
from ruledsl.induce.context import speaker_numbers
from ruledsl.induce.methods.maxent.evidence import gather_evidence
from ruledsl.induce.methods.maxent.folds import fold_numbers, splits
from ruledsl.induce.methods.maxent.scaling import scale_columns
from ruledsl.induce.task import Task
from ruledsl.syntax.tree import RuleFile

MAX_RULES = 500
INVERSE_PENALTIES = (0.04, 0.15)  # for noisy boundaries and for clear ones
PRIOR_EXAMPLES = 4
LEANING_POWER = 0.75
MIN_WEIGHT = 0.01
MAX_EXAMPLES = 25_000
HELD_OUT_EXAMPLES = 4000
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
    examples, stands_for = _sample(task)
    evidence = gather_evidence(task, examples, folds)
    matrix, cuts = evidence.matrix, is_boundary(task)[examples]
    limit = (MAX_RULES if task.max_rules is None else task.max_rules) - 1

    def fit(rows: Array | slice, inverse_penalty: float) -> Model:
        return _fit(matrix[rows], cuts[rows], evidence.trust, limit, inverse_penalty)

    parts = list(splits(folds[list(task.answers)][examples], cuts, HELD_OUT_EXAMPLES))
    if len({cut for _, held in parts for cut in cuts[held].tolist()}) < 2:
        parts = [(np.arange(len(cuts)),) * 2]  # too little data to hold any out
    held = np.concatenate([held for _, held in parts])
    trials = []
    for done, inverse_penalty in enumerate(INVERSE_PENALTIES):
        task.progress("Weighing cues", done, len(INVERSE_PENALTIES) + 1)
        scores = [fit(fitted, inverse_penalty).scores(matrix[rest]) for fitted, rest in parts]
        trials.append(
            (*judge(np.concatenate(scores), cuts[held], stands_for[held]), inverse_penalty)
        )
    task.progress("Weighing cues", len(trials), len(trials) + 1)
    _, threshold, inverse_penalty = min(trials)
    model = fit(slice(None), inverse_penalty)

    rules = map(evidence.rule, model.columns.tolist())
    return RuleFile((*evidence.definitions, *weigh(rules, model.weights, model.bias - threshold)))


def _sample(task: Task) -> tuple[Array, Array]:
    """The examples to fit on, and how many each stands for.

    Those that teach least go first: continuations by a speaker who seldom opens a topic.
    """
    cuts = is_boundary(task)
    speakers = speaker_numbers(task.dataset)[1][list(task.answers)] + 1
    rates = (np.bincount(speakers, cuts) + 1) / (np.bincount(speakers) + 2)
    worth = np.where(cuts, 1, rates[speakers] + cuts.mean() / 10)
    chances = np.ones(len(cuts))
    if len(cuts) > MAX_EXAMPLES:
        scale = brentq(lambda s: np.minimum(s * worth, 1).sum() - MAX_EXAMPLES, 0, 2 / worth.min())
        chances = np.minimum(scale * worth, 1)
    chosen = np.flatnonzero(np.random.default_rng(0).random(len(cuts)) < chances)
    return chosen, 1 / chances[chosen]


def judge(scores: Array, cuts: Array, counts: Array) -> tuple[float, float]:
    """The log loss of the calibrated scores, and the threshold where their F1 is expected to peak.

    The observed peak is too noisy.
    """
    standard = (scores / (scores.std() or 1))[:, None]
    chances = LogisticRegression(C=100).fit(standard, cuts, counts).predict_proba(standard)[:, 1]
    levels, level_of = np.unique(-scores.round(6), return_inverse=True)
    found = np.bincount(level_of, chances * counts).cumsum()
    proposed = np.bincount(level_of, counts).cumsum()
    last = np.argmax(found / (proposed + found[-1]))
    following = np.append(levels, levels[-1] + 1)[last + 1]
    return log_loss(cuts, chances, sample_weight=counts), float(-(levels[last] + following) / 2)


def _fit(matrix: csr_array, cuts: Array, trust: Array, limit: int, inverse_penalty: float) -> Model:
    """At most `limit` columns, the heaviest first."""
    widths = trust * _leaning(matrix, cuts) ** LEANING_POWER
    shares = row_counts(matrix) / len(cuts)
    effects = (
        np.abs(_regress(matrix, cuts, widths, inverse_penalty))
        * (shares * (1 - shares)) ** SPREAD_POWER
    )
    columns = highest(effects, limit)
    weights = _regress(matrix[:, columns], cuts, widths[columns], inverse_penalty)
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


def _regress(matrix: csr_array, cuts: Array, widths: Array, inverse_penalty: float) -> Array:
    """Weights under a Gaussian prior of these widths."""
    if not matrix.shape[1]:
        return widths
    model = LogisticRegression(C=inverse_penalty, tol=2e-4, max_iter=1000)
    weights: Array = model.fit(scale_columns(matrix, widths), cuts).coef_[0] * widths
    return weights
