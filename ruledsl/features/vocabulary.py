"""Numbers for the distinct morphemes, so that work is done once for each."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ruledsl.arrays import Array, Ragged, with_room
from ruledsl.features.mecab import END_OF_KEY, END_OF_ROW
from ruledsl.features.morpheme import ANCHOR, Morpheme
from ruledsl.jit import Kernel

ANCHORS = ("発話頭", "文頭", "文末", "発話末")
UTTERANCE_START, SENTENCE_START, SENTENCE_END, UTTERANCE_END = range(4)  # their ids

_SMALL_BATCH = 1 << 19
_KEY_BYTE, _ROW_BYTE = ord(END_OF_KEY), ord(END_OF_ROW)


class _Keys(NamedTuple):
    slots: Array  # a hash table of ids + 1
    text: Array  # the bytes of all keys, in order of id
    offsets: Array  # into `text`
    first_rows: Array  # the row of its batch where each key was first seen


@Kernel
def _number_keys(data: Array, keys: _Keys, count: int, offsets: Array, ids: Array) -> int:
    """Writes the id of each key in `data`, adding new keys. Returns the new count."""
    slots, text, starts, first_rows = keys
    mask = len(slots) - 1
    row = written = start = code = 0
    offsets[0] = 0
    for end in range(1, len(data) + 1):
        byte = data[end - 1]
        if byte != _KEY_BYTE and byte != _ROW_BYTE:
            code = (code * 131 + byte) & 0x3FFFFFFF
            continue
        if byte == _ROW_BYTE:
            row += 1
            offsets[row] = written
        else:
            slot = (code * 0x9E3779B1 >> 24) & mask
            while slots[slot]:
                shift = starts[slots[slot] - 1] - start
                place = start
                while place < end and text[place + shift] == data[place]:
                    place += 1
                if place == end:
                    break
                slot = (slot + 1) & mask
            if not slots[slot]:
                for place in range(start, end):
                    text[starts[count] + place - start] = data[place]
                starts[count + 1] = starts[count] + end - start
                first_rows[count] = row
                count += 1
                slots[slot] = count
            ids[written] = slots[slot] - 1
            written += 1
        start, code = end, 0
    return count


class Vocabulary:
    def __init__(self) -> None:
        self.morphemes: list[Morpheme] = []
        self._keys = _Keys(*(np.zeros(1, kind) for kind in ("i4", "u1", "i8", "i4")))
        self._whole = True
        keys = "".join(name + END_OF_KEY for name in ANCHORS) + END_OF_ROW
        self.number(keys, 1, lambda name, _: Morpheme("", "", "", "", "", (name,), ANCHOR))

    def number(self, keys: str, rows: int, describe: Callable[[str, int], Morpheme]) -> Ragged:
        """The ids of these rows of keys. `describe(key, row)` is asked about each new key."""
        data = keys.encode()
        # Counting takes time, and a key has at least four bytes.
        length = len(data) // 4 if len(data) < _SMALL_BATCH else data.count(_KEY_BYTE)
        known = len(self.morphemes)
        if (
            not self._whole
            or 2 * (known + length) > len(self._keys.slots)
            or self._keys.offsets[known] + len(data) > len(self._keys.text)
        ):
            self._rebuild(known + length, len(data))
        offsets, ids = np.empty(rows + 1, np.int32), np.empty(length, np.int32)
        self._whole = False  # if we are interrupted, some keys will have no morpheme
        count = _number_keys(np.frombuffer(data, np.uint8), self._keys, known, offsets, ids)
        if count > known:
            _, text, starts, first_rows = self._keys
            new = text[starts[known] : starts[count]].tobytes().decode().split(END_OF_KEY)
            self.morphemes += list(map(describe, new, first_rows[known:count].tolist()))
        self._whole = True
        return Ragged(offsets, ids[: offsets[rows]])

    def _rebuild(self, capacity: int, more_bytes: int) -> None:
        known = len(self.morphemes)
        old = self._keys.text[: self._keys.offsets[known]].tobytes()
        size = 1 << (3 * capacity).bit_length()
        text = with_room(self._keys.text, len(old) + more_bytes)
        keys = _Keys(np.zeros(size, "i4"), text, np.zeros(size, "i8"), np.zeros(size, "i4"))
        unused = np.empty(known + 1, np.int32)
        _number_keys(np.frombuffer(old, np.uint8), keys, 0, unused, unused)
        self._keys = keys
