"""Data augmentation: variants spliced from stretches of the examples, as sets of candidates."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ruledsl.core.arrays import Array, Ragged, stack
from ruledsl.induce.candidates.columns import Candidates
from ruledsl.induce.candidates.matrices import row_counts
from ruledsl.induce.methods.decision_list.word_order import PairFinder
from ruledsl.jit import EagerKernel

BINS = 32  # each utterance is scaled to this length, so that any two line up; more cost memory
STRETCHES = 4  # in a variant; more mix the examples further, and break more phrases
MAX_ENTRIES = 40_000_000  # in one batch of variants, so that long texts stay within memory
MAX_DROPOUT_COUNT = 100  # commoner candidates are never dropped; at most 254, to fit a byte
_CONTEXT = BINS  # the bin of what is not in the utterance itself
_PLACES = BINS + 1
_BLOCK = 4096  # examples laid out at a time; more are quicker, and take more memory


class _Entries(NamedTuple):
    """The examples' candidates, with the bin where each ends and how many examples have it.

    `offsets` has a row for each example and starting bin.
    """

    offsets: Array
    columns: Array
    last: Array
    counts: Array


class Splicer:
    def __init__(self, candidates: Candidates, targets: Array) -> None:
        self.rng, self.targets = np.random.default_rng(0), targets
        self.width = len(candidates.columns)
        self._entries = _entries_of(candidates)
        self._lengths = np.diff(candidates.matrix.indptr)
        self._pairs = PairFinder(candidates)
        self.capacity = int(MAX_ENTRIES / (self._lengths.mean() + 1))

    def splice(self, examples: Array, donors: Array, is_whole: Array, omitted: float = 0) -> Ragged:
        """A variant of each example, or where `is_whole` a copy of it.

        It keeps its context and one stretch, and takes the others from its row of `donors`.
        Feature dropout leaves out a candidate of n examples once in n + 1 times, since new text
        lacks many of the rare words that tell the examples apart. Of its other words, it loses
        the share `omitted` on average.
        """
        size, rng = len(examples), self.rng
        sources = np.column_stack([donors, examples]).astype(np.int32)
        sources[np.arange(size), rng.integers(STRETCHES, size=size)] = examples
        cuts = np.zeros((size, STRETCHES + 2), np.uint8)
        cuts[:, 1:-2] = np.sort(rng.integers(0, BINS + 1, (size, STRETCHES - 1)))
        cuts[:, -2:] = _CONTEXT, _PLACES
        rarest = (1 / (1 - rng.random(size)) - 1).clip(max=MAX_DROPOUT_COUNT).astype(np.uint8)
        losses = (rng.random(size) * 2 * omitted * 256).astype(np.uint8)
        cuts[is_whole, :-2] = rarest[is_whole] = losses[is_whole] = 0
        sources[is_whole, -2] = examples[is_whole]

        room = self._lengths[sources].sum() + 1
        variants = Ragged(np.zeros(size + 1, np.int32), np.empty(room, np.uint16))
        seen_in = np.full(self.width, -1, np.int32)
        _splice(self._entries, sources, cuts, rarest, losses, seen_in, variants)
        return self._pairs.added_to(variants.rows(0, size))

    def variants_of(self, examples: Array, is_whole: bool = False) -> Ragged:
        """Each is spliced from one example alone."""
        donors = np.repeat(examples[:, None], STRETCHES, axis=1)
        return self.splice(examples, donors, np.full(len(examples), is_whole))


def _entries_of(candidates: Candidates) -> _Entries:
    starts = range(0, len(candidates.rows), _BLOCK)
    offsets, values = stack(_laid_out(candidates, slice(start, start + _BLOCK)) for start in starts)
    columns, last = np.ascontiguousarray(values.T)
    counts = row_counts(candidates.matrix).clip(max=255).astype(np.uint8)
    return _Entries(offsets, columns, last, counts[columns])


def _laid_out(candidates: Candidates, examples: slice) -> Ragged:
    """For each of these examples and each starting bin: (column, last bin) pairs."""
    rows, found = candidates.rows[examples], candidates.terms.occurrences
    matrix = candidates.matrix[examples].sorted_indices()
    matrix.data[np.isin(matrix.indices, list(candidates.pairs))] = 0  # found after splicing
    matrix.eliminate_zeros()
    own = candidates.terms.matrix[rows].sorted_indices()
    lengths = found.position_offsets[rows + 1] - found.position_offsets[rows]
    # The two anchors at either end count as part of the word beside them.
    words = np.repeat(np.maximum(lengths - 4, 1), np.diff(own.indptr))
    bins = np.full((2, matrix.nnz), _CONTEXT, np.uint16)
    edges = np.stack([found.start[own.data - 1], found.end[own.data - 1] - 1])
    bins[:, matrix.indices < own.shape[1]] = ((edges - 2).clip(0, words - 1) + 0.5) * BINS / words

    cells = Ragged(matrix.indptr, matrix.indices).owners() * _PLACES + bins[0]
    sizes = np.bincount(cells + 1, minlength=len(rows) * _PLACES + 1)
    pairs = np.column_stack([matrix.indices.astype(np.uint16), bins[1]])
    return Ragged(np.cumsum(sizes, dtype=np.int32), pairs[np.argsort(cells, kind="stable")])


@EagerKernel
def _splice(
    entries: _Entries,
    sources: Array,
    cuts: Array,
    rarest: Array,
    losses: Array,
    seen_in: Array,
    out: Ragged,
) -> None:
    """Variant `i` has what `sources[i, k]` has in the bins from `cuts[i, k]` to `cuts[i, k + 1]`,
    but no candidate of `rarest[i]` examples or fewer. It loses `losses[i]` in 256 words."""
    written = 0
    for variant in range(len(rarest)):
        for stretch in range(STRETCHES + 1):
            start, stop = cuts[variant, stretch], cuts[variant, stretch + 1]
            cell = sources[variant, stretch] * _PLACES
            for entry in range(entries.offsets[cell + start], entries.offsets[cell + stop]):
                column = entries.columns[entry]
                chance = (entry + variant * 40503) * 2654435761 >> 16 & 255  # Knuth's hash
                is_kept = chance >= losses[variant] or stretch == STRETCHES
                if (
                    is_kept
                    and entries.last[entry] < stop
                    and entries.counts[entry] > rarest[variant]
                ):
                    out.values[written] = column
                    written += seen_in[column] != variant
                    seen_in[column] = variant
        out.offsets[variant + 1] = written
