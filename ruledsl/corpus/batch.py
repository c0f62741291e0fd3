"""Rows in parallel lists, so that a step costs one pass and few objects a row."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ruledsl.core.dataset import field_names
from ruledsl.core.diagnostics import Diagnostic, Span
from ruledsl.core.text import MAX_CHARACTERS, unreadable
from ruledsl.core.turn import Turn

Record = dict[str, Any]
Faults = dict[int, Diagnostic]  # by row

SURELY_SHORT = MAX_CHARACTERS // 18  # normalising makes at most 18 characters of one
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass
class Batch:
    """Every row, in order. A bad row's turn has an `error`, and `problems` says where and why.

    `records` has each row's own fields. A turn is a bare string where the row has only text.
    `ended` says that the latest dialogue is known to be over, as after a blank line.
    `files` has each row's file, and is empty where they are all from `file`.
    """

    file: str
    records: list[Record] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    turns: list[str | Turn] = field(default_factory=list)
    dialogues: list[str] = field(default_factory=list)
    problems: list[Diagnostic] = field(default_factory=list)
    ended: bool = False
    files: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.records)

    @property
    def texts(self) -> list[str]:
        return [turn if isinstance(turn, str) else turn.text for turn in self.turns]

    @property
    def fields(self) -> list[str]:
        return field_names(self.records)

    @property
    def errors(self) -> list[str | None]:
        return [None if isinstance(turn, str) else turn.error for turn in self.turns]

    def place(self, row: int) -> Span:
        return Span(self.files[row] if self.files else self.file, self.lines[row])

    def take(self, rows: Sequence[int]) -> Batch:
        """These rows, without the problems."""
        return Batch(
            self.file,
            [self.records[row] for row in rows],
            [self.lines[row] for row in rows],
            [self.turns[row] for row in rows],
            [self.dialogues[row] for row in rows],
            files=[self.files[row] for row in rows] if self.files else [],
        )

    def with_faults(self, faults: Faults) -> Batch:
        """These rows become bad rows, which keep their place, their speaker and their fields."""
        if not faults:
            return self
        turns, records = self.turns.copy(), self.records.copy()
        for row, fault in faults.items():
            speaker = None if isinstance(turn := turns[row], str) else turn.speaker
            turns[row] = Turn(speaker=_writable(speaker), error=_writable(fault.message))
            records[row] = writable_record(records[row])
        problems = [*self.problems, *faults.values()]
        problems.sort(key=lambda each: each.span)
        return replace(self, turns=turns, records=records, problems=problems)

    def checked(self, texts: Sequence[str], faults: Faults | None = None) -> Batch:
        """The rows in `faults` and those that the tokeniser would refuse become bad rows."""
        faults = faults or {}
        try:
            "".join(texts).encode("utf_16")
            suspects = [row for row, size in enumerate(map(len, texts)) if size > SURELY_SHORT]
        except UnicodeEncodeError:
            suspects = list(range(len(texts)))
        for row in suspects:
            if row not in faults and (reason := unreadable(texts[row])):
                faults[row] = Diagnostic("unreadable-text", reason, self.place(row))
        return self.with_faults(faults)

    @staticmethod
    def join(batches: Iterable[Batch]) -> Batch:
        whole = Batch("")
        for batch in batches:
            if not whole:
                whole.file = batch.file
            if batch and (whole.files or batch.files or batch.file != whole.file):
                whole.files = whole.files or [whole.file] * len(whole)
                whole.files += batch.files or [batch.file] * len(batch)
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
        return batch.checked(texts)


def writable_record(record: Record) -> Record:
    return {_writable(name): _writable(cell) for name, cell in record.items()}


def _writable(value: Any) -> Any:
    """UTF-8 has no place for the lone surrogates that stand for damaged bytes."""
    return _SURROGATE.sub("\ufffd", value) if isinstance(value, str) else value
