"""How well predicted labels agree with gold ones."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.stats import binomtest
from sklearn.metrics import accuracy_score, precision_recall_fscore_support

from ruledsl.core.arrays import Array

CONFIDENCE = 0.95


class LabelScore(NamedTuple):
    """Precision is None for a label that is never predicted, and recall for one never gold."""

    label: str
    precision: float | None
    recall: float | None
    f1: float
    examples: int


class Confusion(NamedTuple):
    gold: str
    predicted: str | None
    rows: list[int]


@dataclass(frozen=True)
class LabelScores:
    """`labels` and `confusions` have the commonest first."""

    accuracy: float
    interval: tuple[float, float]
    macro_f1: float  # over the gold labels
    labels: list[LabelScore]
    confusions: list[Confusion]


def score_labels(
    gold: Sequence[str | None], predicted: Sequence[str | None], dialogues: Array | None = None
) -> LabelScores:
    """Scores the rows that have a gold label. `dialogues` numbers each row's dialogue."""
    pairs: dict[tuple[str, str | None], list[int]] = {}
    for row, (truth, answer) in enumerate(zip(gold, predicted, strict=True)):
        if truth is not None:
            pairs.setdefault((truth, answer), []).append(row)
    rows = [row for row, truth in enumerate(gold) if truth is not None]
    names = [name for name, _ in _counts(gold).most_common()]
    names += sorted({answer for _, answer in pairs if answer is not None} - set(names))
    number: dict[str | None, int] = {name: index for index, name in enumerate(names)}
    truths, answers = (
        np.array([number.get(side[row], -1) for row in rows]) for side in (gold, predicted)
    )
    columns = precision_recall_fscore_support(
        truths, answers, labels=range(len(names)), average=None, zero_division=np.nan
    )
    labels = [
        LabelScore(name, _defined(precision), _defined(recall), float(f1), int(examples))
        for name, precision, recall, f1, examples in zip(names, *columns, strict=True)
    ]
    confusions = [Confusion(*pair, found) for pair, found in pairs.items() if pair[0] != pair[1]]
    return LabelScores(
        float(accuracy_score(truths, answers)),
        accuracy_interval(truths == answers, None if dialogues is None else dialogues[rows]),
        float(np.mean([score.f1 for score in labels if score.examples])),
        labels,
        sorted(confusions, key=lambda confusion: -len(confusion.rows)),
    )


def accuracy_interval(right: Array, dialogues: Array | None = None) -> tuple[float, float]:
    """Wilson's interval. Errors that cluster in dialogues count as fewer examples, and widen it."""
    accuracy, size = right.mean(), len(right)
    if dialogues is not None and 0 < accuracy < 1 and (count := len(np.unique(dialogues))) > 1:
        deviations = np.bincount(dialogues, right - accuracy)
        clustered = (deviations**2).sum() * count / (count - 1)
        design_effect = clustered / (size * accuracy * (1 - accuracy))
        size = max(round(size / max(design_effect, 1)), count)
    return wilson_interval(round(accuracy * size), size)


def wilson_interval(right: int, size: int) -> tuple[float, float]:
    low, high = binomtest(right, size).proportion_ci(CONFIDENCE, "wilson")
    return float(low), float(high)


def majority_label(gold: Sequence[str | None]) -> str:
    return _counts(gold).most_common(1)[0][0]


def chance_accuracy(gold: Sequence[str | None]) -> float:
    """Of guessing each label as often as it occurs: the sum of the squared shares."""
    counts = _counts(gold)
    return sum(count * count for count in counts.values()) / counts.total() ** 2


def _defined(value: float) -> float | None:
    return None if np.isnan(value) else float(value)


def _counts(gold: Sequence[str | None]) -> Counter[str]:
    return Counter(label for label in gold if label is not None)
