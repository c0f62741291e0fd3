"""Answers as fields added to the input's own, for JSONL and CSV."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from ruledsl.cli.streaming.answers import Answer, Question

if TYPE_CHECKING:
    from ruledsl.corpus.batch import Batch
    from ruledsl.corpus.writers import CsvWriter, JsonlWriter
    from ruledsl.runtime.explain import Match
    from ruledsl.runtime.result import Result


def _matches(matches: Iterable[Match]) -> list[dict[str, object]]:
    return [
        {"class": match.class_name, "text": match.text, "start": match.start, "end": match.end}
        for match in matches
    ]


def _context(result: Result) -> list[dict[str, object]]:
    return [
        {"offset": offset, "text": turn.text, "matches": _matches(matches)}
        for offset, turn, matches in result.context
    ]


def _contributions(result: Result) -> list[dict[str, object]]:
    return [{"rule": rule, "weights": weights} for rule, weights in result.contributions]


TRACED: dict[str, Callable[[Result], object]] = {
    "features": lambda result: result.features,
    "matches": lambda result: _matches(result.matches),
    "context": _context,
    "probabilities": lambda result: result.probabilities,
    "contributions": _contributions,
}


def added_fields(question: Question, trace: bool) -> tuple[str, ...]:
    wanted = {
        "predicted": True,
        "rule": True,
        "segment": question.segments,
        "features": trace,
        "matches": trace,
        "context": trace and question.rules.uses_context,
        "probabilities": trace and question.rules.weighted,
        "contributions": trace and question.rules.weighted,
        "why_not": question.why_not is not None,
    }
    return tuple(name for name, is_wanted in wanted.items() if is_wanted)


class RecordView:
    def __init__(self, writer: JsonlWriter | CsvWriter, added: tuple[str, ...]) -> None:
        self._writer = writer
        self._added = added

    def header(self) -> bytes:
        return self._writer.header()

    def format(self, batch: Batch, answers: list[Answer]) -> bytes:
        return self._writer.format(batch, [self._column(name, answers) for name in self._added])

    def _column(self, name: str, answers: list[Answer]) -> list[object]:
        match name:
            case "predicted" if "segment" in self._added:
                return [result.boundary for result, _ in answers]
            case "predicted":
                return [result.label for result, _ in answers]
            case "rule":
                return [result.rule for result, _ in answers]
            case "segment":
                return [result.segment for result, _ in answers]
            case "why_not":
                return [reason and reason.summary for _, reason in answers]
        return [TRACED[name](result) for result, _ in answers]
