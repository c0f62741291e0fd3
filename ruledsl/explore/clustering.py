"""Spherical k-means (Dhillon and Modha 2001), and merging its clusters by Ward's criterion."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from ruledsl.core.arrays import Array

# Matrices, sparse or dense, whose columns stand side by side. Each row is a document.
Vectors = Sequence[Any]

NO_CLUSTER = -1  # of a document that has nothing in common with any
OVERCLUSTERING = 3  # k-means starts with this many times more; higher depends less on chance
FIRST_ROUNDS, LATER_ROUNDS = (
    12,
    4,
)  # of k-means; more gives slightly tighter clusters, and is slower


def clusterings(vectors: Vectors, sizes: Sequence[int], seed: int = 0) -> Iterator[Array]:
    """Each document's cluster, for each number of clusters. `sizes` must fall."""
    count = vectors[0].shape[0]
    clusters = np.random.default_rng(seed).permutation(count) % (OVERCLUSTERING * sizes[0])
    clusters = _k_means(vectors, clusters, FIRST_ROUNDS)
    for size in sizes:
        clusters = _k_means(vectors, _merged(vectors, clusters, size), LATER_ROUNDS)
        yield clusters


def members(owners: Array) -> Any:
    """A sparse table with a row for each owner, and 1 in the columns that it owns."""
    (owned,) = (owners >= 0).nonzero()
    shape = (owners.max(initial=0) + 1, len(owners))
    return sparse.csr_array((np.ones(len(owned), np.float32), (owners[owned], owned)), shape)


def unit_rows(matrix: Any) -> Any:
    lengths = np.sqrt((matrix * matrix).sum(axis=1))
    return sparse.diags_array(1 / np.maximum(lengths, 1e-9)) @ matrix


def _sums(vectors: Vectors, clusters: Array) -> list[Array]:
    table = members(clusters)
    sums = (table @ block for block in vectors)
    return [each.toarray() if sparse.issparse(each) else each for each in sums]


def _k_means(vectors: Vectors, clusters: Array, rounds: int) -> Array:
    for _ in range(rounds):
        sums = _sums(vectors, clusters)
        lengths = np.sqrt(np.sum([(each * each).sum(axis=1) for each in sums], axis=0))[:, None]
        centres = [(each / np.maximum(lengths, 1e-9)).T.copy() for each in sums]
        cosines = vectors[0] @ centres[0]
        for block, centre in zip(vectors[1:], centres[1:], strict=True):
            cosines += block @ centre
        nearest = cosines.argmax(axis=1)
        clusters = np.where(cosines[np.arange(len(nearest)), nearest] > 0, nearest, NO_CLUSTER)
    return clusters


def _merged(vectors: Vectors, clusters: Array, size: int) -> Array:
    """Each step joins the two clusters whose documents lose the least cosine to their centre."""
    products = np.sum([each @ each.T for each in _sums(vectors, clusters)], axis=0, dtype=float)
    into, is_live = np.arange(len(products)), products.diagonal() > 0
    while is_live.sum() > size:
        squares = products.diagonal()
        joint = np.sqrt(np.maximum(squares[:, None] + squares + 2 * products, 0))
        losses = np.sqrt(squares[:, None]) + np.sqrt(squares) - joint
        losses[~np.triu(is_live[:, None] & is_live, 1)] = np.inf
        kept, gone = divmod(losses.argmin(), len(losses))
        products[kept] += products[gone]
        products[:, kept] += products[:, gone]
        is_live[gone], into[into == gone] = False, kept
    return np.where(clusters >= 0, (is_live.cumsum() - 1)[into[clusters]], NO_CLUSTER)
