"""All that can be done with one chunk of input without seeing the others."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple, Protocol

from ruledsl.cli.streaming.answers import Answer, Question
from ruledsl.core.diagnostics import Diagnostic
from ruledsl.core.text import fold
from ruledsl.corpus.batch import Batch

if TYPE_CHECKING:
    from ruledsl.corpus.chunk import Chunk


class View(Protocol):
    """An output format."""

    def header(self) -> bytes: ...

    def format(self, batch: Batch, answers: list[Answer]) -> bytes: ...


class Findings(NamedTuple):
    """What reading a chunk showed."""

    rows: int
    problems: list[Diagnostic]
    speakers: frozenset[str]  # those of the rules' names that spoke


class Part(NamedTuple):
    """A chunk's output, between the rows of dialogues that may reach into other chunks."""

    findings: Findings
    head: Batch | None
    output: bytes
    tail: Batch | None
    ended: bool  # its last dialogue is known to be over


class ChunkWork(NamedTuple):
    question: Question
    view: View

    def read(self, chunk: Chunk) -> tuple[Batch, Findings]:
        question = self.question
        batch = question.without_refused(chunk.parse(speakers=question.needs_speakers))
        speakers: frozenset[str] = frozenset()
        if question.rules.speakers:
            names = {turn.speaker for turn in batch.turns if not isinstance(turn, str)}
            spoke = set(map(fold, filter(None, names)))
            speakers = frozenset(name for name in question.rules.speakers if fold(name) in spoke)
        return batch, Findings(len(batch), batch.problems, speakers)

    def do(self, chunk: Chunk) -> Part:
        """Each dialogue's rows must be together, unless the question needs no dialogues."""
        batch, findings = self.read(chunk)
        if not self.question.needs_dialogues:
            return Part(findings, None, self.output(batch), None, batch.ended)
        keys = batch.dialogues
        starts = [row for row in range(1, len(keys)) if keys[row] != keys[row - 1]]
        if not starts:
            return Part(findings, batch, b"", None, batch.ended)
        first, last = starts[0], starts[-1]
        whole = self.output(batch.take(range(first, last)), [row - first for row in starts[:-1]])
        head, tail = batch.take(range(first)), batch.take(range(last, len(batch)))
        return Part(findings, head, whole, tail, batch.ended)

    def output(self, batch: Batch, starts: list[int] | None = None) -> bytes:
        return self.view.format(batch, self.question.answer(batch.turns, starts)) if batch else b""
