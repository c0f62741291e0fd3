"""Building, comparing and ranking the columns of sparse matrices of rows by conditions."""

import numpy as np
from scipy.sparse import csr_array

from ruledsl.core.arrays import Array


def count_matrix(offsets: Array, columns: Array, width: int) -> csr_array:
    """How often each row lists each column. Row `i` lists `columns[offsets[i]:offsets[i + 1]]`."""
    entries = (np.ones(len(columns), np.float32), columns, offsets)
    counts = csr_array(entries, (len(offsets) - 1, width), copy=True)
    counts.sum_duplicates()
    return counts


def sum_by_group(matrix: csr_array, groups: Array) -> csr_array:
    """Row `g` is the sum of the rows in group `g`."""
    size = len(groups)
    return csr_array((np.ones(size, np.float32), (groups, np.arange(size)))) @ matrix


def presence(matrix: csr_array) -> csr_array:
    """1 wherever `matrix` has an entry."""
    return csr_array((np.ones(matrix.nnz, np.float32), matrix.indices, matrix.indptr), matrix.shape)


def row_counts(matrix: csr_array) -> Array:
    """How many rows have each column."""
    return np.bincount(matrix.indices, minlength=matrix.shape[1])


def distinct_columns(matrix: csr_array) -> Array:
    """The first of each set of equal columns, but no empty one. Entries must be positive."""
    # A random projection serves as a hash of each column.
    projection = np.random.default_rng(0).random(matrix.shape[0]) @ matrix
    hashes, first = np.unique(projection, return_index=True)
    return np.sort(first[hashes > 0])


def scale_columns(matrix: csr_array, scales: Array) -> csr_array:
    """A binary matrix with `scales` for its ones, in the types that scikit-learn's solvers take.

    Under an L2 penalty, scaling a column scales the standard deviation of its weight's prior.
    """
    indices, offsets = matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)
    return csr_array((scales.astype(np.float64)[indices], indices, offsets), matrix.shape)


def information(matrix: csr_array, targets: Array) -> Array:
    """Each column's mutual information with the label, times the number of rows."""
    size = len(targets)
    joint = sum_by_group(presence(matrix), targets).tocoo()
    totals = np.bincount(targets)[joint.row]
    by_label = x_log_x(joint.data) + x_log_x(totals - joint.data) - x_log_x(totals)
    counts = row_counts(matrix)
    overall = x_log_x(counts) + x_log_x(size - counts) - x_log_x(np.array(size))
    # Rounded, so that a column that says nothing scores exactly 0.
    scores: Array = np.round(np.bincount(joint.col, by_label, len(counts)) - overall, 6)
    return scores


def specificity(matrix: csr_array, targets: Array) -> Array:
    """For each column, near 1 if one label has all its rows, and near 0 if all labels share them.

    It is the global weight of log-entropy weighting (Dumais 1991), over labels.
    """
    joint, labels = sum_by_group(presence(matrix), targets).toarray(), targets.max() + 1
    shares = (joint + 0.5 / labels) / (joint.sum(axis=0) + 0.5)
    found: Array = 1 + (shares * np.log(shares)).sum(axis=0) / np.log(labels + 1)
    return found


def inverse_frequency(matrix: csr_array) -> Array:
    """Each column's smoothed IDF."""
    found: Array = np.log((matrix.shape[0] + 1) / (row_counts(matrix) + 1)) + 1
    return found


def highest(scores: Array, limit: int) -> Array:
    """The indexes of at most `limit` positive scores, in their own order."""
    best = np.argsort(-scores, kind="stable")[:limit]
    return np.sort(best[scores[best] > 0])


def x_log_x(counts: Array) -> Array:
    product: Array = counts * np.log(np.maximum(counts, 1), dtype=np.float64)
    return product
