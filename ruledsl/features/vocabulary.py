"""Numbers for the distinct morphemes, so that work is done once for each."""

from collections.abc import Iterable
from functools import partial
from itertools import chain
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary
from zlib import crc32

import numpy as np

from ruledsl.core.arrays import Array, Ragged, with_room
from ruledsl.core.turn import ANCHORS
from ruledsl.features import nodes as n
from ruledsl.features.libmecab import Tagger, entry_at, tagger
from ruledsl.features.mecab import SPACES, read_entry
from ruledsl.features.morpheme import ANCHOR, Costs, Morpheme
from ruledsl.features.scripts import hiragana_codes
from ruledsl.jit import Kernel, inlined

UTTERANCE_START, SENTENCE_START, SENTENCE_END, UTTERANCE_END = range(4)  # the ids of ANCHORS

_BUCKETS = 1 << 17

# Columns of `_Words.rows`. KEY is the node's. Unknown words share keys, so their text counts too.
_KEY, _TEXT, _SAME_BUCKET, _LEFT, _RIGHT, _COST = range(6)

# Columns of `WordTable.rows`. A word's sound runs up to that of the next row.
FLAGS, LEFT, RIGHT, COST, LENGTH, LEMMA, SOUND = range(7)


_costs = partial(tuple.__new__, Costs)  # as `Costs._make`, without its Python frame
_numbers = partial(np.fromiter, dtype=np.int32)


def lemma_codes(lemmas: Iterable[str]) -> Array:
    """Checksums, for kernels to compare. Those of several words are combined by XOR."""
    return np.fromiter(map(crc32, map(str.encode, lemmas)), np.uint32).view(np.int32)


class WordTable(NamedTuple):
    """The vocabulary's morphemes, for kernels."""

    rows: Array
    sounds: Array  # their readings in hiragana


class _Words(NamedTuple):
    buckets: Array  # the newest id with each hash; 0 for none
    rows: Array  # by id. The row after the last says where the text is free
    text: Array  # the surfaces, each ending in NUL


@inlined
def _is_spelt(text: Array, stored: int, data: Array, start: int, end: int) -> bool:
    while start < end and text[stored] == data[start]:
        stored += 1
        start += 1
    return start == end and not text[stored]


@Kernel
def _number_words(
    mecab: Tagger,
    is_analysed: bool,
    data: Array,
    offsets: Array,
    nodes: Array,
    words: _Words,
    count: int,
    used: int,
    ids: Array,
) -> tuple[int, int]:
    """Writes each node's id, adding new words. Returns the numbers of words and of nodes."""
    if not (is_analysed or n.write_nodes(mecab, data, offsets, nodes)):
        return -1, 0
    buckets, rows, text = words
    rows[count, _TEXT] = used
    total = int(offsets[len(offsets) - 1])
    for node in range(total):
        key, unknown = nodes[node, n.KEY], nodes[node, n.IS_UNKNOWN]
        start, end = nodes[node, n.START], nodes[node, n.END]
        code = key & 0x3FFFFFFF
        for place in range(start, end if unknown else start):
            code = (code * 131 + data[place]) & 0x3FFFFFFF
        bucket = (code * 0x9E3779B1 >> 24) % _BUCKETS
        found = buckets[bucket]
        while found and (
            rows[found, _KEY] != key
            or (unknown and not _is_spelt(text, rows[found, _TEXT], data, start, end))
        ):
            found = rows[found, _SAME_BUCKET]
        if not found:
            for place in range(end - start):
                text[rows[count, _TEXT] + place] = data[start + place]
            rows[count + 1, _TEXT] = rows[count, _TEXT] + end - start + 1
            rows[count, _KEY], rows[count, _SAME_BUCKET] = key, buckets[bucket]
            for column in range(3):
                rows[count, _LEFT + column] = nodes[node, n.LEFT + column]
            found = buckets[bucket] = count
            count += 1
        ids[node] = found
    return count, total


class Vocabulary:
    """Use it under `LOCK`."""

    def __init__(self) -> None:
        self.morphemes = [Morpheme("", "", "", "", "", (name,), ANCHOR) for name in ANCHORS]
        self.is_whole = True  # an interrupt can leave ids with no morpheme
        self._given: dict[Morpheme, int] = {}
        self._words = _Words(np.zeros(_BUCKETS, "i4"), np.zeros((1, 6), "i8"), np.zeros(1, "u1"))
        self._text_size = 0
        self._nodes = np.zeros((1, n.NODE_COLUMNS), np.int64)  # scratch
        self._table = WordTable(np.zeros((1, SOUND + 1), np.int32), np.zeros(1, np.uint32))
        self._tabled = 0
        # What each user has worked out about these words. It goes when either of them does.
        self.derived: WeakKeyDictionary[object, Any] = WeakKeyDictionary()

    def __reduce__(self) -> tuple[object, ...]:
        """Addresses mean nothing to another process, so a copy can only be read."""
        return Vocabulary, (), {"morphemes": self.morphemes}

    def number(self, morpheme: Morpheme) -> int:
        """The id of a morpheme that comes from elsewhere than MeCab."""
        number = self._given.get(morpheme)
        if number is None:
            self.morphemes.append(morpheme)
            number = self._given[morpheme] = len(self.morphemes) - 1
        return number

    def replace_rows(self, tokens: Ragged, rows: dict[int, list[Morpheme]]) -> Ragged:
        """`tokens`, with these rows, which are in order, in place of its own."""
        offsets, ids = tokens
        parts: list[Array | list[int]] = []
        growth, done = np.zeros(len(offsets), np.int32), 0
        for row, words in rows.items():
            start, stop = offsets.item(row), offsets.item(row + 1)
            numbers = ids[start:stop].tolist()
            old = dict(zip(map(id, map(self.morphemes.__getitem__, numbers)), numbers, strict=True))
            parts += ids[done:start], [old.get(id(word)) or self.number(word) for word in words]
            growth[row + 1], done = len(words) - len(numbers), stop
        values = np.concatenate([*parts, ids[done:]], dtype=np.int32)
        return Ragged(offsets + growth.cumsum(dtype=np.int32), values)

    def words(self, tokens: Ragged, row: int) -> list[Morpheme]:
        offsets, ids = tokens
        return [
            *map(self.morphemes.__getitem__, ids.data[offsets.item(row) : offsets.item(row + 1)])
        ]

    def table(self) -> WordTable:
        first, stop = self._tabled, len(self.morphemes)
        if first < stop:
            new = self.morphemes[first:]
            surfaces, _, _, lemmas, _, _, flags, readings, costs, _, _ = zip(*new, strict=True)
            sounds = hiragana_codes("".join(readings))
            used = self._table.rows[first, SOUND]
            rows, heard = map(with_room, self._table, (stop + 1, used + len(sounds)))
            rows[first:stop, FLAGS] = flags
            rows[first:stop, LEFT:LENGTH] = _numbers(chain.from_iterable(costs)).reshape(-1, 3)
            rows[first:stop, LENGTH] = _numbers(map(len, surfaces))
            rows[first:stop, LEMMA] = lemma_codes(lemmas)
            rows[first + 1 : stop + 1, SOUND] = used + _numbers(map(len, readings)).cumsum()
            heard[used : used + len(sounds)] = sounds
            self._table, self._tabled = WordTable(rows, heard), stop
        return self._table

    def tokenise(self, lines: list[str] | n.Analysis) -> Ragged:
        """The ids of the morphemes of these prepared lines."""
        if isinstance(lines, list):
            data, offsets = n.as_bytes(lines), np.empty(len(lines) + 1, np.int32)
            nodes = self._nodes = with_room(self._nodes, len(data))
        else:
            data, offsets, nodes = lines
        known, used, size = len(self.morphemes), self._text_size, len(data)
        buckets, rows, text = self._words
        if len(rows) <= known + size or len(text) < used + 2 * size:
            rows, text = with_room(rows, known + size + 1), with_room(text, used + 2 * size)
            self._words = _Words(buckets, rows, text)
        ids, is_analysed = np.empty(size, np.int32), nodes is not self._nodes
        self.is_whole = False
        count, written = _number_words(
            tagger(), is_analysed, data, offsets, nodes, self._words, known, used, ids
        )
        if count < 0:
            raise MemoryError("MeCab could not analyse an utterance")
        if count > known:
            self._text_size = int(rows[count, _TEXT])
            surfaces = text[used : self._text_size].tobytes().decode().split("\0")
            new = rows[known:count]
            keys, costs = new[:, _KEY].tolist(), map(_costs, new[:, _LEFT:].tolist())
            self.morphemes += [
                read_entry(surface, entry_at(key >> 2), SPACES[key & 3], each)
                for surface, key, each in zip(surfaces, keys, costs, strict=False)
            ]
        self.is_whole = True
        return Ragged(offsets, ids[:written])
