"""Classes of words that keep company in the same segments, such as the words of one subject."""

from __future__ import annotations

import warnings
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack, vstack
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from ruledsl.core.arrays import Array, Ragged
from ruledsl.induce.candidates.matrices import highest, presence, row_counts
from ruledsl.induce.candidates.terms import Terms
from ruledsl.induce.methods.maxent.folds import FOLDS
from ruledsl.induce.task import Task
from ruledsl.syntax.tree import Definition, Literal, Name

CLUSTER_COUNTS = (4, 8, 16)
SEGMENTS_PER_CLUSTER = 10  # at least, on average
DIMENSIONS = 20
# How much of the way from a cluster's usual share of a word to all of it the word must go.
LOYALTIES = {"": 0.2, "-core": 0.45}
PRIOR_SEGMENTS = 4
MAX_MEMBERS = 1500


class Topics(NamedTuple):
    """`counts` has how many words of each class each row of the dataset holds."""

    classes: list[Definition]
    counts: csr_array


def find_topics(task: Task, terms: Terms, folds: Array) -> Topics:
    """A row is counted with the members that the other folds give.

    A class fits the segments that it came from too well, and would get too much weight.
    """
    words, in_rows = _word_counts(terms)
    opens = np.array([bool(cut) for cut in task.dataset.boundaries])
    opens[task.dataset.starts] = True
    rows = np.arange(len(opens))
    grouping = csr_array((np.ones(len(rows), np.float32), (np.cumsum(opens) - 1, rows)))
    in_segments = presence(grouping @ in_rows)
    clusterings = _cluster(in_segments)
    if not clusterings:
        return Topics([], in_rows[:, :0])

    def members(segments: Array) -> csr_array:
        parts = [_members(in_segments[segments], each[segments]) for each in clusterings]
        return hstack(parts, format="csr")

    by_fold = [in_rows[folds == fold] @ members(folds[opens] != fold) for fold in range(FOLDS)]
    counts = vstack(by_fold, format="csr")[np.argsort(np.argsort(folds, kind="stable"))]
    clusters = np.cumsum([0, *(each.shape[1] for each in clusterings)])
    names = [
        f"topic-{number + 1}{suffix}"
        for first, stop in pairwise(clusters)
        for suffix in LOYALTIES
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
    return Topics(classes, counts[:, filled])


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
    entries = (np.ones(len(first), np.float32), first, found.position_offsets.copy())
    counts = csr_array(entries, (len(found.offsets) - 1, len(words) + 1))
    counts.sum_duplicates()
    return words, counts[:, :-1]


def _cluster(in_segments: csr_array) -> list[Array]:
    """For each number of clusters that the data can bear, which segment is in which."""
    shared = in_segments[:, row_counts(in_segments) > 1]
    sizes = [size for size in CLUSTER_COUNTS if size * SEGMENTS_PER_CLUSTER <= shared.shape[0]]
    if not sizes or not shared.nnz:
        return []
    axes, spread, _ = randomized_svd(
        TfidfTransformer().fit_transform(shared), DIMENSIONS, n_iter=4, random_state=0
    )
    points = normalize(axes * spread)
    with warnings.catch_warnings():
        # Identical segments leave clusters empty, and those give no class.
        warnings.simplefilter("ignore", ConvergenceWarning)
        found = [KMeans(size, n_init=3, random_state=0).fit_predict(points) for size in sizes]
    return [np.eye(size)[clusters] for size, clusters in zip(sizes, found, strict=True)]


def _members(in_segments: csr_array, clusters: Array) -> csr_array:
    """Words by classes: a class for each loyalty and cluster."""
    counts = in_segments.T @ clusters
    usual = counts.sum(axis=0) / max(counts.sum(), 1)
    share = (counts + PRIOR_SEGMENTS * usual) / (counts.sum(axis=1)[:, None] + PRIOR_SEGMENTS)
    merits = np.hstack(
        [counts * (counts > 1) * (share > usual + (1 - usual) * way) for way in LOYALTIES.values()]
    )
    is_member = np.zeros(merits.shape, np.float32)
    for column, merit in enumerate(merits.T):
        is_member[highest(merit, MAX_MEMBERS), column] = 1
    return csr_array(is_member)
