"""Word classes by topic: the gold segments are clustered, and each cluster's own words are one.

Segments are embedded by latent semantic analysis (Deerwester et al. 1990), then k-means.
"""

from __future__ import annotations

import warnings
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array, hstack, vstack
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from ruledsl.core.arrays import Array, Ragged
from ruledsl.induce.candidates.matrices import (
    count_matrix,
    highest,
    presence,
    row_counts,
    sum_by_group,
)
from ruledsl.induce.candidates.terms import Terms
from ruledsl.induce.methods.maxent.folds import FOLDS
from ruledsl.induce.task import Task
from ruledsl.syntax.tree import Definition, Literal, Name

CLUSTER_COUNTS = (4, 8, 16)  # one clustering each; more clusters give finer, noisier classes
SEGMENTS_PER_CLUSTER = 10  # at least, on average; lower tries finer clusterings on less data
DIMENSIONS = 20  # of the embedding; more keep finer distinctions, and more noise
SVD_ITERATIONS, KMEANS_RESTARTS = 4, 3  # more give steadier clusters, and take longer
# How far a cluster's share of a word must lie on the way from its usual share to all of it.
MEMBERSHIP_THRESHOLDS = {"": 0.2, "-core": 0.45}  # by suffix; higher gives purer, smaller classes
PSEUDO_COUNT = 4  # segments that smooth that share; higher keeps more rare words out
MAX_MEMBERS = 1500  # of a class; more cover rarer words, and lengthen the file


def find_topics(task: Task, terms: Terms, folds: Array) -> tuple[list[Definition], csr_array]:
    """The classes, and how many words of each class each row of the dataset holds.

    The counts are cross-fitted: a row is counted with the members that the other folds give.
    A class fits the segments that it came from too well, and would get too much weight.
    """
    words, in_rows = _word_counts(terms)
    opens = np.array([bool(cut) for cut in task.dataset.boundaries])
    opens[task.dataset.starts] = True
    in_segments = presence(sum_by_group(in_rows, np.cumsum(opens) - 1))
    clusterings = _cluster(in_segments)
    if not clusterings:
        return [], in_rows[:, :0]

    def members(segments: Array) -> csr_array:
        parts = [_members(in_segments[segments], each[segments]) for each in clusterings]
        return hstack(parts, format="csr")

    by_fold = [in_rows[folds == fold] @ members(folds[opens] != fold) for fold in range(FOLDS)]
    counts = vstack(by_fold, format="csr")[np.argsort(np.argsort(folds, kind="stable"))]
    clusters = np.cumsum([0, *(each.shape[1] for each in clusterings)])
    names = [
        f"topic-{number + 1}{suffix}"
        for first, stop in pairwise(clusters)
        for suffix in MEMBERSHIP_THRESHOLDS
        for number in range(first, stop)
    ]
    final = members(np.arange(in_segments.shape[0])).T.tocsr()
    frequency = row_counts(in_segments)
    classes, filled = [], np.flatnonzero(np.diff(final.indptr))
    for index in filled.tolist():
        chosen = Ragged(final.indptr, final.indices).row(index)
        commonest_first = words[chosen[np.lexsort((chosen, -frequency[chosen]))]]
        items = tuple(terms.items[word] for word in commonest_first.tolist())
        classes.append(Definition("class", Name(names[index]), items))
    return classes, counts[:, filled]


def _word_counts(terms: Terms) -> tuple[Array, csr_array]:
    """The terms that are single words, numbers aside, and how often each row has each.

    Where several match at one position, as a verb and its inflection do, the first counts.
    """
    is_word = [isinstance(item, Literal) and not item.text.isdigit() for item in terms.items]
    words = np.flatnonzero(np.array(is_word, bool) & (terms.lengths == 1))
    found = terms.occurrences
    word_of = np.full(found.item.max(initial=0) + 1, len(words))
    word_of[terms.numbers[words]] = np.arange(len(words))
    positions = found.position_offsets[Ragged(found.offsets, found.item).owners()] + found.start
    first = np.full(len(found.position_ids), len(words))
    np.minimum.at(first, positions, word_of[found.item])
    return words, count_matrix(found.position_offsets, first, len(words) + 1)[:, :-1]


def _cluster(in_segments: csr_array) -> list[Array]:
    """For each number of clusters that the data can bear, which segment is in which."""
    shared = in_segments[:, row_counts(in_segments) > 1]
    sizes = [size for size in CLUSTER_COUNTS if size * SEGMENTS_PER_CLUSTER <= shared.shape[0]]
    if not sizes or not shared.nnz:
        return []
    tf_idf = TfidfTransformer().fit_transform(shared)
    axes, singular_values, _ = randomized_svd(
        tf_idf, DIMENSIONS, n_iter=SVD_ITERATIONS, random_state=0
    )
    points = normalize(axes * singular_values)
    with warnings.catch_warnings():
        # Identical segments leave clusters empty, and those give no class.
        warnings.simplefilter("ignore", ConvergenceWarning)
        models = (KMeans(size, n_init=KMEANS_RESTARTS, random_state=0) for size in sizes)
        return [np.eye(model.n_clusters)[model.fit_predict(points)] for model in models]


def _members(in_segments: csr_array, clusters: Array) -> csr_array:
    """Words by classes: a class for each threshold and cluster."""
    counts = in_segments.T @ clusters
    usual = counts.sum(axis=0) / max(counts.sum(), 1)
    share = (counts + PSEUDO_COUNT * usual) / (counts.sum(axis=1)[:, None] + PSEUDO_COUNT)
    floors = (usual + (1 - usual) * threshold for threshold in MEMBERSHIP_THRESHOLDS.values())
    scores = np.hstack([counts * (counts > 1) * (share > floor) for floor in floors])
    is_member = np.zeros(scores.shape, np.float32)
    for column, score in enumerate(scores.T):
        is_member[highest(score, MAX_MEMBERS), column] = 1
    return csr_array(is_member)
