"""One rule file, tried on the rows that it has not learned from."""

from __future__ import annotations

from dataclasses import dataclass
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


@dataclass(frozen=True)
class Trial:
    rules: Rules
    fold: int | None  # from 1; None for a file that was given, not learned
    rows: list[int]  # that it answers
    predicted: list[str | None]  # for each of `rows`
    winners: list[int]  # the same; -1 where no rule matches
    rule_scores: list[RuleScore]
    frequencies: list[int]  # for occupancy: each rule's hits, on the training rows if it is learned
    examples: int  # that `frequencies` were counted on


@dataclass(frozen=True)
class Bench:
    """The data, tokenised once for every file that is tried on it."""

    dataset: Dataset
    segments: bool
    tokens: TokenBatch

    def run(
        self, rules: Rules, fold: int | None = None, held_out: list[int] | None = None
    ) -> Trial:
        """Rules see the whole dataset, so that a held-out row has its real neighbours."""
        coverage = Coverage.measure(rules, self.dataset, self.segments, self.tokens)
        rows = list(range(len(self.dataset))) if held_out is None else held_out
        answered = np.array([label is not None for label in coverage.gold])
        scored = np.zeros_like(answered)
        scored[rows] = answered[rows]
        counted = scored if held_out is None else answered & ~scored
        winners = np.array(coverage.winners)
        return Trial(
            rules,
            fold,
            rows,
            [coverage.predicted[row] for row in rows],
            winners[rows].tolist(),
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
