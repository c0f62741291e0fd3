"""The weights for labels: softmax regression with some naive Bayes, pruned to the most useful."""

from __future__ import annotations

import numpy as np

from ruledsl.core.arrays import Array
from ruledsl.induce.candidates.matrices import highest, row_counts, sum_by_group
from ruledsl.induce.linear.meanings import Meanings
from ruledsl.induce.linear.softmax import SoftmaxModel, learning_rates
from ruledsl.induce.linear.variants import Recombiner

BIAS = 0  # its row
STEPS = 400_000  # of gradient descent; more give steadier weights, and take longer
# Regression gives little to a word whose examples are right without it. Naive Bayes makes up for
# that (Wang and Manning 2012). Higher counts the same evidence many times over.
NAIVE_BAYES = 0.3
# In pruning. Higher keeps common patterns, and so gives fewer rules.
FREQUENCY_POWER = 0.35
FAVOURING = 1.5  # how much more a weight matters if it speaks for its label, and not against
UNSEEN_COUNT = 0.05  # added to each pattern's examples; higher keeps more of a teacher's words
MIN_WEIGHTS = 400  # a label, so that a small corpus is not pruned hard; lower gives a shorter file
TEACHER_FACTOR = 3  # on the number of weights, since a teacher has each word speak of all labels
# Of a word that no example has, over the root of the number of labels. Lower gives many more rules.
MIN_LEANING = 0.15
ELIMINATION_STEPS = (4, 2, 1)  # times --max-rules; more steps choose better, at a fit each


class LabelWeights:
    """A row for the bias, one for each candidate, and one for each of `meanings.unseen`."""

    def __init__(
        self,
        recombiner: Recombiner,
        label_count: int,
        meanings: Meanings,
        allowed: Array,
        max_rules: int | None,
    ) -> None:
        """`allowed` says which candidates may have weights."""
        self._recombiner, self._label_count, self._meanings = recombiner, label_count, meanings
        others = (1, len(meanings.unseen))
        self._counts = np.pad(row_counts(recombiner.candidates.matrix), others) + UNSEEN_COUNT
        self._fit(np.pad(allowed, others, constant_values=True))
        if max_rules is not None and max_rules < len(self._counts):
            # Recursive feature elimination: a pattern can take over from a similar, removed one.
            for size in np.multiply(ELIMINATION_STEPS, max_rules):
                kept = highest((self._importance**2).sum(axis=1), size)
                self._fit(np.isin(np.arange(len(self._counts)), kept))

    def pruned(self, budget: float) -> Array:
        """By row and label, with at most `budget` weights per example beside the bias."""
        examples, labels = len(self._recombiner.targets), self._label_count
        size = max(int(budget * examples), MIN_WEIGHTS * labels)
        size *= TEACHER_FACTOR if self._meanings.by_column.size else 1
        kept = highest(self._importance.ravel(), labels + size)
        weights = np.zeros_like(self._weights)
        weights.flat[kept] = self._weights.flat[kept]
        return weights

    def _fit(self, allowed: Array) -> None:
        recombiner, meanings = self._recombiner, self._meanings
        own = allowed[1 : 1 + recombiner.width]
        vectors = meanings.by_column * own[:, None]
        model = SoftmaxModel(recombiner, self._label_count, vectors, own, STEPS)
        leanings = model.leanings(meanings.of_unseen).max(axis=1, keepdims=True)
        is_telling = leanings > MIN_LEANING / self._label_count**0.5
        weights = np.vstack(
            [
                model.bias * model.usual_norm,  # since rules cannot divide by a row's own norm
                model.weights + NAIVE_BAYES * self._naive_bayes(own),
                meanings.of_unseen @ model.by_dimension * is_telling,
            ],
            dtype=np.float32,
        )
        # Adding the same to all labels changes nothing, and this leaves most weights near 0.
        weights -= np.quantile(weights, 0.5, axis=1, method="lower", keepdims=True)
        self._weights = weights * allowed[:, None]
        self._importance = np.maximum(FAVOURING * self._weights, -self._weights)
        self._importance *= self._counts[:, None] ** FREQUENCY_POWER
        self._importance[BIAS] = np.inf

    def _naive_bayes(self, allowed: Array) -> Array:
        """By candidate and label, the log of 1 plus how much likelier it makes the label."""
        candidates, targets = self._recombiner.candidates, self._recombiner.targets
        joint = sum_by_group(candidates.matrix, targets).tocoo()
        expected = row_counts(candidates.matrix)[joint.col] * np.bincount(targets)[joint.row]
        trust = np.sqrt(learning_rates(candidates, targets, allowed))[joint.col]
        weights = np.zeros((len(allowed), self._label_count), np.float32)
        weights[joint.col, joint.row] = trust * np.log1p(joint.data * len(targets) / expected)
        return weights
