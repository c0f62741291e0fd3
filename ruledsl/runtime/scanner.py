"""Runs the pattern matcher over tokens, in buffers that it reuses."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ruledsl import jit
from ruledsl.compiler.program import KEPT, Parts, Program
from ruledsl.core.arrays import Array, Ragged
from ruledsl.core.diagnostics import Diagnostic, UtteranceError, did_you_mean
from ruledsl.features.tokens import TokenBatch
from ruledsl.features.vocabulary import Vocabulary
from ruledsl.runtime.entries import EntryTable
from ruledsl.runtime.guesses import add_guesses, first_pieces
from ruledsl.runtime.kernels import buffers as b
from ruledsl.runtime.kernels.parts import find_parts
from ruledsl.runtime.kernels.scan import scan_patterns

if TYPE_CHECKING:
    from ruledsl.runtime.regexes import RegexSet

CHUNK_ROWS = 1024  # few enough for the processor's cache
_FIRST_ROOM = 1 << 16
_LASTING_ROOM = 1 << 18  # larger buffers serve one call, so that one odd utterance holds no memory
MAX_SPANS = 1 << 24  # in one utterance
EVERY_SPAN = -1
NO_RUNS = np.empty((0, b.RUN_COLUMNS), np.int32)


class Scan(NamedTuple):
    """Some rows' part of the buffers. It is valid under `LOCK`, until the next one is made."""

    work: b.Work
    rows: int
    table: EntryTable
    batch: TokenBatch
    first_row: int  # in the batch

    @property
    def tokens(self) -> TokenBatch:
        return self.batch.rows(self.first_row, self.first_row + self.rows)

    def part(self, array: Array, column: int) -> Ragged:
        offsets = self.work.rows[: self.rows + 1, column].copy()
        return Ragged(offsets, array[: offsets[-1]])

    @property
    def places(self) -> Ragged:
        return self.part(self.work.places, b.FIRST_PLACE)

    @property
    def spans(self) -> Ragged:
        return self.part(self.work.spans, b.FIRST_SPAN)

    def copy_facts(self) -> Ragged:
        offsets, facts = self.part(self.work.facts, b.FIRST_FACT)
        return Ragged(offsets, facts.copy())


def first_spans(places: Array, spans: Array) -> Array:
    """Where each place's spans begin."""
    counts = np.bincount(spans[:, b.START] + 1, minlength=len(places) + 2)
    return counts.cumsum()


def find_named_parts(
    parts: Parts,
    entries: Array,
    places: Array,
    spans: Array,
    first_span: Array,
    wanted: Array,
    with_constants: bool = False,
) -> Ragged:
    """For each (node, start, end), rows of (name, start, end, depth)."""
    offsets, room = np.empty(len(wanted) + 1, np.int32), 16 * len(wanted) + 256
    while True:
        stack, out = np.empty((room, 4), np.int32), np.empty((room, 4), np.int32)
        count = find_parts(
            parts, entries, places, spans, first_span, wanted, with_constants, stack, offsets, out
        )
        if count != b.FULL:
            return Ragged(offsets, out[:count])
        room *= 4


class PatternScanner:
    def __init__(self, program: Program, keep: int = KEPT) -> None:
        """`keep` is KEPT, or EVERY_SPAN for an explanation."""
        self.program = program
        self._keep = keep
        self.work = self._buffers(_FIRST_ROOM)

    @cached_property
    def regexes(self) -> "RegexSet":
        from ruledsl.runtime.regexes import RegexSet  # most files need no RE2

        return RegexSet(self.program.regexes)

    def _buffers(self, room: int) -> b.Work:
        shapes = [(CHUNK_ROWS + 1, 3), (room, b.PLACE_COLUMNS), *[(room, 4)] * 3, (room,)]
        symbols = len(self.program.patterns.symbols) + b.RECENT_SPANS
        return b.Work._make(np.zeros(shape, np.int32) for shape in (*shapes, (symbols, 2)))

    def entry_table(self, vocabulary: Vocabulary) -> EntryTable:
        table: EntryTable | None = vocabulary.derived.get(self)
        if table is None:
            table = vocabulary.derived[self] = EntryTable(self.program, vocabulary, self._keep)
        return table

    def scan(self, tokens: TokenBatch) -> Iterator[Scan]:
        """Call it under `LOCK`."""
        program, keep = self.program, self._keep
        runs = self.regexes.find(tokens) if program.regexes else NO_RUNS
        tokens = add_guesses(tokens, program.literals.kana)
        if len(runs):  # they are runs of whole morphemes, however those are cut now
            edges = runs[:, b.RUN_FIRST : b.RUN_STOP + 1]
            edges[:] = first_pieces(tokens)[edges]
        table = self.entry_table(tokens.vocabulary)
        entries = table.current()
        if table.unknown_features:
            self._refuse_unknown_features(tokens, table.unknown_features)
        offsets, work = tokens.offsets, self.work
        while len(offsets) > 1:
            count = scan_patterns(
                program.patterns,
                entries,
                work,
                offsets,
                tokens.ids,
                runs,
                len(program.features),
                keep,
            )
            row = len(tokens.offsets) - len(offsets)
            if count:
                yield Scan(work, count, table, tokens, row)
                offsets = offsets[count:]
            elif len(work.chart) < MAX_SPANS:
                jit.expect(jit.LARGE_CALL + 1)  # however short the text, it is much work
                work = self._buffers(4 * len(work.chart))
                if len(work.chart) <= _LASTING_ROOM:
                    self.work = work
            else:
                message = (
                    f"the rules match more than {MAX_SPANS:,} stretches of this utterance, "
                    "or match them in too many ways"
                )
                raise UtteranceError({row: Diagnostic("too-many-matches", message)})

    def _refuse_unknown_features(self, tokens: TokenBatch, unknown: dict[int, str]) -> None:
        found = np.flatnonzero(np.isin(tokens.ids, list(unknown)))
        rows = np.searchsorted(tokens.offsets, found, "right") - 1
        names = dict(
            zip(rows.tolist(), map(unknown.__getitem__, tokens.ids[found].tolist()), strict=True)
        )
        hints = {name: did_you_mean(name, self.program.features[1:]) for name in {*names.values()}}
        message = "the rules' feature set has no feature {}".format
        if names:
            raise UtteranceError(
                {
                    row: Diagnostic("unknown-feature", message(name), hint=hints[name])
                    for row, name in names.items()
                }
            )
