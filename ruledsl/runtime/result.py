"""The answer for one utterance. All but the label and the rule is worked out on demand."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import repeat
from typing import Any

import numpy as np

from ruledsl.compiler import program as p
from ruledsl.core.arrays import Array
from ruledsl.core.turn import BOUNDARY, Turn
from ruledsl.runtime.explain import Chart, Match, Position
from ruledsl.runtime.kernels.evaluate import OPENS_DIALOGUE, WHO
from ruledsl.runtime.matcher import Decisions, Matcher, probabilities

CONTEXT_SHOWN = 20  # how far back `Result.context` looks

# A trace asks several things of one utterance, and of its neighbours.
_chart = lru_cache(maxsize=4)(Chart)


@dataclass
class Decided:
    """What the results of one batch share."""

    matcher: Matcher
    turns: Sequence[Turn | str]
    table: Array
    decisions: Decisions
    earlier_boundaries: int = 0  # of a dialogue that began before this batch

    @cached_property
    def boundaries(self) -> Array:
        labels = self.decisions.program.labels
        wanted = labels.index(BOUNDARY) if BOUNDARY in labels else len(labels)
        found: Array = (self.decisions.label == wanted) & (self.table[:, OPENS_DIALOGUE] == 0)
        return found

    @cached_property
    def segments(self) -> Array:
        so_far = np.cumsum(self.boundaries)
        before_dialogue = np.maximum.accumulate(so_far * self.table[:, OPENS_DIALOGUE])
        numbers: Array = so_far - before_dialogue + self.earlier_boundaries + 1
        return numbers

    def result(self, row: int) -> Result:
        label = self.matcher.label_or_none[self.decisions.label.item(row)]
        return Result(label, self.matcher.name_or_none[self.decisions.rule.item(row)], self, row)

    def results(self, start: int = 0, stop: int | None = None) -> list[Result]:
        labels, names = self.matcher.label_or_none, self.matcher.name_or_none
        rows = range(len(self.turns))[start:stop]
        label = map(labels.__getitem__, self.decisions.label[start:stop].tolist())
        rule = map(names.__getitem__, self.decisions.rule[start:stop].tolist())
        return list(map(Result, label, rule, repeat(self), rows))

    def turn(self, row: int) -> Turn:
        turn = self.turns[row]
        return Turn(turn) if isinstance(turn, str) else turn

    def chart(self, row: int) -> Chart:
        return _chart(self.matcher.explainer, self.turn(row))

    def evidence(self, plan: Any, row: int, subject: int) -> Iterator[tuple[int, list[Match]]]:
        """The matches of a condition that holds at `row`, with the rows that they are in."""
        within, patterns, clauses = plan
        yield row, self.chart(row).matches(patterns, within) if patterns else []
        for scope, reach, fact, inner in clauses:
            for other in self._rows_in(scope, reach, row, subject - CONTEXT_SHOWN):
                if scope == p.HERE or fact in self.decisions.facts.row(other):
                    yield from self.evidence(inner, other, subject)
                    break

    def _rows_in(self, scope: int, reach: int, row: int, earliest: int) -> Iterator[int]:
        """Nearest first."""
        if scope in (p.HERE, p.NEXT):
            yield row + (scope == p.NEXT)
            return
        table, other = self.table, row
        reach = {p.PREV: 1, p.TURN: p.UNBOUNDED}.get(scope, reach)
        changes = 0
        while other > max(row - reach, earliest) and not table[other, OPENS_DIALOGUE]:
            other -= 1
            changes += table[other, WHO] != table[other + 1, WHO]
            if scope != p.TURN or changes == 1:
                yield other


class Result:
    """`label` and `rule` are None where no rule matches."""

    __slots__ = ("_decided", "_row", "label", "rule")

    def __init__(self, label: str | None, rule: str | None, decided: Decided, row: int) -> None:
        self.label = label
        self.rule = rule
        self._decided = decided
        self._row = row

    def __repr__(self) -> str:
        return f"{type(self).__name__}(label={self.label!r}, rule={self.rule!r})"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Result):
            return NotImplemented
        return (self.label, self.rule, self.turn) == (other.label, other.rule, other.turn)

    def __hash__(self) -> int:
        return hash((self.label, self.rule, self.turn))

    @property
    def turn(self) -> Turn:
        return self._decided.turn(self._row)

    @property
    def index(self) -> int:
        """The rule's place in its file, from 0; -1 for none."""
        return -1 if self.rule is None else int(self._decided.decisions.rule[self._row])

    @property
    def opens_dialogue(self) -> bool:
        return bool(self._decided.table.item(self._row, OPENS_DIALOGUE))

    @property
    def boundary(self) -> bool:
        """Whether a segment starts here. Never on a dialogue's first utterance."""
        return bool(self._decided.boundaries[self._row])

    @property
    def segment(self) -> int:
        """Counts from 1 in each dialogue."""
        return int(self._decided.segments[self._row])

    def evidence(self, index: int | None = None) -> dict[int, list[Match]]:
        """The matches of the rule, or of another that matches, by distance in utterances."""
        index = self.index if index is None else index
        found: dict[int, list[Match]] = {}
        if index in self._decided.decisions.hits.row(self._row):
            plan = self._decided.decisions.program.plans[index]
            for row, matches in self._decided.evidence(plan, self._row, self._row):
                found[row - self._row] = [*dict.fromkeys(found.get(row - self._row, []) + matches)]
        return found

    @property
    def matches(self) -> list[Match]:
        """The stretch of each item of the rule's patterns, then of its `also` clauses."""
        return self.evidence().get(0, [])

    @property
    def context(self) -> list[tuple[int, Turn, list[Match]]]:
        """The other utterances that the rule rests on, with their distances and matches."""
        return [
            (distance, self._decided.turn(self._row + distance), matches)
            for distance, matches in sorted(self.evidence().items())
            if distance
        ]

    @property
    def morphemes(self) -> list[Position]:
        return self._decided.chart(self._row).morphemes

    @property
    def positions(self) -> list[Position]:
        return self._decided.chart(self._row).positions

    @property
    def features(self) -> list[str] | list[list[str]]:
        """The list that the rules saw. Under `words`, each position is a list itself."""
        if self._decided.decisions.program.features:
            return [position.features[0] for position in self.positions]
        return [list(position.features) for position in self.positions]

    @property
    def hits(self) -> list[int]:
        """The index of every rule that matches, in the file's order."""
        return sorted(self._decided.decisions.hits.row(self._row).tolist())

    @property
    def probabilities(self) -> dict[str, float] | None:
        """None for a first-match file."""
        decisions = self._decided.decisions
        if not decisions.program.weighted:
            return None
        (row,) = probabilities(decisions.program, decisions.hits.rows(self._row, self._row + 1))
        return dict(zip(decisions.program.labels, row.tolist(), strict=True))

    @property
    def contributions(self) -> list[tuple[str, dict[str, float]]]:
        """The name and weights of each of `hits`, in a weighted file."""
        program = self._decided.decisions.program
        offsets, labels, values = program.weights
        return [
            (
                program.rule_names[rule],
                {
                    program.labels[labels[index]]: round(float(values[index]) * p.WEIGHT_UNIT, 9)
                    for index in range(offsets[rule], offsets[rule + 1])
                },
            )
            for rule in (self.hits if program.weighted else [])
        ]
