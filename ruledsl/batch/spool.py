"""A pipe's chunks in a temporary file, with an index of where each dialogue is."""

import pickle
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import IO

from ruledsl.corpus.chunk import Chunk


class Spool:
    def __init__(self, file: IO[bytes]) -> None:
        self.interleaved = False  # some dialogue has come back after another
        self._file = file
        self._size = 0
        self._extents: dict[str, range] = {}  # the offsets at which a dialogue's chunks start
        self._latest: str | None = None

    def index(self, chunk: Chunk) -> None:
        """Call it for each chunk in turn, before any `write` of that chunk."""
        dialogues = chunk.outline()[1]
        continued = dialogues[:1] == [self._latest]
        new, here = dialogues[continued:], range(self._size, self._size + 1)
        self.interleaved |= len(set(new)) < len(new) or not self._extents.keys().isdisjoint(new)
        if dialogues and not self.interleaved:
            self._extents.update(dict.fromkeys(new, here))
            self._extents[dialogues[0]] = range(self._extents[dialogues[0]].start, here.stop)
            self._latest = dialogues[-1]

    def write(self, chunk: Chunk) -> None:
        self._size += self._file.write(pickle.dumps(chunk))

    def read(self, extent: range | None = None) -> Iterator[Chunk]:
        """The chunks that start in `extent`, or all of them. Writing must have ended."""
        extent = extent or range(self._size)
        self._file.seek(extent.start)
        while self._file.tell() in extent:
            yield pickle.load(self._file)

    def take_history(self, dialogues: Iterable[str]) -> Iterator[tuple[Chunk, set[str]]]:
        """Each dialogue's chunks, the first time that it is asked for, with the names wanted."""
        wanted = defaultdict(set)
        for dialogue in dialogues:
            if extent := self._extents.pop(dialogue, None):
                wanted[extent].add(dialogue)
        return ((chunk, names) for extent, names in wanted.items() for chunk in self.read(extent))
