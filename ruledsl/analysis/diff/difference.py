"""Whether two rule files label alike, with an utterance to show each way in which they do not."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from ruledsl.analysis.analysed_file import AnalysedFile, RulesName, read_for
from ruledsl.analysis.diff.changes import Change, Comparison
from ruledsl.analysis.diff.contests import Side, first_match_contests
from ruledsl.analysis.diff.weighing import Weighing
from ruledsl.analysis.lint.shadowing import exact_solver
from ruledsl.analysis.prover.logic import Formula
from ruledsl.analysis.prover.meaning import Meaning
from ruledsl.analysis.prover.search import Budget, OverBudget
from ruledsl.analysis.prover.solver import Scene, Solver
from ruledsl.analysis.prover.witnesses import Writer, changed_entries
from ruledsl.core.dataset import Dataset
from ruledsl.core.turn import Turn
from ruledsl.corpus.options import DEFAULT_OPTIONS
from ruledsl.syntax.tree import Test

STEPS = 3_000_000
STEPS_ONCE_DIFFERENT = 600_000  # for witnesses of further changes
STEPS_TO_CONFIRM = 500  # what running both files on one scene's utterances counts as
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
    versions = AnalysedFile(old), AnalysedFile(new)
    dataset = None if data is None else read_for(versions, data, DEFAULT_OPTIONS)
    return diff_versions(*versions, dataset, steps)


def diff_versions(
    old: AnalysedFile, new: AnalysedFile, dataset: Dataset | None, steps: int
) -> Difference:
    comparison = Comparison(old, new)
    if dataset is not None and (changes := comparison.in_data(dataset)):
        return Difference("different", changes)
    return _Search(comparison, steps).run()


def _bulk(change: Change) -> tuple[int, int]:
    """Simple witnesses of single edits come first."""
    turns = change.examples[0].turns
    return len(change.causes), sum(len(turn.features or turn.text) for turn in turns)


class _Search:
    def __init__(self, comparison: Comparison, steps: int) -> None:
        self._comparison = comparison
        self._meanings = old, new = comparison.old.meaning, comparison.new.meaning
        self._steps = steps
        self._budget = Budget(steps)
        self._solver = exact_solver(old, new) if old.of_features else Solver(False)
        self._writer = Writer(old, as_features=old.of_features)
        self._changes: dict[object, Change] = {}
        self._doubt: str | None = None

    def run(self) -> Difference:
        comparison = self._comparison
        # The files' own tests are real utterances, and so make the best witnesses.
        versions = (comparison.old, comparison.new)
        self._try([Test(test.turns, test.subject) for each in versions for test, _ in each.tests])
        try:
            if not comparison.read_alike:
                self._doubt = "the files derive their positions from text in different ways"
                self._try_each_definition_and_rule()
            if self._meanings[0].of_features == self._meanings[1].of_features:
                self._take_turns(self._searches())
        except OverBudget:
            self._doubt = (
                "the search for more was cut short"
                if self._changes
                else f"the search took more than {self._steps:,} steps"
            )
        if self._changes:
            return Difference("different", sorted(self._changes.values(), key=_bulk), self._doubt)
        return Difference("unknown" if self._doubt else "equivalent", [], self._doubt)

    def _try(self, cases: list[Test]) -> list[Change]:
        found = self._comparison.confirm(cases) if cases else []
        for change in found:
            self._changes.setdefault((change.cause, change.old.label, change.new.label), change)
        if found:
            self._budget.left = min(self._budget.left, STEPS_ONCE_DIFFERENT)
        return found

    def _try_scene(self, scene: Scene) -> list[Change]:
        self._budget.spend(STEPS_TO_CONFIRM)
        found = self._try(self._writer.cases(scene))
        if not found:
            self._doubt = (
                self._doubt or "no utterance was found for a case that could not be ruled out"
            )
        return found

    @staticmethod
    def _take_turns(searches: Iterable[Iterator[object]]) -> None:
        """So that each edit gets a witness before any gets a second."""
        waiting = deque(searches)
        while waiting:
            search = waiting.popleft()
            if next(search, None) is not None:
                waiting.append(search)

    def _searches(self) -> Iterator[Iterator[object]]:
        comparison = self._comparison
        programs = (comparison.old.program, comparison.new.program)
        if not any(program.weighted for program in programs):
            old, new = map(Side, self._meanings)
            yield from (self._contest(old, number, new, 1) for number in comparison.edits.old)
            yield from (self._contest(new, number, old, 0) for number in comparison.edits.new)
            return
        labels = [program.labels for program in programs]
        weighing = Weighing(self._meanings, labels, self._solver, self._budget)
        if weighing.add_up_alike():
            return
        if weighing.is_small:
            yield map(self._try_scene, weighing.all_contests())
            return
        self._doubt = "the files weigh differently, and have too many rules to try every case"
        sides = list(zip(self._meanings, comparison.edits, strict=True))
        for (mine, edits), (theirs, their_edits) in (sides, sides[::-1]):
            former = {cause: theirs.formulas[number] for number, cause in their_edits.items()}
            for number, cause in edits.items():
                edited = mine.formulas[number]
                scenes = weighing.likely_contests(edited, former.get(cause, edited), self._observe)
                yield self._until_found(scenes)

    def _observe(self, scene: Scene) -> Iterator[Formula]:
        case = self._writer.cases(scene)[0]
        for version in (self._comparison.old, self._comparison.new):
            hits = version.program.decide(case.turns, [0]).hits.row(case.subject)
            yield from (version.meaning.formulas[number] for number in hits)

    def _until_found(self, scenes: Iterator[Scene]) -> Iterator[bool]:
        for scene in scenes:
            if self._try_scene(scene):
                return
            yield True

    def _contest(self, mine: Side, number: int, theirs: Side, their_side: int) -> Iterator[bool]:
        settled: set[str | None] = set()
        for scene in first_match_contests(
            mine, number, theirs, settled, self._solver, self._budget
        ):
            for change in self._try_scene(scene):
                answers = (change.old, change.new)
                if answers[1 - their_side].label == mine.labels[number]:
                    settled.add(answers[their_side].label)
            yield True

    def _try_each_definition_and_rule(self) -> None:
        """With no common ground for a proof, try text for whatever may matter."""
        old, new = self._meanings
        entries = list(changed_entries(old, new))
        self._try([Test((Turn(text),)) for _, text in entries])
        for meaning in self._meanings:
            self._try_each_rule(meaning, entries)

    def _try_each_rule(self, meaning: Meaning, entries: list[tuple[str, str]]) -> None:
        solver = Solver(meaning.of_features)
        writers = [Writer(meaning)]
        for name, text in entries[:MOST_ENTRIES] if meaning.of_features else ():
            writers.append(Writer(meaning, spelt={name: text}))
        for formula in meaning.formulas:
            self._budget.spend(STEPS_TO_CONFIRM)
            if isinstance(scene := solver.solve([formula], self._budget), Scene):
                self._try(
                    list(dict.fromkeys(case for writer in writers for case in writer.cases(scene)))
                )
