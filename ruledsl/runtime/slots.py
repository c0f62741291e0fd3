"""Fills slots from the chart that found the facts, once it is known which clauses hold."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ruledsl.compiler.program import Program
from ruledsl.core.arrays import Array, Ragged
from ruledsl.core.turn import Turn
from ruledsl.features.mecab import LOCK
from ruledsl.features.offsets import token_extents
from ruledsl.features.plain_text import CHARACTERS, plain_texts
from ruledsl.features.tokens import TokenBatch
from ruledsl.runtime.kernels import buffers as b
from ruledsl.runtime.kernels import slots as k
from ruledsl.runtime.scanner import Scan, find_named_parts, first_spans
from ruledsl.values.phrase import Phrase, Value
from ruledsl.values.readers import READERS


class Slot(NamedTuple):
    """`start` and `end` index the text as typed."""

    name: str
    start: int
    end: int
    text: str
    value: Value


class SlotChart(NamedTuple):
    """What slots need of a scan, kept because their clauses may depend on later rows."""

    first_row: int
    tokens: TokenBatch
    entries: Array
    places: Array
    spans: Ragged

    @staticmethod
    def of(scan: Scan, first_row: int) -> "SlotChart":
        offsets, spans = scan.spans
        places = scan.places.values[:, : b.BOUND].copy()
        kept = Ragged(offsets, spans[:, : b.LINK].copy())
        return SlotChart(first_row, scan.tokens, scan.table.current().rows, places, kept)


class SlotFiller:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._names = [""] * len(program.rule_names) + [each.label for each in program.annotations]
        # Logs repeat their dates and amounts.
        self._value = lru_cache(maxsize=8192)(self._read_value)

    def fill(
        self,
        chart: SlotChart,
        turns: Sequence[Turn | str],
        facts: Ragged,
        now_of: Callable[[int], datetime | None],
    ) -> Iterator[tuple[int, int, Slot]]:
        """Each slot with its row and statement, in order. All arguments cover the whole batch."""
        tokens, first_row = chart.tokens, chart.first_row
        stop_row = first_row + len(tokens.offsets) - 1
        candidates = self.candidates(chart, facts.rows(first_row, stop_row))
        if not len(candidates):
            return
        with LOCK:
            table = plain_texts(tokens.vocabulary)
        chosen = candidates
        if len(candidates) > 1:
            chosen = _longest_first(candidates, table.sizes[tokens.ids, CHARACTERS])
        runs, turns = chosen[:, k.ROW :].tolist(), turns[first_row:stop_row]
        extents = token_extents(turns, tokens, {run[0] for run in runs})

        places, spans = chart.places, chart.spans.values
        offsets, parts = find_named_parts(
            self._program.parts,
            chart.entries,
            places,
            spans,
            first_spans(places, spans),
            chosen,
            True,
        )
        # Counted in morphemes from its slot's start, a phrase is the same wherever it stands.
        k.count_in_morphemes(chosen, tokens.offsets, places, Ragged(offsets, parts))
        outline, size = parts.tobytes(), parts.strides[0]

        for (row, statement, first, stop), (a, z) in zip(
            runs, pairwise(offsets.tolist()), strict=True
        ):
            value, start, end = None, extents.item(0, first), extents.item(1, stop - 1)
            if a < z:
                words = tuple(map(table.texts.__getitem__, tokens.ids[first:stop].tolist()))
                value = self._value(outline[a * size : z * size], words, now_of(first_row + row))
            text = _stretch(turns[row], start, end)
            yield first_row + row, statement, Slot(self._names[statement], start, end, text, value)

    def candidates(self, chart: SlotChart, facts: Ragged) -> Array:
        slots, room = self._program.slots, len(chart.spans.values)
        while True:
            out = np.empty((room, k.CANDIDATE_COLUMNS), np.int32)
            count = k.list_candidates(
                slots, chart.entries, chart.places, chart.spans, facts, chart.tokens.offsets, out
            )
            if count != b.FULL:
                return out[:count]
            room *= 4

    def _read_value(self, outline: bytes, words: tuple[bytes, ...], now: datetime | None) -> Value:
        """That of the first value class or `as`. `outline` has the parts, parents first."""
        program = self._program
        first: Phrase | None = None
        open_parts: list[list[Phrase]] = []  # by depth below the first
        top = 0
        for name, start, end, depth in np.frombuffer(outline, np.int32).reshape(-1, 4).tolist():
            if first is None and name < 0:
                return program.constants[~name]
            if first is None and program.part_names[name] not in program.value_classes:
                continue
            if first and depth <= top:
                break
            text = b"".join(words[max(start, 0) : end]).decode().lstrip()
            if name < 0:
                phrase = Phrase("", text, program.constants[~name], [])
            else:
                phrase = Phrase(program.part_names[name], text, None, [])
            if first is None:
                first, top = phrase, depth
            else:
                open_parts[depth - top - 1].append(phrase)
            open_parts[depth - top :] = [phrase.parts]
        return READERS[first.name](first, now) if first else None


def _longest_first(candidates: Array, lengths: Array) -> Array:
    """The candidates that win, by start: the longest, then the first written, then the leftmost."""
    edges = np.zeros(len(lengths) + 1, np.int64)
    lengths.cumsum(out=edges[1:])
    firsts, stops = candidates[:, k.FIRST], candidates[:, k.STOP]
    order = np.lexsort((firsts, candidates[:, k.STATEMENT], edges[firsts] - edges[stops]))
    owners = np.full(len(lengths), -1, np.int32)
    k.choose_candidates(candidates, order, owners)
    (winners,) = (owners[firsts] == np.arange(len(candidates))).nonzero()
    chosen: Array = candidates[winners[firsts[winners].argsort()]]
    return chosen


def _stretch(turn: Turn | str, start: int, end: int) -> str:
    if isinstance(turn, str):
        return turn[start:end]
    return turn.text[start:end] if turn.features is None else " ".join(turn.features[start:end])
