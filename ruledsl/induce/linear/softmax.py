"""Softmax regression over the candidates, by stochastic gradient descent on variants of examples.

scikit-learn's solvers take many times as long here, and its SVM is less accurate.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax

from ruledsl.core.arrays import Array, Ragged
from ruledsl.induce.candidates.columns import Candidates
from ruledsl.induce.candidates.matrices import inverse_frequency, specificity
from ruledsl.induce.linear.variants import Mutation, Recombiner
from ruledsl.jit import EagerKernel, inlined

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
MEANING_RATE = 2.5  # higher makes words that mean the same weigh more alike
MIN_SQUARED_ERROR = 1e-4  # a step with less is skipped; higher is quicker, and less exact
MIN_EXPONENT = -8  # below it a probability counts as 0; the same trade


class _Parameters(NamedTuple):
    """Each has a last axis of labels."""

    by_column: Array
    by_dimension: Array  # of the words' vectors
    bias: Array


class SoftmaxModel:
    """A row's scores are the bias, and the sum of its `weights` divided by the row's norm."""

    def __init__(
        self,
        recombiner: Recombiner,
        label_count: int,
        vectors: Array | None = None,
        trust: Array | float = 1,
        steps: int = STEPS,
    ) -> None:
        """`trust` is a factor on each column's learning rate. At 0 it gets no weights of its own.

        With `vectors`, one for each column, the sum of a row's is a feature too. That is still
        linear in the columns, so it ends up in their weights.
        """
        size, width = len(recombiner.targets), recombiner.width
        steps = min(max(steps, MIN_EPOCHS * size), MAX_EPOCHS * size, recombiner.capacity)
        steps = max(steps, size)
        rate = min(TOTAL_RATE * size / steps, MAX_RATE)
        rates = rate * learning_rates(recombiner.candidates, recombiner.targets, trust)
        examples = recombiner.rng.permutation(steps) % size
        variants = recombiner.variants_of(examples, MUTATION)

        vectors = np.zeros((width, 0), np.float32) if vectors is None else vectors
        shapes = (width, label_count), (vectors.shape[1], label_count), label_count
        found = _Parameters(*(np.zeros(shape, np.float32) for shape in shapes))
        scratch = np.empty(label_count, np.float32), np.empty(vectors.shape[1], np.float32)
        targets, rates = recombiner.targets[examples], rates.astype(np.float32)
        _fit(variants, targets, vectors, rates, rate * MEANING_RATE, found, *scratch)
        self.by_dimension, self.bias = found.by_dimension, found.bias
        self.usual_norm = _norm(recombiner.candidates.matrix.nnz / size)
        self.weights: Array = found.by_column + vectors @ found.by_dimension

    def sharpen(self, factor: float) -> None:
        """Lowers the temperature by this factor. On few examples the model is too unsure."""
        self.weights *= np.float32(factor)
        self.by_dimension *= np.float32(factor)
        self.bias *= np.float32(factor)

    def leanings(self, vectors: Array) -> Array:
        """By word and label, how far the word alone takes the label from chance to certainty."""
        prior = softmax(self.bias.astype(float))
        chances = softmax(vectors @ self.by_dimension / self.usual_norm + self.bias, axis=1)
        found: Array = (chances - prior) / (1 - prior).clip(min=1e-9)
        return found

    def predict(self, rows: Ragged) -> Array:
        """By label and row, the probability out of `CERTAIN`."""
        answers = np.zeros((len(self.bias), len(rows.offsets) - 1), np.uint8)
        _predict(rows, self.weights, self.bias, np.empty_like(self.bias), answers)
        return answers


def learning_rates(candidates: Candidates, targets: Array, trust: Array | float) -> Array:
    """Each column's learning rate, about 1 on average.

    Phrases, inflected forms and context are many and overlap, so they count for less. So does a
    word that is common, or is spread over many labels.
    """
    matrix = candidates.matrix
    rates: Array = specificity(matrix, targets) * inverse_frequency(matrix) * trust
    rates *= [
        PHRASE_RATE ** (column.length - 1) * (CONTEXT_RATE if column.is_context else 1)
        for column in candidates.columns
    ]
    rates[np.flatnonzero(candidates.terms.is_inflected)] *= INFLECTED_RATE
    rates[np.flatnonzero(~candidates.terms.has_content)] *= GRAMMAR_RATE
    rates /= (matrix @ rates / (np.diff(matrix.indptr) + 2)).mean() or 1
    return rates


@inlined
def _norm(count: Any) -> Any:
    """Of a row with this many columns. It gives long and short rows scores of one size."""
    return (count + 2.0) ** 0.5


@EagerKernel
def _sum_rows(rows: Ragged, row: int, table: Array, total: Array) -> None:
    """Writes the sum of the table's rows that this row lists."""
    for place in range(len(total)):
        total[place] = 0
    for entry in range(rows.offsets[row], rows.offsets[row + 1]):
        listed = table[rows.values[entry]]
        for place in range(len(total)):
            total[place] += listed[place]


@EagerKernel
def _softmax(scores: Array, scale: np.float32, bias: Array) -> None:
    """Turns the sums of weights into probabilities."""
    for label in range(len(scores)):
        scores[label] = scores[label] * scale + bias[label]
    top, total = scores[0], 0.0
    for score in scores:
        top = max(top, score)
    for label in range(len(scores)):
        exponent = scores[label] - top
        scores[label] = np.exp(exponent) if exponent > MIN_EXPONENT else 0
        total += scores[label]
    for label in range(len(scores)):
        scores[label] *= np.float32(1 / total)


@inlined
def _add_multiple(total: Array, factor: float, addend: Array) -> None:
    for place in range(len(total)):
        total[place] += np.float32(factor) * addend[place]


@EagerKernel
def _fit(
    rows: Ragged,
    targets: Array,
    vectors: Array,
    rates: Array,
    meaning_rate: float,
    model: _Parameters,
    errors: Array,
    meaning: Array,
) -> None:
    for row in range(len(targets)):
        scale = np.float32(1 / _norm(rows.offsets[row + 1] - rows.offsets[row]))
        _sum_rows(rows, row, model.by_column, errors)
        _sum_rows(rows, row, vectors, meaning)
        for dimension in range(len(meaning)):
            _add_multiple(errors, meaning[dimension], model.by_dimension[dimension])
        _softmax(errors, scale, model.bias)
        errors[targets[row]] -= 1
        square = 0.0
        for error in errors:
            square += error * error
        if square < MIN_SQUARED_ERROR:
            continue
        decay = scale * (1 - row / len(targets))
        for entry in range(rows.offsets[row], rows.offsets[row + 1]):
            column = rows.values[entry]
            _add_multiple(model.by_column[column], -decay * rates[column], errors)
        for dimension in range(len(meaning)):
            step = decay * meaning_rate * meaning[dimension]
            _add_multiple(model.by_dimension[dimension], -step, errors)
        _add_multiple(model.bias, -BIAS_LEARNING_RATE, errors)


@EagerKernel
def _predict(
    rows: Ragged, weights: Array, bias: Array, probabilities: Array, answers: Array
) -> None:
    for row in range(answers.shape[1]):
        _sum_rows(rows, row, weights, probabilities)
        scale = np.float32(1 / _norm(rows.offsets[row + 1] - rows.offsets[row]))
        _softmax(probabilities, scale, bias)
        for label in range(len(probabilities)):
            if probabilities[label] * CERTAIN >= 0.5:
                answers[label, row] = probabilities[label] * CERTAIN + 0.5
