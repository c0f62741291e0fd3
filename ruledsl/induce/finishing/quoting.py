"""Giving each rule, as its test, the shortest piece of the data on which it fires."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from ruledsl.analysis.cases import batch_of
from ruledsl.core.dialogue import DIALOGUE_START, DIALOGUE_STOP
from ruledsl.core.turn import Turn
from ruledsl.induce.finishing.tally import Tally
from ruledsl.induce.task import Task
from ruledsl.syntax.tree import Rule, Test

CANDIDATES = 3  # examples tried for each rule; more may find a shorter test, and take longer
LONE_CONTEXT = 40  # how far back to seek one utterance that is context enough; the same trade


def quote_examples(tally: Tally, rules: Sequence[Rule]) -> list[Rule]:
    """`rules` are the tally's kept ones. One that no test can make fire is left without."""
    cost = _quoting_cost(tally)
    pending = {index: _excerpts(tally.task, _best_rows(tally, index, cost)) for index in tally.kept}
    found: dict[int, tuple[Test]] = {}
    batch = 1
    while pending:
        trials = [
            (index, test) for index, tests in pending.items() for test in islice(tests, batch)
        ]
        for (index, test), fires in zip(trials, _run(tally, trials), strict=True):
            if fires:
                found.setdefault(index, (test,))
        pending = {index: pending[index] for index, _ in trials if index not in found}
        batch *= 2
    return [
        replace(rule, tests=found.get(index, ()))
        for index, rule in zip(tally.kept, rules, strict=True)
    ]


def _quoting_cost(tally: Tally) -> NDArray[np.float64]:
    """Short examples read best, but an empty one shows nothing."""
    turns = tally.task.dataset.turns
    sizes = [len(turns[row].features or turns[row].text.strip()) for row in tally.rows.tolist()]
    return np.array([size or np.inf for size in sizes], float)


def _best_rows(tally: Tally, index: int, cost: NDArray[np.float64]) -> list[int]:
    examples = tally.agreeing(index)
    if not len(examples):
        examples = tally.covered[index]
    best = examples[np.argsort(cost[examples], kind="stable")[:CANDIDATES]]
    return [int(row) for row in tally.rows[best]]


def _excerpts(task: Task, rows: list[int]) -> Iterator[Test]:
    """Tests of these rows: alone, then with more and more of their dialogues."""
    turns = task.dataset.turns

    def excerpt(quoted: Sequence[int], row: int, *, speakers: bool = True) -> Test:
        # A test cannot spell a transcript's own tags.
        spelt = (turns[each] for each in quoted)
        said = (
            Turn(each.text, each.speaker if speakers else None, each.features) for each in spelt
        )
        return Test(tuple(said), quoted.index(row))

    yield from (excerpt([row], row, speakers=False) for row in rows)
    if not task.context:
        return
    yield from (excerpt([row], row) for row in rows)
    table = task.dialogue_table
    dialogues = {row: range(table[row, DIALOGUE_START], table[row, DIALOGUE_STOP]) for row in rows}
    for row, dialogue in dialogues.items():
        yield from (excerpt([other, row], row) for other in [row - 1] if other in dialogue)
        yield from (excerpt([row, other], row) for other in [row + 1] if other in dialogue)
    for reach in (2**power for power in range(len(turns).bit_length() + 1)):
        for row, dialogue in dialogues.items():
            if reach // 2 >= max(row - dialogue.start, dialogue.stop - 1 - row, 1):
                continue
            start, stop = max(dialogue.start, row - reach), min(dialogue.stop, row + reach + 1)
            if reach == 2:
                earlier = range(row - 2, max(dialogue.start, row - LONE_CONTEXT) - 1, -1)
                yield from (excerpt([other, row], row) for other in earlier)
            yield excerpt(range(start, row + 1), row)
            yield excerpt(range(start, stop), row)


def _run(tally: Tally, trials: list[tuple[int, Test]]) -> list[bool]:
    """Whether each test passes as a test of its rule."""
    if not trials:
        return []
    batch = batch_of([test for _, test in trials])
    decisions = tally.compiled.decide(batch.turns, batch.starts)
    subjects = zip(trials, batch.subjects, strict=True)
    if tally.weighted:
        return [index in decisions.hits.row(row) for (index, _), row in subjects]
    return [index == decisions.rule[row] for (index, _), row in subjects]
