"""New utterances spliced from stretches of the examples, as sets of candidates."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ruledsl.core.arrays import Array, Ragged, stack
from ruledsl.induce.candidates.columns import Candidates
from ruledsl.induce.candidates.matrices import row_counts
from ruledsl.induce.methods.decision_list.native import native

TICKS = 32  # every utterance is this long, so that stretches of any two line up
STRETCHES = 4
MAX_ENTRIES = 40_000_000  # in one batch of variants, so that long texts stay within memory
_CONTEXT = TICKS  # the place of what is not in the utterance itself
_PLACES = TICKS + 1
_BLOCK = 4096  # examples laid out at a time
_LAYOUTS = 1024  # ways to cut an utterance


class _Entries(NamedTuple):
    """The examples' candidates, with the tick where each ends and how many examples have it.

    `offsets` has a row for each example and starting tick.
    """

    offsets: Array
    columns: Array
    last: Array
    counts: Array


class Recipes(NamedTuple):
    """Variant `i` has what `sources[i, k]` has in the ticks from `starts[i, k]` to `stops[i, k]`.

    It has the context of its first source, and no candidate of `rarest[i]` examples or fewer.
    """

    sources: Array
    starts: Array
    stops: Array
    rarest: Array

    def keep_whole(self, variants: Array) -> None:
        """Makes these variants copies of their first source."""
        self.starts[variants] = self.stops[variants] = self.rarest[variants] = 0
        self.stops[variants, 0] = TICKS


class Splicer:
    def __init__(self, candidates: Candidates, rng: np.random.Generator) -> None:
        self.rng, self.targets = rng, candidates.targets
        self.width = len(candidates.columns)
        self._entries = _entries_of(candidates)
        self._lengths = np.diff(candidates.matrix.indptr)
        self.capacity = int(MAX_ENTRIES / (self._lengths.mean() + 1))
        self._by_label = np.argsort(self.targets, kind="stable")
        self._sizes = np.bincount(self.targets)

    def examples_with(self, labels: Array) -> Array:
        """A random example of each of these labels."""
        firsts = np.cumsum(self._sizes) - self._sizes
        within = (self.rng.random(labels.shape) * self._sizes[labels]).astype(np.intp)
        examples: Array = self._by_label[firsts[labels] + within]
        return examples

    def recipes(self, sources: Array) -> Recipes:
        """A candidate of n examples is left out once in n + 1 times.

        New text lacks many of the rare words that tell the examples apart.
        """
        size, rng = len(sources), self.rng
        cuts = np.sort(rng.integers(0, TICKS + 1, (_LAYOUTS, STRETCHES - 1), np.uint8))
        cuts = np.pad(cuts, ((0, 0), (1, 1)), constant_values=((0, 0), (0, TICKS)))
        order = rng.permuted(np.tile(np.arange(STRETCHES), (_LAYOUTS, 1)), axis=1)
        starts = np.take_along_axis(cuts, order, axis=1)
        stops = np.take_along_axis(cuts, order + 1, axis=1)
        layout = rng.integers(_LAYOUTS, size=size)
        rarest = (1 / (1 - rng.random(size)) - 1).clip(max=100).astype(np.uint8)
        return Recipes(sources.astype(np.int32), starts[layout], stops[layout], rarest)

    def splice(self, recipes: Recipes) -> Ragged:
        room = self._lengths[recipes.sources].sum() + 1
        offsets, columns = np.zeros(len(recipes.rarest) + 1, np.int32), np.empty(room, np.uint16)
        _splice(self._entries, recipes, np.full(self.width, -1, np.int32), offsets, columns)
        return Ragged(offsets, columns[: offsets[-1]])

    def copies(self, examples: Array) -> Ragged:
        recipes = self.recipes(np.repeat(examples[:, None], STRETCHES, axis=1))
        recipes.keep_whole(np.arange(len(examples)))
        return self.splice(recipes)


def _entries_of(candidates: Candidates) -> _Entries:
    starts = range(0, len(candidates.rows), _BLOCK)
    offsets, values = stack(_laid_out(candidates, slice(start, start + _BLOCK)) for start in starts)
    columns, last = np.ascontiguousarray(values.T)
    counts = row_counts(candidates.matrix).clip(max=255).astype(np.uint8)
    return _Entries(offsets, columns, last, counts[columns])


def _laid_out(candidates: Candidates, examples: slice) -> Ragged:
    """For each of these examples and each starting tick: (column, last tick) pairs."""
    rows, found = candidates.rows[examples], candidates.terms.occurrences
    matrix = candidates.matrix[examples].sorted_indices()
    own = candidates.terms.matrix[rows].sorted_indices()
    lengths = found.position_offsets[rows + 1] - found.position_offsets[rows]
    # The two anchors at either end count as part of the word beside them.
    words = np.repeat(np.maximum(lengths - 4, 1), np.diff(own.indptr))
    ticks = np.full((2, matrix.nnz), _CONTEXT, np.uint16)
    edges = np.stack([found.start[own.data - 1], found.end[own.data - 1] - 1])
    ticks[:, matrix.indices < own.shape[1]] = ((edges - 2).clip(0, words - 1) + 0.5) * TICKS / words

    cells = Ragged(matrix.indptr, matrix.indices).owners() * _PLACES + ticks[0]
    sizes = np.bincount(cells + 1, minlength=len(rows) * _PLACES + 1)
    pairs = np.column_stack([matrix.indices.astype(np.uint16), ticks[1]])
    return Ragged(np.cumsum(sizes, dtype=np.int32), pairs[np.argsort(cells, kind="stable")])


@native
def _splice(
    entries: _Entries, recipes: Recipes, seen_in: Array, offsets: Array, columns: Array
) -> None:
    written = 0
    for variant in range(len(recipes.rarest)):
        rarest = recipes.rarest[variant]
        for stretch in range(STRETCHES + 1):
            if stretch < STRETCHES:
                start, stop = recipes.starts[variant, stretch], recipes.stops[variant, stretch]
            else:
                start, stop = _CONTEXT, _CONTEXT + 1
            cell = recipes.sources[variant, stretch % STRETCHES] * _PLACES
            for entry in range(entries.offsets[cell + start], entries.offsets[cell + stop]):
                column = entries.columns[entry]
                if entries.last[entry] < stop and entries.counts[entry] > rarest:
                    columns[written] = column
                    written += seen_in[column] != variant
                    seen_in[column] = variant
        offsets[variant + 1] = written
