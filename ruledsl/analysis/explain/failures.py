"""Which part of a condition fails. Each part is put to the matcher as a rule of its own."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial

from ruledsl.analysis.naming import SHOWN, listed, quoted, rule_name
from ruledsl.core.dialogue import Scope, dialogue_table, scope_ranges
from ruledsl.core.turn import Turn
from ruledsl.ir import nodes as ir
from ruledsl.ir.resolver import ResolvedFile
from ruledsl.runtime.result import Result
from ruledsl.runtime.rules import Rules
from ruledsl.syntax import tree
from ruledsl.syntax.printer import format_node
from ruledsl.syntax.spelling import quote

Part = ir.Clause | ir.Sequence | ir.Annotation
MOST_TAGS_DEEP = 3  # of tags that name tags; more explains more, in a longer line


class Probes:
    """Programs that have one part of a file as their only statement."""

    def __init__(self, file: ResolvedFile) -> None:
        self._file = replace(file, rules=[], annotations=[])
        self._compiled: dict[object, Rules] = {}

    def of(self, part: Part) -> Rules:
        if isinstance(part, ir.Annotation):
            return self._compile(part, replace(self._file, annotations=[part]))
        if isinstance(part, ir.Sequence):
            part = ir.Condition(part.syntax, (part,))
        elif not isinstance(part, ir.Condition):
            part = ir.Condition(part.syntax, (), (part,))
        key = tuple(each.items for each in part.patterns), part.clauses, part.within
        rule = ir.Rule(tree.Rule(None, tree.Condition(), "yes"), "probe", part)
        return self._compile(key, replace(self._file, rules=[rule]))

    def _compile(self, key: object, file: ResolvedFile) -> Rules:
        if key not in self._compiled:
            self._compiled[key] = Rules.from_resolved(file)
        return self._compiled[key]


class FailureFinder:
    """For one batch of utterances. A part is run on it when first asked about."""

    def __init__(self, probes: Probes, turns: Sequence[Turn], starts: Sequence[int]) -> None:
        self._probes, self._turns = probes, turns
        self._results = cache(lambda probe: probe.results(turns, starts, tolerant=True))
        self._ranges = cache(partial(scope_ranges, dialogue_table(turns, starts)))

    def result(self, part: Part, row: int) -> Result:
        found: Result = self._results(self._probes.of(part))[row]
        return found

    def _ask(self, part: Part, row: int) -> Result | None:
        answer = self.result(part, row)
        return answer if answer.label is not None else None

    def failures(self, condition: ir.Condition, row: int, depth: int = 0) -> Iterator[str]:
        """At least one, for a condition that is false."""
        if error := self._turns[row].error:
            yield f"the row could not be read: {error}"
            return
        for count in range(1, len(condition.patterns) + 1):
            body = replace(condition, patterns=condition.patterns[:count], clauses=())
            if not self._ask(body, row):
                is_list = isinstance(condition.syntax, tree.Annotation)
                yield self._failed_items(body, row) if is_list else self._failed_pattern(body, row)
                break
        for clause in condition.clauses:
            if not self._ask(clause, row):
                yield f"{format_node(clause.syntax)} fails{self._failed_clause(clause, row, depth)}"

    def _failed_items(self, body: ir.Condition, row: int) -> str:
        """For the items of a tag, topic or slot, of which any one would do."""
        (choice,) = body.patterns[0].items
        assert isinstance(choice, ir.AnyOf)
        texts = [format_node(item.syntax) for item in choice.items]
        sequences = [each for each in choice.items if isinstance(each, ir.Sequence)][:SHOWN]
        if not texts[1:]:
            return (
                f"{texts[0]} is not found{self._progress(sequences[0], row) if sequences else ''}"
            )
        partial_matches = (
            f"; for {format_node(each.syntax)}{self._progress(each, row)}" for each in sequences
        )
        return f"none of {listed(texts)} is found{''.join(partial_matches)}"

    def _failed_pattern(self, body: ir.Condition, row: int) -> str:
        """Why the last pattern fails, where those before it match."""
        *before, last = (format_node(pattern.syntax) for pattern in body.patterns)
        if not self._ask(body.patterns[-1], row):
            return f"{last} is not found{self._progress(body.patterns[-1], row)}"
        if self._ask(replace(body, within=None), row):
            return f"{last} is found after {' '.join(before)}, but not (within {body.within})"
        return f"{last} is found, but not after {' '.join(before)}"

    def _progress(self, pattern: ir.Sequence, row: int) -> str:
        """The longest start of the sequence that matches, and what is wrong with the rest."""
        items = pattern.items
        while True:
            *rest, last = items
            items = (
                (*rest, last.item) if isinstance(last, ir.Lookaround | ir.Optional) else (*rest,)
            )
            wanted = format_node(last.syntax)
            if not items:
                return f": there is no {wanted}" if pattern.items != (last,) else ""
            if found := self._ask(replace(pattern, items=items), row):
                got = " ".join(map(_written, items)) + _stretch(found)
                if isinstance(last, ir.Lookaround) and last.behind:
                    return f": there is {got}, but {wanted} does not hold there"
                return f": it gets as far as {got}, and {wanted} does not follow"

    def _failed_clause(self, clause: ir.Clause, row: int, depth: int) -> str:
        turn = self._turns[row]
        match clause:
            case ir.Speaker() | ir.NewSpeaker() if turn.speaker is None:
                return ": the speaker is not known"
            case ir.Speaker():
                return f": the speaker is {quote(turn.speaker or '')}"
            case ir.Field() if clause.column in dict(turn.fields):
                return f": the value is {quote(dict(turn.fields)[clause.column])}"
            case ir.Field():
                return ": the row has no such field"
            case ir.Only():
                return ": the utterance has other words too"
            case ir.Condition():
                return f": {next(self.failures(clause, row, depth))}"
            case ir.Not():
                return f": what it forbids is there{_stretch(self._ask(clause.condition, row))}"
            case ir.InScope():
                return self._failed_context(clause, row, depth)
            case ir.Tagged(statements=(tag,)) if depth < MOST_TAGS_DEEP:
                reason = next(self.failures(tag.condition, row, depth + 1))
                return f": in {rule_name(tag.syntax, clause.syntax.span.file)}, {reason}"
            case ir.Tagged():
                return ": the utterance has no such tag"
        return ""

    def _failed_context(self, clause: ir.InScope, row: int, depth: int) -> str:
        side: Scope = "next" if clause.scope in ("next", "later") else "prev"
        neighbour, stop = (int(edges[row]) for edges in self._ranges(side))
        if neighbour >= stop:
            return f": the dialogue has no {'later' if side == 'next' else 'earlier'} utterance"
        if clause.scope == side:
            reason = next(self.failures(clause.condition, neighbour, depth))
            return f" on {quoted(self._turns[neighbour])}: {reason}"
        if clause.scope == "prev-turn" and self._turns[row].speaker is None:
            return ": the speaker is not known"
        return ": none of those utterances matches"


def _written(step: ir.Item) -> str:
    """An item of a sequence, with the lookarounds and optional items beside it."""
    if not isinstance(step, ir.Lookaround | ir.Optional):
        return format_node(step.syntax)
    parts = [_written(step.item), format_node(step.syntax)]
    leads = step.behind if isinstance(step, ir.Lookaround) else step.leading
    return " ".join(parts[::-1] if leads else parts)


def _stretch(result: Result | None) -> str:
    if result is None:
        return ""
    matches = [*result.matches, *(m for _, _, found in result.context for m in found)]
    text = " ".join(match.text for match in matches if match.text)
    return f" (「{text}」)" if text else ""
