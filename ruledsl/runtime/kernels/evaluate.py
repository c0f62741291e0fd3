"""From the facts of utterances to the conjunctions that hold, and to a decision."""

from ruledsl.compiler import program as p
from ruledsl.core.arrays import Array
from ruledsl.jit import Kernel, inlined
from ruledsl.runtime.kernels.buffers import FULL

# Columns of `turns`. A speaker is a number, or UNKNOWN.
OPENS_DIALOGUE, WHO = range(2)
UNKNOWN = -1

# The row of `seen`, after the scopes, that lists the previous turn's facts.
TURN_LIST = p.EARLIER + 1


@inlined
def _holds(
    logic: p.Logic,
    seen: Array,
    conjunction: int,
    now: int,
    opened: int,
    turn: int,
    who: int,
    before: int,
) -> bool:
    requirements = logic.requirements
    for index in range(
        logic.conjunctions[conjunction, p.FIRST], logic.conjunctions[conjunction, p.LAST]
    ):
        scope, fact = requirements[index, p.SCOPE], requirements[index, p.FACT]
        if scope < p.TURN:
            true = seen[scope, fact] == now
        elif scope == p.TURN:
            true = seen[scope, fact] == turn
        elif scope == p.EARLIER:
            true = seen[scope, fact] >= max(opened, now - requirements[index, p.REACH])
        elif scope == p.SPEAKER:
            true = who == fact
        else:
            true = who != before and who != UNKNOWN and before != UNKNOWN
        if true != requirements[index, p.WANTED]:
            return False
    return True


@Kernel
def evaluate_rules(
    logic: p.Logic,
    level: int,
    is_last: bool,
    turns: Array,
    settled: int,
    offsets: Array,
    facts: Array,
    seen: Array,
    clock: int,
    out_offsets: Array,
    out: Array,
    firsts: Array,
) -> int:
    """Writes each row's facts with those of `level` added or, at the last level, its rules.

    The first `settled` rows are history, with all their facts. `seen[scope, fact]` is the
    time when the fact was last in that scope.
    Times run on from `clock`, so that it is never cleared.
    """
    size = seen.shape[1]
    count = opened = turn = run_start = turn_facts = 0
    out_offsets[0] = 0
    for row in range(len(turns)):
        now, who, before = clock + row, turns[row, WHO], UNKNOWN
        if turns[row, OPENS_DIALOGUE]:
            opened, turn, run_start, turn_facts = now, now, row, 0
        else:
            before = turns[row - 1, WHO]
            if who != before:
                turn, turn_facts = now, 0
                if who != UNKNOWN and before != UNKNOWN:
                    for index in range(offsets[run_start], offsets[row]):
                        if seen[p.TURN, facts[index]] != now:
                            seen[p.TURN, facts[index]] = now
                            seen[TURN_LIST, turn_facts] = facts[index]
                            turn_facts += 1
                run_start = row
        # The facts of the previous row, this one and the next lie side by side.
        here, after = offsets[row], offsets[row + 1]
        first = here if turns[row, OPENS_DIALOGUE] else offsets[row - 1]
        last = (
            after if row + 1 == len(turns) or turns[row + 1, OPENS_DIALOGUE] else offsets[row + 2]
        )
        for index in range(first, last):
            seen[p.PREV if index < here else p.HERE if index < after else p.NEXT, facts[index]] = (
                now
            )
        if not is_last:
            if count + after - here > len(out):
                return FULL
            for index in range(here, after):
                out[count] = facts[index]
                count += 1
        firsts[row] = -1
        for index in range(first, last + turn_facts + 1 if row >= settled else first):
            if index < last:
                scope = p.PREV if index < here else p.HERE if index < after else p.NEXT
                trigger = scope * size + facts[index]
            elif index < last + turn_facts:
                trigger = p.TURN * size + seen[TURN_LIST, index - last]
            else:
                trigger = p.EARLIER * size
            for entry in range(logic.trigger_offsets[trigger], logic.trigger_offsets[trigger + 1]):
                conjunction = logic.triggered[entry]
                if logic.conjunctions[conjunction, p.LEVEL] == level and _holds(
                    logic, seen, conjunction, now, opened, turn, who, before
                ):
                    if count == len(out):
                        return FULL
                    out[count] = logic.conjunctions[conjunction, p.GIVES]
                    if firsts[row] < 0 or out[count] < firsts[row]:
                        firsts[row] = out[count]
                    count += 1
        for index in range(here, after):
            seen[p.EARLIER, facts[index]] = now
        out_offsets[row + 1] = count
    return count


@Kernel
def weigh(
    weights: p.Weights, offsets: Array, hits: Array, scores: Array, labels: Array, rules: Array
) -> int:
    """Writes each row's best label and its largest contributor. `scores` may have one row."""
    for row in range(len(labels)):
        line = min(row, len(scores) - 1)
        for label in range(scores.shape[1]):
            scores[line, label] = 0.0
        for hit in range(offsets[row], offsets[row + 1]):
            for index in range(weights.offsets[hits[hit]], weights.offsets[hits[hit] + 1]):
                scores[line, weights.labels[index]] += weights.values[index]
        best, largest, amount = 0, -1, 0.0
        for label in range(scores.shape[1]):
            if scores[line, label] > scores[line, best]:
                best = label
        for hit in range(offsets[row], offsets[row + 1]):
            rule = hits[hit]
            for index in range(weights.offsets[rule], weights.offsets[rule + 1]):
                value = weights.values[index]
                if weights.labels[index] == best and (
                    largest < 0 or value > amount or (value == amount and rule < largest)
                ):
                    largest, amount = rule, value
        labels[row] = best if offsets[row] < offsets[row + 1] else -1
        rules[row] = largest
    return 0
