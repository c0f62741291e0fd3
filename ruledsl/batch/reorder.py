"""Rows of dialogues that may go on, in any interleaving, answered in input order."""

from collections import defaultdict, deque
from collections.abc import Container, Iterable, Iterator
from itertools import accumulate, chain, takewhile

from ruledsl.batch.labeller import Answer, Labeller, OpenDialogue
from ruledsl.core.turn import Turn
from ruledsl.corpus.batch import Batch

MOST_ROWS_AT_ONCE = 4096  # formatted together: more saves calls, and costs memory


class ReorderBuffer:
    """Rows are numbered from 0 in the order that they are added."""

    def __init__(self, labeller: Labeller) -> None:
        self._labeller = labeller
        self._open: dict[str, tuple[OpenDialogue, deque[int]]] = {}  # with its unanswered rows
        self._held: defaultdict[str, list[tuple[int, Turn | str]]] = defaultdict(list)
        self._batches: deque[Batch] = deque()
        self._answers: dict[int, Answer] = {}
        self._added = 0
        self._taken = 0

    def __len__(self) -> int:
        return self._added - self._taken

    def add(self, batch: Batch, *, last: bool = False) -> None:
        """`last` says that no dialogue goes on after this batch."""
        self._take_in(batch, holds=last)
        if last:
            self.end_dialogues()

    def hold(self, batch: Batch, ending: Iterable[str]) -> None:
        """Instead of `add`, where it is known which dialogues end with each batch."""
        self._take_in(batch, holds=True)
        self._end(ending)

    def end_dialogues(self, *, but: Container[str] = ()) -> None:
        self._end([name for name in (*self._held, *self._open) if name not in but])

    def _take_in(self, batch: Batch, holds: bool) -> None:
        """A dialogue that has a stream stays with it."""
        rows_of: defaultdict[str, list[int]] = defaultdict(list)
        for row, dialogue in enumerate(batch.dialogues):
            rows_of[dialogue].append(row)
        for dialogue, rows in rows_of.items():
            if dialogue not in self._open:
                if holds:
                    self._held[dialogue] += [(self._added + row, batch.turns[row]) for row in rows]
                    continue
                self._open[dialogue] = OpenDialogue(self._labeller), deque()
            stream, unanswered = self._open[dialogue]
            unanswered.extend(self._added + row for row in rows)
            self._store(unanswered, stream.feed([batch.turns[row] for row in rows]))
        for start in range(0, len(batch), MOST_ROWS_AT_ONCE):
            self._batches.append(batch.take(range(len(batch))[start : start + MOST_ROWS_AT_ONCE]))
        self._added += len(batch)

    def _end(self, dialogues: Iterable[str]) -> None:
        whole = []
        for dialogue in dialogues:
            if dialogue in self._held:
                whole.append(self._held.pop(dialogue))
            else:
                stream, unanswered = self._open.pop(dialogue)
                if unanswered:
                    self._store(unanswered, stream.feed([], last=True))
        if whole:  # one call for them all is much faster than a stream for each
            rows, turns = zip(*chain(*whole), strict=True)
            starts = list(accumulate(map(len, whole[:-1]), initial=0))
            self._answers.update(zip(rows, self._labeller.answer(turns, starts), strict=True))

    def take_answered(self) -> Iterator[tuple[Batch, list[Answer]]]:
        """Every row up to the first that still waits."""
        while self._taken in self._answers:
            batch = self._batches.popleft()
            rows = range(self._taken, self._taken + len(batch))
            answers = list(map(self._answers.pop, takewhile(self._answers.__contains__, rows)))
            if len(answers) < len(batch):
                self._batches.appendleft(batch.take(range(len(answers), len(batch))))
                batch = batch.take(range(len(answers)))
            self._taken += len(answers)
            yield batch, answers

    def _store(self, unanswered: deque[int], answers: list[Answer]) -> None:
        for answer in answers:
            self._answers[unanswered.popleft()] = answer
