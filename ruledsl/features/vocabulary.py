"""Numbers for the distinct morphemes, so that work is done once for each."""

from codecs import utf_32_le_encode
from collections.abc import Iterable
from functools import partial
from struct import Struct
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary
from zlib import crc32

import numpy as np

from ruledsl.core.arrays import Array, GrowingArray, Ragged, with_room
from ruledsl.core.collector import untrack
from ruledsl.core.turn import ANCHORS
from ruledsl.features.dictionary import Dictionary, dictionary, entry_of, token_costs
from ruledsl.features.lattice import AFTER, END, NO_ROOM, START, TOKEN, new_lattice
from ruledsl.features.mecab import read_entry
from ruledsl.features.morpheme import ANCHOR, Costs, Morpheme
from ruledsl.features.nodes import Analysis, analyse_lines, blank_analysis
from ruledsl.features.scripts import hiragana
from ruledsl.jit import Kernel, inlined

UTTERANCE_START, SENTENCE_START, SENTENCE_END, UTTERANCE_END = range(4)  # the ids of ANCHORS

_BUCKETS = 1 << 17

_SPACES = ("", " ", "\n")  # the white space before a word counts as one of these
_LINE_BREAK = ord("\n")

# Columns of `_Words.rows`. KEY is the token, times 4, plus the index in `_SPACES`. Unknown words
# share keys, so their text counts too.
_KEY, _TEXT, _SAME_BUCKET, _LEFT, _RIGHT, _COST = range(6)

# Columns of `WordTable.rows`.
FLAGS, LEFT, RIGHT, COST, LENGTH, LEMMA, SOUND, SOUND_END = range(8)
_pack_row = Struct("=5iI2i").pack

_costs = partial(tuple.__new__, Costs)  # as `Costs._make`, without its Python frame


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
    known: Dictionary, analysis: Analysis, words: _Words, count: int, used: int, ids: Array
) -> int:
    """Writes each word's id, adding new words. Returns the size of the vocabulary."""
    (data, offsets, path), (buckets, rows, text) = analysis, words
    total = offsets[len(offsets) - 1]
    if len(rows) <= count + total or len(text) < used + len(data) + total:
        return NO_ROOM
    rows[count, _TEXT] = used
    for node in range(total):
        token, start, end, space = path[node, TOKEN], path[node, START], path[node, END], 0
        for place in range(path[node, AFTER], start):
            space = max(space, 1 + (data[place] == _LINE_BREAK))
        key, unknown = 4 * token + space, token >= len(known.known)
        code = key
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
            rows[count, _LEFT], rows[count, _RIGHT], rows[count, _COST] = token_costs(known, token)
            found = buckets[bucket] = count
            count += 1
        ids[node] = found
    return count


class Vocabulary:
    """Use it under `LOCK`."""

    def __init__(self) -> None:
        self.morphemes = [Morpheme("", "", "", "", "", (name,), ANCHOR) for name in ANCHORS]
        self.is_whole = True  # an interrupt can leave ids with no morpheme
        self._given: dict[Morpheme, int] = {}
        self._words = _Words(np.zeros(_BUCKETS, "i4"), np.zeros((1, 6), "i4"), np.zeros(1, "u1"))
        self._text_size = 0
        self._lattice = new_lattice()
        self._rows, self._sounds = GrowingArray(np.int32, SOUND_END + 1), GrowingArray(np.int32)
        self._table = WordTable(self._rows.array, self._sounds.array)
        # What each user has worked out about these words. It goes when either of them does.
        self.derived: WeakKeyDictionary[object, Any] = WeakKeyDictionary()

    def __reduce__(self) -> tuple[object, ...]:
        """A copy can only be read."""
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
        """It is the same object until its arrays are outgrown."""
        if self._rows.length < len(self.morphemes):
            rows, readings, end = [], [], self._sounds.length
            for word in self.morphemes[self._rows.length :]:
                surface, _, _, lemma, _, _, flags, reading, costs, _, _ = word
                start, end, code = end, end + len(reading), crc32(lemma.encode())
                rows.append(_pack_row(flags, *costs, len(surface), code, start, end))
                readings.append(reading)
            was_whole, self.is_whole = self.is_whole, False
            self._sounds.extend(utf_32_le_encode(hiragana("".join(readings)))[0])
            self._rows.extend(b"".join(rows))
            self.is_whole = was_whole
        table = self._table
        if table.rows is not self._rows.array or table.sounds is not self._sounds.array:
            table = self._table = WordTable(self._rows.array, self._sounds.array)
        return table

    def tokenise(self, lines: list[str] | Analysis) -> Ragged:
        """The ids of the morphemes of these prepared lines."""
        if isinstance(lines, list):
            lines = analyse_lines(blank_analysis(lines), self._lattice)
        ids = np.empty(lines.offsets.item(-1), np.int32)
        self.number_words(lines, ids)
        return Ragged(lines.offsets, ids)

    def number_words(self, analysis: Analysis, ids: Array) -> None:
        known, used, self.is_whole = len(self.morphemes), self._text_size, False
        count = _number_words(dictionary(), analysis, self._words, known, used, ids)
        if count == NO_ROOM:
            buckets, rows, text = self._words
            rows = with_room(rows, known + len(ids) + 1)
            self._words = _Words(
                buckets, rows, with_room(text, used + len(analysis.data) + len(ids))
            )
            count = _number_words(dictionary(), analysis, self._words, known, used, ids)
        if count > known:
            _, rows, text = self._words
            self._text_size = rows.item(count, _TEXT)
            surfaces = text[used : self._text_size].tobytes().decode().split("\0")
            for surface, row in zip(surfaces, rows[known:count].tolist(), strict=False):
                key, costs = row[_KEY], _costs(row[_LEFT:])
                word = read_entry(surface, entry_of(key >> 2), _SPACES[key & 3], costs)
                untrack(word)  # or a growing vocabulary would bring on full collections
                untrack(costs)
                self.morphemes.append(word)
        self.is_whole = True
