"""Gapped pairs: one word, and another anywhere after it."""

import numpy as np
from scipy.sparse import csr_array

from ruledsl.core.arrays import Array, Ragged
from ruledsl.induce.candidates.matrices import (
    highest,
    information,
    row_counts,
    sum_by_group,
    x_log_x,
)
from ruledsl.induce.candidates.terms import Terms

WORDS = 400  # the most informative are paired; time and memory grow with its square
ORDERED_WORDS = 150  # the same where only order counts; these are the commonest
MIN_ORDER_EVIDENCE = 3  # in nats; lower finds subtler effects of order, and more chance ones
MIN_ROWS = 3  # lower finds rarer pairs, and more that are there by chance
MAX_PAIRINGS = 6_000_000  # over all rows; past that, fewer words are paired, to bound memory
SHRINK = 0.75  # of the words, kept each time; higher stops nearer that bound, in more steps
WORD_DISCOUNT = 0.5  # of its better word's information; higher favours pairs that say more


def find_pairs(
    terms: Terms, rows: Array, targets: Array, limit: int, *, only_ordered: bool
) -> tuple[list[tuple[int, int]], csr_array]:
    """The pairs of terms that add most to the better of the two, and the `rows` that have each."""
    own = terms.matrix[rows]
    # A word that every label has, such as "to", may still tell them apart by its place.
    scores = (row_counts(own) if only_ordered else information(own, targets)) * (terms.lengths == 1)
    words = (
        highest(scores * ~terms.is_inflected, ORDERED_WORDS)
        if only_ordered
        else highest(scores, WORDS)
    )
    while (np.diff(own[:, words].indptr).astype(np.int64) ** 2).sum() > MAX_PAIRINGS:
        words = highest(scores, int(len(words) * SHRINK))
    if not len(words):
        return [], own[:, words].astype(np.float32)

    matrix = _ordered_pairs(terms, words, rows)
    common = np.flatnonzero(row_counts(matrix) >= MIN_ROWS)
    first, second = np.divmod(common, len(words))
    left, right = words[first], words[second]
    if only_ordered:
        added = _order_evidence(matrix[:, common], matrix[:, second * len(words) + first], targets)
        matrix = matrix[:, common]
    else:
        matrix = matrix[:, common]
        better = np.maximum(scores[left], scores[right])
        added = information(matrix, targets) - better * WORD_DISCOUNT
    chosen = highest(added, limit)
    return list(zip(left[chosen].tolist(), right[chosen].tolist(), strict=True)), matrix[:, chosen]


def _order_evidence(forward: csr_array, backward: csr_array, targets: Array) -> Array:
    """The mutual information of order and label, times the rows, less what chance would give."""
    a, b = (sum_by_group(each, targets).toarray() for each in (forward, backward))

    def disorder(a: Array, b: Array) -> Array:
        found: Array = x_log_x(a + b) - x_log_x(a) - x_log_x(b)
        return found

    gained = disorder(a.sum(axis=0), b.sum(axis=0)) - disorder(a, b).sum(axis=0)
    evidence: Array = gained - np.count_nonzero(a + b, axis=0) - MIN_ORDER_EVIDENCE
    return evidence


def _ordered_pairs(terms: Terms, words: Array, rows: Array) -> csr_array:
    """Column `a * len(words) + b` has the rows where some `a` ends before some `b` starts."""
    found, size = terms.occurrences, len(words)
    word_of = np.full(found.item.max() + 1, -1)
    word_of[terms.numbers[words]] = np.arange(size)
    example_of = np.full(len(found.offsets) - 1, -1)
    example_of[rows] = np.arange(len(rows))
    word, example = word_of[found.item], example_of[Ragged(found.offsets, found.item).owners()]
    wanted = np.flatnonzero((word >= 0) & (example >= 0))
    keys, entry = np.unique(example[wanted] * size + word[wanted], return_inverse=True)
    first_end, last_start = np.full(len(keys), found.end.max()), np.zeros_like(keys, np.int32)
    np.minimum.at(first_end, entry, found.end[wanted])
    np.maximum.at(last_start, entry, found.start[wanted])

    example, word = np.divmod(keys, size)
    offsets = np.searchsorted(example, np.arange(len(rows) + 1))
    partners = np.diff(offsets)[example]
    left = np.repeat(np.arange(len(keys)), partners)
    right = np.arange(len(left)) + (offsets[example] - np.cumsum(partners) + partners)[left]
    in_order = first_end[left] <= last_start[right]
    left, right = left[in_order], right[in_order]
    pair_offsets = np.searchsorted(example[left], np.arange(len(rows) + 1))
    entries = (np.ones(len(left), np.float32), word[left] * size + word[right], pair_offsets)
    return csr_array(entries, (len(rows), size * size))
