"""From the facts of utterances to the conjunctions that hold, and to a decision."""

from math import inf

from ruledsl.compiler import program as p
from ruledsl.core.arrays import Array, Ragged
from ruledsl.core.dialogue import (
    EARLIER,
    HERE,
    IS_BAD,
    LATER,
    PREV_TURN,
    SCOPES,
    SPEAKER,
    has_new_speaker,
    locate_rows,
    rows_in_scope,
)
from ruledsl.jit import Kernel, inlined
from ruledsl.runtime.kernels.buffers import FULL

# The row of `seen`, after the scopes, that lists the previous turn's facts.
TURN_LIST = len(SCOPES)


@inlined
def _holds(
    logic: p.Logic, seen: Array, conjunction: int, table: Array, row: int, clock: int, turn: int
) -> bool:
    conjunctions, requirements = logic.conjunctions, logic.requirements
    for index in range(conjunctions[conjunction, p.FIRST], conjunctions[conjunction, p.LAST]):
        scope, fact = requirements[index, p.SCOPE], requirements[index, p.FACT]
        if scope < PREV_TURN:
            true = seen[scope, fact] == clock + row
        elif scope == PREV_TURN:
            true = seen[scope, fact] == turn
        elif scope == EARLIER:
            first, _ = rows_in_scope(table, row, EARLIER, requirements[index, p.REACH])
            true = seen[scope, fact] >= clock + first
        elif scope == LATER:
            first, stop = rows_in_scope(table, row, LATER, requirements[index, p.REACH])
            true = clock + first <= seen[scope, fact] < clock + stop
        elif scope == p.IS_SPEAKER:
            true = table[row, SPEAKER] == logic.speakers[fact]
        else:
            true = has_new_speaker(table, row)
        if true != requirements[index, p.WANTED]:
            return False
    return True


@Kernel
def evaluate_rules(
    logic: p.Logic,
    level: int,
    table: Array,
    settled: int,
    offsets: Array,
    facts: Array,
    seen: Array,
    recurs: Array,
    time: Array,
    out_offsets: Array,
    out: Array,
    firsts: Array,
) -> int:
    """Writes each row's facts with those of `level` added or, at the last level, its rules.

    The first `settled` rows are history, with all their facts. `seen[scope, fact]` is the time
    when the fact was last in that scope. Times run on from `time[0]`, so it is never cleared.
    `recurs` is scratch for when each fact comes next, and is empty if no rule looks ahead.
    """
    locate_rows(table)
    clock = time[0]
    size, turn, time[0] = seen.shape[1], clock, clock + len(table)
    count = turn_stop = turn_facts = out_offsets[0] = 0
    for row in range(len(table) - 1 if len(recurs) else -1, -1, -1):
        for index in range(offsets[row], offsets[row + 1]):
            recurs[index], seen[LATER, facts[index]] = seen[LATER, facts[index]], clock + row
    for row in range(len(table)):
        now = clock + row
        for index in range(offsets[row], offsets[row + 1] if len(recurs) else 0):
            seen[LATER, facts[index]] = recurs[index]
        for scope in range(PREV_TURN):
            first, stop = rows_in_scope(table, row, scope, 0)
            for index in range(offsets[first], offsets[stop]):
                seen[scope, facts[index]] = now
        first, stop = rows_in_scope(table, row, PREV_TURN, 0)
        if stop != turn_stop:  # many rows may share a long previous turn, so it is listed once
            turn, turn_stop, turn_facts = now, stop, 0
            for index in range(offsets[first], offsets[stop]):
                if seen[PREV_TURN, facts[index]] != now:
                    seen[PREV_TURN, facts[index]], seen[TURN_LIST, turn_facts] = now, facts[index]
                    turn_facts += 1
        if level < logic.levels:
            if count + offsets[row + 1] - offsets[row] > len(out):
                return FULL
            for index in range(offsets[row], offsets[row + 1]):
                out[count] = facts[index]
                count += 1
        firsts[row] = -1
        # Each fact in a near scope triggers its conjunctions. The rest are listed after those.
        for scope in range(HERE, HERE if row < settled or table[row, IS_BAD] else EARLIER + 1):
            first, stop = 0, turn_facts if scope == PREV_TURN else 1
            if scope < PREV_TURN:
                first, stop = rows_in_scope(table, row, scope, 0)
                first, stop = offsets[first], offsets[stop]
            for index in range(first, stop):
                trigger = scope * size
                if scope <= PREV_TURN:
                    trigger += facts[index] if scope < PREV_TURN else seen[TURN_LIST, index]
                for entry in range(
                    logic.trigger_offsets[trigger], logic.trigger_offsets[trigger + 1]
                ):
                    conjunction = logic.triggered[entry]
                    if logic.conjunctions[conjunction, p.LEVEL] == level and _holds(
                        logic, seen, conjunction, table, row, clock, turn
                    ):
                        if count == len(out):
                            return FULL
                        out[count] = logic.conjunctions[conjunction, p.GIVES]
                        if level < logic.levels:  # several conjunctions may give one fact
                            if seen[HERE, out[count]] == now:
                                continue
                            seen[HERE, out[count]] = now
                        if firsts[row] < 0 or out[count] < firsts[row]:
                            firsts[row] = out[count]
                        count += 1
        for index in range(offsets[row], offsets[row + 1]):
            seen[EARLIER, facts[index]] = now
        out_offsets[row + 1] = count
    return count


@inlined
def _add_up(
    weights: p.Weights, dense: p.DenseWeights, hits: Ragged, row: int, scores: Array, line: int
) -> None:
    for hit in range(hits.offsets[row], hits.offsets[row + 1]):
        rule = hits.values[hit]
        own = dense.rows[rule]
        if own >= 0:
            for label in range(scores.shape[1]):
                scores[line, label] += dense.table[own, label]
        else:
            for index in range(weights.offsets[rule], weights.offsets[rule + 1]):
                scores[line, weights.labels[index]] += weights.values[index]


@Kernel
def add_weights(weights: p.Weights, dense: p.DenseWeights, hits: Ragged, scores: Array) -> None:
    for row in range(len(scores)):
        _add_up(weights, dense, hits, row, scores, row)


@inlined
def _weight(weights: p.Weights, dense: p.DenseWeights, rule: int, label: int, best: float) -> float:
    """-inf for none. The table has 0 there, which is checked only if it could rival `best`."""
    value: float = dense.table[dense.rows[rule], label] if dense.rows[rule] >= 0 else 0.0
    if value or (dense.rows[rule] >= 0 and best > 0):
        return value
    for index in range(weights.offsets[rule], weights.offsets[rule + 1]):
        if weights.labels[index] == label:
            return float(weights.values[index])
    return -inf


@Kernel
def weigh(
    weights: p.Weights,
    dense: p.DenseWeights,
    hits: Ragged,
    scores: Array,
    labels: Array,
    rules: Array,
) -> None:
    """Writes each row's best label and its largest contributor. `scores` is a row of scratch."""
    for row in range(len(labels)):
        for label in range(scores.shape[1]):
            scores[0, label] = 0.0
        _add_up(weights, dense, hits, row, scores, 0)
        best, top = 0, scores[0, 0]
        for label in range(scores.shape[1]):
            if scores[0, label] > top:
                best, top = label, scores[0, label]
        largest, amount = -1, -inf
        for hit in range(hits.offsets[row], hits.offsets[row + 1]):
            rule = hits.values[hit]
            value = _weight(weights, dense, rule, best, amount)
            if value > amount or (value == amount and rule < largest):
                largest, amount = rule, value
        labels[row] = best if hits.offsets[row] < hits.offsets[row + 1] else -1
        rules[row] = largest
