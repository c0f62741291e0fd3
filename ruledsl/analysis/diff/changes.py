"""Utterances that two files label differently, as the matcher finds by running both."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from ruledsl.analysis.analysed_file import AnalysedFile
from ruledsl.analysis.cases import batch_of
from ruledsl.analysis.coverage import Coverage, scores_boundaries
from ruledsl.analysis.diff.edits import find_edits
from ruledsl.analysis.diff.feature_sets import read_text_alike
from ruledsl.analysis.naming import listed
from ruledsl.core.dataset import Dataset
from ruledsl.core.diagnostics import NOWHERE, Span, UtteranceError
from ruledsl.core.turn import Turn
from ruledsl.features.tokens import encode
from ruledsl.syntax.tree import Test


class Answer(NamedTuple):
    label: str | None
    rule: str | None


class Example(NamedTuple):
    """`turns[subject]` is the utterance. A witness has no `place` in data, and no `gold` label."""

    turns: tuple[Turn, ...]
    subject: int = 0
    place: Span = NOWHERE
    gold: str | None = None


@dataclass
class Change:
    causes: tuple[str, ...]  # the edits that bring it about
    old: Answer
    new: Answer
    examples: list[Example] = field(default_factory=list)

    @property
    def cause(self) -> str:
        return listed(self.causes)

    def effect(self, example: Example) -> Literal["fixed", "broken", "still wrong"] | None:
        if example.gold is None:
            return None
        if example.gold == self.new.label:
            return "fixed"
        return "broken" if example.gold == self.old.label else "still wrong"


def _commonness(change: Change) -> tuple[int, int]:
    return sum(example.gold is not None for example in change.examples), len(change.examples)


class Comparison:
    def __init__(self, old: AnalysedFile, new: AnalysedFile) -> None:
        self.old, self.new = old, new
        self._programs = (old.program, new.program)
        self.edits = find_edits(old.builder, new.builder)
        self.read_alike = read_text_alike(old.resolved, new.resolved)

    def in_data(self, dataset: Dataset) -> list[Change]:
        """The commonest among labelled rows first."""
        labels = [label for program in self._programs for label in program.labels]
        segments, tokens = scores_boundaries(labels, dataset), encode(dataset.turns)
        old, new = (Coverage.measure(p, dataset, segments, tokens) for p in self._programs)
        changes: dict[object, Change] = {}
        for row, turn in enumerate(dataset.turns):
            if change := self._change(old, new, row):
                change = changes.setdefault((change.cause, change.old, change.new), change)
                change.examples.append(Example((turn,), 0, dataset.places[row], old.gold[row]))
        return sorted(changes.values(), key=_commonness, reverse=True)

    def confirm(self, cases: Sequence[Test]) -> list[Change]:
        """A change for each case on which the files do differ."""
        batch = batch_of(cases)
        try:
            old, new = (Coverage.of(p.decide(batch.turns, batch.starts)) for p in self._programs)
        except UtteranceError as error:  # such as a feature that only one file has
            refused = set(map(batch.case_at, error.faults))
            return self.confirm([case for n, case in enumerate(cases) if n not in refused])
        return [
            replace(change, examples=[Example(case.turns, case.subject)])
            for case, row in zip(cases, batch.subjects, strict=True)
            if (change := self._change(old, new, row))
        ]

    def _change(self, old: Coverage, new: Coverage, row: int) -> Change | None:
        if old.predicted[row] == new.predicted[row]:
            return None
        causes: list[str] = []
        answers = []
        for program, edits, side in zip(self._programs, self.edits, (old, new), strict=True):
            winner = side.winners[row]
            deciding = side.hits.row(row).tolist() if program.weighted else [winner]
            causes += [edits[number] for number in deciding if number in edits]
            answers.append(
                Answer(side.predicted[row], program.names[winner] if winner >= 0 else None)
            )
        if self.old.resolved.over_features != self.new.resolved.over_features:
            causes = ["the feature set was changed"]
        fallback = (
            "the labels' order, which settles ties, was changed"
            if self.read_alike
            else "the features' definitions were changed"
        )
        return Change(tuple(dict.fromkeys(causes or [fallback])), answers[0], answers[1])
