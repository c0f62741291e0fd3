"""Labels as a table. The utterance comes last, so that no row has to be measured."""

from ruledsl.batch.labeller import Answer
from ruledsl.cli.terminal import safe
from ruledsl.cli.views.columns import GAP, InputColumns, utterance, width_for
from ruledsl.cli.views.screen import Screen
from ruledsl.corpus.batch import Batch
from ruledsl.runtime.rules import Rules

NOTHING = "-"


class TableView:
    def __init__(self, rules: Rules, columns: InputColumns, screen: Screen) -> None:
        self._columns = columns
        self._screen = screen
        self._label_width = width_for(["predicted", *map(safe, rules.labels)])
        self._rule_width = width_for(["rule", *map(safe, rules.names)])

    def header(self) -> bytes:
        paint = self._screen.paint
        label = paint("predicted", "quiet", self._label_width)
        rule = paint("rule", "quiet", self._rule_width)
        titles = label + GAP + rule + GAP + self._columns.titles()
        return self._screen.encode([self._screen.hang(titles, paint("text", "quiet"))])

    def format(self, batch: Batch, answers: list[Answer]) -> bytes:
        verdicts = [(result.label, result.rule) for result, _ in answers]
        lead_of = {verdict: self._lead(*verdict) for verdict in set(verdicts)}
        hang = self._screen.hang
        rows = zip(verdicts, self._columns.cells(batch), batch.turns, answers, strict=True)
        lines = []
        for verdict, cells, turn, (_, why_not) in rows:
            lines.append(hang(lead_of[verdict] + cells, utterance(turn)))
            if why_not:
                lines += [*self._screen.indent(why_not.lines()), ""]
        return self._screen.encode(lines)

    def _lead(self, label: str | None, rule: str | None) -> str:
        return self._cell(label, "label", self._label_width) + self._cell(
            rule, "rule", self._rule_width
        )

    def _cell(self, name: str | None, style: str, width: int) -> str:
        if name is None:
            return self._screen.paint(NOTHING, "quiet", width) + GAP
        return self._screen.paint(safe(name), style, width) + GAP
