"""The one matcher: utterances in, arrays of decisions out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ruledsl.compiler import program as p
from ruledsl.core.arrays import Array, Ragged, int32, stack
from ruledsl.core.diagnostics import Diagnostic, UtteranceError
from ruledsl.core.dialogue import OPENS_DIALOGUE, dialogue_table
from ruledsl.core.turn import Turn
from ruledsl.features.mecab import LOCK
from ruledsl.features.tokens import TokenBatch, encode
from ruledsl.runtime.kernels.buffers import FULL
from ruledsl.runtime.kernels.evaluate import TURN_LIST, evaluate_rules, weigh
from ruledsl.runtime.measures import Measures
from ruledsl.runtime.scanner import CHUNK_ROWS, EVERY_SPAN, PatternScanner


class Decisions(NamedTuple):
    """By row. -1 stands for no rule and no label."""

    rule: Array
    label: Array  # indexes into the labels
    hits: Ragged  # every rule that matches, in no order
    facts: Ragged
    program: p.Program

    @property
    def probabilities(self) -> Array:
        """Of each label, for a weighted file."""
        return probabilities(self.program, self.hits)


def probabilities(program: p.Program, hits: Ragged) -> Array:
    count = len(hits.offsets) - 1
    scores = np.zeros((count, len(program.labels)))
    weigh(program.weights, *hits, scores, *np.empty((2, count), np.int32))
    odds: Array = np.exp((scores - scores.max(axis=1, keepdims=True)) * p.WEIGHT_UNIT)
    odds /= odds.sum(axis=1, keepdims=True)
    return odds


class Matcher:
    def __init__(self, program: p.Program) -> None:
        self.program = program
        self.scanner = PatternScanner(program)
        self.explainer = PatternScanner(program, EVERY_SPAN)
        # Index -1 finds the None.
        self.label_or_none = [*program.labels, None]
        self.name_or_none = [*program.rule_names, None]
        self._rule_labels = int32([*program.rule_labels, -1])
        self._seen = np.zeros((TURN_LIST + 1, program.facts), np.int64)
        self._clock = 1

    def __reduce__(self) -> tuple[type["Matcher"], tuple[p.Program]]:
        return Matcher, (self.program,)

    def dialogue_table(
        self, turns: Sequence[Turn | str], starts: Sequence[int] | Array | None
    ) -> Array:
        return dialogue_table(
            turns, starts, self.program.context.is_used or bool(self.program.speakers)
        )

    def find_facts(
        self, turns: Sequence[Turn | str], table: Array, tokens: TokenBatch | None = None
    ) -> Ragged:
        """What holds of each row before any clause is looked at."""
        measures = Measures(self.program) if self.program.measures else None
        parts = []
        faults: dict[int, Diagnostic] = {}
        for first in range(0, len(turns), CHUNK_ROWS):
            chunk = turns[first : first + CHUNK_ROWS]
            try:
                with LOCK:
                    encoded = tokens.rows(first, first + len(chunk)) if tokens else encode(chunk)
                    for scan in self.scanner.scan(encoded):
                        parts.append(scan.copy_facts())
                        if measures:
                            measures.collect(scan)
            except UtteranceError as error:
                faults |= error.moved(range(first, len(turns))).faults
        if faults:
            raise UtteranceError(faults)
        facts = stack(parts)
        return measures.add_to(facts, table[:, OPENS_DIALOGUE]) if measures else facts

    def evaluate_rules(self, table: Array, facts: Ragged, settled: int = 0) -> Decisions:
        """The first `settled` rows are history: they come with all their facts, and get no rule."""
        program, count = self.program, len(table)
        rules = np.empty(count, np.int32)
        for level in range(1, program.logic.levels):
            facts = self._evaluate_level(level, table, facts, settled, rules)
        hits = self._evaluate_level(program.logic.levels, table, facts, settled, rules)
        if not program.weighted:
            return Decisions(rules, self._rule_labels.take(rules), hits, facts, program)
        labels = np.empty(count, np.int32)
        weigh(program.weights, *hits, np.empty((1, len(program.labels))), labels, rules)
        return Decisions(rules, labels, hits, facts, program)

    def _evaluate_level(
        self, level: int, table: Array, facts: Ragged, settled: int, firsts: Array
    ) -> Ragged:
        logic = self.program.logic
        offsets = np.empty(len(table) + 1, np.int32)
        room = 2 * len(facts.values) + 4 * len(table)
        while True:
            out = np.empty(room, np.int32)
            with LOCK:
                clock, self._clock = self._clock, self._clock + len(table)
                count = evaluate_rules(
                    logic, level, table, settled, *facts, self._seen, clock, offsets, out, firsts
                )
            if count != FULL:
                return Ragged(offsets, out[:count])
            room *= 4
