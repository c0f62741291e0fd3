"""Rows in parallel lists, so that a step costs one pass and few objects a row."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ruledsl.core.diagnostics import Diagnostic, Span
from ruledsl.core.text import MAX_CHARACTERS, unreadable
from ruledsl.core.turn import Turn

Record = dict[str, Any]

SURELY_SHORT = MAX_CHARACTERS // 18  # normalising makes at most 18 characters of one


@dataclass
class Batch:
    """The rows that could be read, and in `problems` those that could not.

    `records` has each row's own fields. A turn is a bare string where the row has only text.
    `ended` says that the latest dialogue is known to be over, as after a blank line.
    """

    file: str
    records: list[Record] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    turns: list[str | Turn] = field(default_factory=list)
    dialogues: list[str] = field(default_factory=list)
    problems: list[Diagnostic] = field(default_factory=list)
    ended: bool = False

    def __len__(self) -> int:
        return len(self.records)

    @property
    def texts(self) -> list[str]:
        return [turn if isinstance(turn, str) else turn.text for turn in self.turns]

    def take(self, rows: Sequence[int]) -> Batch:
        """These rows, without the problems."""
        return Batch(
            self.file,
            [self.records[row] for row in rows],
            [self.lines[row] for row in rows],
            [self.turns[row] for row in rows],
            [self.dialogues[row] for row in rows],
        )

    def without(self, faults: dict[int, Diagnostic]) -> Batch:
        """These rows become problems."""
        if not faults:
            return self
        rest = self.take([row for row in range(len(self)) if row not in faults])
        rest.problems = sorted([*self.problems, *faults.values()], key=lambda each: each.span)
        rest.ended = self.ended
        return rest

    def without_unreadable(
        self, texts: Sequence[str], faults: dict[int, Diagnostic] | None = None
    ) -> Batch:
        """The rows in `faults` and those that the tokeniser would refuse become problems."""
        faults = faults or {}
        try:
            "".join(texts).encode("utf_16")
            suspects = [row for row, size in enumerate(map(len, texts)) if size > SURELY_SHORT]
        except UnicodeEncodeError:
            suspects = list(range(len(texts)))
        for row in suspects:
            if reason := unreadable(texts[row]):
                place = Span(self.file, self.lines[row])
                faults.setdefault(row, Diagnostic("unreadable-text", reason, place))
        return self.without(faults)

    @staticmethod
    def join(batches: Iterable[Batch]) -> Batch:
        whole = Batch("")
        for batch in batches:
            whole.file = batch.file
            whole.records += batch.records
            whole.lines += batch.lines
            whole.turns += batch.turns
            whole.dialogues += batch.dialogues
            whole.problems += batch.problems
            whole.ended = batch.ended
        return whole

    @staticmethod
    def of_texts(texts: Sequence[str], name: str = "--text") -> Batch:
        """Each text is a dialogue of its own."""
        numbers = list(range(1, len(texts) + 1))
        records = [{"text": text} for text in texts]
        batch = Batch(name, records, numbers, list(texts), list(map(str, numbers)))
        return batch.without_unreadable(texts)
