"""New utterances spliced from stretches of the examples, as sets of candidates."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ruledsl.arrays import Array, Ragged
from ruledsl.induce.candidates import Candidates
from ruledsl.induce.decision_list.native import native
from ruledsl.induce.information import row_counts

TICKS = 64  # every utterance is this long, so that stretches of any two line up
STRETCHES = 4
_CONTEXT = TICKS  # the place of what is not in the utterance itself


class _Entries(NamedTuple):
    """Each example's candidates, with their first and last tick and how many examples have them."""

    offsets: Array
    columns: Array
    first: Array
    last: Array
    counts: Array


class Recipes(NamedTuple):
    """Variant `i` has what `sources[i, k]` has in the ticks from `starts[i, k]` to `stops[i, k]`.

    It has the context of its first source, and no candidate of fewer than `rarest[i]` examples.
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
        self._by_label = np.argsort(self.targets, kind="stable")
        self._sizes = np.bincount(self.targets)

    def examples_with(self, labels: Array) -> Array:
        """A random example of each of these labels."""
        firsts = np.cumsum(self._sizes) - self._sizes
        within = (self.rng.random(labels.shape) * self._sizes[labels]).astype(np.intp)
        examples: Array = self._by_label[firsts[labels] + within]
        return examples

    def recipes(self, sources: Array, *, gaps: float, rare: float) -> Recipes:
        """A share `gaps` of each stretch is left out.

        So is a candidate of n examples, at a rate of `rare / (rare + n)`: new text lacks many of
        the rare words that tell the examples apart.
        """
        size, rng = len(sources), self.rng
        cuts = np.sort(rng.integers(0, TICKS + 1, (1024, STRETCHES - 1)))
        cuts = np.pad(cuts, ((0, 0), (1, 1)), constant_values=((0, 0), (0, TICKS)))
        order = rng.permuted(np.tile(np.arange(STRETCHES), (len(cuts), 1)), axis=1)
        starts = np.take_along_axis(cuts, order, axis=1)
        stops = np.take_along_axis(cuts, order + 1, axis=1)
        trimmed = (stops - starts) * rng.random((2, *starts.shape)) * gaps
        starts, stops = np.rint([starts + trimmed[0], stops - trimmed[1]]).astype(np.uint8)
        layout = rng.integers(len(cuts), size=size)
        rarest = (rare / (1 - rng.random(size)) - rare).astype(np.float32)
        return Recipes(sources.astype(np.int32), starts[layout], stops[layout], rarest)

    def splice(self, recipes: Recipes) -> Ragged:
        room = np.diff(self._entries.offsets)[recipes.sources].sum()
        offsets, columns = np.zeros(len(recipes.rarest) + 1, np.int32), np.empty(room, np.uint16)
        _splice(self._entries, recipes, np.full(self.width, -1, np.int32), offsets, columns)
        return Ragged(offsets, columns[: offsets[-1]])

    def originals(self) -> Ragged:
        return Ragged(self._entries.offsets, self._entries.columns)


def _entries_of(candidates: Candidates) -> _Entries:
    matrix, found = candidates.matrix.sorted_indices(), candidates.terms.occurrences
    own = candidates.terms.matrix[candidates.rows].sorted_indices()
    occurrence = own.data - 1
    row = candidates.rows[Ragged(own.indptr, own.indices).owners()]
    # The two anchors at either end count as part of the word beside them.
    words = np.maximum(np.diff(found.position_offsets) - 4, 1)[row]
    ticks = np.full((2, matrix.nnz), _CONTEXT, np.uint8)
    is_own = matrix.indices < own.shape[1]
    for edge, positions in zip(ticks, (found.start, found.end - 1), strict=True):
        edge[is_own] = ((positions[occurrence] - 2).clip(0, words - 1) + 0.5) * TICKS / words
    counts = row_counts(matrix).astype(np.float32)
    return _Entries(
        matrix.indptr.astype(np.int32), matrix.indices.astype(np.uint16), ticks[0], ticks[1], counts
    )


@native
def _splice(
    entries: _Entries, recipes: Recipes, seen_in: Array, offsets: Array, columns: Array
) -> None:
    written = 0
    for variant in range(len(recipes.rarest)):
        rarest = recipes.rarest[variant]
        for stretch in range(STRETCHES):
            source = recipes.sources[variant, stretch]
            start, stop = recipes.starts[variant, stretch], recipes.stops[variant, stretch]
            for entry in range(entries.offsets[source], entries.offsets[source + 1]):
                column, first = entries.columns[entry], entries.first[entry]
                if first == _CONTEXT and stretch:
                    break
                is_inside = (first == _CONTEXT) | (start <= first) & (entries.last[entry] < stop)
                # Without a branch, which could not be predicted.
                taken = is_inside & (entries.counts[column] > rarest) & (seen_in[column] != variant)
                columns[written] = column
                seen_in[column] += taken * (variant - seen_in[column])
                written += taken
        offsets[variant + 1] = written
