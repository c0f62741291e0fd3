"""Dialogues laid out in segments, each boundary with the rule and the words that caused it."""

from ruledsl.batch.labeller import Answer
from ruledsl.cli.terminal import safe
from ruledsl.cli.views.columns import InputColumns, utterance
from ruledsl.cli.views.evidence import highlight, name_words, slot_lines
from ruledsl.cli.views.screen import Screen
from ruledsl.cli.views.trace import Tracer
from ruledsl.cli.views.wrapping import width_of
from ruledsl.corpus.batch import Batch
from ruledsl.runtime.explain import Match
from ruledsl.runtime.result import Result
from ruledsl.runtime.rules import Rules

GUTTER = " " * 4


class SegmentView:
    def __init__(
        self, rules: Rules, columns: InputColumns, screen: Screen, tracer: Tracer | None = None
    ) -> None:
        self._has_annotations = bool(rules.annotations)
        self._columns = columns
        self._screen = screen
        self._tracer = tracer
        self._bar = screen.paint("│ ", "quiet")
        self._cut = GUTTER + screen.paint("├── ", "quiet")
        self._dialogue: str | None = None
        self._topic: str | None = None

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
                self._dialogue, self._topic = dialogue, None
            text = utterance(result.turn if result.error else turn)
            if result.boundary:
                evidence = result.evidence()
                cause = self._cause(result, evidence)
                lines.append(screen.hang(self._cut, cause, margin, keep_words=True))
                if screen.colour and result.turn.text:
                    text = highlight(result.turn.text, evidence.get(0, []), screen)
            if self._has_annotations:
                if result.topic and (result.boundary or result.topic != self._topic):
                    lines.append(margin + screen.paint(f"[{safe(result.topic)}]", "label"))
                self._topic = result.topic
                text += "".join(screen.paint(f"  #{safe(tag)}", "label") for tag in result.tags)
            lines.append(screen.hang(f"{result.segment:>3} {self._bar}{cells}", text, margin))
            if self._has_annotations and not self._tracer:
                lines += slot_lines(result, screen, margin + " " * width_of(cells) + "  ")
            if self._tracer:
                lines += [*self._tracer.details(result, margin + "  "), margin]
        return screen.encode(lines)

    def _cause(self, result: Result, evidence: dict[int, list[Match]]) -> str:
        paint, odds = self._screen.paint, result.probability
        parts = [
            paint(safe(result.rule or ""), "rule"),
            name_words(evidence, self._screen),
            paint(f"p={odds:.2f}", "quiet") if odds else "",
        ]
        return "  ".join(part for part in parts if part)
