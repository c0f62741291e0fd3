"""The text of morphemes as regexes and values read it: one width, with ASCII's punctuation."""

from unicodedata import normalize
from weakref import WeakKeyDictionary

import numpy as np

from ruledsl.core.arrays import Array, Ragged, with_room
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
        self.sizes = np.zeros((0, FIRST_BYTE + 1), np.int32)
        self._pool = np.zeros(0, np.uint8)  # all of `texts`, for the kernel
        self._pool_size = 0

    def extend(self, morphemes: list[Morpheme]) -> None:
        texts, sizes, end = [], [], self._pool_size
        for morpheme in morphemes:
            flags, text = morpheme.flags, _with_ascii_marks(morpheme.surface)
            space = "\n" if flags & AFTER_LINE_BREAK else " " if flags & AFTER_SPACE else ""
            texts.append((space + text).encode())
            sizes.append((len(texts[-1]), len(space), len(text), end))
            end += len(texts[-1])
        known = len(self.texts)
        self.sizes = with_room(self.sizes, known + len(texts))
        self.sizes[known : known + len(texts)] = sizes
        self._pool = with_room(self._pool, end)
        self._pool[self._pool_size : end] = np.frombuffer(b"".join(texts), np.uint8)
        self._pool_size = end
        self.texts += texts

    def join(self, rows: Ragged) -> tuple[bytes, list[int]]:
        """The text of rows of morphemes, end to end, and the offset of each row in it."""
        text = np.empty(self.sizes[:, BYTES][rows.values].sum(), np.uint8)
        offsets = np.empty(len(rows.offsets), np.int64)
        _copy_texts(self._pool, self.sizes, rows, text, offsets)
        return text.tobytes(), offsets.tolist()


@Kernel
def _copy_texts(pool: Array, sizes: Array, rows: Ragged, text: Array, offsets: Array) -> None:
    length = offsets[0] = 0
    for row in range(len(rows.offsets) - 1):
        for token in range(rows.offsets[row], rows.offsets[row + 1]):
            word = rows.values[token]
            for byte in range(
                sizes[word, FIRST_BYTE], sizes[word, FIRST_BYTE] + sizes[word, BYTES]
            ):
                text[length] = pool[byte]
                length += 1
        offsets[row + 1] = length


_known: WeakKeyDictionary[Vocabulary, PlainTexts] = WeakKeyDictionary()


def plain_texts(vocabulary: Vocabulary) -> PlainTexts:
    """Call it under `LOCK`."""
    table = _known.get(vocabulary) or _known.setdefault(vocabulary, PlainTexts())
    if new := vocabulary.morphemes[len(table.texts) :]:
        table.extend(new)
    return table
