"""What the results of one batch share. Each kind of answer is worked out when first asked for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import compress, count, groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from ruledsl.compiler import program as p
from ruledsl.core.arrays import Array
from ruledsl.core.dialogue import OPENS_DIALOGUE, rows_in_scope
from ruledsl.core.fields import NOW, parse_now
from ruledsl.core.turn import BOUNDARY, Turn
from ruledsl.runtime.charts import KeptTokens, chart_of
from ruledsl.runtime.explain import Chart
from ruledsl.runtime.matcher import Decisions, Matcher
from ruledsl.runtime.slots import Slot, SlotChart

_BLOCK_ROWS = 64  # of probabilities. More saves little, and costs a reader who skips about


class History(NamedTuple):
    """Of a dialogue that began before the batch: its first `rows` have been answered."""

    rows: int = 0
    boundaries: int = 0
    topic: str | None = None


class Segmentation(NamedTuple):
    """By row."""

    boundaries: Array
    topics: list[str | None]
    causes: Array  # the rule or topic statement that decided the gap before the row, or -1


class _Block(NamedTuple):
    start: int
    probabilities: Array
    shares: list[float]  # see `label_probability`


@dataclass
class DecidedBatch:
    matcher: Matcher
    turns: Sequence[Turn | str]
    table: Array
    decisions: Decisions
    slot_charts: list[SlotChart]
    tokens: KeptTokens
    now: datetime | None = None  # for the rows that have none
    segmenting: bool = False
    history: History = History()  # noqa: RUF009
    _block = _Block(0, np.empty(0), [])

    @cached_property
    def annotations(self) -> list[list[int]]:
        """The tag, topic and slot statements that hold of each row, in the file's order."""
        by_fact, (offsets, facts) = self.matcher.annotations_by_fact, self.decisions.facts
        found = list(compress(count(), map(by_fact.__contains__, facts.tolist())))
        rows = (offsets.searchsorted(found, "right") - 1).tolist()
        by_row: list[list[int]] = [[]] * (len(offsets) - 1)  # most rows share this empty list
        for row, own in groupby(zip(rows, facts[found].tolist(), strict=True), itemgetter(0)):
            by_row[row] = sorted([number for _, fact in own for number in by_fact[fact]])
        return by_row

    def annotation(self, number: int) -> p.Annotation:
        program = self.matcher.program
        return program.annotations[number - len(program.rule_names)]

    def names(self, row: int, kind: str) -> dict[str, int]:
        """The row's tags or topics in the file's order, each with its first statement."""
        found: dict[str, int] = {}
        for number in self.annotations[row]:
            if (annotation := self.annotation(number)).kind == kind:
                found.setdefault(annotation.label, number)
        if len(found) < 2:
            return found
        return dict(sorted(found.items(), key=lambda each: self.annotation(each[1]).rank))

    @cached_property
    def segmentation(self) -> Segmentation:
        program, opens = self.matcher.program, self.table[:, OPENS_DIALOGUE] != 0
        wanted = program.labels.index(BOUNDARY) if BOUNDARY in program.labels else -2
        boundaries = (self.decisions.label == wanted) & ~opens
        topics: list[str | None] = [None] * len(opens)
        causes = np.where(opens, -1, self.decisions.rule)
        if any(each.kind == "topic" for each in program.annotations):
            current, begins = self.history.topic, (boundaries | opens).tolist()
            for row in range(self.history.rows, len(opens)):
                current = None if begins[row] else current
                if (
                    self.annotations[row]
                    and (own := self.names(row, "topic"))
                    and current not in own
                ):
                    topic, number = next(iter(own.items()))
                    if current is not None:
                        boundaries[row], causes[row] = True, number
                    current = topic
                topics[row] = current
        return Segmentation(boundaries, topics, causes)

    def topic(self, row: int) -> str | None:
        return self.segmentation.topics[row]

    @cached_property
    def segments(self) -> Array:
        so_far = np.cumsum(self.segmentation.boundaries)
        before_dialogue = np.maximum.accumulate(so_far * self.table[:, OPENS_DIALOGUE])
        numbers: Array = so_far - before_dialogue + self.history.boundaries + 1
        return numbers

    @cached_property
    def slots(self) -> dict[int, list[tuple[int, Slot]]]:
        """By row, each with its statement."""
        found: dict[int, list[tuple[int, Slot]]] = {}
        for chart in self.slot_charts:
            filled = self.matcher.slot_filler.fill(
                chart, self.turns, self.decisions.facts, self._now
            )
            for row, statement, slot in filled:
                found.setdefault(row, []).append((statement, slot))
        return found

    def _now(self, row: int) -> datetime | None:
        turn = self.turns[row]
        own = None if isinstance(turn, str) else dict(turn.fields).get(NOW)
        return parse_now(own) if own and self.matcher.program.value_classes else self.now

    @cached_property
    def hits(self) -> tuple[list[int], Array]:
        """Where each row's rules start, and those rules in the file's order."""
        hits = self.decisions.hits
        return hits.offsets.tolist(), np.sort(hits.owners() << 32 | hits.values).astype(np.int32)

    def label_probability(self, row: int) -> float:
        """Of the row's own label or, in segmenting, of a boundary."""
        start, _, shares = self._block_with(row)
        return shares[row - start]

    def probabilities(self, row: int) -> list[float]:
        """Of each label."""
        start, table, _ = self._block_with(row)
        found: list[float] = table[row - start].tolist()
        return found

    def _block_with(self, row: int) -> _Block:
        """Rows are worked out together, as the next may be wanted too."""
        block = self._block
        if not 0 <= row - block.start < len(block.shares):
            start = row - row % _BLOCK_ROWS
            table = self._probabilities(start, start + _BLOCK_ROWS)
            if self.segmenting:
                labels = self.matcher.program.labels
                shares = table[:, [label == BOUNDARY for label in labels]].sum(axis=1)
            else:
                shares = table.max(axis=1)
            block = self._block = _Block(start, table, shares.tolist())
        return block

    def _probabilities(self, start: int, stop: int) -> Array:
        return self.decisions.rows(start, stop).probabilities

    def turn(self, row: int) -> Turn:
        turn = self.turns[row]
        return Turn(turn) if isinstance(turn, str) else turn

    def chart(self, row: int) -> Chart:
        return chart_of(self.matcher.explainer, self.table, self.turns, self.tokens, row)

    def holding(self, plan: p.Plan, row: int, earliest: int) -> Iterator[tuple[int, p.Plan]]:
        """A plan that holds at `row`, then its clauses' plans, each with the nearest row for it."""
        yield row, plan
        for scope, reach, fact, inner in plan.clauses:
            first, stop = map(int, rows_in_scope(self.table, row, scope, reach))
            rows = range(max(first, earliest), stop)
            for other in rows if first > row else reversed(rows):
                if fact < 0 or fact in self.decisions.facts.row(other):
                    yield from self.holding(inner, other, earliest)
                    break
