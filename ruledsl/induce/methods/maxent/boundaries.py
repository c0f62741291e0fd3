"""Logistic regression for boundaries: fit on all candidates, keep the best, and fit again.

Each column is scaled by its naive Bayes log-count ratio, as in NBSVM (Wang and Manning 2012).
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from ruledsl.core.arrays import Array
from ruledsl.induce.boundary_model import is_boundary, weigh
from ruledsl.induce.candidates.matrices import highest, row_counts, scale_columns
from ruledsl.induce.methods.maxent.evidence import gather_evidence
from ruledsl.induce.methods.maxent.folds import fold_numbers, splits
from ruledsl.induce.task import Task
from ruledsl.syntax.tree import RuleFile

MAX_RULES = 500  # unless the task says; more add weak cues, and make a longer, slower file
INVERSE_PENALTIES = (0.04, 0.15)  # C for noisy boundaries and for clear ones; each costs a search
WEAK_PENALTY = 100  # C for calibration, where it only keeps a perfect fit finite
TOLERANCE, MAX_ITERATIONS = 2e-4, 1000  # the solver's; a closer fit takes longer
PSEUDO_COUNT = 4  # smooths the log-count ratio; higher discounts rare candidates more
RATIO_POWER = 0.75  # 0 gives all candidates one prior; higher shuts out those that are weak alone
FREQUENCY_POWER = 0.3  # in pruning; higher keeps rules that match often, which are slow to run
MIN_WEIGHT = 0.01  # lighter rules are left out; higher gives a shorter file, and coarser scores
MAX_EXAMPLES = 25_000  # a larger corpus is sampled; more cost time and memory
HELD_OUT_EXAMPLES = 4000  # more set the threshold more surely, and take more folds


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
    examples, counts = _sample(is_boundary(task))
    evidence = gather_evidence(task, examples, folds)
    matrix, cuts = evidence.matrix, is_boundary(task)[examples]
    limit = (MAX_RULES if task.max_rules is None else task.max_rules) - 1

    def fit(rows: Array | slice, inverse_penalty: float) -> Model:
        return _fit(matrix[rows], cuts[rows], evidence.prior, limit, inverse_penalty)

    parts = list(splits(folds[task.rows][examples], cuts, HELD_OUT_EXAMPLES))
    if len({cut for _, held in parts for cut in cuts[held].tolist()}) < 2:
        parts = [(np.arange(len(cuts)),) * 2]  # too little data to hold any out
    held = np.concatenate([held for _, held in parts])
    trials = []
    for done, inverse_penalty in enumerate(INVERSE_PENALTIES):
        task.progress("Weighing cues", done, len(INVERSE_PENALTIES) + 1)
        scores = [fit(fitted, inverse_penalty).scores(matrix[rest]) for fitted, rest in parts]
        trials.append(
            (
                *calibrate(np.concatenate(scores), cuts[held], counts[held]),
                inverse_penalty,
            )
        )
    task.progress("Weighing cues", len(trials), len(trials) + 1)
    _, threshold, inverse_penalty = min(trials)
    model = fit(slice(None), inverse_penalty)

    rules = map(evidence.rule, model.columns.tolist())
    return RuleFile((*evidence.definitions, *weigh(rules, model.weights, model.bias - threshold)))


def _sample(cuts: Array) -> tuple[Array, Array]:
    """Case-control sampling: the examples to fit on, and the inverse of each one's rate."""
    sizes = np.bincount(cuts)
    # The rarer answer is kept whole if it fits.
    quota = max(MAX_EXAMPLES - int(sizes.min()), MAX_EXAMPLES / 2)
    rates = np.minimum(quota / sizes, 1)[cuts.astype(int)]
    chosen = np.flatnonzero(np.random.default_rng(0).random(len(cuts)) < rates)
    return chosen, 1 / rates[chosen]


def calibrate(scores: Array, cuts: Array, counts: Array) -> tuple[float, float]:
    """The log loss of the calibrated scores, and the threshold where their F1 is expected to peak.

    The observed peak is too noisy.
    """
    standard = (scores / (scores.std() or 1))[:, None]
    fitted = (
        LogisticRegression(C=WEAK_PENALTY).fit(standard, cuts, counts).predict_proba(standard)[:, 1]
    )
    levels, level_of = np.unique(-scores.round(6), return_inverse=True)
    found = np.bincount(level_of, fitted * counts).cumsum()
    proposed = np.bincount(level_of, counts).cumsum()
    last = np.argmax(found / (proposed + found[-1]))
    following = np.append(levels, levels[-1] + 1)[last + 1]
    return log_loss(cuts, fitted, sample_weight=counts), float(-(levels[last] + following) / 2)


def _fit(matrix: csr_array, cuts: Array, prior: Array, limit: int, inverse_penalty: float) -> Model:
    """At most `limit` columns, the heaviest first."""
    scales = prior * _log_count_ratio(matrix, cuts) ** RATIO_POWER
    shares = row_counts(matrix) / len(cuts)
    effects = (
        np.abs(_regress(matrix, cuts, scales, inverse_penalty))
        * (shares * (1 - shares)) ** FREQUENCY_POWER
    )
    columns = highest(effects, limit)
    weights = _regress(matrix[:, columns], cuts, scales[columns], inverse_penalty)
    kept = np.argsort(-np.abs(weights), kind="stable")[: np.sum(np.abs(weights) >= MIN_WEIGHT)]
    return Model(columns[kept], weights[kept], -float(shares[columns[kept]] @ weights[kept]))


def _log_count_ratio(matrix: csr_array, cuts: Array) -> Array:
    """How far each column moves the log-odds by itself."""
    rate = cuts.mean()
    with_cut = cuts.astype(np.float32) @ matrix
    without = row_counts(matrix) - with_cut
    ratio = (with_cut / rate + PSEUDO_COUNT) / (without / (1 - rate) + PSEUDO_COUNT)
    size: Array = np.abs(np.log(ratio))
    return size


def _regress(matrix: csr_array, cuts: Array, scales: Array, inverse_penalty: float) -> Array:
    """Weights under a Gaussian prior of these scales."""
    if not matrix.shape[1]:
        return scales
    model = LogisticRegression(C=inverse_penalty, tol=TOLERANCE, max_iter=MAX_ITERATIONS)
    weights: Array = model.fit(scale_columns(matrix, scales), cuts).coef_[0] * scales
    return weights
