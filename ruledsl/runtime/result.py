"""The answer for one utterance. All but the label and the rule is worked out on demand."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import repeat
from typing import Any

from ruledsl.compiler import program as p
from ruledsl.core.dialogue import OPENS_DIALOGUE
from ruledsl.core.turn import BOUNDARY, CONTINUATION, Turn
from ruledsl.runtime.decided import DecidedBatch
from ruledsl.runtime.explain import Match, Part, Position
from ruledsl.runtime.slots import Slot

CONTEXT_SHOWN = 20  # how far back `Result.context` looks


def results_of(batch: DecidedBatch, start: int = 0, stop: int | None = None) -> list[Result]:
    rules, labels, names = batch.decisions.rule, batch.decisions.label, batch.matcher.label_or_none
    if batch.segmenting:
        (labels, _, rules), names = batch.segmentation, [CONTINUATION, BOUNDARY]
    label = map(names.__getitem__, labels[start:stop].tolist())
    rule = map(batch.matcher.name_or_none.__getitem__, rules[start:stop].tolist())
    return list(map(Result, label, rule, repeat(batch), range(start, len(rules))))


class Result:
    """`label` and `rule` are None where no rule matches."""

    __slots__ = ("_batch", "_row", "label", "rule")

    def __init__(self, label: str | None, rule: str | None, batch: DecidedBatch, row: int) -> None:
        self.label = label
        self.rule = rule
        self._batch = batch
        self._row = row

    def __repr__(self) -> str:
        kinds = {each.kind for each in self._batch.matcher.program.annotations}
        added = {"tag": "tags", "topic": "topic", "slot": "slots"}
        names = ["label", "rule", *(name for kind, name in added.items() if kind in kinds)]
        shown = ", ".join(f"{name}={getattr(self, name)!r}" for name in names)
        return f"{type(self).__name__}({shown})"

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
    def error(self) -> str | None:
        """Why the row is bad. Such a row matches nothing."""
        turn = self._batch.turns[self._row]
        return None if isinstance(turn, str) else turn.error

    @property
    def index(self) -> int:
        """The number of the statement that `rule` names; -1 for none. Rules come first, from 0."""
        batch = self._batch
        causes = batch.segmentation.causes if batch.segmenting else batch.decisions.rule
        return int(causes.item(self._row))

    @property
    def tags(self) -> list[str]:
        return list(self._batch.names(self._row, "tag"))

    @property
    def topic(self) -> str | None:
        """The segment's name, from the utterance that gave it one."""
        return self._batch.topic(self._row)

    @property
    def slots(self) -> list[Slot]:
        return [slot for _, slot in self._batch.slots.get(self._row, ())]

    @property
    def slot_statements(self) -> list[int]:
        """The number of the statement that found each of `slots`."""
        return [number for number, _ in self._batch.slots.get(self._row, ())]

    @property
    def annotations(self) -> list[int]:
        """The number of each tag, topic and slot statement that holds, though a slot may lose."""
        return list(self._batch.annotations[self._row])

    @property
    def opens_dialogue(self) -> bool:
        return bool(self._batch.table.item(self._row, OPENS_DIALOGUE))

    @property
    def boundary(self) -> bool:
        """Whether a segment starts here. Never on a dialogue's first utterance."""
        return bool(self._batch.segmentation.boundaries.item(self._row))

    @property
    def segment(self) -> int:
        """Counts from 1 in each dialogue."""
        return int(self._batch.segments.item(self._row))

    def evidence(self, index: int | None = None) -> dict[int, list[Match]]:
        """The matches of the rule, or of any statement that holds, by distance in utterances."""
        found: dict[int, list[Match]] = {}
        for row, plan in self._plans(index):
            self._add_matches(found, row, plan)
        return found

    def _add_matches(self, found: dict[int, list[Match]], row: int, plan: p.Plan) -> None:
        matches = self._batch.chart(row).matches(row, plan) if plan.steps else []
        if known := found.get(row - self._row):
            matches = known + matches
        found[row - self._row] = [*dict.fromkeys(matches)] if len(matches) > 1 else matches

    def _plans(self, index: int | None = None) -> Iterable[tuple[int, p.Plan]]:
        batch, row = self._batch, self._row
        if index is None:
            index = self.index
        elif index not in batch.annotations[row] and index not in self.hits:
            return ()
        if index < 0:
            return ()
        plan = batch.matcher.program.plans[index]
        return batch.holding(plan, row, row - CONTEXT_SHOWN) if plan.clauses else ((row, plan),)

    @property
    def parts(self) -> list[Part]:
        """The classes and features that took part in `matches`, each with those inside it."""
        plans = [plan for row, plan in self._plans() if row == self._row]
        return [
            part for plan in plans for part in self._batch.chart(self._row).parts(self._row, plan)
        ]

    @property
    def matches(self) -> list[Match]:
        """The stretch of each item of the rule's patterns, then of its `also` clauses."""
        found: list[Match] = []
        for row, plan in self._plans():
            if row == self._row and plan.steps:
                found += self._batch.chart(row).matches(row, plan)
        return [*dict.fromkeys(found)] if len(found) > 1 else found

    @property
    def context(self) -> list[tuple[int, Turn, list[Match]]]:
        """The other utterances that the rule rests on, with their distances and matches."""
        found: dict[int, list[Match]] = {}
        for row, plan in self._plans():
            if row != self._row:
                self._add_matches(found, row, plan)
        return [(at, self._batch.turn(self._row + at), found[at]) for at in sorted(found)]

    @property
    def morphemes(self) -> list[Position]:
        return self._batch.chart(self._row).morphemes(self._row)

    @property
    def positions(self) -> list[Position]:
        return self._batch.chart(self._row).positions(self._row)

    @property
    def features(self) -> list[str] | list[list[str]]:
        """The list that the rules saw. Under `words`, each position is a list itself."""
        return self._batch.chart(self._row).features(self._row, False)

    @property
    def encoded_features(self) -> list[Any]:
        """As `features`, but only for msgspec to write, which is much quicker."""
        return self._batch.chart(self._row).features(self._row, True)

    @property
    def hits(self) -> list[int]:
        """The index of every rule that matches, in the file's order."""
        offsets, rules = self._batch.hits
        found: list[int] = rules[offsets[self._row] : offsets[self._row + 1]].tolist()
        return found

    @property
    def _is_weighed(self) -> bool:
        """In segmenting, no weight decides a dialogue's first row, or a cut by a topic."""
        program = self._batch.matcher.program
        if not (program.weighted and self._batch.segmenting):
            return program.weighted
        return not self.opens_dialogue and self.index < len(program.rule_names)

    @property
    def probability(self) -> float | None:
        """Of the label. None for a first-match file, and where there is no label."""
        if not self._batch.matcher.program.weighted or self.label is None or self.error:
            return None
        if not self._is_weighed:
            return 1.0
        share = self._batch.label_probability(self._row)
        return 1 - share if self._batch.segmenting and self.label != BOUNDARY else share

    @property
    def probabilities(self) -> dict[str, float] | None:
        """None for a first-match file."""
        program = self._batch.matcher.program
        if not program.weighted:
            return None
        if shares := self.weighed_probabilities:
            return dict(zip(program.labels, shares, strict=True))
        return {**dict.fromkeys(program.labels, 0.0), str(self.label): 1.0}

    @property
    def weighed_probabilities(self) -> list[float]:
        """In the order of the labels. Empty unless weights decided the row."""
        return self._batch.probabilities(self._row) if self._is_weighed else []

    @property
    def contributions(self) -> list[tuple[str, dict[str, float]]]:
        """The name and weights of each of `hits`, in a weighted file."""
        matcher = self._batch.matcher
        return [(matcher.program.rule_names[n], matcher.weights_of(n)) for n in self.weighed_hits]

    @property
    def weighed_hits(self) -> list[int]:
        return self.hits if self._is_weighed else []
