"""What the list is fitted to: the examples and many variants, with what each label is worth."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ruledsl.core.arrays import Array, Ragged
from ruledsl.induce.methods.decision_list.kernels import fill_columns
from ruledsl.induce.methods.decision_list.teacher import CERTAIN, Teacher
from ruledsl.induce.methods.decision_list.variants import STRETCHES, Splicer

MAX_CELLS = 100_000_000  # rows times labels
MAX_ROWS_PER_EXAMPLE = 100

# Where a variant's stretch comes from: its own example, or else a donor.
OWN_EXAMPLE = 0.2
# A donor's label: the example's own, one that the teacher confuses with it, or any.
SAME_LABEL, RIVAL_LABEL, ANY_LABEL = 0.6, 0.28, 0.12
SHARPNESS = 1.1
TRUE_SHARE = 0.6  # of what a label is worth on a real example; the teacher gives the rest
_SURVEYED = 20_000  # examples on which confusions are counted


@dataclass(frozen=True)
class Sample:
    """Rows are in random order, so that the first few of any set stand for all of it."""

    rows: Ragged
    columns: Array  # each column's rows, as a bit set
    worth: Array  # by label and row, out of `CERTAIN`
    truth: Array  # the label of a row that is an example, and -1 for a variant
    rows_per_example: float


def draw_sample(splicer: Splicer, teacher: Teacher, size: int, stakes: Array) -> Sample:
    """At most about `size` rows. `stakes`, up to 1, scale what each label is worth."""
    rng, targets = splicer.rng, splicer.targets
    size = min(
        size, MAX_ROWS_PER_EXAMPLE * len(targets), MAX_CELLS // len(stakes), splicer.capacity
    )
    size += -size % 64
    numbers = rng.permutation(max(size, len(targets)))[:size]
    examples, is_example = numbers % len(targets), numbers < len(targets)

    donors = splicer.examples_with(_donor_labels(splicer, teacher, examples))
    sources = np.where(rng.random(donors.shape) < OWN_EXAMPLE, examples[:, None], donors)
    sources[:, 0] = examples
    recipes = splicer.recipes(sources)
    recipes.keep_whole(is_example)
    rows = splicer.splice(recipes)

    worth = teacher.answers(rows, SHARPNESS)
    real = np.flatnonzero(is_example)
    worth[:, real] = worth[:, real] * np.float16(1 - TRUE_SHARE)
    worth[targets[examples[real]], real] += int(CERTAIN * TRUE_SHARE)
    for label in np.flatnonzero(stakes < 1):
        worth[label] = worth[label] * stakes[label]
    columns = np.zeros((splicer.width, size // 64), np.uint64)
    fill_columns(rows, columns)
    truth = np.where(is_example, targets[examples], -1)
    return Sample(rows, columns, worth, truth, size / len(targets))


def _donor_labels(splicer: Splicer, teacher: Teacher, examples: Array) -> Array:
    rng, targets = splicer.rng, splicer.targets
    label_count = teacher.weights.shape[1]
    confusions = np.ones((label_count, label_count))
    surveyed = examples[:_SURVEYED]
    for label, answers in enumerate(teacher.answers(splicer.copies(surveyed), sharpness=0.7)):
        confusions[:, label] += np.bincount(targets[surveyed], answers, label_count)
    np.fill_diagonal(confusions, 0)
    confusions /= confusions.sum(axis=1, keepdims=True)
    shares = np.bincount(targets) / len(targets)
    chances = SAME_LABEL * np.eye(label_count) + RIVAL_LABEL * confusions + ANY_LABEL * shares
    quantiles = (np.arange(1024) + 0.5) / 1024
    table = np.array([np.searchsorted(np.cumsum(row), quantiles) for row in chances])
    draws = rng.integers(len(quantiles), size=(len(examples), STRETCHES))
    labels: Array = table[targets[examples, None], draws]
    return labels
