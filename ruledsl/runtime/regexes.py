"""Finds the runs of morphemes that `regex` and `contains` items match, for the chart."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import re2

from ruledsl.compiler.program import Regex
from ruledsl.core.arrays import Array, Ragged
from ruledsl.core.diagnostics import Diagnostic, UtteranceError
from ruledsl.features.plain_text import BYTES, SPACE_BYTES, plain_texts
from ruledsl.features.tokens import TokenBatch
from ruledsl.features.vocabulary import Vocabulary
from ruledsl.ir.regexes import options, without_assertions
from ruledsl.runtime.kernels.buffers import RUN_COLUMNS

MAX_RUNS = 1 << 20  # that one regex may have to try in one utterance
BLOCK_ROWS = 16  # searched in one call. More saves calls, but a block with a match is read twice


class RegexSet:
    """One pass over an utterance says which patterns occur in it. Only those are looked for."""

    def __init__(self, regexes: list[Regex]) -> None:
        self._regexes = regexes
        loose = [without_assertions(each.pattern).encode() for each in regexes]
        self._loose = [re2.compile(pattern, options()) for pattern in loose]
        self._exact = [re2.compile(each.pattern.encode(), options()) for each in regexes]
        settings = re2.Options()
        settings.max_mem += 1024 * sum(each.programsize for each in self._loose)
        self._set = re2.Set.SearchSet(settings)
        for pattern in loose:
            self._set.Add(pattern)
        self._set.Compile()

    def may_match(self, vocabulary: Vocabulary, ids: Iterable[int]) -> bool:
        """For one utterance, this takes a fraction of the time of `find`."""
        return bool(self._set.Match(b"".join(map(plain_texts(vocabulary).texts.__getitem__, ids))))

    def find(self, tokens: TokenBatch) -> Array:
        """Rows of (first, stop, symbol), by first, which count all of the batch's morphemes."""
        table = plain_texts(tokens.vocabulary)
        runs: list[tuple[int, ...]] = []
        for row, text, numbers in self._rows_with_matches(*table.join(Ragged(*tokens[:2]))):
            first, stop = tokens.offsets[row : row + 2].tolist()
            sizes = table.sizes[tokens.ids[first:stop]]
            ends = sizes[:, BYTES].cumsum()
            starts = (ends - sizes[:, BYTES] + sizes[:, SPACE_BYTES]).tolist()
            for number in numbers:
                symbol = self._regexes[number].symbol
                found = self._runs(number, text, starts, ends.tolist(), row)
                runs += [(first + a, first + b, symbol, 0, 0) for a, b in found]
        return np.array(sorted(runs), np.int32).reshape(-1, RUN_COLUMNS)

    def _rows_with_matches(
        self, data: bytes, offsets: list[int]
    ) -> Iterator[tuple[int, bytes, list[int]]]:
        """Each with its text and its patterns' numbers. Most blocks of rows have none."""
        match, count = self._set.Match, len(offsets) - 1
        for first in range(0, count, BLOCK_ROWS):
            stop = min(first + BLOCK_ROWS, count)
            if stop - first == 1 or match(data[offsets[first] : offsets[stop]]):
                for row in range(first, stop):
                    if numbers := match(text := data[offsets[row] : offsets[row + 1]]):
                        yield row, text, numbers

    def _runs(
        self, number: int, text: bytes, starts: list[int], ends: list[int], row: int
    ) -> list[tuple[int, int]]:
        if self._regexes[number].within_words:
            matches = _overlapping(self._loose[number], text, range(len(text)))
            return [(bisect_right(starts, a) - 1, bisect_left(ends, b) + 1) for a, b in matches]
        # The longest match from a morpheme's start bounds the runs that could match from there.
        reaches = [
            (first, bisect_right(ends, end))
            for start, end in _overlapping(self._loose[number], text, starts)
            if starts[first := bisect_right(starts, start) - 1] == start
        ]
        if sum(stop - first for first, stop in reaches) > MAX_RUNS:
            message = f"a regex could match more than {MAX_RUNS:,} stretches of this utterance"
            raise UtteranceError({row: Diagnostic("too-many-matches", message)})
        fullmatch = self._exact[number].fullmatch
        return [
            (first, last + 1)
            for first, stop in reaches
            for last in range(first, stop)
            if fullmatch(text[starts[first] : ends[last]])
        ]


def _overlapping(pattern: Any, text: bytes, starts: list[int] | range) -> Iterator[tuple[int, int]]:
    """The longest match from each place that has one. Only `starts` are sure to be tried."""
    index = 0
    while index < len(starts) and (found := pattern.search(text, starts[index])):
        start, end = found.span()
        yield start, end
        index = bisect_right(starts, start)
