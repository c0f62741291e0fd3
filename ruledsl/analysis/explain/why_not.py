"""Why a rule did not fire, or an utterance did not get a tag, a topic or a slot."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from ruledsl.analysis.analysed_file import AnalysedFile, RulesName, analysed
from ruledsl.analysis.explain.failures import FailureFinder, Probes
from ruledsl.analysis.explain.literals import (
    describe_literal,
    find_longer_words,
    find_potential_verbs,
)
from ruledsl.analysis.explain.word_lists import found_only_apart, or_hint, word_lists
from ruledsl.analysis.naming import listed, shown_slot
from ruledsl.analysis.queries import own_literals, with_features
from ruledsl.core.diagnostics import Span, did_you_mean, fault
from ruledsl.core.turn import Turn
from ruledsl.features.tokens import encode
from ruledsl.ir import nodes as ir
from ruledsl.runtime.result import Result
from ruledsl.syntax.printer import format_node
from ruledsl.syntax.spelling import quote

MOST_LITERALS = 12  # whose reading is shown


class Explanation(NamedTuple):
    fired: bool
    summary: str
    details: tuple[str, ...] = ()

    def lines(self) -> list[str]:
        return [self.summary, *(f"  {detail}" for detail in self.details)]


class WhyNot:
    """Explains a statement given by name, FILE:LINE or line, or those of a tag, topic or slot."""

    def __init__(self, rules: RulesName, rule: str | int) -> None:
        self._file = file = analysed(rules)
        self._wanted = rule
        self._numbers = [rule] if isinstance(rule, int) else _find_statements(file, rule)
        statements = (file.statements[number] for number in self._numbers)
        self._roots = [root for each in statements for root in with_features(file.resolved, each)]
        self._probes = Probes(file.resolved)

    def explain(self, turns: Sequence[Turn | str], row: int = 0) -> Explanation:
        """For one utterance of a dialogue."""
        return self._explain_rows(turns, [0], [row])[0]

    def explain_all(
        self, turns: Sequence[Turn | str], starts: Sequence[int] | None = None
    ) -> list[Explanation]:
        """`starts` has each dialogue's first row. Without it, each utterance stands alone."""
        rows = range(len(turns))
        return self._explain_rows(turns, rows if starts is None else starts, rows)

    def _explain_rows(
        self, turns: Sequence[Turn | str], starts: Sequence[int], rows: Sequence[int]
    ) -> list[Explanation]:
        results = self._file.program.results(turns, starts, tolerant=True)
        finder = FailureFinder(self._probes, [result.turn for result in results], starts)
        return [self._explain(finder, results[row], row) for row in rows]

    def _explain(self, finder: FailureFinder, result: Result, row: int) -> Explanation:
        holding = [n for n in self._numbers if n in (*result.hits, *result.annotations)]
        each = [self._outcome(n, finder, result, row) for n in holding]
        each.sort(key=lambda outcome: not outcome.fired)
        if each:
            lines = [line for outcome in each for line in (outcome.summary, *outcome.details)]
            return Explanation(each[0].fired, lines[0], tuple(lines[1:]))
        lines = [f"no statement gives {self._wanted}"] if self._numbers[1:] else []
        for number in self._numbers:
            first, *others = finder.failures(self._file.statements[number].condition, row)
            lines.append(f"{self._file.name_of(number)} does not match: {first}")
            lines += [f"and {other}" for other in others]
        notes = [] if result.error else [*self._notes(result), *self._readings]
        return Explanation(False, lines[0], (*lines[1:], *notes))

    def _outcome(self, number: int, finder: FailureFinder, result: Result, row: int) -> Explanation:
        """Of a statement that holds."""
        file, statement = self._file, self._file.statements[number]
        name = file.name_of(number)
        if isinstance(statement, ir.Annotation):
            if statement.kind == "slot":
                return self._slot_outcome(number, result, finder.result(statement, row))
            if statement.kind == "tag" or result.topic == statement.label:
                return Explanation(True, f"{name} matches")
            reason = "already under way" if self._continues(result) else "written first"
            return Explanation(
                False, f"{name} matches, but so does {result.topic}, which is {reason}"
            )
        if weights := ", ".join(f"{w.label} {w.value:+g}" for w in statement.syntax.weights):
            return Explanation(True, f"{name} matched, and added {weights}")
        if result.index == number:
            return Explanation(True, f"{name} fired")
        winner = file.rules[result.index]
        is_located = winner.name is None or winner.span.file != file.source.name
        place = "" if is_located else f" (line {winner.span.line})"
        summary = f"{name} matches, but {file.name_of(result.index)}{place} comes first"
        return Explanation(False, f"{summary} and gives {result.label}")

    def _continues(self, result: Result) -> bool:
        """Whether the topic won only by being the segment's."""
        topics, own = self._file.program.topics, self._file.statements[self._numbers[0]]
        return topics.index(str(result.topic)) > topics.index(str(own.syntax.label))

    def _slot_outcome(self, number: int, result: Result, alone: Result) -> Explanation:
        """`alone` is the result of a file with no other slot."""
        name, found = (
            self._file.name_of(number),
            [*zip(result.slots, result.slot_statements, strict=True)],
        )
        own = [
            shown_slot(slot.text, slot.value) for slot, statement in found if statement == number
        ]
        losses = []
        for lost in alone.slots:
            overlapping = [(s, n) for s, n in found if s.start < lost.end and lost.start < s.end]
            if overlapping and all(statement != number for _, statement in overlapping):
                winner, statement = max(overlapping, key=lambda each: len(each[0].text))
                is_tie = len(winner.text) <= len(lost.text) and statement < number
                reason = "as long and written first" if is_tie else "longer"
                losses.append(
                    f"「{lost.text}」 overlaps 「{winner.text}」 of "
                    f"{self._file.name_of(statement)}, which is {reason}"
                )
        if own:
            return Explanation(True, f"{name} found {listed(own)}", tuple(losses))
        first, *others = losses or ["other slots take every stretch"]
        return Explanation(False, f"{name} matches, but {first}", tuple(others))

    def _notes(self, result: Result) -> Iterator[str]:
        if self._file.resolved.over_features:
            yield f"the features are {' '.join(map(str, result.features))}"
            return
        yield f"the words are {' | '.join(word.text for word in result.morphemes)}"
        turns, tokens = [result.turn], encode([result.turn])
        for each in found_only_apart(list(word_lists(self._roots)), turns, tokens, least=1):
            yield f"{format_node(each.syntax)} is a sequence: {or_hint(each.texts)}"
        for text, words in find_longer_words(self._roots, turns, tokens).items():
            yield f"{quote(text)} does not match inside {listed(list(words), 'or')}"
        for text, verb in find_potential_verbs(own_literals(self._roots), result.turn.text):
            yield f"{quote(text)} does not match the potential verb {verb}: list {quote(verb)} too"

    @cached_property
    def _readings(self) -> list[str]:
        literals = list(own_literals(self._roots))
        readings = [describe_literal(text) for text in literals[:MOST_LITERALS]]
        if (more := len(literals) - MOST_LITERALS) > 0:
            readings.append(f"and {more:,} more literals")
        return readings


def _find_statements(file: AnalysedFile, wanted: str) -> list[int]:
    names, spans = file.program.statement_names, file.program.spans
    places = [f"{span.file}:{span.line}" for span in spans]
    for spellings, sought in (
        (names, wanted),
        (places, wanted),
        (places, f"{file.source.name}:{wanted}"),
    ):
        if sought in spellings:
            return [spellings.index(sought)]
    giving = [n for n, each in enumerate(file.statements) if each.syntax.label == wanted]
    if annotations := [number for number in giving if number >= len(file.rules)]:
        return annotations
    hint = did_you_mean(wanted, [*names, *(each.label for each in file.resolved.annotations)])
    if giving:
        hint = f"that is a label, given by {listed([names[number] for number in giving])}"
    hint = hint or "give the name of a rule, tag, topic or slot, or the line on which it starts"
    raise fault("unknown-rule", f"no rule is named {wanted}", Span(file.source.name), hint)
