"""Dialogues laid out in segments, each boundary with the rule and the words that caused it."""

from ruledsl.batch.labeller import Answer
from ruledsl.cli.terminal import safe
from ruledsl.cli.views.columns import InputColumns, utterance
from ruledsl.cli.views.evidence import highlight, name_words
from ruledsl.cli.views.screen import Screen
from ruledsl.cli.views.trace import Tracer
from ruledsl.core.turn import BOUNDARY
from ruledsl.corpus.batch import Batch
from ruledsl.runtime.explain import Match
from ruledsl.runtime.result import Result

GUTTER = " " * 4


class SegmentView:
    def __init__(self, columns: InputColumns, screen: Screen, tracer: Tracer | None = None) -> None:
        self._columns = columns
        self._screen = screen
        self._tracer = tracer
        self._bar = screen.paint("│ ", "quiet")
        self._cut = GUTTER + screen.paint("├── ", "quiet")
        self._dialogue: str | None = None

    def header(self) -> bytes:
        titles = self._columns.titles()
        row = self._screen.hang(f"{GUTTER}  {titles}", self._screen.paint("text", "quiet"))
        return self._screen.encode([row] if self._columns.titled else [])

    def format(self, batch: Batch, answers: list[Answer]) -> bytes:
        screen, margin = self._screen, GUTTER + self._bar
        rows = zip(batch.dialogues, self._columns.cells(batch), batch.turns, answers, strict=True)
        lines = []
        for dialogue, cells, turn, (result, _) in rows:
            if dialogue != self._dialogue:
                lines += ["", screen.paint(f"dialogue {safe(dialogue)}".rstrip(), "heading")]
                self._dialogue = dialogue
            text = utterance(turn)
            if result.boundary:
                evidence = result.evidence()
                cause = self._cause(result, evidence)
                lines.append(screen.hang(self._cut, cause, margin, keep_words=True))
                if screen.colour and result.turn.text:
                    text = highlight(result.turn.text, evidence.get(0, []), screen)
            lines.append(screen.hang(f"{result.segment:>3} {self._bar}{cells}", text, margin))
            if self._tracer:
                lines += [*self._tracer.details(result, margin + "  "), margin]
        return screen.encode(lines)

    def _cause(self, result: Result, evidence: dict[int, list[Match]]) -> str:
        paint, odds = self._screen.paint, result.probabilities
        parts = [
            paint(safe(result.rule or ""), "rule"),
            name_words(evidence, self._screen),
            odds and paint(f"p={odds[BOUNDARY]:.2f}", "quiet"),
        ]
        return "  ".join(part for part in parts if part)
