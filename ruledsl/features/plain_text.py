"""The text of morphemes as regexes and values read it: one width, with ASCII's punctuation."""

from unicodedata import normalize
from weakref import WeakKeyDictionary

import numpy as np

from ruledsl.core.arrays import with_room
from ruledsl.core.text import prepare
from ruledsl.features.morpheme import AFTER_LINE_BREAK, AFTER_SPACE
from ruledsl.features.vocabulary import Vocabulary

# Columns of `PlainTexts.sizes`.
BYTES, SPACE_BYTES, CHARACTERS = range(3)


def plain(text: str) -> str:
    return _with_ascii_marks(prepare(text))


def _with_ascii_marks(prepared: str) -> str:
    return normalize("NFKC", prepared).replace("〜", "~").replace("”", '"')


class PlainTexts:
    """By morpheme id: its UTF-8, after one space or line break if it had white space before it."""

    def __init__(self) -> None:
        self.texts: list[bytes] = []
        self.sizes = np.zeros((0, 3), np.int32)


_known: WeakKeyDictionary[Vocabulary, PlainTexts] = WeakKeyDictionary()


def plain_texts(vocabulary: Vocabulary) -> PlainTexts:
    """Call it under `LOCK`."""
    table = _known.get(vocabulary) or _known.setdefault(vocabulary, PlainTexts())
    known, texts, sizes = len(table.texts), [], []
    for morpheme in vocabulary.morphemes[known:]:
        flags, text = morpheme.flags, _with_ascii_marks(morpheme.surface)
        space = "\n" if flags & AFTER_LINE_BREAK else " " if flags & AFTER_SPACE else ""
        texts.append((space + text).encode())
        sizes.append((len(texts[-1]), len(space), len(text)))
    if texts:
        table.sizes = with_room(table.sizes, known + len(texts))
        table.sizes[known : known + len(texts)] = sizes
        table.texts += texts
    return table
