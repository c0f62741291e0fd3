"""Ogura's (2001) maximum-entropy segmenter, §7.2: a greedy choice among 13 fixed features.

The thesis cuts above a probability of ½, which these features seldom reach where boundaries are
rare. So the threshold is chosen on held-out dialogues.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, log_loss

from ruledsl.core.diagnostics import fault
from ruledsl.core.turn import BOUNDARY
from ruledsl.induce.boundary_model import is_boundary, matches, shipped_features, weigh
from ruledsl.induce.methods.maxent.boundaries import calibrate
from ruledsl.induce.methods.maxent.folds import fold_numbers, splits
from ruledsl.induce.task import Task
from ruledsl.syntax.tree import RuleFile

FEATURES = "ogura-features"
ALWAYS_IN = 3  # the thesis starts from its first three features
# The thesis has no prior. This one only keeps weights finite where a feature is never wrong.
INVERSE_PENALTY = 100


class Table(NamedTuple):
    """The distinct examples, of which 13 yes-or-no features allow few, with their counts."""

    features: NDArray[np.float64]
    cuts: NDArray[np.bool_]
    counts: NDArray[np.intp]


class Model(NamedTuple):
    loss: float
    chosen: list[int]
    weights: list[float]
    bias: float


def induce(task: Task) -> RuleFile:
    if task.feature_set.feature_names:
        message = "the thesis's features are defined over words, not over the paper's features"
        raise fault("bad-option", message, hint="give --use words, or choose --method maxent")
    definitions, rules = shipped_features(FEATURES)
    task.progress("Finding the thesis's features", 0, None)
    features, cuts = matches(task, definitions, rules).toarray(), is_boundary(task)
    limit = len(rules) if task.max_rules is None else task.max_rules - 1
    model = select(_table(features, cuts), limit)
    scores, answers = _held_out_scores(task, features, model)
    _, threshold = calibrate(scores, answers, np.ones(len(answers)))
    ours, half = (f1_score(answers, scores > each, zero_division=0) for each in (threshold, 0))
    report = (
        f" A boundary needs a probability above {expit(threshold):.3f}, which the bias allows for.",
        f" On held-out dialogues, F1 is {ours:.3f} there, and {half:.3f} at the thesis's ½.",
        f" For ½, add {threshold:.3f} to the bias's weight for {BOUNDARY}.",
    )
    chosen = weigh((rules[index] for index in model.chosen), model.weights, model.bias - threshold)
    return RuleFile((*definitions, *chosen), comments=report)


def _table(features: NDArray[np.float32], cuts: NDArray[np.bool_]) -> Table:
    examples = np.column_stack([features, cuts]).astype(bool)
    distinct, counts = np.unique(examples, axis=0, return_counts=True)
    return Table(distinct[:, :-1].astype(float), distinct[:, -1], counts)


def _held_out_scores(
    task: Task, features: NDArray[np.float32], model: Model
) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Each example's log-odds, with the weights refitted on the other folds, and its answer."""
    cuts = is_boundary(task)
    scores = features[:, model.chosen] @ np.array(model.weights) + model.bias
    # A fold keeps those scores only if the others lack one of the answers.
    for fitted, held in splits(fold_numbers(task)[task.rows], cuts, len(cuts)):
        own = _fit(_table(features[fitted], cuts[fitted]), model.chosen)
        scores[held] = features[held][:, own.chosen] @ np.array(own.weights) + own.bias
    return scores, cuts


def select(table: Table, limit: int) -> Model:
    """Add the feature that raises the likelihood most, while that pays for it under BIC."""
    price = np.log(table.counts.sum()) / 2
    model = _fit(table, list(range(min(ALWAYS_IN, limit))))
    features = range(table.features.shape[1])
    while len(model.chosen) < min(limit, len(features)):
        best = min(_fit(table, [*model.chosen, new]) for new in features if new not in model.chosen)
        if model.loss - best.loss <= price:
            break
        model = best
    return model


def _fit(table: Table, chosen: list[int]) -> Model:
    # A column of zeros lets scikit-learn fit a bias alone.
    columns = table.features[:, chosen] if chosen else np.zeros((len(table.cuts), 1))
    fitted = LogisticRegression(C=INVERSE_PENALTY, solver="newton-cholesky")
    fitted.fit(columns, table.cuts, table.counts)
    chances = fitted.predict_proba(columns)
    loss = log_loss(table.cuts, chances, normalize=False, sample_weight=table.counts)
    return Model(loss, chosen, fitted.coef_[0, : len(chosen)].tolist(), fitted.intercept_[0])
