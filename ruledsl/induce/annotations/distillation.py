"""Distillation for tags: a linear model labels many variants of the examples.

Rules that are fitted to these as well follow the weak evidence that the model sums, and rest less
on what a few examples share by chance.
"""

from __future__ import annotations

import numpy as np
from scipy.sparse import csr_array, vstack
from scipy.special import expit
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from ruledsl.core.arrays import Array
from ruledsl.induce.candidates.columns import Candidates
from ruledsl.induce.candidates.matrices import presence, row_counts, scale_columns

MAX_COPIES = 8  # variants of each example; more give steadier rules, and take longer
MAX_VARIANTS = 30_000  # unless one of each example makes more; the same trade
MAX_REPLACED = 0.6  # the share of an utterance that a variant may replace; more is less like text
DELETIONS = 0.15  # the share of variants in which nothing takes that stretch's place
SLOPE = 5  # from the model's margin to the log odds of a tag; higher trusts close decisions more


class TransferSet:
    """`matrix` has the examples and then their variants, which together weigh as much as they."""

    def __init__(self, found: Candidates) -> None:
        self._size = size = len(found.rows)
        copies, rng = min(max(MAX_VARIANTS // size, 1), MAX_COPIES), np.random.default_rng(0)
        donors = [rng.permutation(size) for _ in range(copies)]
        self._sources = np.tile(np.arange(size), copies + 1)
        self._donors = np.concatenate([np.arange(size), *donors])
        self.matrix = vstack(
            [found.matrix, *(_variants(found, each, rng) for each in donors)], "csr"
        )
        self.weights = np.repeat([1, 1 / copies], [size, size * copies])

        rarity = 1 + np.log((size + 1) / (row_counts(found.matrix) + 1))
        lengths = [each.length for each in found.columns]
        self._features = normalize(scale_columns(self.matrix, np.sqrt(rarity) / lengths))

    def probabilities(self, has_tag: Array) -> Array:
        """For each row, that it has a tag which these examples have."""
        if has_tag.all():
            return np.ones(len(self.weights))
        model = LinearSVC(class_weight="balanced", tol=0.01, random_state=0)
        model.fit(self._features[: self._size], has_tag)
        margins = model.decision_function(self._features[self._size :])
        return np.append(has_tag, expit(SLOPE * margins))

    def made_from(self, examples: Array) -> Array:
        """Which rows hold text of an example that is marked in this mask."""
        is_derived: Array = examples[self._sources] | examples[self._donors]
        return is_derived


def _variants(found: Candidates, donors: Array, rng: np.random.Generator) -> csr_array:
    """Each example with a stretch replaced by one of its donor's. It keeps its own context."""
    size, occurrences = len(donors), found.terms.occurrences
    terms = found.terms.matrix[found.rows].tocoo()
    lengths = np.diff(occurrences.position_offsets)[found.rows][terms.row]
    starts, ends = (each[terms.data - 1] / lengths for each in (occurrences.start, occurrences.end))
    widths = rng.uniform(0, MAX_REPLACED, size)
    lows = rng.uniform(-0.1, 1.1 - widths)  # past the edges, or the anchors would always stay
    low, high = lows[terms.row], (lows + widths)[terms.row]

    def terms_where(chosen: Array) -> csr_array:
        entries = np.ones(chosen.sum(), np.float32), (terms.row[chosen], terms.col[chosen])
        return csr_array(entries, found.matrix.shape)

    is_given = (rng.random(size) > DELETIONS)[terms.row]
    kept = found.matrix - terms_where((starts < high) & (low < ends))
    return presence(kept + terms_where((low <= starts) & (ends <= high) & is_given)[donors])
