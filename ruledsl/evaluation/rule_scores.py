"""One rule file, scored on the rows that it has not learned from."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from ruledsl.evaluation.annotation_scores import Judgement
from ruledsl.evaluation.request import Task
from ruledsl.runtime.result import Result
from ruledsl.runtime.rules import Rules


class RuleScore(NamedTuple):
    """Of the scored rows. In a weighted file, a row is a hit for its largest contributor."""

    number: int  # among the file's statements
    name: str
    label: str | None  # None for a weighted rule
    line: int
    matches: int  # whether or not another rule decides
    hits: int
    errors: list[int]


class Hit(NamedTuple):
    """A statement decided a row, or gave it a tag or a slot."""

    statement: int  # -1 for none
    row: int
    is_right: bool


class ScoredFile(NamedTuple):
    rules: Rules
    fold: int | None  # from 1; None for a file that was given, not learned
    rule_scores: list[RuleScore]
    # For labels and segments:
    answers: Sequence[tuple[int, str | None, int]] = ()  # a row, its label, and its rule or -1
    frequencies: Sequence[int] = ()  # each rule's hits, on the training rows if it is learned
    examples: int = 0  # that `frequencies` were counted on
    # For tags and slots, by scored row:
    judgements: dict[int, list[Judgement]] = {}  # noqa: RUF012


def score_labelling(
    rules: Rules,
    task: Task,
    results: Sequence[Result],
    gold: Sequence[str | None],
    fold: int | None,
    rows: Sequence[int],
) -> ScoredFile:
    """`rows` are those that the file has not learned from."""
    winners = [result.index for result in results]
    scored = [row for row in rows if gold[row] is not None]
    hits = [Hit(winners[row], row, results[row].label == gold[row]) for row in scored]
    scores = _score_statements(rules, task, [results[row] for row in scored], hits)
    answered = {row for row, label in enumerate(gold) if label is not None}
    counted = answered.difference(rows) if fold else answered
    decided = Counter(winners[row] for row in counted)
    answers = [(row, results[row].label, winners[row]) for row in rows]
    frequencies = [decided[score.number] for score in scores]
    return ScoredFile(rules, fold, scores, answers, frequencies, len(counted))


def score_annotating(
    rules: Rules,
    task: Task,
    results: Sequence[Result],
    judgements: dict[int, list[Judgement]],
    fold: int | None,
) -> ScoredFile:
    hits = [
        Hit(statement, row, judgement.outcome == "right")
        for row, own in judgements.items()
        for judgement in own
        for statement in judgement.statements
    ]
    scores = _score_statements(rules, task, [results[row] for row in judgements], hits)
    return ScoredFile(rules, fold, scores, judgements=judgements)


def _score_statements(
    rules: Rules, task: Task, results: Sequence[Result], hits: Iterable[Hit]
) -> list[RuleScore]:
    labels = _statements(rules, task)
    matches = Counter(chain.from_iterable(result.hits for result in results))
    if rules.annotations:
        matches.update(chain.from_iterable(result.annotations for result in results))
    fired = Counter[int]()
    errors: dict[int, list[int]] = {}
    for statement, row, is_right in hits:
        fired[statement] += 1
        if not is_right:
            errors.setdefault(statement, []).append(row)
    names, spans = rules.statement_names, rules.spans
    return [
        RuleScore(n, names[n], label, spans[n].line, matches[n], fired[n], errors.get(n, []))
        for n, label in labels.items()
    ]


def _statements(rules: Rules, task: Task) -> dict[int, str | None]:
    """Those that bear on the task, by number, each with what it gives."""
    found: dict[int, str | None] = {}
    if task in ("labels", "segments"):
        labels = [*rules.labels, None]
        found |= enumerate(labels[number] for number in rules.program.rule_labels)
    kind = {"segments": "topic", "tags": "tag", "slots": "slot"}.get(task)
    numbered = enumerate(rules.annotations, len(rules.names))
    return found | {number: each.label for number, each in numbered if each.kind == kind}
