"""From an input to output, in input order and as early as the rules allow.

There are two strategies. Where each dialogue's rows are together (`_grouped`), workers label the
chunks, and this process only the dialogues at their edges. Otherwise (`_interleaved`) this process
labels every row. A file is scanned first to choose between them; a pipe has to change on the way.
"""

from collections.abc import Callable, Iterable, Iterator
from copy import copy
from functools import partial
from itertools import chain

from ruledsl.batch.chunks import ReadReport, View, formatted, label_chunk, read_chunk
from ruledsl.batch.labeller import Labeller, refusals
from ruledsl.batch.reorder import ReorderBuffer
from ruledsl.batch.spool import Spool
from ruledsl.corpus.batch import Batch
from ruledsl.corpus.chunk import Chunk
from ruledsl.corpus.reader import Input, Map

MOST_ROWS_WAITING = 20_000  # in memory, on a pipe; past that, the rest of it waits on disk


class Pipeline:
    def __init__(
        self, labeller: Labeller, view: View, map: Map, on_read: Callable[[ReadReport], None]
    ) -> None:
        self._labeller = labeller
        self._view = view
        # A view may recall its last row, and chunks are labelled ahead of the buffer.
        self._label_chunks = partial(map, partial(label_chunk, labeller, copy(view)))
        self._map = map
        self._on_read = on_read
        self._buffer = ReorderBuffer(labeller)

    def run(self, source: Input) -> Iterator[bytes]:
        interleaved = self._labeller.needs_dialogues and source.interleaved(self._map)
        yield self._view.header()
        if interleaved is not None:
            yield from (
                self._interleaved(source.chunks) if interleaved else self._grouped(source.chunks())
            )
            return
        from tempfile import TemporaryFile  # slow to import

        with TemporaryFile() as file:
            yield from self._pipe(source.chunks(), Spool(file))

    def _grouped(self, chunks: Iterable[Chunk]) -> Iterator[bytes]:
        for report, head, output, tail, ended in self._label_chunks(chunks):
            self._on_read(report)
            if head:
                self._buffer.end_dialogues(but=head.dialogues[:1])
            yield from self._feed(head, last=bool(tail))
            yield from output
            yield from self._feed(tail, last=ended)
        yield from self._feed(Batch(""), last=True)

    def _interleaved(self, chunks: Callable[[], Iterable[Chunk]]) -> Iterator[bytes]:
        """A first pass finds where each dialogue ends, so that it is held only until then."""
        ends: dict[str, int] = {}
        for number, chunk in enumerate(chunks()):
            ends.update(dict.fromkeys(chunk.outline()[1], number))
        self._buffer.end_dialogues(but=ends)
        for number, batch in enumerate(map(self._read, chunks())):
            ending = [name for name in dict.fromkeys(batch.dialogues) if ends.get(name) == number]
            self._buffer.hold(batch, ending)
            yield from self._answered()
        yield from self._feed(Batch(""), last=True)

    def _pipe(self, chunks: Iterator[Chunk], spool: Spool) -> Iterator[bytes]:
        """Any dialogue may come back until the pipe ends. The spool keeps memory flat."""
        unread: list[Chunk] = []

        def while_grouped() -> Iterator[Chunk]:
            for chunk in chunks:
                spool.index(chunk)
                if spool.interleaved:
                    unread.append(chunk)
                    return
                spool.write(chunk)
                yield chunk

        if self._labeller.rules.lookahead == 0:
            # No answer depends on a later row, so a dialogue can be ended now and reopened later.
            yield from self._grouped(while_grouped())
            for batch in map(self._read, chain(unread, chunks)):
                self._reopen(spool.take_history(batch.dialogues))
                yield from self._feed(batch)
            return
        # A finished dialogue's last row waits for the pipe's end, and all later rows behind it.
        for chunk in chunks:
            spool.index(chunk)
            if len(self._buffer) > MOST_ROWS_WAITING:
                spool.write(chunk)
            else:
                yield from self._feed(self._read(chunk))
        yield from (
            self._interleaved(spool.read) if spool.interleaved else self._grouped(spool.read())
        )

    def _reopen(self, history: Iterable[tuple[Chunk, set[str]]]) -> None:
        for chunk, dialogues in history:
            batch, _ = read_chunk(self._labeller, chunk)
            rows = [row for row, name in enumerate(batch.dialogues) if name in dialogues]
            self._buffer.add(batch.take(rows))
            list(self._buffer.take_answered())  # these have gone out already

    def _read(self, chunk: Chunk) -> Batch:
        batch, report = read_chunk(self._labeller, chunk)
        self._on_read(report)
        return batch

    def _feed(self, batch: Batch, last: bool = False) -> Iterator[bytes]:
        self._buffer.add(batch, last=last)
        return self._answered()

    def _answered(self) -> Iterator[bytes]:
        for batch, answers in self._buffer.take_answered():
            if problems := refusals(batch, answers):
                self._on_read(ReadReport(0, problems))
            yield from formatted(self._view, batch, answers, self._labeller.trace)
