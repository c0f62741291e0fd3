"""Data augmentation: variants recombined from the examples, as sets of candidates.

A variant follows an example word by word. Now and then it crosses over to another example that has
the same word, and goes on from there, so it is a sample from a Markov model of the label's text.
That model is smoothed as by Kneser and Ney (1995): a word that is rare under the label is often
lost, or replaced by one of the words that many labels use.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ruledsl.core.arrays import Array, Ragged, int32
from ruledsl.induce.candidates.columns import Candidates
from ruledsl.induce.candidates.matrices import row_counts
from ruledsl.induce.linear.word_order import PairFinder
from ruledsl.jit import EagerKernel

MAX_ENTRIES = 40_000_000  # in one batch of variants, so that long texts stay within memory
# A phrase or piece of context that occurs n times is lost this many times in n. Higher suits text
# that is less like the examples, and keeps rare ones out of the rules.
PHRASE_DISCOUNT, CONTEXT_DISCOUNT = 0.4, 0.8
LABEL_DISCOUNT = 0.8  # of the labels that use a word; higher replaces by commoner words
_TABLE = 1 << 18  # random numbers, which are drawn ahead and used many times over


class Mutation(NamedTuple):
    """How far variants stray from the examples."""

    crossovers: float  # in a variant, on average
    foreign: float  # the share of those that may lead to any label's example
    discount: float  # a word that occurs n times under a label is lost this many times in n
    replaced: float  # the share of lost words whose place another takes


class _Text(NamedTuple):
    """The examples end to end. A position is a word or an anchor."""

    offsets: Array  # each example's first position
    stops: Array  # by position, the end of its example
    rarities: Array  # by position, 1 / the count of its word under its label
    by_word: Array  # the positions, sorted by word and label
    alike: Array  # by position, the ranges in `by_word` of its word, and of that under its label
    strays: Array  # positions, drawn as replacements


class _Entries(NamedTuple):
    """Candidates, in a row for each position where they start, and then one for each context."""

    offsets: Array
    columns: Array
    stops: Array
    losses: Array


class Recombiner:
    def __init__(self, candidates: Candidates, targets: Array) -> None:
        self.candidates, self.targets, self.rng = candidates, targets, np.random.default_rng(0)
        self.width = len(candidates.columns)
        self._text = _text_of(candidates, targets, self.rng)
        self._entries = _entries_of(candidates, targets, self._text.offsets)
        self._pairs = PairFinder(candidates)
        self._draws = self.rng.random(_TABLE, np.float32)
        self._lengths = np.diff(candidates.matrix.indptr)
        self.capacity = int(MAX_ENTRIES / (self._lengths.mean() + 1))

    def only(self, examples: Array) -> Recombiner:
        """One whose variants hold nothing of the other examples."""
        return Recombiner(self.candidates.only(examples), self.targets[examples])

    def variants_of(
        self, examples: Array, mutation: Mutation, is_copy: Array | bool = False
    ) -> Ragged:
        """One for each example, with that example's context."""
        seeds = np.where(is_copy, -1, self.rng.integers(_TABLE, size=len(examples)))
        settings = np.array(mutation, np.float32)
        room = 2 * self._lengths[examples].sum() + self.width + 1
        while True:
            out = Ragged(np.zeros(len(examples) + 1, np.int32), np.empty(room, np.uint16))
            seen_in = np.full(self.width, -1, np.int32)
            walks = np.column_stack([examples, seeds]).astype(np.int32)
            if _walk(self._text, self._entries, walks, settings, self._draws, seen_in, out):
                return self._pairs.added_to(out.rows(0, len(examples)))
            room *= 2


def _text_of(candidates: Candidates, targets: Array, rng: np.random.Generator) -> _Text:
    found, rows = candidates.terms.occurrences, candidates.rows
    lengths = np.diff(found.position_offsets)[rows]
    offsets = int32(np.append(0, np.cumsum(lengths)))
    places = np.repeat(found.position_offsets[rows] - offsets[:-1], lengths) + np.arange(
        offsets[-1]
    )
    words = np.unique(found.position_ids[places], return_inverse=True)[1]
    keys = words * (targets.max() + 1) + np.repeat(targets, lengths)
    alike = np.column_stack([*_ranges(words), *_ranges(keys)])
    counts = alike[:, 3] - alike[:, 2]
    labels_using = np.bincount(words, 1 / counts)[words]
    shares = np.cumsum((1 - LABEL_DISCOUNT / labels_using) / counts)
    strays = rng.permutation(np.searchsorted(shares, np.linspace(0, shares[-1], _TABLE, False)))
    return _Text(
        offsets,
        np.repeat(offsets[1:], lengths),
        (1 / counts).astype(np.float32),
        int32(np.argsort(keys, kind="stable")),
        int32(alike),
        int32(strays),
    )


def _ranges(keys: Array) -> tuple[Array, Array]:
    """For each key, where its equals would start and stop if all were sorted."""
    _, numbers, counts = np.unique(keys, return_inverse=True, return_counts=True)
    stops = np.cumsum(counts)
    return (stops - counts)[numbers], stops[numbers]


def _entries_of(candidates: Candidates, targets: Array, offsets: Array) -> _Entries:
    terms, found = candidates.terms, candidates.terms.occurrences
    column_of = np.full(max(found.item.max(initial=0), terms.numbers.max(initial=0)) + 1, -1)
    column_of[terms.numbers] = range(len(terms.numbers))
    example_of = np.full(len(found.offsets) - 1, -1)
    example_of[candidates.rows] = range(len(targets))
    columns, examples = (
        column_of[found.item],
        example_of[Ragged(found.offsets, found.item).owners()],
    )
    wanted = np.flatnonzero((columns >= 0) & (examples >= 0))
    columns, examples = columns[wanted], examples[wanted]
    starts, stops = (offsets[examples] + edge[wanted] for edge in (found.start, found.end))
    first, last = _ranges(columns * (targets.max() + 1) + targets[examples])
    losses = (terms.lengths[columns] > 1) * PHRASE_DISCOUNT / (last - first)

    skipped = len(terms.items) + len(candidates.pairs)  # pairs are found in the finished variant
    context = candidates.matrix[:, skipped:]
    sizes = np.bincount(starts + 1, minlength=offsets[-1] + 1)
    context_losses = (CONTEXT_DISCOUNT / row_counts(context).clip(min=1)).astype(np.float32)
    return _Entries(
        int32(np.append(np.cumsum(sizes), len(starts) + context.indptr[1:])),
        np.append(columns.astype(np.uint16), (context.indices + skipped).astype(np.uint16)),
        np.append(int32(stops), np.zeros(context.nnz, np.int32)),
        np.append(losses.astype(np.float32), context_losses[context.indices]),
    )


@EagerKernel
def _copy(
    entries: _Entries, start: int, stop: int, draw: float, variant: int, seen_in: Array, out: Ragged
) -> None:
    """Adds to the variant what lies within these rows, and is less often lost than `draw`."""
    written = out.offsets[variant + 1]
    for entry in range(entries.offsets[start], entries.offsets[stop]):
        if entries.stops[entry] <= stop and entries.losses[entry] <= draw:
            column = entries.columns[entry]
            out.values[written] = column
            written += seen_in[column] != variant
            seen_in[column] = variant
    out.offsets[variant + 1] = written


@EagerKernel
def _walk(
    text: _Text,
    entries: _Entries,
    walks: Array,
    mutation: Array,
    draws: Array,
    seen_in: Array,
    out: Ragged,
) -> bool:
    """Each walk is an example and a place in `draws`, or -1 for a copy. Whether `out` had room."""
    crossovers, foreign, discount, replaced = mutation[0], mutation[1], mutation[2], mutation[3]
    for variant in range(len(walks)):
        example, cursor = walks[variant, 0], int(walks[variant, 1])
        out.offsets[variant + 1] = out.offsets[variant]
        if out.offsets[variant] + len(seen_in) >= len(out.values):
            return False
        start = place = int(text.offsets[example])
        length, context = text.stops[place] - place, len(text.stops) + int(example)
        if cursor < 0:
            _copy(entries, start, start + length, 1.0, variant, seen_in, out)
            _copy(entries, context, context + 1, 1.0, variant, seen_in, out)
            continue
        for _ in range(2 * length):
            cursor = (cursor + 4) % (len(draws) - 4)
            loss, draw = text.rarities[place] * discount, np.float64(draws[cursor + 1])
            if draws[cursor] < loss:
                _copy(entries, start, place, draw, variant, seen_in, out)
                start = place + 1
                if draws[cursor + 2] < replaced:
                    stray = int(text.strays[cursor])
                    _copy(entries, stray, stray + 1, draw, variant, seen_in, out)
            elif draws[cursor] > length / (length + crossovers):
                _copy(entries, start, place + 1, draw, variant, seen_in, out)
                side = 0 if draws[cursor + 2] < foreign else 2
                first, stop = text.alike[place, side], text.alike[place, side + 1]
                chosen = first + int(np.float64(draws[cursor + 3]) * (stop - first))
                start = place = int(text.by_word[chosen])
            place += 1
            if place == text.stops[place - 1]:
                break
        cursor = (cursor + 4) % (len(draws) - 4)
        _copy(entries, start, place, np.float64(draws[cursor]), variant, seen_in, out)
        _copy(entries, context, context + 1, np.float64(draws[cursor + 1]), variant, seen_in, out)
    return True
