"""Ranking yes-or-no columns by what they say about the label."""

import numpy as np
from scipy.sparse import csr_array

from ruledsl.core.arrays import Array


def presence(matrix: csr_array) -> csr_array:
    """1 wherever `matrix` has an entry."""
    return csr_array((np.ones(matrix.nnz, np.float32), matrix.indices, matrix.indptr), matrix.shape)


def row_counts(matrix: csr_array) -> Array:
    """How many rows have each column."""
    return np.bincount(matrix.indices, minlength=matrix.shape[1])


def information(matrix: csr_array, targets: Array) -> Array:
    """Each column's mutual information with the label, times the number of rows."""
    size = len(targets)
    is_label = csr_array((np.ones(size, np.float32), (targets, np.arange(size))))
    joint = (is_label @ presence(matrix)).tocoo()
    totals = np.bincount(targets)[joint.row]
    by_label = _x_log_x(joint.data) + _x_log_x(totals - joint.data) - _x_log_x(totals)
    counts = row_counts(matrix)
    overall = _x_log_x(counts) + _x_log_x(size - counts) - _x_log_x(np.array(size))
    # Rounded, so that a column that says nothing scores exactly 0.
    scores: Array = np.round(np.bincount(joint.col, by_label, len(counts)) - overall, 6)
    return scores


def most_informative(matrix: csr_array, targets: Array, limit: int) -> Array:
    return highest(information(matrix, targets), limit)


def highest(scores: Array, limit: int) -> Array:
    """The indexes of at most `limit` positive scores, in their own order."""
    best = np.argsort(-scores, kind="stable")[:limit]
    return np.sort(best[scores[best] > 0])


def _x_log_x(counts: Array) -> Array:
    product: Array = counts * np.log(np.maximum(counts, 1), dtype=np.float64)
    return product
