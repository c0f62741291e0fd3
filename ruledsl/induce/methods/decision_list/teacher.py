"""The teacher for distillation: softmax regression over the candidates."""

from __future__ import annotations

import numpy as np

from ruledsl.core.arrays import Array, Ragged
from ruledsl.induce.methods.decision_list.variants import Splicer
from ruledsl.jit import EagerKernel

CERTAIN = 255  # probabilities are bytes
EPOCHS = 20  # more show each example with more dropouts, and take longer
MAX_STEPS = 400_000  # unless one epoch takes more; bounds the time on a large corpus
LEARNING_RATE = 2.3  # higher gives rare words their weight sooner, and noisier weights
BIAS_LEARNING_RATE = 0.01  # the same for the bias, which every step updates
INITIAL_ACCUMULATOR = 0.1  # AdaGrad's; higher damps a column's first steps
MIN_SQUARED_ERROR = 1e-4  # a step with less is skipped; higher is quicker, and less exact
MIN_EXPONENT = -8  # below it a probability counts as 0; the same trade


class Teacher:
    """Trained by AdaGrad (Duchi, Hazan and Singer 2011), with one accumulator for each column.

    scikit-learn's solvers take many times as long here, and give a longer or less accurate list.
    """

    def __init__(self, splicer: Splicer, rate_scales: Array, examples: Array) -> None:
        """`rate_scales` scales each column's learning rate."""
        targets = splicer.targets
        steps = max(len(examples), min(EPOCHS * len(examples), MAX_STEPS, splicer.capacity))
        examples = examples[splicer.rng.permutation(steps) % len(examples)]
        variants = splicer.variants_of(examples)

        label_count = int(targets.max()) + 1
        self._weights = np.zeros((splicer.width + 1, label_count), np.float32)  # the last is a bias
        rates = (LEARNING_RATE * rate_scales).astype(np.float32)
        squares = np.full(splicer.width, INITIAL_ACCUMULATOR, np.float32)
        scratch = np.empty(label_count, np.float32)
        _fit(variants, targets[examples], self._weights, rates, squares, scratch)

    @property
    def weights(self) -> Array:
        """By column and label."""
        return self._weights[:-1]

    @property
    def default_label(self) -> int:
        """The label for an utterance with no known word."""
        return int(self._weights[-1].argmax())

    def predict(self, rows: Ragged) -> Array:
        """By label and row, the probability out of `CERTAIN`."""
        label_count = self._weights.shape[1]
        answers = np.zeros((label_count, len(rows.offsets) - 1), np.uint8)
        _predict(rows, self._weights, np.empty(label_count, np.float32), answers)
        return answers


@EagerKernel
def _softmax(rows: Ragged, row: int, weights: Array, probabilities: Array) -> float:
    """Writes the row's probabilities. Returns the scale that gives long and short rows one norm."""
    scale = np.float32((rows.offsets[row + 1] - rows.offsets[row] + 2.0) ** -0.5)
    for label in range(len(probabilities)):
        probabilities[label] = weights[len(weights) - 1, label]
    for entry in range(rows.offsets[row], rows.offsets[row + 1]):
        of_column = weights[rows.values[entry]]
        for label in range(len(probabilities)):
            probabilities[label] += of_column[label] * scale
    top, total = probabilities[0], 0.0
    for score in probabilities:
        top = max(top, score)
    for label in range(len(probabilities)):
        exponent = probabilities[label] - top
        probabilities[label] = np.exp(exponent) if exponent > MIN_EXPONENT else 0
        total += probabilities[label]
    for label in range(len(probabilities)):
        probabilities[label] *= np.float32(1 / total)
    return scale  # type: ignore[return-value]


@EagerKernel
def _fit(
    rows: Ragged, targets: Array, weights: Array, rates: Array, squares: Array, errors: Array
) -> None:
    for row in range(len(targets)):
        scale = _softmax(rows, row, weights, errors)
        errors[targets[row]] -= 1
        square = 0.0
        for error in errors:
            square += error * error
        if square < MIN_SQUARED_ERROR:
            continue
        decay = scale * (1 - row / len(targets))
        for entry in range(rows.offsets[row], rows.offsets[row + 1]):
            column = rows.values[entry]
            squares[column] += square * scale * scale
            step = np.float32(decay * rates[column] / np.sqrt(squares[column]))
            of_column = weights[column]
            for label in range(len(errors)):
                of_column[label] -= step * errors[label]
        for label in range(len(errors)):
            weights[len(weights) - 1, label] -= np.float32(BIAS_LEARNING_RATE) * errors[label]


@EagerKernel
def _predict(rows: Ragged, weights: Array, probabilities: Array, answers: Array) -> None:
    for row in range(answers.shape[1]):
        _softmax(rows, row, weights, probabilities)
        for label in range(len(probabilities)):
            if probabilities[label] * CERTAIN >= 0.5:
                answers[label, row] = probabilities[label] * CERTAIN + 0.5
