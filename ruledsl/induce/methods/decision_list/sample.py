"""The transfer set of distillation: the examples and many variants, with each label's reward."""

from __future__ import annotations

from dataclasses import dataclass
from math import ceil
from typing import NamedTuple

import numpy as np

from ruledsl.core.arrays import Array, Ragged
from ruledsl.induce.linear.softmax import CERTAIN, SoftmaxModel
from ruledsl.induce.linear.variants import Mutation, Recombiner
from ruledsl.induce.methods.decision_list.kernels import fill_columns

MAX_CELLS = 100_000_000  # rows times labels; bounds memory, at a cost in accuracy with many labels
MAX_ROWS_PER_EXAMPLE = 400  # more add little that is new to a small corpus, and take longer
HARD_LABEL_WEIGHT = 0.6  # of a real example's reward; higher follows the data, and its mistakes
# How far from chance to certainty a label must be to beat the fallback. Higher rejects more text,
# in scope too.
REJECTION = 0.33


@dataclass(frozen=True)
class Sample:
    """Rows are in random order, so that the first few of any set stand for all of it."""

    rows: Ragged
    columns: Array  # each column's rows, as a bit set
    reward: Array  # by label and row, out of `CERTAIN`
    truth: Array  # the label of a row that is an example, and -1 for a variant
    rows_per_example: float


class Source(NamedTuple):
    """`class_weights`, up to 1, scale each label's reward.

    The `fallback` label, which may be one more than the teacher has, is rewarded on every row.
    So a rule only pays where its label is likelier than that: Chow's (1970) rule for rejecting.
    """

    recombiner: Recombiner
    teacher: SoftmaxModel
    mutation: Mutation
    class_weights: Array
    fallback: int | None


def draw_sample(source: Source, size: int, share: float) -> Sample:
    """That share of at most about `size` rows."""
    recombiner, teacher, mutation, class_weights, fallback = source
    targets, affordable = recombiner.targets, MAX_CELLS // len(class_weights)
    size = min(size, MAX_ROWS_PER_EXAMPLE * len(targets), affordable, recombiner.capacity)
    size = 64 * ceil(size * share / 64)
    numbers = recombiner.rng.permutation(max(size, len(targets)))[:size]
    examples, is_example = numbers % len(targets), numbers < len(targets)
    rows = recombiner.variants_of(examples, mutation, is_example)

    reward = teacher.predict(rows)
    if fallback is not None:
        reward = np.pad(reward, ((0, int(fallback == len(reward))), (0, 0)))
        floor = CERTAIN * (REJECTION + (1 - REJECTION) / len(class_weights))
        reward[fallback] = reward[fallback].clip(min=int(floor))
    real = np.flatnonzero(is_example)
    reward[:, real] = reward[:, real] * np.float16(1 - HARD_LABEL_WEIGHT)
    reward[targets[examples[real]], real] += int(CERTAIN * HARD_LABEL_WEIGHT)
    for label in np.flatnonzero(class_weights < 1):
        reward[label] = reward[label] * class_weights[label]
    columns = np.zeros((recombiner.width, size // 64), np.uint64)
    fill_columns(rows, columns)
    truth = np.where(is_example, targets[examples], -1)
    return Sample(rows, columns, reward, truth, size / len(targets))
