"""The answer for one utterance. All but the label and the rule is worked out on demand."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import repeat

import numpy as np

from ruledsl.compiler import program as p
from ruledsl.core.arrays import Array
from ruledsl.core.dialogue import HERE, OPENS_DIALOGUE, rows_in_scope
from ruledsl.core.turn import BOUNDARY, Turn
from ruledsl.runtime.explain import Chart, Match, Part, Position
from ruledsl.runtime.matcher import Decisions, Matcher, probabilities

CONTEXT_SHOWN = 20  # how far back `Result.context` looks

# A trace asks several things of one utterance, and of its neighbours.
_chart = lru_cache(maxsize=4)(Chart)


@dataclass
class DecidedBatch:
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

    def holding(self, plan: p.Plan, row: int, earliest: int) -> Iterator[tuple[int, p.Plan]]:
        """A plan that holds at `row`, then its clauses' plans, each with the nearest row for it."""
        yield row, plan
        for scope, reach, fact, inner in plan.clauses:
            first, stop = map(int, rows_in_scope(self.table, row, scope, reach))
            rows = range(max(first, earliest), stop)
            for other in rows if first > row else reversed(rows):
                if scope == HERE or fact in self.decisions.facts.row(other):
                    yield from self.holding(inner, other, earliest)
                    break


class Result:
    """`label` and `rule` are None where no rule matches."""

    __slots__ = ("_batch", "_row", "label", "rule")

    def __init__(self, label: str | None, rule: str | None, batch: DecidedBatch, row: int) -> None:
        self.label = label
        self.rule = rule
        self._batch = batch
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
        return self._batch.turn(self._row)

    @property
    def index(self) -> int:
        """The rule's place in its file, from 0; -1 for none."""
        return -1 if self.rule is None else int(self._batch.decisions.rule[self._row])

    @property
    def opens_dialogue(self) -> bool:
        return bool(self._batch.table.item(self._row, OPENS_DIALOGUE))

    @property
    def boundary(self) -> bool:
        """Whether a segment starts here. Never on a dialogue's first utterance."""
        return bool(self._batch.boundaries[self._row])

    @property
    def segment(self) -> int:
        """Counts from 1 in each dialogue."""
        return int(self._batch.segments[self._row])

    def evidence(self, index: int | None = None) -> dict[int, list[Match]]:
        """The matches of the rule, or of another that matches, by distance in utterances."""
        found: dict[int, list[Match]] = {}
        for row, plan in self._plans(self.index if index is None else index):
            matches = self._batch.chart(row).matches(plan) if plan.steps else []
            found[row - self._row] = [*dict.fromkeys(found.get(row - self._row, []) + matches)]
        return found

    def _plans(self, index: int) -> Iterator[tuple[int, p.Plan]]:
        decisions = self._batch.decisions
        if index in decisions.hits.row(self._row):
            plan = decisions.program.plans[index]
            yield from self._batch.holding(plan, self._row, self._row - CONTEXT_SHOWN)

    @property
    def parts(self) -> list[Part]:
        """The classes and features that took part in `matches`, each with those inside it."""
        plans = [plan for row, plan in self._plans(self.index) if row == self._row]
        return [part for plan in plans for part in self._batch.chart(self._row).parts(plan)]

    @property
    def matches(self) -> list[Match]:
        """The stretch of each item of the rule's patterns, then of its `also` clauses."""
        return self.evidence().get(0, [])

    @property
    def context(self) -> list[tuple[int, Turn, list[Match]]]:
        """The other utterances that the rule rests on, with their distances and matches."""
        return [
            (distance, self._batch.turn(self._row + distance), matches)
            for distance, matches in sorted(self.evidence().items())
            if distance
        ]

    @property
    def morphemes(self) -> list[Position]:
        return self._batch.chart(self._row).morphemes

    @property
    def positions(self) -> list[Position]:
        return self._batch.chart(self._row).positions

    @property
    def features(self) -> list[str] | list[list[str]]:
        """The list that the rules saw. Under `words`, each position is a list itself."""
        if self._batch.decisions.program.features:
            return [position.features[0] for position in self.positions]
        return [list(position.features) for position in self.positions]

    @property
    def hits(self) -> list[int]:
        """The index of every rule that matches, in the file's order."""
        return sorted(self._batch.decisions.hits.row(self._row).tolist())

    @property
    def probabilities(self) -> dict[str, float] | None:
        """None for a first-match file."""
        decisions = self._batch.decisions
        if not decisions.program.weighted:
            return None
        (row,) = probabilities(decisions.program, decisions.hits.rows(self._row, self._row + 1))
        return dict(zip(decisions.program.labels, row.tolist(), strict=True))

    @property
    def contributions(self) -> list[tuple[str, dict[str, float]]]:
        """The name and weights of each of `hits`, in a weighted file."""
        program = self._batch.decisions.program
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
