"""Ogura's (2001) maximum-entropy segmenter, §7.2: a greedy choice among 13 fixed features."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from ruledsl.core.diagnostics import fault
from ruledsl.induce.boundary_model import is_boundary, matches, shipped_features, weigh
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
    examples = np.column_stack([matches(task, definitions, rules).toarray(), is_boundary(task)])
    distinct, counts = np.unique(examples.astype(bool), axis=0, return_counts=True)
    table = Table(distinct[:, :-1].astype(float), distinct[:, -1], counts)
    model = select(table, len(rules) if task.max_rules is None else task.max_rules - 1)
    chosen = [rules[index] for index in model.chosen]
    return RuleFile((*definitions, *weigh(chosen, model.weights, model.bias)))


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
