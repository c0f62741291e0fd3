"""Weighted rules for labels, of a size that held-out examples choose, and calibrated on them.

Calibration is temperature scaling (Guo et al. 2017).
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from ruledsl.core.arrays import Array
from ruledsl.induce.candidates.columns import Candidate, find_candidates
from ruledsl.induce.candidates.context import Scope
from ruledsl.induce.candidates.proposals import any_of
from ruledsl.induce.finishing.tally import SUGGESTED, UNSEEN
from ruledsl.induce.linear.meanings import find_meanings
from ruledsl.induce.linear.variants import Recombiner
from ruledsl.induce.methods.maxent.fallback import over_rival, with_fallback
from ruledsl.induce.methods.maxent.folds import FOLDS, fold_numbers, splits
from ruledsl.induce.methods.maxent.weights import BIAS, LabelWeights
from ruledsl.induce.task import ALWAYS, Task
from ruledsl.syntax.tree import Rule, RuleFile, Weight

# The most candidates of each kind. More add rare evidence, and take longer to fit.
TERMS, PAIRS, CONTEXT = 30_000, 10_000, 1000
SCOPES: tuple[Scope, ...] = ("prev", "prev-turn", "first")

HELD_OUT_EXAMPLES = 2000  # more choose the size more surely, and take more folds
LOSS_MARGIN = 0.015  # the share of held-out log loss that is given up for a smaller file
INVERSE_TEMPERATURES = (0.02, 4)  # the range searched; its top bounds confidence on easy data
UNCALIBRATED = 0.25  # the factor where no example can be held out
DECIMALS = 2  # of a weight in the file; fewer read better, and move more close decisions


class ModelSize(NamedTuple):
    gaps: bool
    budget: float  # weights per example


# The smallest and fastest file first. The first whose held-out loss is near the best is taken.
SIZES = [ModelSize(False, n) for n in (0.5, 1, 2, 4)] + [ModelSize(True, n) for n in (1, 4)]


def learn_labels(task: Task) -> RuleFile:
    task.progress("Finding patterns", 0, None)
    found = find_candidates(task, terms=TERMS, pairs=PAIRS, context=CONTEXT, scopes=SCOPES)
    recombiner, meanings = Recombiner(found, task.label_ids), find_meanings(task, found)
    is_gapped = np.array([len(column.items) > 1 for column in found.columns], bool)

    def fit(recombiner: Recombiner, sizes: Sequence[ModelSize]) -> Iterator[Array]:
        for gaps, alike in groupby(sizes, lambda each: each.gaps):
            allowed = ~is_gapped | gaps
            model = LabelWeights(recombiner, len(task.labels), meanings, allowed, task.max_rules)
            yield from (model.pruned(each.budget) for each in alike)

    def scores_of(examples: Array, weights: Array) -> Array:
        """Above the fallback's, which changes no choice among the labels."""
        weights = over_rival(weights[: 1 + recombiner.width])
        sums: Array = found.matrix[examples] @ weights[1:] + weights[BIAS]
        return sums

    # For each size, the scores of the held-out examples.
    scores, gold = np.empty((len(SIZES), 0, len(task.labels))), task.label_ids[:0]
    folds = splits(fold_numbers(task)[task.rows], task.label_ids, HELD_OUT_EXAMPLES)
    for done, (fitted, held) in enumerate(folds):
        task.progress("Weighing patterns", done, FOLDS + 1)
        more = [scores_of(held, each) for each in fit(recombiner.only(fitted), SIZES)]
        scores, gold = np.hstack([scores, more]), np.append(gold, task.label_ids[held])
    task.progress("Weighing patterns", FOLDS, FOLDS + 1)
    size, factor = _choose(scores, gold)
    [weights] = fit(recombiner, [SIZES[size]])
    weights, labels = weights * factor, task.labels
    if task.fallback is not None:
        leads = factor * scores[size].max(axis=1)[scores[size].argmax(axis=1) == gold]
        weights, labels = with_fallback(weights, task, found, leads)
    unseen = [Candidate("self", (any_of(forms),)) for forms in meanings.unseen]
    return RuleFile(tuple(_rules(weights, labels, found.columns, unseen)))


def _choose(scores: Array, gold: Array) -> tuple[int, float]:
    """The size's number, and the factor that makes the softmax of the scores a probability."""
    if not len(gold):
        return 0, UNCALIBRATED
    losses, factors = np.transpose([_calibrate(each, gold) for each in scores])
    size = int(np.argmax(losses <= losses.min() * (1 + LOSS_MARGIN)))
    return size, factors[size]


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


def _rules(
    weights: Array, labels: list[str], seen: list[Candidate], unseen: list[Candidate]
) -> Iterator[Rule]:
    """The bias, then each label's rules, the heaviest first."""
    columns, by_column = [*seen, *unseen], weights.round(DECIMALS)
    yield Rule("bias", ALWAYS, weights=tuple(map(Weight, labels, by_column[BIAS].tolist())))
    for column in np.lexsort((-by_column.max(axis=1), by_column.argmax(axis=1))).tolist():
        values = by_column[column]
        if column != BIAS and values.any():
            order = sorted(np.flatnonzero(values).tolist(), key=lambda label: -values[label])
            own = tuple(Weight(labels[label], float(values[label])) for label in order)
            comments = (UNSEEN, SUGGESTED) * (column > len(seen))
            yield Rule(None, columns[column - 1].condition(), weights=own, comments=comments)
