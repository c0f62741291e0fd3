"""One rule file, scored on the rows that it has not learned from."""

from typing import NamedTuple

import numpy as np

from ruledsl.analysis.coverage import Coverage
from ruledsl.core.arrays import Array
from ruledsl.core.dataset import Dataset
from ruledsl.features.tokens import TokenBatch
from ruledsl.runtime.rules import Rules


class RuleScore(NamedTuple):
    """Of the scored rows. In a weighted file, a row is a hit for its largest contributor."""

    name: str
    label: str | None  # None in a weighted file
    line: int
    matches: int  # whether or not another rule decides
    hits: int
    errors: list[int]


class ScoredFile(NamedTuple):
    rules: Rules
    fold: int | None  # from 1; None for a file that was given, not learned
    answers: list[tuple[int, str | None, int]]  # a row, its label, and its rule or -1 for none
    rule_scores: list[RuleScore]
    frequencies: list[int]  # for occupancy: each rule's hits, on the training rows if it is learned
    examples: int  # that `frequencies` were counted on


def score_file(
    dataset: Dataset,
    segments: bool,
    tokens: TokenBatch,
    rules: Rules,
    fold: int | None = None,
    held_out: list[int] | None = None,
) -> ScoredFile:
    """Rules see the whole dataset, so that a held-out row has its real neighbours."""
    coverage = Coverage.measure(rules, dataset, segments, tokens)
    rows = list(range(len(dataset))) if held_out is None else held_out
    answered = np.array([label is not None for label in coverage.gold])
    scored = np.zeros_like(answered)
    scored[rows] = answered[rows]
    counted = scored if held_out is None else answered & ~scored
    winners = np.array(coverage.winners)
    return ScoredFile(
        rules,
        fold,
        [(row, coverage.predicted[row], coverage.winners[row]) for row in rows],
        _score_rules(rules, coverage, scored),
        _count(rules, winners[counted]),
        int(counted.sum()),
    )


def _score_rules(rules: Rules, coverage: Coverage, scored: Array) -> list[RuleScore]:
    errors: list[list[int]] = [[] for _ in range(len(rules.names) + 1)]  # the last: no rule
    for row in np.flatnonzero(scored).tolist():
        if coverage.gold[row] != coverage.predicted[row]:
            errors[coverage.winners[row]].append(row)
    labels = [*rules.labels, None]
    return list(
        map(
            RuleScore,
            rules.names,
            [labels[number] for number in rules.program.rule_labels],
            [span.line for span in rules.spans],
            _count(rules, coverage.hits.values[scored[coverage.hits.owners()]]),
            _count(rules, np.array(coverage.winners)[scored]),
            errors,
        )
    )


def _count(rules: Rules, numbers: Array) -> list[int]:
    counts: list[int] = np.bincount(numbers[numbers >= 0], minlength=len(rules.names)).tolist()
    return counts
