"""What each rule does on a data set."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

from ruledsl.analysis.queries import is_segmentation
from ruledsl.compiler.program import Program
from ruledsl.core.arrays import Ragged
from ruledsl.core.dataset import Dataset
from ruledsl.core.diagnostics import UtteranceError
from ruledsl.core.turn import CONTINUATION
from ruledsl.corpus.datasets import placed_in_data
from ruledsl.features.tokens import TokenBatch
from ruledsl.runtime.matcher import Decisions
from ruledsl.runtime.rules import Rules


@dataclass
class RuleCoverage:
    """`fired` has the rows on which the rule won, or in a weighted file, matched."""

    matched: int = 0
    fired: list[int] = field(default_factory=list)
    right: list[int] = field(default_factory=list)
    wrong: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class Coverage:
    """`gold` is None where a row is not scored, and `predicted` where it gets no label."""

    gold: list[str | None]
    predicted: list[str | None]
    winners: list[int]  # for each row; -1 where no rule matches
    hits: Ragged  # for each row, every rule that matches
    program: Program

    @staticmethod
    def of(decisions: Decisions, unmatched: str | None = None) -> Coverage:
        """With no row scored."""
        names = [*decisions.program.labels, unmatched]
        predicted = [names[label] for label in decisions.label.tolist()]
        winners = decisions.rule.tolist()
        return Coverage(
            [None] * len(winners), predicted, winners, decisions.hits, decisions.program
        )

    @staticmethod
    def measure(
        rules: Rules,
        dataset: Dataset,
        segments: bool | None = None,
        tokens: TokenBatch | None = None,
    ) -> Coverage:
        """Scores boundaries with `segments`: by default, if the rules and data are of that kind."""
        if segments is None:
            segments = scores_boundaries(rules.labels, dataset)
        try:
            decisions = rules.decide(dataset.turns, dataset.starts, tokens)
        except UtteranceError as error:
            raise placed_in_data(error, dataset) from None
        coverage = Coverage.of(decisions, CONTINUATION if segments else None)
        for start in dataset.starts if segments else ():
            coverage.predicted[start] = CONTINUATION
        return replace(coverage, gold=dataset.targets(segments))

    @cached_property
    def rules(self) -> list[RuleCoverage]:
        matched = Counter(self.hits.values.tolist())
        each = [RuleCoverage(matched[number]) for number in range(len(self.program.rule_names))]
        firings: Iterable[tuple[int, int]] = enumerate(self.winners)
        if self.program.weighted:
            firings = zip(self.hits.owners().tolist(), self.hits.values.tolist(), strict=True)
        for row, number in firings:
            if number >= 0:
                each[number].fired.append(row)
                if self.gold[row] is not None:
                    is_right = self.gold[row] == self.predicted[row]
                    (each[number].right if is_right else each[number].wrong).append(row)
        return each


def scores_boundaries(labels: Iterable[str | None], dataset: Dataset) -> bool:
    return is_segmentation(labels) and any(mark is not None for mark in dataset.boundaries)
