"""Dialogues laid out in segments, each boundary with the rule and the words that caused it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ruledsl.cli.terminal import safe
from ruledsl.cli.views.columns import Columns, utterance
from ruledsl.cli.views.evidence import highlight, name_matches, name_neighbour
from ruledsl.cli.views.screen import Screen
from ruledsl.cli.views.trace import Tracer
from ruledsl.turn import BOUNDARY

if TYPE_CHECKING:
    from ruledsl.cli.streaming.answers import Answer
    from ruledsl.corpus.batch import Batch
    from ruledsl.runtime.result import Result

GUTTER = " " * 4


class SegmentView:
    def __init__(self, columns: Columns, screen: Screen, tracer: Tracer | None = None) -> None:
        self._columns = columns
        self._screen = screen
        self._tracer = tracer
        self._bar = screen.paint("│ ", "quiet")
        self._dialogue: str | None = None

    def header(self) -> bytes:
        titles = self._columns.titles()
        title_row = self._screen.hang(f"{GUTTER}  {titles}", self._screen.paint("text", "quiet"))
        return self._screen.encode([title_row] if titles else [])

    def format(self, batch: Batch, answers: list[Answer]) -> bytes:
        screen, margin = self._screen, GUTTER + self._bar
        rows = zip(batch.dialogues, self._columns.cells(batch), batch.turns, answers, strict=True)
        lines = []
        for dialogue, cells, turn, (result, _) in rows:
            if dialogue != self._dialogue:
                self._dialogue = dialogue
                lines += ["", screen.paint(f"dialogue {safe(dialogue)}".rstrip(), "heading")]
            text = utterance(turn)
            if result.boundary:
                lines.append(
                    screen.hang(GUTTER + screen.paint("├── ", "quiet"), self._cause(result), margin)
                )
                if screen.colour and result.turn.text:
                    text = highlight(result.turn.text, result.matches, screen)
            lines.append(screen.hang(f"{result.segment:>3} {self._bar}{cells}", text, margin))
            if self._tracer:
                lines += [*self._tracer.details(result, margin + "  "), margin]
        return screen.encode(lines)

    def _cause(self, result: Result) -> str:
        screen = self._screen
        parts = [screen.paint(safe(result.rule or ""), "rule")]
        if result.probabilities:
            parts.append(screen.paint(f"p={result.probabilities[BOUNDARY]:.2f}", "quiet"))
        parts.append(name_matches(result.matches, screen))
        for offset, _, matches in result.context:
            if words := name_matches(matches, screen):
                parts.append(f"{screen.paint(name_neighbour(offset) + ':', 'quiet')} {words}")
        return "  ".join(filter(None, parts))
