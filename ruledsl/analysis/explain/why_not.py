"""Why a rule did not fire. Each part of the rule is put to the matcher as a rule of its own."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import NamedTuple

from ruledsl.analysis.analysed_file import AnalysedFile, RulesName, analysed
from ruledsl.analysis.explain.literals import describe_literal, find_longer_words
from ruledsl.analysis.explain.word_lists import found_only_apart, or_hint, word_lists
from ruledsl.analysis.naming import listed, quoted, rule_name
from ruledsl.analysis.queries import own_literals, with_features
from ruledsl.core.diagnostics import Span, did_you_mean, fault
from ruledsl.core.dialogue import Scope, dialogue_table, scope_ranges
from ruledsl.core.turn import Turn
from ruledsl.features.tokens import encode
from ruledsl.ir import nodes as ir
from ruledsl.runtime.result import Result
from ruledsl.runtime.rules import Rules
from ruledsl.syntax import tree
from ruledsl.syntax.printer import format_node
from ruledsl.syntax.spelling import quote

MOST_LITERALS = 12


class Explanation(NamedTuple):
    fired: bool
    summary: str
    details: tuple[str, ...] = ()

    def lines(self) -> list[str]:
        return [self.summary, *(f"  {detail}" for detail in self.details)]


class WhyNot:
    """Explains one rule, given by its name, by FILE:LINE or by its line."""

    def __init__(self, rules: RulesName, rule: str | int) -> None:
        self.file = analysed(rules)
        self.number = rule if isinstance(rule, int) else _find_rule(self.file, rule)
        self.rule = self.file.resolved.rules[self.number]
        self.roots = with_features(self.file.resolved, self.rule)
        self._probes: dict[object, Rules] = {}

    def explain(self, turns: Sequence[Turn | str], row: int = 0) -> Explanation:
        """For one utterance of a dialogue."""
        return _BatchExplainer(self, turns, [0]).explain(row)

    def explain_all(
        self, turns: Sequence[Turn | str], starts: Sequence[int] | None = None
    ) -> list[Explanation]:
        """`starts` has each dialogue's first row. Without it, each utterance stands alone."""
        inquiry = _BatchExplainer(self, turns, range(len(turns)) if starts is None else starts)
        return [inquiry.explain(row) for row in range(len(turns))]

    def probe(self, condition: ir.Condition) -> Rules:
        """The file with this condition as its only rule."""
        key = tuple(each.items for each in condition.patterns), condition.clauses, condition.within
        if key not in self._probes:
            rule = ir.Rule(tree.Rule(None, tree.Condition(), "yes"), "probe", condition)
            self._probes[key] = Rules.from_resolved(replace(self.file.resolved, rules=[rule]))
        return self._probes[key]

    @cached_property
    def readings(self) -> list[str]:
        literals = list(own_literals(self.roots))
        readings = [describe_literal(text) for text in literals[:MOST_LITERALS]]
        if (more := len(literals) - MOST_LITERALS) > 0:
            readings.append(f"and {more:,} more literals")
        return readings


def _find_rule(file: AnalysedFile, wanted: str) -> int:
    names, rules = file.program.names, file.rules
    places = [(f"{rule.span.file}:{rule.span.line}", str(rule.span.line)) for rule in rules]
    for spellings in ([(name,) for name in names], places):
        for number, accepted in enumerate(spellings):
            if wanted in accepted:
                return number
    hint = did_you_mean(wanted, names)
    if labelled := [name for name, rule in zip(names, rules, strict=True) if rule.label == wanted]:
        hint = f"that is a label, given by {listed(labelled)}"
    hint = hint or "give a rule's name, or the line on which it starts"
    raise fault("unknown-rule", f"no rule is named {wanted}", Span(file.source.name), hint)


class _BatchExplainer:
    """One batch of utterances. A part of the rule is run on it when first asked about."""

    def __init__(self, why: WhyNot, turns: Sequence[Turn | str], starts: Sequence[int]) -> None:
        self._why = why
        self._turns = [Turn(turn) if isinstance(turn, str) else turn for turn in turns]
        self._starts = list(starts)
        self._results = why.file.program.results(self._turns, self._starts)
        self._answers: dict[Rules, list[Result]] = {}
        self._ranges = cache(partial(scope_ranges, dialogue_table(self._turns, self._starts)))

    def _ask(self, part: ir.Clause | ir.Sequence, row: int) -> Result | None:
        if isinstance(part, ir.Sequence):
            part = ir.Condition(part.syntax, (part,))
        elif not isinstance(part, ir.Condition):
            part = ir.Condition(part.syntax, (), (part,))
        if (probe := self._why.probe(part)) not in self._answers:
            self._answers[probe] = probe.results(self._turns, self._starts)
        answer = self._answers[probe][row]
        return answer if answer.label is not None else None

    def explain(self, row: int) -> Explanation:
        why, result = self._why, self._results[row]
        name = rule_name(why.rule.syntax)
        if why.number not in result.hits:
            first, *others = self._failures(why.rule.condition, row)
            details = [*(f"and {other}" for other in others), *self._notes(row), *why.readings]
            return Explanation(False, f"{name} does not match: {first}", tuple(details))
        if weights := ", ".join(f"{w.label} {w.value:+g}" for w in why.rule.syntax.weights):
            return Explanation(True, f"{name} matched, and added {weights}")
        if result.index == why.number:
            return Explanation(True, f"{name} fired")
        winner = why.file.rules[result.index]
        place = f" (line {winner.span.line})" if winner.name is not None else ""
        summary = f"{name} matches, but {rule_name(winner)}{place} comes first"
        return Explanation(False, f"{summary} and gives {result.label}")

    def _failures(self, condition: ir.Condition, row: int) -> Iterator[str]:
        for count in range(1, len(condition.patterns) + 1):
            body = replace(condition, patterns=condition.patterns[:count], clauses=())
            if not self._ask(body, row):
                yield self._failed_pattern(body, row)
                break
        for clause in condition.clauses:
            if not self._ask(clause, row):
                yield f"{format_node(clause.syntax)} fails{self._failed_clause(clause, row)}"

    def _failed_pattern(self, body: ir.Condition, row: int) -> str:
        """Why the last pattern fails, where those before it match."""
        *before, last = (format_node(pattern.syntax) for pattern in body.patterns)
        if not self._ask(body.patterns[-1], row):
            return f"{last} is not found{self._progress(body.patterns[-1], row)}"
        if self._ask(replace(body, within=None), row):
            return f"{last} is found after {' '.join(before)}, but not (within {body.within})"
        return f"{last} is found, but not after {' '.join(before)}"

    def _progress(self, pattern: ir.Sequence, row: int) -> str:
        assert isinstance(pattern.syntax, tree.Pattern)
        written, items = list(map(format_node, pattern.syntax.items)), pattern.items
        for count in range(len(written) - 1, 0, -1):
            *rest, last = items
            items = (*rest, last.item) if isinstance(last, ir.Lookaround) else tuple(rest)
            if found := self._ask(replace(pattern, items=items), row):
                got = " ".join(written[:count]) + _stretch(found)
                return f": it gets as far as {got}, and {written[count]} does not follow"
        return f": there is no {written[0]}" if written[1:] else ""

    def _failed_clause(self, clause: ir.Clause, row: int) -> str:
        speaker = self._turns[row].speaker
        match clause:
            case ir.Speaker() | ir.NewSpeaker() if speaker is None:
                return ": the speaker is not known"
            case ir.Speaker():
                return f": the speaker is {quote(speaker or '')}"
            case ir.Only():
                return ": the utterance has other words too"
            case ir.Condition():
                return f": {next(self._failures(clause, row))}"
            case ir.Not():
                return f": what it forbids is there{_stretch(self._ask(clause.condition, row))}"
            case ir.InScope():
                return self._failed_context(clause, row)
        return ""

    def _failed_context(self, clause: ir.InScope, row: int) -> str:
        side: Scope = "next" if clause.scope == "next" else "prev"
        neighbour, stop = (int(edges[row]) for edges in self._ranges(side))
        if neighbour >= stop:
            return f": the dialogue has no {'later' if side == 'next' else 'earlier'} utterance"
        if clause.scope == side:
            reason = next(self._failures(clause.condition, neighbour))
            return f" on {quoted(self._turns[neighbour])}: {reason}"
        if clause.scope == "prev-turn" and self._turns[row].speaker is None:
            return ": the speaker is not known"
        return ": none of those utterances matches"

    def _notes(self, row: int) -> Iterator[str]:
        turn, result = self._turns[row], self._results[row]
        if self._why.file.resolved.over_features:
            yield f"the features are {' '.join(map(str, result.features))}"
            return
        yield f"the words are {' | '.join(word.text for word in result.morphemes)}"
        roots, tokens = self._why.roots, encode([turn])
        for each in found_only_apart(list(word_lists(roots)), [turn], tokens, least=1):
            yield f"{format_node(each.syntax)} is a sequence: {or_hint(each.texts)}"
        for text, words in find_longer_words(roots, [turn], tokens).items():
            yield f"{quote(text)} does not match inside {listed(list(words), 'or')}"


def _stretch(result: Result | None) -> str:
    if result is None:
        return ""
    matches = [*result.matches, *(m for _, _, found in result.context for m in found)]
    text = " ".join(match.text for match in matches if match.text)
    return f" (「{text}」)" if text else ""
