"""Asking the rules about rows, all at once or as a dialogue arrives."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import repeat
from typing import TYPE_CHECKING, NamedTuple

from ruledsl.runtime.stream import DialogueStream
from ruledsl.turn import Turn

if TYPE_CHECKING:
    from ruledsl.analysis.why_not import Explanation, WhyNot
    from ruledsl.runtime.result import Result
    from ruledsl.runtime.rules import Rules

# A row's result, and why the rule of `--why-not` did not give it.
Answer = tuple["Result", "Explanation | None"]


class Question(NamedTuple):
    """What is asked of every row."""

    rules: Rules
    segments: bool = False
    why_not: WhyNot | None = None

    @property
    def needs_dialogues(self) -> bool:
        return self.segments or self.rules.uses_context

    def answer(self, turns: Sequence[Turn | str], starts: list[int] | None = None) -> list[Answer]:
        """`starts` has the first row of each dialogue. Without it, every row stands alone."""
        reasons = self.why_not.explain_all(turns, starts) if self.why_not else repeat(None)
        return list(zip(self.rules.results(turns, starts), reasons, strict=False))


class OpenDialogue:
    """A dialogue that may go on."""

    def __init__(self, question: Question) -> None:
        self._stream = DialogueStream(question.rules)
        self._why_not = question.why_not
        self._turns: list[Turn | str] = []  # kept only for explanations
        self._answered = 0

    def feed(self, turns: Sequence[Turn | str], last: bool = False) -> list[Answer]:
        """The answers that these turns settle, which may be to earlier turns."""
        results = self._stream.feed(turns, last=last)
        if self._why_not is None:
            return list(zip(results, repeat(None)))
        self._turns += turns
        reasons = self._why_not.explain_all(self._turns, [0])[self._answered :] if results else []
        self._answered += len(results)
        return list(zip(results, reasons, strict=False))
