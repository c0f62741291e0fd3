"""Decides one dialogue piece by piece, in memory that does not grow with it."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from ruledsl.core.arrays import Array, Ragged, int32, stack
from ruledsl.core.dialogue import OPENS_DIALOGUE, SPEAKER, dialogue_table
from ruledsl.core.turn import Turn
from ruledsl.runtime.inputs import TurnLike, as_turns
from ruledsl.runtime.result import CONTEXT_SHOWN, DecidedBatch, Result
from ruledsl.runtime.rules import Rules

_NO_FACTS = Ragged(int32([0]), int32([]))
_NO_ROWS = dialogue_table([], None)


class DialogueStream:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._begin()

    def _begin(self) -> None:
        self._pending: list[Turn | str] = []  # waiting for what comes after them
        self._turns: list[Turn | str] = []  # the history, with its table and facts
        self._table = _NO_ROWS
        self._facts = _NO_FACTS
        self._boundaries = 0

    def feed(self, turns: Iterable[TurnLike], last: bool = False) -> list[Result]:
        """The results of the rows that can now be decided. `last` ends the dialogue."""
        if isinstance(turns, tuple) and [*map(type, turns)] == [str, str]:
            raise TypeError("expected a list of utterances; one turn is [(speaker, text)]")
        results = self._decide(as_turns(turns), last)
        if last:
            self._begin()
        return results

    def _decide(self, arrived: list[Turn | str], last: bool) -> list[Result]:
        rules, matcher = self._rules, self._rules.matcher
        waiting = len(self._pending) + len(arrived)
        ready = waiting if last else 0 if rules.lookahead is None else waiting - rules.lookahead
        if ready <= 0:
            self._pending += arrived
            return []
        live = [*self._pending, *arrived]
        # `repeats` needs the words of the row before.
        overlap = self._turns[-1:] if rules.program.measures else []
        table = matcher.dialogue_table(overlap + live, [0])
        facts = matcher.find_facts(overlap + live, table).rows(len(overlap), len(table))
        settled = len(self._turns)
        table = np.concatenate([self._table, table[len(overlap) :]])
        table[1:, OPENS_DIALOGUE] = False
        decisions = matcher.evaluate_rules(table, stack([self._facts, facts]), settled)
        batch = DecidedBatch(matcher, self._turns + live, table, decisions, self._boundaries)
        if not last:
            self._boundaries += int(np.count_nonzero(batch.boundaries[: settled + ready]))
            self._pending = live[ready:]
            self._remember(batch, settled + ready)
        return batch.results(settled, settled + ready)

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


def _merge(facts: Ragged) -> Ragged:
    values: Array = np.unique(facts.values)
    return Ragged(int32([0, len(values)]), values)
