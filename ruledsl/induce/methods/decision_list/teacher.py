"""The teacher for distillation: softmax regression over the candidates."""

from __future__ import annotations

import numpy as np

from ruledsl.core.arrays import Array, Ragged
from ruledsl.induce.candidates.columns import Candidates
from ruledsl.induce.candidates.matrices import inverse_frequency, specificity
from ruledsl.induce.methods.decision_list.variants import Mutation, Recombiner
from ruledsl.jit import EagerKernel

CERTAIN = 255  # probabilities are bytes
# Variants that it is trained on, within bounds on how many come from one example. More give
# steadier weights, and take longer.
STEPS, MIN_EPOCHS, MAX_EPOCHS = 150_000, 3, 150
MUTATION = Mutation(crossovers=1.5, foreign=0, discount=0.35, replaced=0.3)
TOTAL_RATE = 28  # the learning rate times the epochs; higher fits the examples, and their noise
MAX_RATE = 2.5  # of one step; higher lets the last few variants sway the weights
BIAS_LEARNING_RATE = 0.01  # the bias is updated at every step
# Factors on the learning rate. Lower favours plain words over these kinds of candidate.
PHRASE_RATE, INFLECTED_RATE, GRAMMAR_RATE, CONTEXT_RATE = 0.22, 0.3, 0.5, 0.3
MIN_SQUARED_ERROR = 1e-4  # a step with less is skipped; higher is quicker, and less exact
MIN_EXPONENT = -8  # below it a probability counts as 0; the same trade


class Teacher:
    """Trained by stochastic gradient descent on variants of the examples.

    scikit-learn's solvers take many times as long here, and give a longer or less accurate list.
    """

    def __init__(self, candidates: Candidates, recombiner: Recombiner, examples: Array) -> None:
        size, targets = len(examples), recombiner.targets
        steps = min(max(STEPS, MIN_EPOCHS * size), MAX_EPOCHS * size, recombiner.capacity)
        steps = max(steps, size)
        rates = min(TOTAL_RATE * size / steps, MAX_RATE) * _rates(candidates, examples, targets)
        examples = examples[recombiner.rng.permutation(steps) % size]
        variants = recombiner.variants_of(examples, MUTATION)

        label_count = int(targets.max()) + 1
        # The last row is the bias.
        self._weights = np.zeros((recombiner.width + 1, label_count), np.float32)
        scratch = np.empty(label_count, np.float32)
        _fit(variants, targets[examples], self._weights, rates.astype(np.float32), scratch)

    @property
    def weights(self) -> Array:
        """By column and label."""
        return self._weights[:-1]

    @property
    def default_label(self) -> int:
        """The label for an utterance with no known word."""
        return int(self._weights[-1].argmax())

    def sharpen(self, factor: float) -> None:
        """Lowers the temperature by this factor. On few examples the model is too unsure."""
        self._weights *= np.float32(factor)

    def predict(self, rows: Ragged) -> Array:
        """By label and row, the probability out of `CERTAIN`."""
        label_count = self._weights.shape[1]
        answers = np.zeros((label_count, len(rows.offsets) - 1), np.uint8)
        _predict(rows, self._weights, np.empty(label_count, np.float32), answers)
        return answers


def _rates(candidates: Candidates, examples: Array, targets: Array) -> Array:
    """Each column's learning rate, about 1 on average.

    Phrases, inflected forms and context are many and overlap, so they count for less. So does a
    word that is common, or is spread over many labels.
    """
    matrix = candidates.matrix[examples]
    rates: Array = specificity(matrix, targets[examples]) * inverse_frequency(matrix)
    rates *= [
        PHRASE_RATE ** (column.length - 1) * (CONTEXT_RATE if column.is_context else 1)
        for column in candidates.columns
    ]
    rates[np.flatnonzero(candidates.terms.is_inflected)] *= INFLECTED_RATE
    rates[np.flatnonzero(~candidates.terms.has_content)] *= GRAMMAR_RATE
    rates /= (matrix @ rates / (np.diff(matrix.indptr) + 2)).mean() or 1
    return rates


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
def _fit(rows: Ragged, targets: Array, weights: Array, rates: Array, errors: Array) -> None:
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
            step = np.float32(decay * rates[column])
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
