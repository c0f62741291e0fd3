"""Where two files could give different tags, topics or slots, worked out from their statements.

Each search yields models, which only running the files can confirm. If none yields anything and
the slots correspond, the files are proved to agree.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, combinations, islice
from typing import NamedTuple

from ruledsl.analysis.diff.changes import Comparison
from ruledsl.analysis.diff.first_match import models_of
from ruledsl.analysis.prover import logic
from ruledsl.analysis.prover.logic import Alternatives, Formula, Not, SymbolString, example
from ruledsl.analysis.prover.search import Budget
from ruledsl.analysis.prover.solver import Model, Solver
from ruledsl.analysis.queries import by_label

# For each edited slot. More find more changes, and take longer.
MOST_SPELLINGS = 1_000  # that are tried as text
MOST_COMPETING = 4  # other slots, whose clauses are made true and false


class _Slot(NamedTuple):
    item: Alternatives
    clauses: Formula


class AnnotationComparison:
    def __init__(self, comparison: Comparison, solver: Solver, budget: Budget) -> None:
        self._comparison, self._solver, self._budget = comparison, solver, budget
        self._files = comparison.old, comparison.new
        old, new = (
            [(file.statements[number].syntax.label, key) for number, key in keys.items()]
            for file, keys in zip(self._files, comparison.slot_keys, strict=True)
        )
        self.slots_correspond = old == new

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
        old, new = self._formulas("tag")
        for label in old | new:
            yield from self._either_alone(old.get(label, []), new.get(label, []))
        old, new = self._formulas("topic")
        for label in old | new:
            others = (
                f for side in (old, new) for name in side if name != label for f in side[name]
            )
            yield from self._either_alone(old.get(label, []), new.get(label, []), others)
        # Of two topics that hold at once, the one written first wins.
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

    def _either_alone(
        self, old: list[Formula], new: list[Formula], masking: Iterable[Formula] = ()
    ) -> Iterator[Iterator[Model]]:
        """Searches for where only one list has a true formula, best with nothing `masking` it."""
        unmasked = list(map(Not, masking)) if old != new else []
        for mine, theirs in ((old, new), (new, old)):
            shared, denials = set(theirs), list(map(Not, theirs))
            for each in (each for each in mine if each not in shared):
                plainest = self._models([each, *denials, *unmasked]) if unmasked else ()
                yield chain(plainest, self._models([each, *denials]))

    def _models(self, required: Sequence[Formula]) -> Iterator[Model]:
        return models_of(required, self._solver, self._budget)

    def slot_samples(self) -> Iterator[tuple[int, list[Model]]]:
        """For each edited slot, its file's number and models for its alternatives."""
        slots = [
            {
                number: _Slot(*file.builder.item_and_clauses(file.statements[number]))
                for number in keys
            }
            for file, keys in zip(self._files, self._comparison.slot_keys, strict=True)
        ]
        for side, edits in enumerate(self._comparison.edits):
            known = {s for each in slots[1 - side].values() for s in logic.symbols(each.item)}
            for slot in (slots[side][number] for number in edits if number in slots[side]):
                strings = dict.fromkeys(islice(_spellings(slot.item), 20 * MOST_SPELLINGS))
                chosen = sorted(strings, key=known.issuperset)[:MOST_SPELLINGS]
                for model in self._contexts(slot, [*slots[0].values(), *slots[1].values()]):
                    yield side, [replace(model, strings=[s, *model.strings]) for s in chosen]

    def _contexts(self, slot: _Slot, slots: list[_Slot]) -> Iterator[Model]:
        """Models of its clauses, with and without those of slots that find the same stretches."""
        others = dict.fromkeys(s.clauses for s in slots if not s.item.isdisjoint(slot.item))
        competing = [each for each in others if each not in (slot.clauses, logic.ALWAYS)][
            :MOST_COMPETING
        ]
        for more in dict.fromkeys([(), tuple(map(Not, competing)), *zip(competing)]):
            if model := Solver().find([slot.clauses, *more], self._budget):
                yield model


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
