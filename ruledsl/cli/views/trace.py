"""Why an utterance got its label: the rule, its matches, and what the rules saw."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from ruledsl.batch.labeller import Answer
from ruledsl.cli.terminal import safe
from ruledsl.cli.views.columns import GAP, InputColumns, utterance, width_for
from ruledsl.cli.views.evidence import highlight, name_neighbour, name_slot, name_words
from ruledsl.cli.views.screen import Screen, split_indentation
from ruledsl.cli.views.wrapping import width_of
from ruledsl.corpus.batch import Batch
from ruledsl.runtime.result import Result
from ruledsl.runtime.rules import Rules
from ruledsl.syntax.spelling import plain_lines

Line = tuple[str, str]  # aligned cells, and a last one that may wrap

TITLE_WIDTH = 11
NARROW = 72  # cells; on a narrower screen, each title has a line of its own
MOST_SOURCE_LINES = 6
MOST_LABELS = 3  # of a weighted file, the likeliest first


class Tracer:
    def __init__(self, rules: Rules, screen: Screen) -> None:
        self._rules = rules
        self._screen = screen
        self._is_narrow = (screen.width or NARROW) < NARROW

    def heading(self, result: Result) -> str:
        if result.error or not result.turn.text:
            return utterance(result.turn) or self._screen.paint("(empty)", "quiet")
        return highlight(result.turn.text, [*result.matches, *result.slots], self._screen)

    def details(self, result: Result, margin: str = "  ") -> list[str]:
        screen, matched = self._screen, name_words({0: result.matches}, self._screen)
        sections: dict[str, Iterable[Line]] = {
            "predicted": [("", self._label(result))]
            if self._rules.names or not self._rules.annotations
            else [],
            "rule": self._rule(result),
            "matches": [("", matched)] if matched else [],
            "context": self._context(result),
            "weights": self._weights(result),
            "tags": self._annotations(result, "tag"),
            "topic": self._topic(result),
            "slots": self._slots(result),
            "features": self._features(result),
            "morphemes": self._morphemes(result),
        }
        shown = []
        for title, lines in sections.items():
            for row, (cells, rest) in enumerate(lines):
                if self._is_narrow and not row:
                    shown.append(margin + screen.paint(title, "quiet"))
                side = (
                    "  "
                    if self._is_narrow
                    else screen.paint("" if row else title, "quiet", TITLE_WIDTH)
                )
                hung = margin + " " * width_of(side)
                shown.append(
                    screen.hang(margin + side + cells, rest, hung, keep_words=True).rstrip()
                )
        return shown

    @cached_property
    def _source_lines(self) -> dict[str, list[str]]:
        return {file: plain_lines(text).split("\n") for file, text in self._rules.sources.items()}

    def _label(self, result: Result) -> str:
        paint = self._screen.paint
        if result.label is None:
            return paint("nothing: no rule matches", "quiet")
        if not (likeliest := _likeliest(result)):
            return paint(safe(result.label), "label")
        return GAP.join(
            f"{paint(safe(label), 'label' if label == result.label else '')} {probability:.2f}"
            for label, probability in likeliest.items()
        )

    def _rule(self, result: Result) -> Iterator[Line]:
        if result.rule is None:
            return
        paint, span = self._screen.paint, self._rules.spans[result.index]
        place = f"{span.file}:{span.line}"
        at = "" if place.endswith(result.rule) else GAP + paint(safe(place), "quiet")
        yield "", paint(safe(result.rule), "rule") + at
        lines = self._source_lines.get(span.file, [])[span.line - 1 : span.end_line]
        yield from (split_indentation(line.expandtabs(4)) for line in lines[:MOST_SOURCE_LINES])
        if len(lines) > MOST_SOURCE_LINES:
            yield "", "…"

    def _context(self, result: Result) -> Iterator[Line]:
        for offset, turn, matches in result.context:
            text = highlight(turn.text, matches, self._screen) or utterance(turn)
            yield name_neighbour(offset, self._screen), text

    def _weights(self, result: Result) -> Iterator[Line]:
        """A row for each rule that matched and a column for each likely label, then the sums."""
        if not (labels := list(_likeliest(result))) or not result.contributions:
            return
        paint = self._screen.paint
        widths = [width_for([safe(label), "+0.00"]) for label in labels]

        def row(cells: Iterable[str], *remarks: str) -> Line:
            padded = (paint(cell, "", width) for cell, width in zip(cells, widths, strict=True))
            return GAP.join([*padded, ""]), GAP.join(remarks)

        yield row(map(safe, labels))
        hits = list(zip(result.hits, result.contributions, strict=True))
        for index, (rule, weights) in sorted(hits, key=lambda hit: -hit[1][1].get(labels[0], 0)):
            cells = [f"{weights[label]:+.2f}" if label in weights else "" for label in labels]
            words = name_words(result.evidence(index), self._screen)
            yield row(cells, paint(safe(rule), "rule"), words)
        sums = (sum(weights.get(label, 0) for _, (_, weights) in hits) for label in labels)
        yield row((f"{total:+.2f}" for total in sums), paint("in all", "quiet"))

    def _annotations(self, result: Result, kind: str) -> Iterator[Line]:
        paint, rules = self._screen.paint, self._rules
        for number in result.annotations:
            each = rules.annotations[number - len(rules.names)]
            if each.kind == kind:
                words = name_words(result.evidence(number), self._screen)
                yield (
                    paint(safe(each.label), "label") + GAP,
                    paint(safe(each.name), "rule") + GAP + words,
                )

    def _topic(self, result: Result) -> Iterator[Line]:
        if result.topic is not None:
            yield "", f"{self._screen.paint(safe(result.topic), 'label')} names this segment"
        yield from self._annotations(result, "topic")

    def _slots(self, result: Result) -> Iterator[Line]:
        for slot, number in zip(result.slots, result.slot_statements, strict=True):
            rule = self._screen.paint(safe(self._rules.statement_names[number]), "rule")
            yield "", name_slot(slot, self._screen) + GAP + rule

    def _features(self, result: Result) -> Iterator[Line]:
        """Under `words`, the morphemes are the positions, and show their own."""
        if self._rules.feature_names:
            yield "", safe(" ".join(position.features[0] for position in result.positions))

    def _morphemes(self, result: Result) -> Iterator[Line]:
        """Each morpheme, the features that it gave or the classes that it starts, and its tags."""
        if result.turn.features is not None:
            return
        paint, morphemes, positions = self._screen.paint, result.morphemes, result.positions
        starting: defaultdict[int, list[str]] = defaultdict(list)
        for position in positions:
            starting[position.start] += position.features
        own = [morpheme.features if not self._rules.feature_names else () for morpheme in morphemes]
        names = [
            safe(" ".join(name for name in starting.pop(morpheme.start, []) if name not in tags))
            for morpheme, tags in zip(morphemes, own, strict=True)
        ]
        text_width = width_for(safe(morpheme.text) for morpheme in morphemes)
        # Derived features are few enough for a column. A word may start any number of classes.
        names_width = width_for(names) if self._rules.feature_names and not self._is_narrow else 0
        for morpheme, name in zip(morphemes, names, strict=True):
            text = paint(safe(morpheme.text), "", text_width) + GAP
            own_tags = (tag for tag in morpheme.features if tag != f'"{morpheme.text}"')
            tags, name = paint(safe(" ".join(own_tags)), "quiet"), paint(name, "name", names_width)
            yield (text + name + GAP, tags) if names_width else (text, tags + GAP + name)


def _likeliest(result: Result) -> dict[str, float]:
    return dict(sorted((result.probabilities or {}).items(), key=lambda p: -p[1])[:MOST_LABELS])


class TraceView:
    def __init__(self, tracer: Tracer, columns: InputColumns, screen: Screen) -> None:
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
