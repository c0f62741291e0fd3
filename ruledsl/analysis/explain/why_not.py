"""Why a rule did not fire. Each part of the rule is put to the matcher as a rule of its own."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from ruledsl.analysis.analysed_file import AnalysedFile, RulesName
from ruledsl.analysis.explain.literals import describe_literal, find_longer_words, own_literals
from ruledsl.analysis.naming import listed, quoted, rule_name
from ruledsl.core.diagnostics import Span, did_you_mean, fault
from ruledsl.core.turn import Turn
from ruledsl.features.tokens import encode
from ruledsl.runtime.result import Result
from ruledsl.runtime.rules import Rules
from ruledsl.syntax.printer import format_node
from ruledsl.syntax.spelling import quote
from ruledsl.syntax.tree import Clause, Condition, NewSpeaker, Only, Pattern, Rule, Scoped, Speaker

MOST_LITERALS = 12


class Explanation(NamedTuple):
    fired: bool
    summary: str
    details: tuple[str, ...] = ()

    def lines(self) -> list[str]:
        return [self.summary, *(f"  {detail}" for detail in self.details)]


class WhyNot:
    """Explains one rule, given by its name, by FILE:LINE or by its line."""

    def __init__(self, rules: RulesName | AnalysedFile, rule: str | int) -> None:
        self.version = rules if isinstance(rules, AnalysedFile) else AnalysedFile(rules)
        self.number = rule if isinstance(rule, int) else _find_rule(self.version, rule)
        self.rule = self.version.rules[self.number]
        self._probes: dict[Condition, Rules] = {}

    def explain(self, turns: Sequence[Turn | str], row: int = 0) -> Explanation:
        """For one utterance of a dialogue."""
        return _Inquiry(self, turns, [0]).explain(row)

    def explain_all(
        self, turns: Sequence[Turn | str], starts: Sequence[int] | None = None
    ) -> list[Explanation]:
        """`starts` has each dialogue's first row. Without it, each utterance stands alone."""
        inquiry = _Inquiry(self, turns, range(len(turns)) if starts is None else starts)
        return [inquiry.explain(row) for row in range(len(turns))]

    def probe(self, condition: Condition) -> Rules:
        if condition not in self._probes:
            self._probes[condition] = self.version.with_only(Rule(None, condition, "yes"))
        return self._probes[condition]

    @cached_property
    def literals(self) -> list[str]:
        return list(own_literals(self.version.linked, [self.rule.condition]))

    @cached_property
    def readings(self) -> list[str]:
        readings = [describe_literal(text) for text in self.literals[:MOST_LITERALS]]
        if (more := len(self.literals) - MOST_LITERALS) > 0:
            readings.append(f"and {more:,} more literals")
        return readings


def _find_rule(version: AnalysedFile, wanted: str) -> int:
    names, rules = version.program.names, version.rules
    places = [(f"{rule.span.file}:{rule.span.line}", str(rule.span.line)) for rule in rules]
    for spellings in ([(name,) for name in names], places):
        for number, accepted in enumerate(spellings):
            if wanted in accepted:
                return number
    hint = did_you_mean(wanted, names)
    if labelled := [name for name, rule in zip(names, rules, strict=True) if rule.label == wanted]:
        hint = f"that is a label, given by {listed(labelled)}"
    hint = hint or "give a rule's name, or the line on which it starts"
    raise fault("unknown-rule", f"no rule is named {wanted}", Span(version.source.name), hint)


class _Inquiry:
    """One batch of utterances. A part of the rule is run on it when first asked about."""

    def __init__(self, why: WhyNot, turns: Sequence[Turn | str], starts: Sequence[int]) -> None:
        self._why = why
        self._turns = [Turn(turn) if isinstance(turn, str) else turn for turn in turns]
        self._starts = list(starts)
        self._results = why.version.program.results(self._turns, self._starts)
        self._answers: dict[Condition, list[Result]] = {}

    def _ask(self, condition: Condition, row: int) -> Result | None:
        if condition not in self._answers:
            self._answers[condition] = self._why.probe(condition).results(self._turns, self._starts)
        answer = self._answers[condition][row]
        return answer if answer.label is not None else None

    def explain(self, row: int) -> Explanation:
        why, result = self._why, self._results[row]
        name = rule_name(why.rule)
        if why.version.program.weighted and self._ask(why.rule.condition, row):
            weights = ", ".join(f"{w.label} {w.value:+g}" for w in why.rule.weights)
            return Explanation(True, f"{name} matched, and added {weights}")
        if result.index == why.number:
            return Explanation(True, f"{name} fired")
        if self._ask(why.rule.condition, row):
            winner = why.version.rules[result.index]
            place = f" (line {winner.span.line})" if winner.name is not None else ""
            summary = f"{name} matches, but {rule_name(winner)}{place} comes first"
            return Explanation(False, f"{summary} and gives {result.label}")
        first, *others = self._failures(why.rule.condition, row)
        details = [*(f"and {other}" for other in others), *self._notes(row), *why.readings]
        return Explanation(False, f"{name} does not match: {first}", tuple(details))

    def _failures(self, condition: Condition, row: int) -> Iterator[str]:
        body = replace(condition, clauses=())
        if body.patterns and not self._ask(body, row):
            yield self._failed_pattern(body, row)
        for clause in condition.clauses:
            if not self._ask(Condition((), (clause,)), row):
                yield f"{format_node(clause)} fails{self._failed_clause(clause, row)}"

    def _failed_pattern(self, body: Condition, row: int) -> str:
        patterns = body.patterns
        count = next(
            count
            for count in range(1, len(patterns) + 1)
            if not self._ask(replace(body, patterns=patterns[:count]), row)
        )
        pattern, text = patterns[count - 1], format_node(patterns[count - 1])
        if not self._ask(Condition((pattern,)), row):
            return f"{text} is not found{self._progress(pattern, row)}"
        before = " ".join(map(format_node, patterns[: count - 1]))
        if self._ask(Condition(patterns[:count]), row):
            return f"{text} is found after {before}, but not (within {body.within})"
        return f"{text} is found, but not after {before}"

    def _progress(self, pattern: Pattern, row: int) -> str:
        for count in range(len(pattern.items) - 1, 0, -1):
            if found := self._ask(Condition((Pattern(pattern.items[:count]),)), row):
                got = " ".join(map(format_node, pattern.items[:count]))
                wanted = format_node(pattern.items[count])
                return f": it gets as far as {got}{_stretch(found)}, and {wanted} does not follow"
        return f": there is no {format_node(pattern.items[0])}" if pattern.items[1:] else ""

    def _failed_clause(self, clause: Clause, row: int) -> str:
        dialogue = bisect_right(self._starts, row)
        rows = range(
            self._starts[dialogue - 1],
            [*self._starts[dialogue : dialogue + 1], len(self._turns)][0],
        )
        speaker = self._turns[row].speaker
        if isinstance(clause, Speaker | NewSpeaker) and speaker is None:
            return ": the speaker is not known"
        if isinstance(clause, Speaker):
            return f": the speaker is {quote(speaker or '')}"
        if isinstance(clause, Only):
            return ": the utterance has other words too"
        if not isinstance(clause, Scoped):
            return ""
        if clause.kind == "also":
            return f": {next(self._failures(clause.condition, row))}"
        if clause.kind == "not":
            found = self._ask(clause.condition, row)
            return f": what it forbids is there{_stretch(found) if found else ''}"
        other = row + 1 if clause.kind == "next" else row - 1
        if other not in rows:
            return f": the dialogue has no {'later' if other > row else 'earlier'} utterance"
        if clause.kind in ("prev", "next"):
            return (
                f" on {quoted(self._turns[other])}: {next(self._failures(clause.condition, other))}"
            )
        if clause.kind == "prev-turn" and speaker is None:
            return ": the speaker is not known"
        return ": none of those utterances matches"

    def _notes(self, row: int) -> Iterator[str]:
        turn, result = self._turns[row], self._results[row]
        if self._why.version.meaning.of_features:
            yield f"the features are {' '.join(map(str, result.features))}"
            return
        yield f"the words are {' | '.join(word.text for word in result.morphemes)}"
        for text, words in find_longer_words(self._why.literals, [turn], encode([turn])).items():
            yield f"{quote(text)} does not match inside {listed(list(words), 'or')}"


def _stretch(result: Result) -> str:
    matches = [*result.matches, *(m for _, _, found in result.context for m in found)]
    text = " ".join(match.text for match in matches if match.text)
    return f" (「{text}」)" if text else ""
