"""Giving each rule, as its test, the shortest piece of the data on which it fires."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from ruledsl.analysis.cases import batch_of
from ruledsl.core.dialogue import DIALOGUE_START, DIALOGUE_STOP, speaker_key
from ruledsl.core.turn import Turn
from ruledsl.induce.finishing.tally import Tally
from ruledsl.induce.task import Task
from ruledsl.syntax.tree import Rule, Test

CANDIDATES = 3  # examples tried for each rule; more may find a shorter test, and take longer
LONE_CONTEXT = 40  # how far back to seek one utterance that is context enough; the same trade


def quote_examples(tally: Tally, rules: Sequence[Rule]) -> list[Rule]:
    """`rules` are the tally's kept ones. Only the user's own examples are quoted, and no
    private one, so a rule may be left without a test."""
    cost = _quoting_cost(tally)
    pending = {index: excerpts(tally.task, _best_rows(tally, index, cost)) for index in tally.kept}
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
    task = tally.task
    examples = examples[task.is_given[examples] & ~task.private.rows[tally.rows[examples]]]
    best = examples[np.argsort(cost[examples], kind="stable")[:CANDIDATES]]
    return [int(row) for row in tally.rows[best]]


def excerpts(task: Task, rows: list[int]) -> Iterator[Test]:
    """Tests of these rows: alone, then with more and more of their dialogues."""
    yield from (quote(task, [row], row, speakers=False) for row in rows)
    if task.context:
        for quoted, row in _contexts(task, rows):
            yield quote(task, [each for each in quoted if not task.private.rows[each]], row)


def quote(task: Task, rows: Sequence[int], subject: int, *, speakers: bool = True) -> Test:
    """A test of `subject`, which is one of `rows`. A speaker's own name becomes a number."""
    turns = [task.dataset.turns[row] for row in rows]
    hidden = [speaker_key(name) for t in turns if (name := t.speaker) in task.private_speakers]

    def speaker_of(turn: Turn) -> str | None:
        if speakers and turn.speaker and (key := speaker_key(turn.speaker)) in hidden:
            return f"person-{list(dict.fromkeys(hidden)).index(key) + 1}"
        return turn.speaker if speakers else None

    # A test cannot spell a transcript's own tags.
    said = (Turn(turn.text, speaker_of(turn), turn.features) for turn in turns)
    return Test(tuple(said), rows.index(subject))


def _contexts(task: Task, rows: list[int]) -> Iterator[tuple[Sequence[int], int]]:
    """Each row with some of its dialogue, the shortest first."""
    yield from (([row], row) for row in rows)
    table = task.dialogue_table
    dialogues = {row: range(table[row, DIALOGUE_START], table[row, DIALOGUE_STOP]) for row in rows}
    for row, dialogue in dialogues.items():
        yield from (([other, row], row) for other in [row - 1] if other in dialogue)
        yield from (([row, other], row) for other in [row + 1] if other in dialogue)
    for reach in (2**power for power in range(len(table).bit_length() + 1)):
        for row, dialogue in dialogues.items():
            if reach // 2 >= max(row - dialogue.start, dialogue.stop - 1 - row, 1):
                continue
            start, stop = max(dialogue.start, row - reach), min(dialogue.stop, row + reach + 1)
            if reach == 2:
                earlier = range(row - 2, max(dialogue.start, row - LONE_CONTEXT) - 1, -1)
                yield from (([other, row], row) for other in earlier)
            yield range(start, row + 1), row
            yield range(start, stop), row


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
