"""Giving each column of a yes-or-no matrix its own prior, for a solver that has only one."""

import numpy as np
from scipy.sparse import csr_array

from ruledsl.core.arrays import Array


def scale_columns(matrix: csr_array, widths: Array) -> csr_array:
    """In the types that scikit-learn's solvers take."""
    indices, offsets = matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)
    return csr_array((widths.astype(np.float64)[indices], indices, offsets), matrix.shape)
