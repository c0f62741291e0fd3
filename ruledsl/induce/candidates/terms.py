"""The items that learners build rules from, and where the production matcher finds them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ruledsl.core.arrays import Array
from ruledsl.core.turn import END
from ruledsl.induce.candidates.matrices import distinct_columns, information, row_counts
from ruledsl.induce.candidates.proposals import Proposal, propose
from ruledsl.induce.task import Task
from ruledsl.runtime.probe import Occurrences
from ruledsl.syntax.tree import Item, Name

# Built-in classes that tell of an utterance's subject, and of what kind of act it is.
SUBJECT_CLASSES = ("数", "人名", "地名", "固有名詞", "助数詞", "形容詞")
ACT_CLASSES = (
    "感動詞",
    "フィラー",
    "接続詞",
    "終助詞",
    "可能動詞",
    "命令形",
    "意志推量形",
    "仮定形",
)
NEGATION = "否定"
# A spelling that matches this many times the rows that have it is a rare alias of another word, as
# にゃ is of に, and would mislead a reader. Lower drops more words that are spelt in several ways.
ALIAS_RATIO = 5
MAX_CLASSES = 5000  # of the user's; with all other candidates, they are numbered in 16 bits
TIE_BREAK = 1e-12  # too small to outweigh any information


@dataclass(frozen=True)
class Terms:
    """`matrix` has all the dataset's rows. An entry is 1 + an index into `occurrences`."""

    items: list[Item]
    lengths: Array
    is_inflected: Array
    has_content: Array
    matrix: csr_array
    occurrences: Occurrences
    numbers: Array  # each term's number in `occurrences.item`


def find_terms(task: Task, limit: int, *, fragments: bool = True) -> Terms:
    """About `limit` terms, of which no two start in just the same places.

    `fragments` lets in the pieces of words, which carry evidence but read badly.
    """
    # A term may tell of the label of a neighbouring row, and not of its own.
    shifts = (0, -1, 1) if task.segments else (0, -1) if task.context else (0,)
    views = [(task.rows + shift).clip(0, len(task.dataset) - 1) for shift in shifts]

    def merit(matrix: csr_array) -> Array:
        if len(task.labels) == 1:
            return row_counts(matrix[task.rows])
        best: Array = np.max([information(matrix[view], task.label_ids) for view in views], axis=0)
        # A common word that tells nothing comes last, but its place may still tell something.
        return best if task.segments else best + TIE_BREAK * row_counts(matrix)

    own_classes, built_in = _classes(task)
    proposals = [
        *own_classes,
        *propose(task, limit, merit, fragments=fragments),
        *built_in,
    ]
    items = [proposal.item for proposal in proposals]
    found = task.find(items)
    matrix = _first_occurrences(found, len(items))
    lengths = np.array([proposal.length for proposal in proposals], np.int32)
    starts = (found.start[matrix.data - 1] + 1.0, matrix.indices, matrix.indptr)
    spelt = np.array([proposal.share for proposal in proposals]) * matrix.shape[0]
    usual = np.flatnonzero(row_counts(matrix) <= ALIAS_RATIO * (spelt + 1))
    kept = usual[distinct_columns(csr_array(starts, matrix.shape)[:, usual])]
    is_inflected = np.array([proposals[index].is_inflected for index in kept], bool)
    has_content = np.array([proposals[index].has_content for index in kept], bool)
    items = [items[index] for index in kept]
    return Terms(items, lengths[kept], is_inflected, has_content, matrix[:, kept], found, kept)


def _classes(task: Task) -> tuple[list[Proposal], list[Proposal]]:
    """The user's own, and those that come with the feature set."""
    linked = task.linked
    own = [name for name, each in linked.definitions.items() if not linked.is_shipped(each)]
    given = [name for name in task.feature_set.semantic_words if name not in (END, *own)]
    if has_features := bool(task.feature_set.feature_names):
        own = [name for name in own if name in task.feature_set.feature_names]
    else:
        given += [*SUBJECT_CLASSES, *ACT_CLASSES, *({NEGATION} & linked.definitions.keys())]
    built_in = [Proposal(Name(name), 1, has_content=has_features) for name in given]
    return [Proposal(Name(name), 1) for name in own[:MAX_CLASSES]], built_in


def _first_occurrences(found: Occurrences, item_count: int) -> csr_array:
    shape = (len(found.offsets) - 1, item_count)
    numbers = np.arange(1, len(found.item) + 1, dtype=np.int32)
    by_item = csr_array((numbers, found.item, found.offsets), shape).tocsc()
    is_repeat = np.concatenate([[False], by_item.indices[1:] == by_item.indices[:-1], [False]])
    is_repeat[by_item.indptr] = False
    by_item.data[is_repeat[: by_item.nnz]] = 0
    by_item.eliminate_zeros()
    return by_item.tocsr()
