"""Rows of dialogues that may go on, in any interleaving, answered in input order."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterator
from itertools import accumulate

from ruledsl.cli.streaming.answers import Answer, OpenDialogue, Question
from ruledsl.corpus.batch import Batch

MOST_ROWS_AT_ONCE = 4096  # given out together, to bound the size of what is made from them


class Backlog:
    """Rows are numbered from 0 in the order that they are added."""

    def __init__(self, question: Question) -> None:
        self._question = question
        self._open: dict[str, tuple[OpenDialogue, deque[int]]] = {}  # with its unanswered rows
        self._batches: deque[Batch] = deque()
        self._answers: dict[int, Answer] = {}
        self._added = 0
        self._given = 0

    def __len__(self) -> int:
        return self._added - self._given

    def add(self, batch: Batch, *, last: bool = False) -> None:
        """`last` says that no dialogue goes on after this batch."""
        rows_of: defaultdict[str, list[int]] = defaultdict(list)
        for row, dialogue in enumerate(batch.dialogues):
            rows_of[dialogue].append(row)
        whole = []
        for dialogue, rows in rows_of.items():
            if dialogue not in self._open:
                if last:
                    whole.append(rows)
                    continue
                self._open[dialogue] = OpenDialogue(self._question), deque()
            stream, unanswered = self._open[dialogue]
            unanswered.extend(self._added + row for row in rows)
            self._settle(unanswered, stream.feed([batch.turns[row] for row in rows]))
        if whole:
            self._answer_whole(batch, whole)
        for start in range(0, len(batch), MOST_ROWS_AT_ONCE):
            self._batches.append(batch.take(range(len(batch))[start : start + MOST_ROWS_AT_ONCE]))
        self._added += len(batch)
        if last:
            self.end_dialogues()

    def end_dialogues(self, *, but: str | None = None) -> None:
        for dialogue in self._open.keys() - {but}:
            stream, unanswered = self._open.pop(dialogue)
            if unanswered:
                self._settle(unanswered, stream.feed([], last=True))

    def take_answered(self) -> Iterator[tuple[Batch, list[Answer]]]:
        """Every row up to the first that still waits."""
        while self._given in self._answers:
            batch = self._batches.popleft()
            answers: list[Answer] = []
            for row in range(self._given, self._given + len(batch)):
                if row not in self._answers:
                    self._batches.appendleft(batch.take(range(len(answers), len(batch))))
                    batch = batch.take(range(len(answers)))
                    break
                answers.append(self._answers.pop(row))
            self._given += len(answers)
            yield batch, answers

    def _answer_whole(self, batch: Batch, dialogues: list[list[int]]) -> None:
        rows = [row for dialogue in dialogues for row in dialogue]
        starts = list(accumulate(map(len, dialogues[:-1]), initial=0))
        answers = self._question.answer([batch.turns[row] for row in rows], starts)
        self._settle(deque(self._added + row for row in rows), answers)

    def _settle(self, unanswered: deque[int], answers: list[Answer]) -> None:
        for answer in answers:
            self._answers[unanswered.popleft()] = answer
