"""The counts of a coded log: by code, by a column, by pair of tags, and by segment."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from ruledsl.core.arrays import Array
from ruledsl.core.diagnostics import Diagnostic
from ruledsl.core.turn import BOUNDARY
from ruledsl.explore.counts_coding import KINDS, UNCOVERED
from ruledsl.explore.counts_log import CodedLog


class Tally(NamedTuple):
    """Each is a number, or arrays of one shape."""

    utterances: Any
    dialogues: Any


class Pair(NamedTuple):
    """Two tags, with how many utterances and dialogues have both, and their Jaccard indexes."""

    first: int
    second: int
    both: Tally
    jaccard: Tally


class Segments(NamedTuple):
    """`of_row` gives each row's segment. The rest are by segment, a dialogue at a time."""

    of_row: Array
    dialogues: Array
    numbers: Array  # from 1 in each dialogue
    topics: Array  # a code, or -1
    sizes: Array
    first_rows: Array
    last_rows: Array
    naming_rows: Array  # the first that has the topic, or else the first


@dataclass
class Counts:
    log: CodedLog
    by: str | None
    warnings: Sequence[Diagnostic] = ()  # what a reader of the counts must know

    @cached_property
    def total(self) -> Tally:
        return Tally(len(self.log), len(self.log.dialogues.values))

    @cached_property
    def by_dialogue(self) -> Any:
        """A sparse table of how many utterances of each dialogue have each code."""
        return _members(self.log.dialogues.numbers, self.total.dialogues) @ self.log.has

    @cached_property
    def dialogue_sizes(self) -> Array:
        return np.bincount(self.log.dialogues.numbers)

    @cached_property
    def by_code(self) -> Tally:
        dialogues = self._having(self.by_dialogue, self.dialogue_sizes)
        return Tally(self.log.has.sum(axis=0).tolist(), dialogues.sum(axis=0).tolist())

    def _having(self, tallies: Any, sizes: Array) -> Any:
        """1 where some rows have a code: if any has it or, for one such as no tag, if all do."""
        is_named = np.array([code.name is not None for code in self.log.codes])
        having = tallies.tocsr(copy=True)
        is_all = having.data == np.repeat(sizes, np.diff(having.indptr))
        having.data[:] = is_named[having.indices] | is_all
        having.eliminate_zeros()
        return having

    def rows_throughout(self, code: int, by_group: bool = False) -> Array:
        """The rows of the dialogues that have the code in every row, or in every row of a group."""
        owners = self._visit_of_row if by_group else self.log.dialogues.numbers
        rows, sizes = self.log.rows_with(code), np.bincount(owners)
        is_whole = np.bincount(owners[rows], minlength=len(sizes)) == sizes
        kept: Array = rows[is_whole[owners[rows]]]
        return kept

    def ranked(self, kind: str) -> list[int]:
        """The named codes of a kind, the commonest first."""
        return sorted(self.log.codes_of(kind), key=lambda code: -self.by_code.utterances[code])

    @cached_property
    def named(self) -> list[int]:
        return [code for kind in KINDS for code in self.ranked(kind)]

    @cached_property
    def uncovered(self) -> int:
        return self.log.codes.index(UNCOVERED)

    @cached_property
    def _visit_of_row(self) -> Array:
        rows: Array = self._visits[0].tocsc().indices
        return rows

    @cached_property
    def _visits(self) -> tuple[Any, Any]:
        """A visit is the rows of one group in one dialogue: visits by row, and groups by visit."""
        count = len(self.log.groups.values)
        pairs = self.log.dialogues.numbers.astype(np.int64) * count + self.log.groups.numbers
        visits, of_row = np.unique(pairs, return_inverse=True)
        return _members(of_row, len(visits)), _members(visits % count, count)

    @cached_property
    def by_group(self) -> Tally:
        """The size of each value of the column `by`."""
        return Tally(np.bincount(self.log.groups.numbers), self._visits[1].sum(axis=1))

    @cached_property
    def cross(self) -> Tally:
        """Sparse tables of groups by codes."""
        visits, groups = self._visits
        by_visit = visits @ self.log.has
        return Tally(groups @ by_visit, groups @ self._having(by_visit, visits.sum(axis=1)))

    def largest_groups(self, most: int | None = None) -> list[int]:
        """In the order of their values, with numbers in them compared as numbers."""
        largest = np.argsort(-self.by_group.utterances, kind="stable")[:most].tolist()
        return sorted(largest, key=lambda group: _natural(self.log.groups.values[group]))

    @cached_property
    def pairs(self) -> list[Pair]:
        """Those that share a dialogue. The closest by utterance come first, then by dialogue."""
        tags = self.ranked("tag")
        rows, dialogues = self.log.has[:, tags], self.by_dialogue[:, tags].sign()
        together = Tally(*((each.T @ each).toarray() for each in (rows, dialogues)))
        first, second = np.triu(together[1 if self.log.has_dialogues else 0], 1).nonzero()
        both = [table[first, second] for table in together]
        jaccard = [
            shared / (table[first, first] + table[second, second] - shared)
            for table, shared in zip(together, both, strict=True)
        ]
        order = np.lexsort((-jaccard[1], -jaccard[0]))
        columns = (each[order].tolist() for each in (first, second, *both, *jaccard))
        return [
            Pair(tags[a], tags[b], Tally(*figures[:2]), Tally(*figures[2:]))
            for a, b, *figures in zip(*columns, strict=True)
        ]

    def commonest_uncovered(self, most: int) -> tuple[Array, Array]:
        """The first row of each of the commonest texts, and how many uncovered rows have it."""
        hashes = self.log.uncovered_hashes
        _, firsts, counts = np.unique(hashes, return_index=True, return_counts=True)
        order = np.argsort(-counts, kind="stable")[:most]  # ties, by hash, are a random sample
        return self.log.rows_with(self.uncovered)[firsts[order]], counts[order]

    @property
    def is_segmented(self) -> bool:
        rules = self.log.rules
        return not self.log.is_list and (bool(rules.topics) or BOUNDARY in rules.labels)

    @cached_property
    def segments(self) -> Segments:
        log = self.log
        order = np.argsort(log.dialogues.numbers, kind="stable")
        dialogues, topics = log.dialogues.numbers[order], log.row_codes("topic")[order]
        begins = log.cuts[order] | (np.diff(dialogues, prepend=-1) != 0)
        (firsts,) = begins.nonzero()
        sizes = np.diff(firsts, append=len(log))
        lasts, owners = firsts + sizes - 1, dialogues[firsts]
        of_row = np.empty(len(log), np.int32)
        of_row[order] = begins.cumsum() - 1
        # Only a segment's first rows can lack its topic.
        unnamed = np.bincount(of_row[order], topics < 0).astype(int) % sizes
        numbers = np.arange(len(firsts)) - np.searchsorted(owners, owners) + 1
        rows = order[firsts], order[lasts], order[firsts + unnamed]
        return Segments(of_row, owners, numbers, topics[lasts], sizes, *rows)


def _members(owners: Array, count: int) -> Any:
    """A sparse table with a row for each owner, and 1 in the columns that it owns."""
    ones, columns = np.ones(len(owners), np.int32), np.arange(len(owners), dtype=np.int32)
    return sparse.csr_array((ones, (owners.astype(np.int32), columns)), shape=(count, len(owners)))


def _natural(value: str) -> tuple[bool, list[Any]]:
    """The empty value comes last."""
    parts = re.split(r"(\d{1,18})", value)
    return not value, [int(part) if n % 2 else part for n, part in enumerate(parts)]
