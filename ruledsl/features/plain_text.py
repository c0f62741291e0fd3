"""The text of morphemes as regexes and values read it: one width, with ASCII's punctuation."""

from array import array
from unicodedata import normalize
from weakref import WeakKeyDictionary

import numpy as np

from ruledsl.core.arrays import Array, GrowingArray, Ragged
from ruledsl.core.text import prepare
from ruledsl.features.morpheme import AFTER_LINE_BREAK, AFTER_SPACE, Morpheme
from ruledsl.features.vocabulary import Vocabulary
from ruledsl.jit import Kernel

# Columns of `PlainTexts.sizes`.
BYTES, SPACE_BYTES, CHARACTERS, FIRST_BYTE = range(4)


def plain(text: str) -> str:
    return _with_ascii_marks(prepare(text))


def _with_ascii_marks(prepared: str) -> str:
    return normalize("NFKC", prepared).replace("〜", "~").replace("”", '"')


class PlainTexts:
    """By morpheme id: its UTF-8, after one space or line break if it had white space before it."""

    def __init__(self) -> None:
        self.texts: list[bytes] = []
        self._sizes = GrowingArray(np.int32, FIRST_BYTE + 1)
        self._pool = GrowingArray(np.uint8)  # all of `texts`, for the kernel
        self._text = np.empty(0, np.uint8)  # scratch

    @property
    def sizes(self) -> Array:
        return self._sizes.array

    def extend(self, morphemes: list[Morpheme]) -> None:
        texts, sizes, end = [], array("i"), self._pool.length
        for morpheme in morphemes:
            flags, text = morpheme.flags, _with_ascii_marks(morpheme.surface)
            space = "\n" if flags & AFTER_LINE_BREAK else " " if flags & AFTER_SPACE else ""
            texts.append((space + text).encode())
            sizes.extend((len(texts[-1]), len(space), len(text), end))
            end += len(texts[-1])
        self._sizes.length = len(self.texts)  # in case the last call was interrupted
        self._pool.extend(b"".join(texts))
        self._sizes.extend(sizes.tobytes())
        self.texts += texts

    def join(self, rows: Ragged) -> tuple[bytes, list[int]]:
        """The text of rows of morphemes, end to end, and the offset of each row in it."""
        offsets = np.empty(len(rows.offsets), np.int64)
        length = _copy_texts(self._pool.array, self.sizes, rows, self._text, offsets)
        if length > len(self._text):
            self._text = np.empty(2 * length, np.uint8)
            return self.join(rows)
        return self._text.data[:length].tobytes(), offsets.tolist()


@Kernel
def _copy_texts(pool: Array, sizes: Array, rows: Ragged, text: Array, offsets: Array) -> int:
    """Returns the length, which may be more than `text` has room for."""
    length = offsets[0] = 0
    for row in range(len(rows.offsets) - 1):
        for token in range(rows.offsets[row], rows.offsets[row + 1]):
            word = rows.values[token]
            for byte in range(
                sizes[word, FIRST_BYTE], sizes[word, FIRST_BYTE] + sizes[word, BYTES]
            ):
                if length < len(text):
                    text[length] = pool[byte]
                length += 1
        offsets[row + 1] = length
    return length


_known: WeakKeyDictionary[Vocabulary, PlainTexts] = WeakKeyDictionary()


def plain_texts(vocabulary: Vocabulary) -> PlainTexts:
    """Call it under `LOCK`."""
    table = _known.get(vocabulary) or _known.setdefault(vocabulary, PlainTexts())
    if new := vocabulary.morphemes[len(table.texts) :]:
        table.extend(new)
    return table
