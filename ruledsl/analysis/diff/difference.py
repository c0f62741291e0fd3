"""Whether two rule files answer alike, with an utterance to show each way in which they do not."""

from collections.abc import Iterable, Iterator
from itertools import starmap, takewhile
from operator import not_
from typing import Literal, NamedTuple

from ruledsl.analysis.analysed_file import AnalysedFile, RulesName, analysed, read_for
from ruledsl.analysis.diff.annotations import AnnotationComparison
from ruledsl.analysis.diff.changes import Change, Comparison
from ruledsl.analysis.diff.feature_sets import changed_entries
from ruledsl.analysis.diff.first_match import DecisionList, disagreements
from ruledsl.analysis.diff.weighted import WeightedComparison
from ruledsl.analysis.prover.logic import Formula
from ruledsl.analysis.prover.search import Budget, OverBudget
from ruledsl.analysis.prover.solver import Model, Solver, solver_for
from ruledsl.analysis.prover.witnesses import WitnessWriter
from ruledsl.analysis.queries import statements_of
from ruledsl.core.dataset import Dataset
from ruledsl.core.turn import Turn
from ruledsl.syntax.tree import Test

STEPS = 3_000_000
STEPS_ONCE_DIFFERENT = 600_000  # for witnesses of further changes
STEPS_TO_CONFIRM = 500  # what running both files on one model's utterances counts as
STEPS_FOR_SAMPLE = 50  # and what each further text in the same run does
MOST_ENTRIES = 20  # changed entries of features, each tried in every rule


class Difference(NamedTuple):
    """`changes` are rows of the data if any changed, and otherwise witnesses.

    `doubt` says why the verdict is unknown, or why there may be changes beyond those listed.
    """

    verdict: Literal["equivalent", "different", "unknown"]
    changes: list[Change]
    doubt: str | None = None


def diff(old: RulesName, new: RulesName, data: object = None, *, steps: int = STEPS) -> Difference:
    """Compare two rule files: on `data` if given and, where that shows nothing, by their rules.

    `data` is a path, a `Dataset`, a DataFrame or an iterable of mappings.
    """
    files = analysed(old), analysed(new)
    return compare(*files, None if data is None else read_for(files, data), steps)


def compare(
    old: AnalysedFile, new: AnalysedFile, dataset: Dataset | None, steps: int
) -> Difference:
    comparison = Comparison(old, new)
    if dataset is not None and (changes := comparison.in_data(dataset)):
        return Difference("different", changes)
    return _WitnessSearch(comparison, steps).run()


def _size(change: Change) -> tuple[int, int]:
    """Simple witnesses of single edits come first."""
    turns = change.examples[0].turns
    return len(change.causes), sum(len(turn.features or turn.text) for turn in turns)


class _WitnessSearch:
    def __init__(self, comparison: Comparison, steps: int) -> None:
        self._comparison = comparison
        self._files = old, new = comparison.old, comparison.new
        self._steps = steps
        self._budget = Budget(steps)
        self._solver = solver_for(old.builder, new.builder)
        self._writer = WitnessWriter(old.builder, as_features=old.resolved.over_features)
        self._changes: dict[object, Change] = {}
        self._doubt: str | None = None

    def run(self) -> Difference:
        old, new = self._files
        # The files' own tests are real utterances, and so make the best witnesses.
        self._try([Test(test.turns, test.subject) for test, _ in old.tests + new.tests])
        try:
            if not self._comparison.read_alike:
                self._doubt = "the files derive their positions from text in different ways"
                self._try_each_definition_and_rule()
            if old.resolved.over_features == new.resolved.over_features:
                is_weighted = old.program.weighted or new.program.weighted
                of_labels = self._weighted() if is_weighted else self._first_match()
                _round_robin([*self._annotations(), *of_labels])
        except OverBudget:
            self._doubt = (
                "the search for more was cut short"
                if self._changes
                else f"the search took more than {self._steps:,} steps"
            )
        if self._changes:
            return Difference("different", sorted(self._changes.values(), key=_size), self._doubt)
        return Difference("unknown" if self._doubt else "equivalent", [], self._doubt)

    def _try(self, cases: list[Test]) -> list[Change]:
        found = self._comparison.confirm(cases) if cases else []
        for change in found:
            key = change.kind, change.cause, change.old.label, change.new.label
            self._changes.setdefault(key, change)
        if found:
            self._budget.left = min(self._budget.left, STEPS_ONCE_DIFFERENT)
        return found

    def _try_model(self, model: Model) -> list[Change]:
        self._budget.spend(STEPS_TO_CONFIRM)
        found = self._try(self._writer.cases(model))
        if not (found or self._doubt):
            self._doubt = "no utterance was found for a case that could not be ruled out"
        return found

    def _first_match(self) -> Iterator[Iterator[object]]:
        """A search for each edited rule."""
        lists = [DecisionList(file.builder) for file in self._files]

        def search(side: int, number: int) -> Iterator[bool]:
            mine, theirs, settled = lists[side], lists[1 - side], set[str | None]()
            for model in disagreements(mine, number, theirs, settled, self._solver, self._budget):
                for change in self._try_model(model):
                    labels = change.old.label, change.new.label
                    if change.kind == "label" and labels[side] == mine.labels[number]:
                        settled.add(labels[1 - side])
                yield True

        return (search(side, number) for side in (0, 1) for number in self._edited_rules(side))

    def _edited_rules(self, side: int) -> dict[int, str]:
        edits, count = self._comparison.edits[side], len(self._files[side].rules)
        return {number: cause for number, cause in edits.items() if number < count}

    def _weighted(self) -> Iterator[Iterator[object]]:
        """One exhaustive search if the files are small, else one for each edited rule."""
        weighted = WeightedComparison(self._files, self._solver, self._budget)
        if weighted.add_up_alike():
            return
        if weighted.is_small:
            yield map(self._try_model, weighted.all_disagreements())
            return
        self._doubt = "the files weigh differently, and have too many rules to try every case"
        sides = list(zip(self._files, map(self._edited_rules, (0, 1)), strict=True))
        for (mine, edits), (theirs, their_edits) in (sides, sides[::-1]):
            former = {cause: theirs.builder.formulas[n] for n, cause in their_edits.items()}
            for number, cause in edits.items():
                edited = mine.builder.formulas[number]
                models = weighted.likely_disagreements(
                    edited, former.get(cause, edited), self._observe
                )
                yield takewhile(not_, map(self._try_model, models))

    def _annotations(self) -> Iterator[Iterator[object]]:
        annotations = AnnotationComparison(self._comparison, self._solver, self._budget)
        if not annotations.slots_correspond:
            self._doubt = self._doubt or "the slots differ, but no text was found to show it"
            yield starmap(self._try_samples, annotations.slot_samples())
        for models in annotations.searches():
            yield takewhile(not_, map(self._try_model, models))

    def _try_samples(self, side: int, models: list[Model]) -> list[Change]:
        self._budget.spend(STEPS_TO_CONFIRM + STEPS_FOR_SAMPLE * len(models))
        writer = WitnessWriter(self._files[side].builder)
        return self._try([case for model in models for case in writer.cases(model, most_styles=2)])

    def _observe(self, model: Model) -> Iterator[Formula]:
        case = self._writer.cases(model)[0]
        for file in self._files:
            hits = file.program.decide(case.turns, [0]).hits.row(case.subject)
            yield from (file.builder.formulas[number] for number in hits)

    def _try_each_definition_and_rule(self) -> None:
        """With no common ground for a proof, try text for whatever may matter."""
        builders = [file.builder for file in self._files]
        entries = list(changed_entries(*builders))
        self._try([Test((Turn(text),)) for _, text in entries])
        for builder in builders:
            spellings = entries[:MOST_ENTRIES] if builder.file.over_features else []
            writers = [WitnessWriter(builder, spelt={name: text}) for name, text in spellings]
            writers.insert(0, WitnessWriter(builder))
            for formula in map(builder.statement, statements_of(builder.file)):
                self._budget.spend(STEPS_TO_CONFIRM)
                if model := Solver().find([formula], self._budget):
                    cases = (case for writer in writers for case in writer.cases(model))
                    self._try(list(dict.fromkeys(cases)))


def _round_robin(searches: Iterable[Iterator[object]]) -> None:
    """Runs them in turns, so that each edit gets a witness before any gets a second."""
    waiting = list(searches)
    while waiting:
        waiting = [search for search in waiting if next(search, None) is not None]
