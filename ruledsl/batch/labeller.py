"""Applying the rules to rows, all at once or as a dialogue arrives."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from datetime import date
from itertools import repeat
from typing import TYPE_CHECKING, NamedTuple

from ruledsl.core.diagnostics import Span, UtteranceError
from ruledsl.core.turn import Turn
from ruledsl.corpus.batch import Batch
from ruledsl.runtime.result import Result
from ruledsl.runtime.rules import Rules
from ruledsl.runtime.stream import DialogueStream

if TYPE_CHECKING:
    from ruledsl.analysis.explain.why_not import Explanation, WhyNot

# A row's result, and why the rule of `--why-not` did not give it.
Answer = tuple[Result, "Explanation | None"]


class Labeller(NamedTuple):
    """Rules, and what is wanted of them for every row."""

    rules: Rules
    segments: bool = False
    why_not: WhyNot | None = None
    now: date | str | None = None  # for the rows that have none

    @property
    def needs_dialogues(self) -> bool:
        return self.segments or self.rules.uses_context or bool(self.rules.topics)

    @property
    def needs_speakers(self) -> bool:
        return self.rules.uses_context or bool(self.rules.speakers)

    @property
    def expects_speakers(self) -> bool:
        """Whether plain text is likely to be `speaker: utterance` lines."""
        return self.needs_dialogues or self.needs_speakers

    def answer(self, turns: Sequence[Turn | str], starts: list[int] | None = None) -> list[Answer]:
        """`starts` has the first row of each dialogue. Without it, every row stands alone."""
        reasons = self.why_not.explain_all(turns, starts) if self.why_not else repeat(None)
        results = self.rules.results(turns, starts, now=self.now, segments=self.segments)
        return list(zip(results, reasons, strict=False))

    def check_features(self, batch: Batch) -> Batch:
        """Rows with a bad feature list become problems. Only the rules know the features."""
        given = [
            row
            for row, turn in enumerate(batch.turns)
            if not isinstance(turn, str) and turn.features is not None
        ]
        try:
            if given:
                self.rules.decide([batch.turns[row] for row in given])
        except UtteranceError as error:
            faults = {
                row: fault._replace(span=Span(batch.file, batch.lines[row]))
                for row, fault in error.moved(given).faults.items()
            }
            return self.check_features(batch.without(faults))
        return batch


class OpenDialogue:
    """A dialogue that may go on."""

    def __init__(self, labeller: Labeller) -> None:
        self._stream = DialogueStream(labeller.rules, now=labeller.now, segments=labeller.segments)
        self._labeller = labeller
        self._turns: list[Turn | str] = []  # kept only for explanations
        self._answered = 0

    def feed(self, turns: Sequence[Turn | str], last: bool = False) -> list[Answer]:
        """The answers that these turns settle, which may be to earlier turns."""
        results, why_not = self._stream.feed(turns, last=last), self._labeller.why_not
        reasons: Iterable[Explanation | None] = repeat(None)
        if why_not:
            self._turns += turns
            reasons = why_not.explain_all(self._turns, [0])[self._answered :] if results else []
        self._answered += len(results)
        return list(zip(results, reasons, strict=False))
