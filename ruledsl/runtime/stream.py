"""Decides dialogues piece by piece, in memory that does not grow with their length."""

from collections.abc import Iterable
from datetime import date, datetime
from itertools import count, pairwise

import numpy as np

from ruledsl.core.arrays import Array, Ragged, int32, stack
from ruledsl.core.diagnostics import UtteranceError
from ruledsl.core.dialogue import OPENS_DIALOGUE, SPEAKER, dialogue_table
from ruledsl.core.turn import Turn
from ruledsl.runtime.charts import KeptTokens
from ruledsl.runtime.decided import DecidedBatch, History
from ruledsl.runtime.inputs import TurnLike, as_list, as_now, as_turns, dialogue_rows
from ruledsl.runtime.result import CONTEXT_SHOWN, Result, results_of
from ruledsl.runtime.rules import Rules


class DialogueStream:
    """`segments` and `tolerant` are as in `Rules.results`."""

    def __init__(
        self,
        rules: Rules,
        *,
        now: date | str | None = None,
        segments: bool = False,
        tolerant: bool = False,
    ) -> None:
        self._rules, self._now = rules, as_now(now)
        self._segments, self._tolerant = segments, tolerant
        self._dialogues: dict[str, _OpenDialogue] = {}
        self._arrivals = count()

    def feed(self, turns: Iterable[TurnLike], last: bool = False) -> list[Result]:
        """The results that can now be decided, in the order in which their turns came.

        `last` ends the dialogues of these turns or, with no turns, all that are open.
        """
        if isinstance(turns, tuple) and [*map(type, turns)] == [str, str]:
            raise TypeError("expected a list of utterances; one turn is [(speaker, text)]")
        given = as_list(turns)
        read, rows_by_name = as_turns(given, self._rules.fields), dialogue_rows(given)
        if not self._tolerant and (self._rules.lookahead != 0 or len(rows_by_name) > 1):
            self._rules.matcher.scan(read, None)  # a refused turn must change no dialogue
        arrivals = [next(self._arrivals) for _ in read]
        answered: list[tuple[int, Result]] = []
        for name, rows in (rows_by_name or {name: [] for name in self._dialogues}).items():
            dialogue = self._dialogues.get(name) or _OpenDialogue(self._rules)
            arrived = [(arrivals[row], read[row]) for row in rows]
            answered += dialogue.decide(arrived, last, self._now, self._segments, self._tolerant)
            self._dialogues[name] = dialogue
            if last:
                del self._dialogues[name]
        return [result for _, result in sorted(answered, key=lambda each: each[0])]


class _OpenDialogue:
    def __init__(self, rules: Rules) -> None:
        self._pending: list[tuple[int, Turn | str]] = []  # by arrival: waiting for later turns
        self._rules = rules
        self._turns: list[Turn | str] = []  # the history, with its table and facts
        self._table = dialogue_table([], None)
        self._facts = Ragged(int32([0]), int32([]))
        self._history = History()

    def decide(
        self,
        arrived: list[tuple[int, Turn | str]],
        last: bool,
        now: datetime | None,
        segments: bool,
        tolerant: bool,
    ) -> list[tuple[int, Result]]:
        matcher, lookahead = self._rules.matcher, self._rules.lookahead
        size = len(self._pending) + len(arrived)
        ready = size if last else 0 if lookahead is None else size - lookahead
        if ready <= 0:
            self._pending += arrived
            return []
        waiting = self._pending + arrived
        # `repeats` needs the words of the row before.
        overlap = self._turns[-1:] if matcher.program.measures else []
        live, settled, skip = [turn for _, turn in waiting], len(self._turns), len(overlap)
        try:
            turns, table, facts, charts = matcher.scan(overlap + live, [0], None, tolerant)
        except UtteranceError as error:
            raise error.moved(range(-skip, len(live))) from None
        facts = stack([self._facts, facts.rows(skip, len(table))])
        table = np.concatenate([self._table, table[skip:]])
        table[1:, OPENS_DIALOGUE] = False
        charts = [chart._replace(first_row=chart.first_row + settled - skip) for chart in charts]
        decisions = matcher.evaluate_rules(table, facts, settled)
        turns = [*self._turns, *turns[skip:]]
        batch = DecidedBatch(
            matcher, turns, table, decisions, charts, KeptTokens(), now, segments, self._history
        )
        if not last:
            self._pending = waiting[ready:]
            self._remember(batch, settled + ready)
        results = results_of(batch, settled, settled + ready)
        return [(arrival, result) for (arrival, _), result in zip(waiting, results, strict=False)]

    def _remember(self, batch: DecidedBatch, count: int) -> None:
        """Keeps the recent rows as they are, and merges the older ones into three at most.

        Only `earlier` and `prev-turn` reach those, and all that they can tell apart is the last
        run of one speaker, the run before it, and the rest.
        """
        facts, speakers = batch.decisions.facts, batch.table[:, SPEAKER]
        old = max(0, count - max(CONTEXT_SHOWN, self._rules.program.context.lookback))
        changes = (np.flatnonzero(np.diff(speakers[:old])) + 1).tolist()
        edges = sorted({0, *changes[-2:], old})
        merged = [_merge(facts.rows(start, stop)) for start, stop in pairwise(edges)]
        kept = [*(stop - 1 for stop in edges[1:]), *range(old, count)]
        self._facts = stack([*merged, facts.rows(old, count)])
        self._turns = [batch.turns[row] for row in kept]
        self._table = batch.table[kept]
        self._table[:1, OPENS_DIALOGUE] = True
        boundaries, topics, _ = batch.segmentation
        cuts = self._history.boundaries + int(np.count_nonzero(boundaries[:count]))
        self._history = History(len(kept), cuts, topics[count - 1])


def _merge(facts: Ragged) -> Ragged:
    values: Array = np.unique(facts.values)
    return Ragged(int32([0, len(values)]), values)
