"""Applying the rules to rows, all at once or as a dialogue arrives."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from datetime import date
from itertools import islice, repeat
from typing import TYPE_CHECKING, NamedTuple

from ruledsl.core.diagnostics import Diagnostic
from ruledsl.core.turn import Turn
from ruledsl.corpus.batch import Batch
from ruledsl.corpus.options import ReadOptions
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
    trace: bool = False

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

    def reading(self, options: ReadOptions) -> ReadOptions:
        """With what the rules need of a reader."""
        return options._replace(
            expect_speakers=self.expects_speakers, fields=tuple(self.rules.fields)
        )

    def answer(self, turns: Sequence[Turn | str], starts: list[int] | None = None) -> list[Answer]:
        """`starts` has the first row of each dialogue. Without it, every row stands alone."""
        results = self.rules.results(
            turns, starts, now=self.now, segments=self.segments, tolerant=True, charted=self.trace
        )
        return list(zip(results, self.reasons(turns, starts), strict=False))

    def reasons(
        self, turns: Sequence[Turn | str], starts: list[int] | None
    ) -> Iterable[Explanation | None]:
        return self.why_not.explain_all(turns, starts) if self.why_not else repeat(None)


def refusals(batch: Batch, answers: list[Answer]) -> list[Diagnostic]:
    """The rows that were read but could not be matched."""
    return [
        refusal._replace(span=batch.place(row))
        for row, (result, _) in enumerate(answers)
        if result.error and (refusal := result.turn.refusal)
    ]


class OpenDialogue:
    """A dialogue that may go on."""

    def __init__(self, labeller: Labeller) -> None:
        self._stream = DialogueStream(
            labeller.rules, now=labeller.now, segments=labeller.segments, tolerant=True
        )
        self._labeller = labeller
        self._turns: list[Turn | str] = []  # kept only for explanations
        self._answered = 0

    def feed(self, turns: Sequence[Turn | str], last: bool = False) -> list[Answer]:
        """The answers that these turns settle, which may be to earlier turns."""
        results = self._stream.feed(turns, last=last)
        if self._labeller.why_not:
            self._turns += turns
        reasons = self._labeller.reasons(self._turns, [0]) if results else ()
        if self._labeller.why_not:
            reasons = islice(reasons, self._answered, None)
        self._answered += len(results)
        return list(zip(results, reasons, strict=False))
