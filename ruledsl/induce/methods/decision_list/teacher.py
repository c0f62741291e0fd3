"""The linear model whose answers the list imitates: a softmax over the candidates."""

from __future__ import annotations

import numpy as np

from ruledsl.core.arrays import Array, Ragged
from ruledsl.induce.methods.decision_list.native import native
from ruledsl.induce.methods.decision_list.variants import STRETCHES, Splicer

CERTAIN = 255  # probabilities are bytes
EPOCHS = 20
MAX_STEPS = 400_000  # unless one epoch takes more
LEARNING_RATE = 4.0


class Teacher:
    """Trained here by AdaGrad, which takes less time than importing scikit-learn does."""

    def __init__(self, splicer: Splicer, trust: Array, examples: Array) -> None:
        """`trust` scales each column's learning rate."""
        targets = splicer.targets
        steps = max(len(examples), min(EPOCHS * len(examples), MAX_STEPS, splicer.capacity))
        examples = examples[splicer.rng.permutation(steps) % len(examples)]
        sources = np.repeat(examples[:, None], STRETCHES, axis=1)
        variants = splicer.splice(splicer.recipes(sources))

        label_count = int(targets.max()) + 1
        self._weights = np.zeros((splicer.width + 1, label_count), np.float32)  # the last is a bias
        rates = (LEARNING_RATE * trust).astype(np.float32)
        squares = np.full(splicer.width, 0.1, np.float32)
        scratch = np.empty(label_count, np.float32)
        _fit(variants, targets[examples], self._weights, rates, squares, scratch)

    @property
    def weights(self) -> Array:
        """By column and label."""
        return self._weights[:-1]

    @property
    def blind_guess(self) -> int:
        """The label for an utterance with no known word."""
        return int(self._weights[-1].argmax())

    def answers(self, rows: Ragged, sharpness: float = 1.0) -> Array:
        """By label and row, the probability out of `CERTAIN`. `sharpness` scales the scores."""
        label_count = self._weights.shape[1]
        answers = np.zeros((label_count, len(rows.offsets) - 1), np.uint8)
        _answer(rows, self._weights, sharpness, np.empty(label_count, np.float32), answers)
        return answers


@native
def _softmax(rows: Ragged, row: int, weights: Array, sharpness: float, shares: Array) -> float:
    """Writes the row's probabilities. Returns the scale that gives long and short rows one norm."""
    scale = np.float32((rows.offsets[row + 1] - rows.offsets[row] + 2.0) ** -0.5)
    for label in range(len(shares)):
        shares[label] = weights[len(weights) - 1, label]
    for entry in range(rows.offsets[row], rows.offsets[row + 1]):
        of_column = weights[rows.values[entry]]
        for label in range(len(shares)):
            shares[label] += of_column[label] * scale
    top, total = shares[0], 0.0
    for share in shares:
        top = max(top, share)
    for label in range(len(shares)):
        exponent = (shares[label] - top) * np.float32(sharpness)
        shares[label] = np.exp(exponent) if exponent > -8 else 0
        total += shares[label]
    for label in range(len(shares)):
        shares[label] *= np.float32(1 / total)
    return scale  # type: ignore[return-value]


@native
def _fit(
    rows: Ragged, targets: Array, weights: Array, rates: Array, squares: Array, errors: Array
) -> None:
    for row in range(len(targets)):
        scale = _softmax(rows, row, weights, 1.0, errors)
        errors[targets[row]] -= 1
        square = 0.0
        for error in errors:
            square += error * error
        if square < 1e-4:
            continue
        pace = scale * (1 - row / len(targets))
        for entry in range(rows.offsets[row], rows.offsets[row + 1]):
            column = rows.values[entry]
            squares[column] += square * scale * scale
            step = np.float32(pace * rates[column] / np.sqrt(squares[column]))
            of_column = weights[column]
            for label in range(len(errors)):
                of_column[label] -= step * errors[label]
        for label in range(len(errors)):
            weights[len(weights) - 1, label] -= np.float32(0.01) * errors[label]


@native
def _answer(rows: Ragged, weights: Array, sharpness: float, shares: Array, answers: Array) -> None:
    for row in range(answers.shape[1]):
        _softmax(rows, row, weights, sharpness, shares)
        for label in range(len(shares)):
            if shares[label] * CERTAIN >= 0.5:
                answers[label, row] = shares[label] * CERTAIN + 0.5
