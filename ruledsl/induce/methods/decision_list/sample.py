"""The transfer set of distillation: the examples and many variants, with each label's reward."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ruledsl.core.arrays import Array, Ragged
from ruledsl.induce.methods.decision_list.kernels import fill_columns
from ruledsl.induce.methods.decision_list.teacher import CERTAIN, Teacher
from ruledsl.induce.methods.decision_list.variants import STRETCHES, Splicer

MAX_CELLS = 100_000_000  # rows times labels; bounds memory, at a cost in accuracy with many labels
MAX_ROWS_PER_EXAMPLE = 100  # more add little that is new to a small corpus, and take longer
# The chance that a stretch comes from an example of any label, and not of the variant's own.
MIXING_RATE = 0.4  # higher shows more conflicts between cues, and fewer typical utterances
HARD_LABEL_WEIGHT = 0.6  # of a real example's reward; higher follows the data, and its mistakes


@dataclass(frozen=True)
class Sample:
    """Rows are in random order, so that the first few of any set stand for all of it."""

    rows: Ragged
    columns: Array  # each column's rows, as a bit set
    reward: Array  # by label and row, out of `CERTAIN`
    truth: Array  # the label of a row that is an example, and -1 for a variant
    rows_per_example: float


def draw_sample(splicer: Splicer, teacher: Teacher, size: int, class_weights: Array) -> Sample:
    """At most about `size` rows. `class_weights`, up to 1, scale each label's reward."""
    rng, targets = splicer.rng, splicer.targets
    size = min(
        size, MAX_ROWS_PER_EXAMPLE * len(targets), MAX_CELLS // len(class_weights), splicer.capacity
    )
    size += -size % 64
    numbers = rng.permutation(max(size, len(targets)))[:size]
    examples, is_example = numbers % len(targets), numbers < len(targets)

    rows = splicer.splice(examples, _draw_donors(targets, examples, rng), is_example)

    reward = teacher.predict(rows)
    real = np.flatnonzero(is_example)
    reward[:, real] = reward[:, real] * np.float16(1 - HARD_LABEL_WEIGHT)
    reward[targets[examples[real]], real] += int(CERTAIN * HARD_LABEL_WEIGHT)
    for label in np.flatnonzero(class_weights < 1):
        reward[label] = reward[label] * class_weights[label]
    columns = np.zeros((splicer.width, size // 64), np.uint64)
    fill_columns(rows, columns)
    truth = np.where(is_example, targets[examples], -1)
    return Sample(rows, columns, reward, truth, size / len(targets))


def _draw_donors(targets: Array, examples: Array, rng: np.random.Generator) -> Array:
    """For each variant and stretch, the example that it comes from."""
    shape, labels = (len(examples), STRETCHES), targets[examples, None]
    sizes = np.bincount(targets)
    # Indexes into the examples sorted by label.
    alike = (np.cumsum(sizes) - sizes)[labels] + (rng.random(shape) * sizes[labels]).astype(int)
    chosen = np.where(rng.random(shape) < MIXING_RATE, rng.integers(0, len(targets), shape), alike)
    donors: Array = np.argsort(targets, kind="stable")[chosen]
    return donors
