"""From chunks of input to output, in input order and as early as the rules allow."""

from __future__ import annotations

import pickle
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from itertools import chain, groupby
from typing import IO, TYPE_CHECKING

from ruledsl.cli.streaming.backlog import Backlog
from ruledsl.cli.streaming.chunk_work import ChunkWork, Findings
from ruledsl.cli.streaming.jobs import Jobs
from ruledsl.corpus.batch import Batch

if TYPE_CHECKING:
    from ruledsl.corpus.chunk import Chunk

MOST_ROWS_WAITING = 20_000  # on a pipe; past that, the rest of it waits on disk


class Stream:
    """Iterate over one of `together`, `interleaved` and `unsurveyed`, as the input is."""

    def __init__(self, work: ChunkWork, jobs: Jobs, on_read: Callable[[Findings], None]) -> None:
        self._work = work
        self._view = copy(work.view)  # a view may recall its last row, and `work` runs ahead of us
        self._jobs = jobs
        self._on_read = on_read
        self._backlog = Backlog(work.question)

    def together(self, chunks: Iterable[Chunk]) -> Iterator[bytes]:
        """Each dialogue ends where the next begins, so only one is ever open."""
        for part in self._jobs.map(self._work.do, chunks):
            self._on_read(part.findings)
            if part.head:
                self._backlog.end_dialogues(but=part.head.dialogues[0])
                self._backlog.add(part.head, last=bool(part.tail))
            yield from self._answered()
            yield part.output
            if part.tail:
                self._backlog.add(part.tail)
            if part.ended:
                self._backlog.end_dialogues()
            yield from self._answered()
        self._backlog.end_dialogues()
        yield from self._answered()

    def interleaved(self, chunks: Iterable[Chunk]) -> Iterator[bytes]:
        """The input is all there, so it is quickest to hold it and take each dialogue whole."""
        self._backlog.add(Batch.join(list(map(self._read, chunks))), last=True)
        yield from self._answered()

    def unsurveyed(self, chunks: Iterator[Chunk]) -> Iterator[bytes]:
        """A pipe, on which any dialogue may come back. A temporary file keeps memory flat."""
        from tempfile import TemporaryFile

        with TemporaryFile() as file:
            if self._work.question.rules.lookahead == 0:
                yield from self._together_until_not(chunks, Spool(file))
            else:
                yield from self._live_until_stuck(chunks, Spool(file))
        self._backlog.end_dialogues()
        yield from self._answered()

    def _together_until_not(self, chunks: Iterator[Chunk], spool: Spool) -> Iterator[bytes]:
        """No answer depends on a later row, so it is safe to hope that no dialogue comes back."""
        order = DialogueOrder()
        unexpected = []

        def while_together() -> Iterator[Chunk]:
            for chunk in chunks:
                order.see(chunk)
                if order.interleaved:
                    unexpected.append(chunk)
                    return
                spool.write(chunk)
                yield chunk

        yield from self.together(while_together())
        if unexpected:
            for chunk in spool.read():  # reopens every dialogue; these rows have their answers
                self._backlog.add(self._work.read(chunk)[0])
                list(self._backlog.take_answered())
            for chunk in chain(unexpected, chunks):
                self._backlog.add(self._read(chunk))
                yield from self._answered()

    def _live_until_stuck(self, chunks: Iterator[Chunk], spool: Spool) -> Iterator[bytes]:
        """A finished dialogue's last row waits for the pipe's end, and all later rows behind it."""
        order = DialogueOrder()
        for chunk in chunks:
            order.see(chunk)
            if len(self._backlog) > MOST_ROWS_WAITING:
                spool.write(chunk)
            else:
                self._backlog.add(self._read(chunk))
                yield from self._answered()
        yield from (self.interleaved if order.interleaved else self.together)(spool.read())

    def _read(self, chunk: Chunk) -> Batch:
        batch, findings = self._work.read(chunk)
        self._on_read(findings)
        return batch

    def _answered(self) -> Iterator[bytes]:
        for batch, answers in self._backlog.take_answered():
            yield self._view.format(batch, answers)


class DialogueOrder:
    """Notices a dialogue that comes back after another."""

    def __init__(self) -> None:
        self.interleaved = False
        self._seen: set[str] = set()
        self._latest: str | None = None

    def see(self, chunk: Chunk) -> None:
        for dialogue, _ in groupby(chunk.parse(speakers=False).dialogues):
            self.interleaved |= dialogue != self._latest and dialogue in self._seen
            self._seen.add(dialogue)
            self._latest = dialogue


class Spool:
    """Chunks set aside in a file that only this process can reach."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._count = 0

    def write(self, chunk: Chunk) -> None:
        pickle.dump(chunk, self._file)
        self._count += 1

    def read(self) -> Iterator[Chunk]:
        self._file.seek(0)
        return (pickle.load(self._file) for _ in range(self._count))
