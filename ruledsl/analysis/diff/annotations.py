"""Where two files could give different tags, topics or slots, worked out from their statements.

Each search yields models, which only running the files can confirm. If none yields anything and
the slots correspond, the files are proved to agree.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, combinations, islice

from ruledsl.analysis.diff.changes import Comparison
from ruledsl.analysis.diff.first_match import models_of
from ruledsl.analysis.prover import logic
from ruledsl.analysis.prover.logic import Alternatives, Formula, Not, SymbolString, example
from ruledsl.analysis.prover.search import Budget
from ruledsl.analysis.prover.solver import Model, Solver
from ruledsl.analysis.queries import by_label

# Of an edited slot that are tried as text. More find more changes, and take longer.
MOST_SPELLINGS = 1_000


class AnnotationComparison:
    def __init__(self, comparison: Comparison, solver: Solver, budget: Budget) -> None:
        self._comparison, self._solver, self._budget = comparison, solver, budget
        self._files = comparison.old, comparison.new
        old, new = comparison.slot_keys
        self.slots_correspond = [*old.values()] == [*new.values()]

    def _formulas(self, kind: str) -> list[dict[str, list[Formula]]]:
        return [
            {
                label: list(map(file.builder.statement, group))
                for label, group in by_label(file.resolved.annotations, kind).items()
            }
            for file in self._files
        ]

    def searches(self) -> Iterator[Iterator[Model]]:
        """One model that is confirmed is enough of each search."""
        topics = self._formulas("topic")
        for old, new in (self._formulas("tag"), topics):
            for label in old | new:
                yield from self._either_alone(old.get(label, []), new.get(label, []))
        # Of two topics that hold at once, the one written first wins.
        old, new = topics
        rank = {label: number for number, label in enumerate(new)}
        for first, second in combinations([label for label in old if label in new], 2):
            if rank[first] > rank[second]:
                yield self._models([logic.any_of(old[first]), logic.any_of(old[second])])
        if self.slots_correspond:
            before, after = (
                [file.builder.statement(file.statements[number]) for number in keys]
                for file, keys in zip(self._files, self._comparison.slot_keys, strict=True)
            )
            for one, other in zip(before, after, strict=True):
                yield from self._either_alone([one], [other])

    def _either_alone(self, old: list[Formula], new: list[Formula]) -> Iterator[Iterator[Model]]:
        for mine, theirs in ((old, new), (new, old)):
            shared, denials = set(theirs), list(map(Not, theirs))
            yield from (self._models([each, *denials]) for each in mine if each not in shared)

    def _models(self, required: Sequence[Formula]) -> Iterator[Model]:
        return models_of(required, self._solver, self._budget)

    def slot_samples(self) -> Iterator[tuple[int, list[Model]]]:
        """For each edited slot, its file's number and a model for each of its alternatives."""
        for side, (file, edits) in enumerate(zip(self._files, self._comparison.edits, strict=True)):
            other = self._files[1 - side]
            theirs = (other.statements[n] for n in self._comparison.slot_keys[1 - side])
            known = frozenset[logic.Symbol]().union(
                *(logic.symbols(other.builder.item(each.condition.patterns[0])) for each in theirs)
            )
            for number in (n for n in self._comparison.slot_keys[side] if n in edits):
                condition = file.statements[number].condition
                clauses = file.builder.formula(replace(condition, patterns=()))
                if model := Solver().find([clauses], self._budget):
                    strings = islice(
                        _spellings(file.builder.item(condition.patterns[0])), 20 * MOST_SPELLINGS
                    )
                    chosen = sorted(dict.fromkeys(strings), key=known.issuperset)[:MOST_SPELLINGS]
                    yield side, [replace(model, strings=[s, *model.strings]) for s in chosen]


def _spellings(item: Alternatives) -> Iterator[SymbolString]:
    """Strings of the item that between them take each alternative, at any depth."""
    for choice in logic.choices(item):
        if not isinstance(choice, tuple):
            yield (choice,)
            continue
        for at, part in enumerate(choice):
            before, after = (
                [*chain(*map(example, run))] for run in (choice[:at], choice[at + 1 :])
            )
            yield from ((*before, *middle, *after) for middle in _spellings(part))
