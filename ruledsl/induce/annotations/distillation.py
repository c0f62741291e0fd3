"""Distillation for tags: two linear models label many variants of the examples.

Rules that are fitted to these as well follow the weak evidence that the models sum, and rest less
on what a few examples share by chance.
"""

from __future__ import annotations

import warnings

import numpy as np
from scipy.sparse import csr_array, vstack
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from ruledsl.core.arrays import Array
from ruledsl.induce.candidates.columns import Candidates
from ruledsl.induce.candidates.matrices import presence, row_counts, scale_columns

MAX_COPIES = 8  # variants of each example; more give steadier rules, and take longer
MAX_VARIANTS = 30_000  # unless one of each example makes more; the same trade
MAX_REPLACED = 0.6  # the share of an utterance that a variant may replace; more is less like text
DELETIONS = 0.15  # the share of variants in which nothing takes that stretch's place
SLOPE = 5  # from the models' margin to the log odds of a tag; higher trusts close decisions more
# Of the margin, from a model with an L1 penalty. It credits a tag to a few words, as rules do,
# where the other spreads it over all. Higher is less steady.
SPARSE_SHARE = 0.3


class TransferSet:
    """`matrix` has the examples and then their variants, which together weigh as much as they."""

    def __init__(self, found: Candidates) -> None:
        size = len(found.rows)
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
        self._sparse_features = scale_columns(self.matrix, 1 / np.sqrt(lengths))

    def probabilities(self, has_tag: Array) -> Array:
        """For each row, that it has a tag which these examples have."""
        if has_tag.all():
            return np.ones(len(self.weights))
        dense = _margins(LinearSVC(tol=0.01), self._features, has_tag)
        model = LinearSVC(penalty="l1", C=0.3, tol=0.05, max_iter=50)
        sparse = _margins(model, self._sparse_features, has_tag)
        return np.append(has_tag, expit(SLOPE * (dense + SPARSE_SHARE * (sparse - dense))))

    def made_from(self, examples: Array) -> Array:
        """Which rows hold text of an example that is marked in this mask."""
        is_derived: Array = examples[self._sources] | examples[self._donors]
        return is_derived


def _margins(model: LinearSVC, features: csr_array, has_tag: Array) -> Array:
    """Of the variants, which follow the examples in `features`."""
    model.set_params(class_weight="balanced", random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # near is enough
        model.fit(features[: len(has_tag)], has_tag)
    margins: Array = model.decision_function(features[len(has_tag) :])
    return margins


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
