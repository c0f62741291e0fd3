"""Names, counts and tests for learned tags and slots, all from the production matcher."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from ruledsl.analysis.cases import batch_of
from ruledsl.induce.finishing.quoting import CANDIDATES, excerpts
from ruledsl.induce.learned import Score
from ruledsl.induce.task import Task
from ruledsl.runtime.result import Result
from ruledsl.runtime.rules import Rules
from ruledsl.syntax.tree import Annotation, Test

EXCERPTS = 20  # tried for each statement; more may find a test that needs context, and take longer


class Answer(NamedTuple):
    """A tag or a slot of one row. A tag has no place."""

    row: int
    name: str
    start: int = -1
    end: int = -1
    has_wrong_value: bool = False  # the data gives this slot another


class Answers:
    """What a file finds in the rows that have such answers. `kinds` has "tag", "slot" or both."""

    def __init__(self, task: Task, rules: Rules, kinds: Sequence[str]) -> None:
        dataset = task.dataset
        self.gold: set[Answer] = set()
        self.by_statement: dict[str, list[Answer]] = {name: [] for name in rules.statement_names}
        self._rows = set()
        for row, result in enumerate(rules.results(dataset.turns, task.starts, task.tokens)):
            if "tag" in kinds and (tags := dataset.tags[row]) is not None:
                self._rows.add(row)
                self.gold.update(Answer(row, name) for name in tags)
                for number in result.annotations:
                    if (each := rules.annotations[number - len(rules.names)]).kind == "tag":
                        self.by_statement[each.name].append(Answer(row, each.label))
            if "slot" in kinds and (slots := dataset.slots[row]) is not None:
                self._rows.add(row)
                self.gold.update(Answer(row, *slot[:3]) for slot in slots)
                values = {slot[:3]: slot.value for slot in slots}
                for slot, number in zip(result.slots, result.slot_statements, strict=True):
                    answer = Answer(row, *slot[:3], values.get(slot[:3]) not in (None, slot.value))
                    self.by_statement[rules.statement_names[number]].append(answer)
        self.found = {answer for own in self.by_statement.values() for answer in own}

    @property
    def wrong_rows(self) -> set[int]:
        return {answer.row for answer in self.found ^ self.gold}

    @property
    def score(self) -> Score:
        """An example is right if all its answers are."""
        return Score(len(self._rows) - len(self.wrong_rows), len(self._rows))

    def counts(
        self, name: str, known: frozenset[Answer] = frozenset(), *, values: bool = True
    ) -> tuple[int, int]:
        """A statement's right and wrong answers, but for the `known` ones."""
        own = set(self.by_statement[name]) - known
        if not values:
            own = {answer._replace(has_wrong_value=False) for answer in own}
        return len(own & self.gold), len(own - self.gold)


def most_useful(
    statements: list[Annotation],
    answers: Answers,
    limit: int | None,
    known: frozenset[Answer] = frozenset(),
) -> list[Annotation]:
    """Those that ever find a right tag or stretch that is not `known`, in their order, and at most
    `limit`. A pattern for unseen or private words is of use even though it gives no value."""
    counts = {
        each.name: answers.counts(each.name or "", known, values=False) for each in statements
    }
    useful = [name for name, (right, _) in counts.items() if right]
    kept = set(sorted(useful, key=lambda name: counts[name][1] - counts[name][0])[:limit])
    return [each for each in statements if each.name in kept]


def with_tests(
    task: Task, rules: Rules, statements: list[Annotation], answers: Answers
) -> list[Annotation]:
    """Each gets its shortest right example. One that only private data makes right gets none."""
    trials = [
        (each, test)
        for each in statements
        for test in islice(_tests(task, answers, each.name or ""), EXCERPTS)
    ]
    batch = batch_of([test for _, test in trials])
    results = rules.results(batch.turns, batch.starts) if trials else []
    numbers = {name: number for number, name in enumerate(rules.statement_names)}
    found: dict[str | None, tuple[Test]] = {}
    for (each, test), row in zip(trials, batch.subjects, strict=True):
        if each.name not in found and (
            own := _passing(test, results[row], numbers[each.name or ""])
        ):
            found[each.name] = (own,)
    return [replace(each, tests=found.get(each.name, ())) for each in statements]


def _tests(task: Task, answers: Answers, name: str) -> Iterator[Test]:
    turns = task.dataset.turns
    right = [a for a in answers.by_statement[name] if a in answers.gold]
    public = [answer for answer in right if not task.private.rows[answer.row]]
    for row, _, start, end, _ in sorted(public, key=lambda a: len(turns[a.row].text))[:CANDIDATES]:
        stretch = turns[row].text[start:end] if start >= 0 else None
        yield from (replace(test, stretch=stretch) for test in excerpts(task, [row]))


def _passing(test: Test, result: Result, number: int) -> Test | None:
    """The test with the slot's value, or None if the statement does not pass it."""
    if test.stretch is None:
        return test if number in result.annotations else None
    for slot, statement in zip(result.slots, result.slot_statements, strict=True):
        if (statement, slot.text) == (number, test.stretch):
            return replace(test, value=slot.value)
    return None
