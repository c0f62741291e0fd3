"""The array shapes that the layers pass to each other."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import accumulate, chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


class Ragged(NamedTuple):
    """Rows of different lengths: row `i` is `values[offsets[i]:offsets[i + 1]]`."""

    offsets: Array
    values: Array

    def row(self, index: int) -> Array:
        return self.values[self.offsets[index] : self.offsets[index + 1]]

    def rows(self, start: int, stop: int) -> Ragged:
        offsets = self.offsets[start : stop + 1]
        return Ragged(offsets - offsets[0], self.values[offsets[0] : offsets[-1]])

    def with_values(self, rows: Array, values: Array) -> Ragged:
        """With each value added to its row. `rows` is in order."""
        offsets = self.offsets + int32(rows.searchsorted(np.arange(len(self.offsets))))
        return Ragged(offsets, np.insert(self.values, self.offsets[rows], values))

    def where(self, wanted: Array) -> Ragged:
        return Ragged(int32(np.append(0, wanted.cumsum())[self.offsets]), self.values[wanted])

    def copy(self) -> Ragged:
        return Ragged(self.offsets.copy(), self.values.copy())

    def owners(self) -> Array:
        """The row of each value."""
        return np.repeat(np.arange(len(self.offsets) - 1), np.diff(self.offsets))


def int32(values: Any) -> Array:
    return np.array(values, np.int32)


def ragged(rows: Sequence[Sequence[int]]) -> Ragged:
    return Ragged(int32([*accumulate(map(len, rows), initial=0)]), int32([*chain(*rows)]))


def stack(parts: Iterable[Ragged]) -> Ragged:
    """The rows of all parts, in order."""
    parts = list(parts)
    if len(parts) == 1:
        return parts[0]
    offsets, values, total = [int32([0])], [], 0
    for part in parts:
        offsets.append(part.offsets[1:] + total)
        values.append(part.values)
        total += len(part.values)
    return Ragged(np.concatenate(offsets), np.concatenate(values) if values else int32([]))


class GrowingArray:
    """Rows that come a few at a time, as bytes, which is quicker than through numpy."""

    def __init__(self, dtype: type, *row_shape: int) -> None:
        self.array: Array = np.zeros((1, *row_shape), dtype)  # with spare rows of zeros
        self.length = 0
        self._row_bytes, self._bytes = self.array.nbytes, self.array.data.cast("B")

    def extend(self, rows: bytes) -> None:
        start = self.length * self._row_bytes
        length = self.length + len(rows) // self._row_bytes
        if length >= len(self.array):
            array = with_room(self.array, length + 1)
            self.array, self._bytes = array, array.data.cast("B")
        self._bytes[start : start + len(rows)] = rows
        self.length = length


def with_room(array: Array, length: int) -> Array:
    """`array` if it has `length` rows, else a copy with zeros after it, twice that long."""
    if len(array) >= length:
        return array
    larger = np.zeros((2 * length, *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger
