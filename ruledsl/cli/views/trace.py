"""Why an utterance got its label: the rule, its matches, and what the rules saw."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from ruledsl.cli.terminal import safe
from ruledsl.cli.views.columns import GAP, Columns, utterance, width_for
from ruledsl.cli.views.evidence import highlight, name_matches, name_neighbour
from ruledsl.cli.views.screen import Screen
from ruledsl.syntax.spelling import plain_lines

if TYPE_CHECKING:
    from ruledsl.cli.streaming.answers import Answer
    from ruledsl.corpus.batch import Batch
    from ruledsl.runtime.result import Position, Result
    from ruledsl.runtime.rules import Rules

TITLE_WIDTH = 11
MOST_SOURCE_LINES = 6
MOST_LABELS = 3  # of a weighted file, the likeliest first


class Tracer:
    def __init__(self, rules: Rules, screen: Screen) -> None:
        self._rules = rules
        self._screen = screen

    def heading(self, result: Result) -> str:
        if not result.turn.text:
            return utterance(result.turn) or self._screen.paint("(empty)", "quiet")
        return highlight(result.turn.text, result.matches, self._screen)

    def details(self, result: Result, margin: str = "  ") -> list[str]:
        screen = self._screen
        sections = {
            "predicted": [self._label(result)],
            "rule": self._rule(result),
            "matches": filter(None, [name_matches(result.matches, screen)]),
            "context": self._context(result),
            "weights": self._weights(result),
            "features": [safe(" ".join(result.features))] if self._rules.feature_names else [],
            "morphemes": self._morphemes(result),
        }
        return [
            screen.hang(
                margin + screen.paint("" if row else title, "quiet", TITLE_WIDTH), line, margin
            )
            for title, lines in sections.items()
            for row, line in enumerate(lines)
        ]

    @cached_property
    def _source_lines(self) -> dict[str, list[str]]:
        return {file: plain_lines(text).split("\n") for file, text in self._rules.sources.items()}

    def _label(self, result: Result) -> str:
        paint = self._screen.paint
        if result.label is None:
            return paint("nothing: no rule matches", "quiet")
        if not result.probabilities:
            return paint(safe(result.label), "label")
        return GAP.join(
            f"{paint(safe(label), '' if rank else 'label')} {result.probabilities[label]:.2f}"
            for rank, label in enumerate(_likeliest(result))
        )

    def _rule(self, result: Result) -> Iterator[str]:
        if result.rule is None:
            return
        paint, span = self._screen.paint, self._rules.spans[result.index]
        place = f"{span.file}:{span.line}"
        at = "" if place.endswith(result.rule) else GAP + paint(safe(place), "quiet")
        yield paint(safe(result.rule), "rule") + at
        lines = self._source_lines.get(span.file, [])[span.line - 1 : span.end_line]
        yield from (safe(line.expandtabs(4).rstrip()) for line in lines[:MOST_SOURCE_LINES])
        if len(lines) > MOST_SOURCE_LINES:
            yield "…"

    def _context(self, result: Result) -> Iterator[str]:
        for offset, turn, matches in result.context:
            text = highlight(turn.text, matches, self._screen) or utterance(turn)
            yield f"{self._screen.paint(name_neighbour(offset) + ':', 'quiet')} {text}"

    def _weights(self, result: Result) -> Iterator[str]:
        """A row for each rule that matched and a column for each likely label, then the sums."""
        if not result.probabilities:
            return
        paint, labels = self._screen.paint, _likeliest(result)
        weights = [(rule, [of.get(label) for label in labels]) for rule, of in result.contributions]
        totals = [sum(row[column] or 0 for _, row in weights) for column in range(len(labels))]
        widths = [width_for([safe(label), "+00.00"]) for label in labels]

        def row(cells: list[str], name: str) -> str:
            padded = (paint(cell, "", width) for cell, width in zip(cells, widths, strict=True))
            return GAP.join([*padded, name]).rstrip()

        yield row(list(map(safe, labels)), "")
        for rule, values in sorted(weights, key=lambda weight: -abs(weight[1][0] or 0)):
            cells = ["" if value is None else f"{value:+.2f}" for value in values]
            yield row(cells, paint(safe(rule), "rule"))
        yield row([f"{total:+.2f}" for total in totals], paint("in all", "quiet"))

    def _morphemes(self, result: Result) -> Iterator[str]:
        """Each morpheme with the features derived from it, if any are, and its own tags."""
        paint = self._screen.paint
        morphemes = result.morphemes if result.turn.text else []
        derived = [self._derived(morpheme, result) for morpheme in morphemes]
        text_width = width_for(safe(morpheme.text) for morpheme in morphemes)
        for morpheme, features in zip(morphemes, derived, strict=True):
            cells = [paint(safe(morpheme.text), "", text_width)]
            if any(derived):
                cells.append(paint(features, "name", width_for(derived)))
            yield GAP.join([*cells, paint(safe(" ".join(_own(morpheme.features))), "quiet")])

    def _derived(self, morpheme: Position, result: Result) -> str:
        if not self._rules.feature_names:
            return ""
        starting = (p for p in result.positions if morpheme.start <= p.start < morpheme.end)
        return safe(" ".join(feature for position in starting for feature in position.features))


def _likeliest(result: Result) -> list[str]:
    return sorted(result.probabilities, key=result.probabilities.__getitem__, reverse=True)[
        :MOST_LABELS
    ]


def _own(tags: tuple[str, ...]) -> list[str]:
    """Without the tags that a longer one spells out, as 名詞-普通名詞 does 名詞 and 普通名詞."""
    return [
        tag
        for tag in tags
        if tag != "任意" and not any(tag != other and f"-{tag}-" in f"-{other}-" for other in tags)
    ]


class TraceView:
    def __init__(self, tracer: Tracer, columns: Columns, screen: Screen) -> None:
        self._tracer = tracer
        self._columns = columns
        self._screen = screen

    def header(self) -> bytes:
        return b""

    def format(self, batch: Batch, answers: list[Answer]) -> bytes:
        lines = []
        for cells, (result, why_not) in zip(self._columns.cells(batch), answers, strict=True):
            lines.append(self._screen.hang(cells, self._tracer.heading(result)))
            lines += self._tracer.details(result)
            lines += [*self._screen.indent(why_not.lines() if why_not else []), ""]
        return self._screen.encode(lines)


def print_trace(result: Result, rules: Rules) -> None:
    screen = Screen.of_stdout()
    tracer = Tracer(rules, screen)
    print(screen.hang("", tracer.heading(result)), *tracer.details(result), "", sep="\n")
