"""C4.5 (Quinlan 1993) for attributes that are present or absent, with its default settings.

Trees over words are chains thousands of tests deep, so nothing here recurses.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from math import sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ruledsl.induce.task import Progress, quietly

MIN_CASES = 2  # on each side of a test; higher gives a smaller, coarser tree
CONFIDENCE = 0.25  # of the error estimate; lower prunes more
DEVIATE = 0.6925  # of the normal distribution at CONFIDENCE, as C4.5's table interpolates it
EPSILON = 1e-3  # C4.5's tolerance for gains
SLACK = 0.1  # estimated errors that a simpler tree may add

Ints = NDArray[np.int64]


@dataclass(slots=True, eq=False)
class Tree:
    """A leaf has `rows`; a test has a `column` and the branches (present, absent)."""

    counts: Ints
    rows: set[int] = field(default_factory=set)
    column: int = -1
    branches: tuple[Tree, ...] = ()
    errors: float = 0.0

    def leaves(self) -> Iterator[tuple[tuple[int, ...], Tree]]:
        """Each leaf with the columns present on its path, present branches first."""
        pending: list[tuple[tuple[int, ...], Tree]] = [((), self)]
        while pending:
            path, node = pending.pop()
            if node.branches:
                pending += [(path, node.branches[1]), ((*path, node.column), node.branches[0])]
            else:
                yield path, node

    def all_rows(self) -> set[int]:
        return set().union(*(leaf.rows for _, leaf in self.leaves()))


class _Cells(NamedTuple):
    """A node's nonzero counts of (column, label), by sorted `column * labels + label`."""

    keys: Ints
    counts: Ints

    def without(self, part: _Cells) -> _Cells:
        counts = self.counts.copy()
        counts[np.searchsorted(self.keys, part.keys)] -= part.counts
        return _Cells(self.keys[counts > 0], counts[counts > 0])


class TreeLearner:
    """`matrix` says which columns each row has, and `targets` numbers the rows' labels."""

    def __init__(self, matrix: csr_array, targets: Ints, progress: Progress = quietly) -> None:
        self.matrix, self.targets, self.progress = matrix, targets, progress
        self.labels = int(targets.max()) + 1
        sizes = np.arange(len(targets) + 1)
        self.nlogn = sizes * np.log2(np.maximum(sizes, 1))
        self.by_column = matrix.tocsc()
        self.holders: dict[int, set[int]] = {}

    def grow(self) -> Tree:
        everything = set(range(len(self.targets)))
        root = Tree(self._count(everything), everything)
        pending = [(root, self._cells(everything))]
        grown, placed = [], 0
        while pending:
            node, cells = pending.pop()
            grown.append(node)
            column = self._best_test(node.counts, cells)
            if column is None:
                placed += len(node.rows)
                self.progress("Growing the tree", placed, len(self.targets))
            else:
                pending += self._split(node, column, cells)
        for node in reversed(grown):
            self._collapse_if_useless(node)
        return root

    def _split(self, node: Tree, column: int, cells: _Cells) -> list[tuple[Tree, _Cells]]:
        """Only the present side is counted. The absent side, often far larger, is the rest."""
        if column not in self.holders:
            start, end = self.by_column.indptr[column : column + 2]
            self.holders[column] = set(self.by_column.indices[start:end].tolist())
        rows = node.rows & self.holders[column]
        node.rows -= rows
        present = Tree(self._count(rows), rows)
        absent = Tree(node.counts - present.counts, node.rows)
        node.column, node.branches, node.rows = column, (present, absent), set()
        present_cells = self._cells(rows)
        return [(absent, cells.without(present_cells)), (present, present_cells)]

    def _best_test(self, counts: Ints, cells: _Cells) -> int | None:
        """The highest gain ratio among the tests of at least average gain."""
        total = int(counts.sum())
        if counts.max() == total or total < 2 * MIN_CASES or not len(cells.keys):
            return None
        columns, labels = np.divmod(cells.keys, self.labels)
        firsts = np.flatnonzero(np.diff(columns, prepend=-1))
        sizes = np.add.reduceat(cells.counts, firsts)
        allowed = np.flatnonzero(np.minimum(sizes, total - sizes) >= MIN_CASES)
        if not len(allowed):
            return None
        # Gain is the split's entropy less its entropy within each label: empty cells add nothing.
        within = np.add.reduceat(self._bits(cells.counts, counts[labels]), firsts)[allowed] / total
        split = self._bits(sizes[allowed], np.array(total)) / total
        gain = split - within
        eligible = (gain >= gain.mean() - EPSILON) & (split > EPSILON)
        if not eligible.any():
            return None
        ratio = np.where(eligible, gain / split, -1).round(9)  # so that the first of a tie wins
        return int(columns[firsts[allowed[ratio.argmax()]]])

    def _bits(self, part: Ints, whole: Ints) -> NDArray[np.float64]:
        """`whole` times the entropy of dividing it into `part` and the rest."""
        bits: NDArray[np.float64] = self.nlogn[whole] - self.nlogn[part] - self.nlogn[whole - part]
        return bits

    def _collapse_if_useless(self, node: Tree) -> None:
        node.errors = int(node.counts.sum() - node.counts.max())
        below = sum(branch.errors for branch in node.branches)
        if node.branches and below < node.errors:
            node.errors = below
        else:
            node.rows, node.branches = node.all_rows(), ()

    def prune(self, root: Tree) -> Tree:
        """From the leaves up, replace a test by a leaf or by its larger branch if no worse."""
        self.progress("Pruning the tree", 0, None)
        # A node is entered with the rows newly sent to it, and left (None) after its branches.
        pending: list[tuple[Tree, set[int] | None]] = [(root, set())]
        while pending:
            node, arrivals = pending.pop()
            if arrivals is None:
                if displaced := self._simplify(node):
                    pending.append((node, displaced))
            elif not node.branches:
                node.rows |= arrivals
                node.counts = self._count(node.rows)
                node.errors = _leaf_errors(node.counts)
            else:
                pending.append((node, None))
                shares = zip(node.branches, self._divide(node, arrivals), strict=True)
                # After the first visit, a branch that gains no row stays as it is.
                pending += [(branch, rows) for branch, rows in shares if rows or not arrivals]
        return root

    def _simplify(self, node: Tree) -> set[int]:
        """If the larger branch is raised, returns the other's rows, which it must now take."""
        larger, smaller = sorted(node.branches, key=lambda branch: -int(branch.counts.sum()))
        node.counts = larger.counts + smaller.counts
        node.errors = larger.errors + smaller.errors
        displaced = smaller.all_rows()
        as_leaf, as_branch = _leaf_errors(node.counts), self._errors_with(larger, displaced)
        if as_leaf <= min(as_branch, node.errors) + SLACK:
            node.rows, node.branches, node.errors = node.all_rows(), (), as_leaf
        elif as_branch <= node.errors + SLACK:
            node.rows, node.column, node.branches = larger.rows, larger.column, larger.branches
            return displaced
        return set()

    def _errors_with(self, tree: Tree, extra: set[int]) -> float:
        errors, pending = tree.errors, [(tree, extra)]
        while pending:
            node, rows = pending.pop()
            while node.branches and rows.isdisjoint(self.holders[node.column]):
                node = node.branches[1]
            if node.branches:
                shares = zip(node.branches, self._divide(node, rows), strict=True)
                pending += [share for share in shares if share[1]]
            else:
                errors += _leaf_errors(node.counts + self._count(rows)) - node.errors
        return errors

    def _divide(self, node: Tree, rows: set[int]) -> tuple[set[int], set[int]]:
        present = rows & self.holders[node.column]
        return present, rows - present

    def _count(self, rows: set[int]) -> Ints:
        return np.bincount(self.targets[list(rows)], minlength=self.labels)

    def _cells(self, rows: set[int]) -> _Cells:
        chosen = list(rows)
        part = self.matrix[chosen]
        labels = np.repeat(self.targets[chosen], np.diff(part.indptr))
        return _Cells(*np.unique(part.indices * np.int64(self.labels) + labels, return_counts=True))


def _leaf_errors(counts: Ints) -> float:
    sizes = counts.tolist()
    return estimated_errors(sum(sizes), sum(sizes) - max(sizes))


@cache
def estimated_errors(cases: int, errors: int) -> float:
    """`cases` times the upper confidence limit of the error rate."""
    if errors == 0:
        return float(cases * (1 - CONFIDENCE ** (1 / cases)))
    corrected, variance = errors + 0.5, DEVIATE**2
    spread = sqrt(variance * (corrected * (1 - corrected / cases) + variance / 4))
    return cases * (corrected + variance / 2 + spread) / (cases + variance)
