"""Labelled utterances in memory, for learning and scoring."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from ruledsl.core.diagnostics import Span, did_you_mean, fault
from ruledsl.core.turn import BOUNDARY, CONTINUATION, Turn


def field_names(records: Iterable[dict[str, Any]]) -> list[str]:
    """Every name that some record has, in the order in which they first appear."""
    shapes = dict.fromkeys(map(tuple, records))
    return list(dict.fromkeys(name for shape in shapes for name in shape))


class GoldSlot(NamedTuple):
    """A stretch that the data marks: `text` is the utterance from `start` up to `end`."""

    name: str
    start: int
    end: int
    text: str
    value: Any = None


@dataclass(frozen=True)
class Dataset:
    """Rows in parallel lists, with each dialogue's rows together and in order.

    A row whose label, boundary, tags or slots are None is context only for that answer.
    `has_dialogues` says that the source marked its dialogues; without that, all its rows are
    one dialogue. `records` has each row's own fields.
    """

    turns: list[Turn]
    labels: list[str | None]
    boundaries: list[bool | None]
    places: list[Span]
    starts: list[int]  # the first row of each dialogue
    names: list[str]  # of the dialogues
    has_dialogues: bool
    tags: list[list[str] | None] = field(default_factory=list)
    slots: list[list[GoldSlot] | None] = field(default_factory=list)
    records: list[dict[str, Any]] = field(default_factory=list, compare=False, repr=False)

    def __post_init__(self) -> None:
        self.tags.extend([None] * (len(self) - len(self.tags)))
        self.slots.extend([None] * (len(self) - len(self.slots)))
        self.records.extend({} for _ in range(len(self) - len(self.records)))

    def __len__(self) -> int:
        return len(self.turns)

    @property
    def dialogues(self) -> list[range]:
        return [range(*edges) for edges in pairwise([*self.starts, len(self)])]

    @property
    def dialogue_numbers(self) -> list[int]:
        """For each row, the number of its dialogue, from 0."""
        return [number for number, rows in enumerate(self.dialogues) for _ in rows]

    @property
    def columns(self) -> list[str]:
        """The names of the source's columns."""
        return field_names(self.records)

    def column(self, name: str) -> list[Any]:
        """Each row's value in any column of the source, or None where it has none."""
        if name not in (names := self.columns):
            message = f'no column "{name}" among: {", ".join(names)}'
            place = Span(self.places[0].file if self.places else "")
            raise fault("missing-column", message, place, did_you_mean(name, names))
        return [None if (cell := record.get(name)) == "" else cell for record in self.records]

    def targets(self, segments: bool) -> list[str | None]:
        """The right answer for each row, or None where the row is only context."""
        if not segments:
            return list(self.labels)
        first_rows = set(self.starts)
        return [
            None if cut is None or row in first_rows else BOUNDARY if cut else CONTINUATION
            for row, cut in enumerate(self.boundaries)
        ]

    def select(self, dialogues: Iterable[range]) -> Dataset:
        """These runs of rows, each as a dialogue."""
        runs = list(dialogues)
        rows = [row for run in runs for row in run]
        numbers = self.dialogue_numbers
        return Dataset(
            [self.turns[row] for row in rows],
            [self.labels[row] for row in rows],
            [self.boundaries[row] for row in rows],
            [self.places[row] for row in rows],
            list(accumulate(map(len, runs), initial=0))[:-1],
            [self.names[numbers[run.start]] for run in runs],
            self.has_dialogues,
            [self.tags[row] for row in rows],
            [self.slots[row] for row in rows],
            [self.records[row] for row in rows],
        )
