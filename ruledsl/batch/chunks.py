"""All that can be done with one chunk of input without seeing the others, as in a worker."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, Protocol

from ruledsl.batch.labeller import Answer, Labeller, refusals
from ruledsl.core.diagnostics import Diagnostic
from ruledsl.core.dialogue import speaker_key
from ruledsl.corpus.batch import Batch
from ruledsl.corpus.chunk import Chunk

# A trace may have 20 kB a row. This many stay in the processor's cache until they are written.
TRACE_ROWS = 64


class View(Protocol):
    """An output format."""

    def header(self) -> bytes: ...

    def format(self, batch: Batch, answers: list[Answer]) -> bytes: ...


class ReadReport(NamedTuple):
    rows: int
    problems: list[Diagnostic]
    speakers: frozenset[str] = frozenset()  # those of the rules' names that spoke


class ChunkResult(NamedTuple):
    """A chunk's output, between the rows of the dialogues that may reach into other chunks."""

    report: ReadReport
    head: Batch
    output: Iterable[bytes]  # made as it is read
    tail: Batch
    ended: bool  # its last dialogue is known to be over

    def __reduce__(self) -> tuple[object, ...]:
        """A worker makes all the output before sending it."""
        return ChunkResult, (*self._replace(output=[*self.output]),)


def formatted(view: View, batch: Batch, answers: list[Answer], trace: bool) -> Iterator[bytes]:
    if not trace:
        yield view.format(batch, answers)
        return
    for start in range(0, len(batch), TRACE_ROWS):
        piece = slice(start, start + TRACE_ROWS)
        yield view.format(batch.take(range(len(batch))[piece]), answers[piece])


def read_chunk(labeller: Labeller, chunk: Chunk) -> tuple[Batch, ReadReport]:
    batch = chunk.parse(speakers=labeller.needs_speakers)
    speakers: frozenset[str] = frozenset()
    if labeller.rules.speakers:
        names = {turn.speaker for turn in batch.turns if not isinstance(turn, str)}
        spoke = set(map(speaker_key, filter(None, names)))
        speakers = frozenset(name for name in labeller.rules.speakers if speaker_key(name) in spoke)
    return batch, ReadReport(len(batch), batch.problems, speakers)


def label_chunk(labeller: Labeller, view: View, chunk: Chunk) -> ChunkResult:
    """Each dialogue's rows must be together, unless the labeller needs no dialogues."""
    body, report = read_chunk(labeller, chunk)
    head, tail, starts, ended = Batch(body.file), Batch(body.file), None, body.ended
    if labeller.needs_dialogues:
        keys = body.dialogues
        edges = [row for row in range(1, len(keys)) if keys[row] != keys[row - 1]] or [len(keys)]
        head, tail = body.take(range(edges[0])), body.take(range(edges[-1], len(keys)))
        body, starts = body.take(range(edges[0], edges[-1])), [row - edges[0] for row in edges[:-1]]
    answers = labeller.answer(body.turns, starts) if body else []
    report = report._replace(problems=report.problems + refusals(body, answers))
    output = formatted(view, body, answers, labeller.trace) if body else [b""]
    return ChunkResult(report, head, output, tail, ended)
