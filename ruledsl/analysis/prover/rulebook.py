"""Rules indexed by something that each needs, to find those that match a scene."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from heapq import merge
from itertools import chain

from ruledsl.analysis.prover.automaton import Automaton
from ruledsl.analysis.prover.logic import (
    Elsewhere,
    Formula,
    Not,
    Occurs,
    Opaque,
    SpokenBy,
    conjuncts,
)
from ruledsl.analysis.prover.solver import Scene

Entry = tuple[int, frozenset[Formula]]  # a rule's number, and all that it needs


class Rulebook:
    """Starts empty. Rules are entered by their number in `formulas`, in order."""

    def __init__(self, formulas: Sequence[Formula], names_are_positions: bool) -> None:
        self.formulas = formulas
        self.number_of: dict[Formula, int] = {}
        self._needs = [[*needed_patterns(f), *filter(_is_given, conjuncts(f))] for f in formulas]
        self._uses = Counter(occurs for needs in self._needs if needs[1:] for occurs in needs)
        self.automaton = Automaton((), names_are_positions)
        self._needing: dict[Formula, list[Entry]] = {}
        self._needing_nothing: list[Entry] = []

    def enter(self, number: int) -> None:
        if self.number_of.setdefault(self.formulas[number], number) != number:
            return
        for occurs in _patterns(self.formulas[number]):
            self.automaton.add(occurs)
        needs = self._needs[number]
        entry = number, frozenset(needs)
        if needs:
            rarest = min(needs, key=self._commonness) if needs[1:] else needs[0]
            self._needing.setdefault(rarest, []).append(entry)
        else:
            self._needing_nothing.append(entry)

    def _commonness(self, need: Formula) -> int:
        return self._uses[need] * (min(map(len, need.slots)) if isinstance(need, Occurs) else 1)

    def matching(
        self, scene: Scene, before: int | None = None, among: Container[Formula] | None = None
    ) -> Iterator[Formula]:
        """The rules that hold in the scene, in order."""
        present = scene.patterns_of(self.automaton).union(filter(scene.facts.get, scene.facts))
        # Lazily, as the first rival is often all that is asked for.
        lists = [
            (number for number, needs in entries if needs <= present)
            for entries in (self._needing_nothing, *map(self._needing.get, present))
            if entries
        ]
        for number in merge(*lists) if lists[1:] else chain(*lists):
            if before is not None and number >= before:
                break
            formula = self.formulas[number]
            if (among is None or formula in among) and scene.holds(formula):
                yield formula


def _is_given(formula: Formula) -> bool:
    """Whether a scene has it only as one of its facts."""
    return isinstance(formula, SpokenBy | Opaque)


def _patterns(formula: Formula) -> Iterator[Occurs]:
    for part in conjuncts(formula):
        if isinstance(part, Occurs):
            yield part
        elif isinstance(part, Elsewhere | Not):
            yield from _patterns(part.formula)


def needed_patterns(formula: Formula) -> Iterator[Occurs]:
    for part in conjuncts(formula):
        if isinstance(part, Occurs):
            yield part
        elif isinstance(part, Elsewhere):
            yield from needed_patterns(part.formula)
