"""Labelled utterances in memory, for learning and scoring."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate, pairwise

from ruledsl.core.diagnostics import Span
from ruledsl.core.turn import BOUNDARY, CONTINUATION, Turn


@dataclass(frozen=True)
class Dataset:
    """Rows in parallel lists, with each dialogue's rows together and in order.

    A row whose label or boundary is None is context only. `has_dialogues` says that the
    source marked its dialogues; without that, all its rows are one dialogue.
    """

    turns: list[Turn]
    labels: list[str | None]
    boundaries: list[bool | None]
    places: list[Span]
    starts: list[int]  # the first row of each dialogue
    names: list[str]  # of the dialogues
    has_dialogues: bool

    def __len__(self) -> int:
        return len(self.turns)

    @property
    def dialogues(self) -> list[range]:
        return [range(*edges) for edges in pairwise([*self.starts, len(self)])]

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
        name_of = [name for name, run in zip(self.names, self.dialogues, strict=True) for _ in run]
        return Dataset(
            [self.turns[row] for row in rows],
            [self.labels[row] for row in rows],
            [self.boundaries[row] for row in rows],
            [self.places[row] for row in rows],
            list(accumulate(map(len, runs), initial=0))[:-1],
            [name_of[run.start] for run in runs],
            self.has_dialogues,
        )
