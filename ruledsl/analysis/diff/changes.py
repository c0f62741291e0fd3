"""Utterances to which two files give different answers, as the matcher finds by running both."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from ruledsl.analysis.analysed_file import AnalysedFile
from ruledsl.analysis.cases import batch_of
from ruledsl.analysis.coverage import Coverage, scores_boundaries
from ruledsl.analysis.diff.edits import find_edits
from ruledsl.analysis.diff.feature_sets import read_text_alike
from ruledsl.analysis.diff.slot_keys import SlotKeys
from ruledsl.analysis.naming import listed
from ruledsl.core.dataset import Dataset
from ruledsl.core.diagnostics import NOWHERE, Span, UtteranceError
from ruledsl.core.turn import Turn
from ruledsl.features.tokens import TokenBatch, encode
from ruledsl.runtime.result import Result
from ruledsl.runtime.slots import Slot
from ruledsl.syntax.tree import Test

Kind = Literal["label", "tag", "topic", "slot"]


class Answer(NamedTuple):
    """A label, or the name of a tag, topic or slot, and the statement that gave it."""

    label: str | None
    rule: str | None


class Example(NamedTuple):
    """`turns[subject]` is the utterance. A witness has no `place` in data, and no `gold` label."""

    turns: tuple[Turn, ...]
    subject: int = 0
    place: Span = NOWHERE
    gold: str | None = None
    old_slots: tuple[Slot, ...] = ()  # where a slot changes, those that only one file finds
    new_slots: tuple[Slot, ...] = ()


@dataclass
class Change:
    causes: tuple[str, ...]  # the edits that bring it about
    old: Answer
    new: Answer
    examples: list[Example] = field(default_factory=list)
    kind: Kind = "label"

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
        keys = SlotKeys()
        self.slot_keys = keys.of(old.builder), keys.of(new.builder)
        self.edits = find_edits(old, new, self.slot_keys)
        self.read_alike = read_text_alike(old.resolved, new.resolved)

    def in_data(self, dataset: Dataset) -> list[Change]:
        """The commonest among labelled rows first."""
        labels = [label for program in self._programs for label in program.labels]
        segments, tokens = scores_boundaries(labels, dataset), encode(dataset.turns)
        old, new = (Coverage.measure(p, dataset, segments, tokens) for p in self._programs)
        results = self._annotated(dataset.turns, dataset.starts, tokens)
        changes: dict[object, Change] = {}
        for row, turn in enumerate(dataset.turns):
            for change in self._changes(old, new, results, row):
                gold = old.gold[row] if change.kind == "label" else None
                example = change.examples.pop()._replace(
                    turns=(turn,), place=dataset.places[row], gold=gold
                )
                key = change.kind, change.cause, change.old, change.new
                changes.setdefault(key, change).examples.append(example)
        return sorted(changes.values(), key=_commonness, reverse=True)

    def confirm(self, cases: Sequence[Test]) -> list[Change]:
        """A change for each way in which the files do differ on a case."""
        batch = batch_of(cases)
        try:
            old, new = (Coverage.of(p.decide(batch.turns, batch.starts)) for p in self._programs)
        except UtteranceError as error:  # such as a feature that only one file has
            refused = set(map(batch.case_at, error.faults))
            return self.confirm([case for n, case in enumerate(cases) if n not in refused])
        results = self._annotated(batch.turns, batch.starts)
        return [
            replace(
                change,
                examples=[change.examples[0]._replace(turns=case.turns, subject=case.subject)],
            )
            for case, row in zip(cases, batch.subjects, strict=True)
            for change in self._changes(old, new, results, row)
        ]

    def _annotated(
        self, turns: Sequence[Turn], starts: Sequence[int], tokens: TokenBatch | None = None
    ) -> list[list[Result]]:
        """Each file's results, unless neither has more to give than a label."""
        is_needed = any(program.annotations for program in self._programs)
        return [each.results(turns, starts, tokens) for each in self._programs if is_needed]

    def _changes(
        self, old: Coverage, new: Coverage, results: list[list[Result]], row: int
    ) -> Iterator[Change]:
        """Each has one example, which lacks its turns."""
        deciding: list[Sequence[int]] = [(), ()]
        if old.predicted[row] != new.predicted[row]:
            winners = [[side.winners[row]] for side in (old, new)]
            deciding = [
                side.hits.row(row).tolist() if side.program.weighted else winner
                for side, winner in zip((old, new), winners, strict=True)
            ]
            answers = self._answers([old.predicted[row], new.predicted[row]], winners)
            yield Change(self._causes("label", deciding), *answers, [Example(())])
        if results:
            before, after = results[0][row], results[1][row]
            yield from self._tag_changes(before, after)
            yield from self._slot_changes(before, after)
            # A topic lasts, so a difference is told only where it begins.
            lasts = not before.opens_dialogue and all(
                side[row - 1].topic == side[row].topic for side in results
            )
            if before.topic != after.topic and not (lasts and row):
                yield self._topic_change(before, after, deciding)

    def _holding(
        self, kind: Kind, results: Sequence[Result], label: str | None = None
    ) -> list[list[int]]:
        """In each file, the statements of that kind, and perhaps that name, that hold."""
        return [
            [
                number
                for number in result.annotations
                if (each := file.resolved.annotations[number - len(file.rules)]).kind == kind
                and label in (None, each.label)
            ]
            for file, result in zip((self.old, self.new), results, strict=True)
        ]

    def _tag_changes(self, *results: Result) -> Iterator[Change]:
        for tag in sorted(set(results[0].tags) ^ set(results[1].tags)):
            holding = self._holding("tag", results, tag)
            answers = self._answers([tag if each else None for each in holding], holding)
            yield Change(self._causes("tag", holding), *answers, [Example(())], "tag")

    def _topic_change(self, old: Result, new: Result, rules: list[Sequence[int]]) -> Change:
        """`rules` are those that changed the label, and so perhaps a boundary."""
        results = old, new
        own = [
            self._holding("topic", results, each.topic)[side] for side, each in enumerate(results)
        ]
        holding = [[*a, *b] for a, b in zip(self._holding("topic", results), rules, strict=True)]
        answers = self._answers([old.topic, new.topic], own)
        return Change(self._causes("topic", holding), *answers, [Example(())], "topic")

    def _slot_changes(self, *results: Result) -> Iterator[Change]:
        # By repr, since 1 and 1.0 are written differently.
        old, new = (
            dict(zip(map(repr, r.slots), zip(r.slots, r.slot_statements, strict=True), strict=True))
            for r in results
        )
        only = [
            [mine[key] for key in mine if key not in theirs]
            for mine, theirs in ((old, new), (new, old))
        ]
        if any(only):
            numbers = [[number for _, number in side] for side in only]
            slots = [tuple(slot for slot, _ in side) for side in only]
            answers = self._answers([side[0].name if side else None for side in slots], numbers)
            causes = self._causes("slot", numbers, self._holding("slot", results))
            yield Change(causes, *answers, [Example((), 0, NOWHERE, None, *slots)], "slot")

    def _answers(
        self, labels: Sequence[str | None], numbers: Sequence[Sequence[int]]
    ) -> tuple[Answer, Answer]:
        old, new = (
            Answer(label, program.statement_names[own[0]] if own and own[0] >= 0 else None)
            for program, label, own in zip(self._programs, labels, numbers, strict=True)
        )
        return old, new

    def _causes(self, kind: Kind, *suspects: Sequence[Sequence[int]]) -> tuple[str, ...]:
        """The edits among the first of `suspects` that has any. Each has both files' statements."""
        if self.old.resolved.over_features != self.new.resolved.over_features:
            return ("the feature set was changed",)
        for sides in suspects:
            pairs = zip(self.edits, sides, strict=True)
            if causes := [edits[n] for edits, numbers in pairs for n in numbers if n in edits]:
                return tuple(dict.fromkeys(causes))
        if not self.read_alike:
            return ("the features' definitions were changed",)
        if kind == "label":
            return ("the labels' order, which settles ties, was changed",)
        return (f"the {kind}s were changed elsewhere",)
