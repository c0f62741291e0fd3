"""Utterances that two files label differently, as the matcher finds by running both."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ruledsl.analysis.analysed_file import AnalysedFile
from ruledsl.analysis.cases import batch_of
from ruledsl.analysis.coverage import Coverage, scores_boundaries
from ruledsl.analysis.diff.edits import find_edits, read_text_alike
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


def _weight(change: Change) -> tuple[int, int]:
    return sum(example.gold is not None for example in change.examples), len(change.examples)


class Comparison:
    def __init__(self, old: AnalysedFile, new: AnalysedFile) -> None:
        self.old, self.new = old, new
        self._programs = (old.program, new.program)
        self.edits = find_edits(old.meaning, new.meaning)
        self.read_alike = read_text_alike(old.meaning, new.meaning)

    def in_data(self, dataset: Dataset) -> list[Change]:
        """The commonest among labelled rows first."""
        labels = [label for program in self._programs for label in program.labels]
        segments, tokens = scores_boundaries(labels, dataset), encode(dataset.turns)
        old, new = (Coverage.measure(p, dataset, segments, tokens) for p in self._programs)
        changes: dict[object, Change] = {}
        for row, (before, after) in enumerate(zip(old.predicted, new.predicted, strict=True)):
            if before != after:
                change = self._change(
                    (before, old.winners[row], old.hits.row(row).tolist()),
                    (after, new.winners[row], new.hits.row(row).tolist()),
                )
                change = changes.setdefault((change.cause, change.old, change.new), change)
                turns = (dataset.turns[row],)
                change.examples.append(Example(turns, 0, dataset.places[row], old.gold[row]))
        return sorted(changes.values(), key=_weight, reverse=True)

    def confirm(self, cases: Sequence[Test]) -> list[Change]:
        """A change for each case on which the files do differ."""
        batch = batch_of(cases)
        try:
            old, new = (program.decide(batch.turns, batch.starts) for program in self._programs)
        except UtteranceError as error:  # such as a feature that only one file has
            refused = set(error.faults)
            return self.confirm(
                [
                    case
                    for case, start in zip(cases, batch.starts, strict=True)
                    if refused.isdisjoint(range(start, start + len(case.turns)))
                ]
            )
        changes = []
        for case, row in zip(cases, batch.subjects, strict=True):
            before, after = (
                (
                    [*program.labels, None][side.label[row]],
                    int(side.rule[row]),
                    side.hits.row(row).tolist(),
                )
                for program, side in zip(self._programs, (old, new), strict=True)
            )
            if before[0] != after[0]:
                changes.append(self._change(before, after))
                changes[-1].examples.append(Example(case.turns, case.subject))
        return changes

    def _change(self, *outcomes: tuple[str | None, int, list[int]]) -> Change:
        """From each file's label, its winning rule and all its matching rules."""
        causes: list[str] = []
        answers = []
        for program, edits, (label, winner, hits) in zip(
            self._programs, self.edits, outcomes, strict=True
        ):
            causes += [edits[n] for n in (hits if program.weighted else [winner]) if n in edits]
            answers.append(Answer(label, program.names[winner] if winner >= 0 else None))
        if self.old.meaning.of_features != self.new.meaning.of_features:
            causes = ["the feature set was changed"]
        fallback = (
            "the labels' order, which settles ties, was changed"
            if self.read_alike
            else "the features' definitions were changed"
        )
        return Change(tuple(dict.fromkeys(causes or [fallback])), answers[0], answers[1])
