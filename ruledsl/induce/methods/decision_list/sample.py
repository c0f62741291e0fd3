"""The transfer set of distillation: the examples and many variants, with each label's reward."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ruledsl.core.arrays import Array, Ragged
from ruledsl.induce.methods.decision_list.kernels import fill_columns
from ruledsl.induce.methods.decision_list.teacher import CERTAIN, Teacher
from ruledsl.induce.methods.decision_list.variants import STRETCHES, Splicer

MAX_CELLS = 100_000_000  # rows times labels; bounds memory, at a cost in accuracy with many labels
MAX_ROWS_PER_EXAMPLE = 200  # more add little that is new to a small corpus, and take longer
# A donor's label: the example's own, one that the teacher confuses with it, or any. More of the
# last two show more conflicts between cues, and fewer typical utterances.
SAME_LABEL, CONFUSED_LABEL, ANY_LABEL = 0.68, 0.22, 0.1
SURVEYED = 20_000  # variants on which confusions are counted; more are surer, and slower
QUANTILES = 1024  # of the table that labels are drawn from; more reach rarer confusions
HARD_LABEL_WEIGHT = 0.6  # of a real example's reward; higher follows the data, and its mistakes
# How far from chance to certainty a label must be to beat the fallback. Higher rejects more text,
# in scope too.
REJECTION = 0.3


@dataclass(frozen=True)
class Sample:
    """Rows are in random order, so that the first few of any set stand for all of it."""

    rows: Ragged
    columns: Array  # each column's rows, as a bit set
    reward: Array  # by label and row, out of `CERTAIN`
    truth: Array  # the label of a row that is an example, and -1 for a variant
    rows_per_example: float


def draw_sample(
    splicer: Splicer,
    teacher: Teacher,
    size: int,
    class_weights: Array,
    fallback: int | None,
    omitted: float,
) -> Sample:
    """At most about `size` rows. `class_weights`, up to 1, scale each label's reward.

    The `fallback` label, which may be one more than the teacher has, is rewarded on every row.
    So a rule only pays where its label is likelier than that: Chow's (1970) rule for rejecting.
    """
    rng, targets = splicer.rng, splicer.targets
    size = min(
        size, MAX_ROWS_PER_EXAMPLE * len(targets), MAX_CELLS // len(class_weights), splicer.capacity
    )
    size += -size % 64
    numbers = rng.permutation(max(size, len(targets)))[:size]
    examples, is_example = numbers % len(targets), numbers < len(targets)

    rows = splicer.splice(examples, _draw_donors(splicer, teacher, examples), is_example, omitted)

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
    columns = np.zeros((splicer.width, size // 64), np.uint64)
    fill_columns(rows, columns)
    truth = np.where(is_example, targets[examples], -1)
    return Sample(rows, columns, reward, truth, size / len(targets))


def _draw_donors(splicer: Splicer, teacher: Teacher, examples: Array) -> Array:
    """For each variant and stretch, the example that it comes from."""
    rng, targets, surveyed = splicer.rng, splicer.targets, examples[:SURVEYED]
    sizes, shape = np.bincount(targets), (len(examples), STRETCHES)
    predicted = teacher.predict(splicer.variants_of(surveyed))
    confusions = 1 + np.array([np.bincount(targets[surveyed], p, len(sizes)) for p in predicted]).T
    np.fill_diagonal(confusions, 0)
    chances = CONFUSED_LABEL * confusions / confusions.sum(axis=1, keepdims=True)
    chances += SAME_LABEL * np.eye(len(sizes)) + ANY_LABEL * sizes / len(targets)
    quantiles = (np.arange(QUANTILES) + 0.5) / QUANTILES
    table = np.array([np.searchsorted(np.cumsum(row), quantiles) for row in chances])
    labels = table[targets[examples, None], rng.integers(QUANTILES, size=shape)]
    ranks = (np.cumsum(sizes) - sizes)[labels] + (rng.random(shape) * sizes[labels]).astype(int)
    donors: Array = np.argsort(targets, kind="stable")[ranks]
    return donors
