"""Labels as a table. The utterance comes last, so that no row has to be measured."""

from collections.abc import Callable
from operator import attrgetter

from ruledsl.batch.labeller import Answer
from ruledsl.cli.terminal import safe
from ruledsl.cli.views.columns import GAP, InputColumns, utterance, width_for
from ruledsl.cli.views.evidence import slot_lines
from ruledsl.cli.views.screen import Screen
from ruledsl.cli.views.wrapping import width_of
from ruledsl.corpus.batch import Batch
from ruledsl.runtime.result import Result
from ruledsl.runtime.rules import Rules

NOTHING = "-"

_Field = Callable[[Result], str | None]


def _tags(result: Result) -> str | None:
    return " ".join(result.tags) or None


class TableView:
    def __init__(self, rules: Rules, columns: InputColumns, screen: Screen) -> None:
        self._columns = columns
        self._screen = screen
        self._has_slots = bool(rules.slots)
        two_tags = " ".join(sorted(rules.tags, key=len)[-2:])
        shows_rule = rules.names or not rules.annotations
        fields: list[tuple[str, object, str, list[str], _Field]] = [
            ("predicted", shows_rule, "label", rules.labels, attrgetter("label")),
            ("rule", shows_rule, "rule", rules.names, attrgetter("rule")),
            ("topic", rules.topics, "label", rules.topics, attrgetter("topic")),
            ("tags", rules.tags, "label", [two_tags], _tags),
        ]
        self._fields = [
            (title, style, width_for([title, *map(safe, values)]), field)
            for title, is_shown, style, values, field in fields
            if is_shown
        ]

    def header(self) -> bytes:
        paint = self._screen.paint
        titles = "".join(paint(title, "quiet", width) + GAP for title, _, width, _ in self._fields)
        row = self._screen.hang(titles + self._columns.titles(), paint("text", "quiet"))
        return self._screen.encode([row])

    def format(self, batch: Batch, answers: list[Answer]) -> bytes:
        screen, results = self._screen, [result for result, _ in answers]
        columns = []
        for _, style, width, field in self._fields:
            values = list(map(field, results))
            cell_of = {value: self._cell(value, style, width) for value in set(values)}
            columns.append(map(cell_of.__getitem__, values))
        leads = map("".join, zip(*columns, self._columns.cells(batch), strict=True))
        lines = []
        for lead, turn, (result, why_not) in zip(leads, batch.turns, answers, strict=True):
            lines.append(screen.hang(lead, utterance(result.turn if result.error else turn)))
            if self._has_slots:
                lines += slot_lines(result, screen, " " * width_of(lead) + GAP)
            if why_not:
                lines += [*screen.indent(why_not.lines()), ""]
        return screen.encode(lines)

    def _cell(self, name: str | None, style: str, width: int) -> str:
        if name is None:
            return self._screen.paint(NOTHING, "quiet", width) + GAP
        return self._screen.paint(safe(name), style, width) + GAP
