"""What the list is fitted to: the examples and many variants, with what each label is worth."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ruledsl.arrays import Array, Ragged
from ruledsl.induce.decision_list.kernels import fill_columns
from ruledsl.induce.decision_list.settings import S
from ruledsl.induce.decision_list.teacher import CERTAIN, Teacher
from ruledsl.induce.decision_list.variants import STRETCHES, Splicer

MAX_CELLS = 40_000_000  # rows times labels


@dataclass(frozen=True)
class Sample:
    """Rows are in random order, so that the first few of any set stand for all of it."""

    rows: Ragged
    columns: Array  # each column's rows, as a bit set
    worth: Array  # by label and row, out of `CERTAIN`
    truth: Array  # the label of a row that is an example, and -1 for a variant
    rows_per_example: float


def draw_sample(splicer: Splicer, teacher: Teacher) -> Sample:
    rng, targets = splicer.rng, splicer.targets
    size = min(S.N, S.per * len(targets), MAX_CELLS // teacher.weights.shape[1])
    size += -size % 64
    numbers = rng.permutation(max(size, len(targets)))[:size]
    examples, is_example = numbers % len(targets), numbers < len(targets)

    sources = splicer.examples_with(_donor_labels(splicer, teacher, examples))
    sources[:, 0] = examples
    sources = np.where(rng.random(sources.shape) < S.own, examples[:, None], sources)
    recipes = splicer.recipes(sources, gaps=S.gaps, rare=S.rare)
    recipes.keep_whole(is_example)
    rows = splicer.splice(recipes)

    worth = teacher.answers(rows, S.temp)
    real = np.flatnonzero(is_example)
    worth[:, real] = worth[:, real] * np.float32(1 - S.true)
    worth[targets[examples[real]], real] += int(CERTAIN * S.true)
    columns = np.zeros((splicer.width, size // 64), np.uint64)
    fill_columns(rows, columns)
    truth = np.where(is_example, targets[examples], -1)
    return Sample(rows, columns, worth, truth, size / len(targets))


def _donor_labels(splicer: Splicer, teacher: Teacher, examples: Array) -> Array:
    """Mostly the example's own label, else one that it could be taken for, else any."""
    rng, targets = splicer.rng, splicer.targets
    label_count = teacher.weights.shape[1]
    confusions = np.ones((label_count, label_count))
    for label, answers in enumerate(teacher.answers(splicer.originals(), 0.7)):
        confusions[:, label] += np.bincount(targets, answers)
    np.fill_diagonal(confusions, 0)
    confusions /= confusions.sum(axis=1, keepdims=True)
    others = S.near * confusions + (1 - S.near) * np.bincount(targets) / len(targets)
    chances = S.same * np.eye(label_count) + (1 - S.same) * others
    quantiles = (np.arange(1024) + 0.5) / 1024
    table = np.array([np.searchsorted(np.cumsum(row), quantiles) for row in chances])
    draws = rng.integers(len(quantiles), size=(len(examples), STRETCHES))
    labels: Array = table[targets[examples, None], draws]
    return labels
