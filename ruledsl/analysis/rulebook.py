"""Rules indexed by something that each needs, to find those that match a scene."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from heapq import merge

from ruledsl.analysis.automaton import Automaton
from ruledsl.analysis.logic import Elsewhere, Formula, Not, Occurs, Opaque, SpokenBy, conjuncts
from ruledsl.analysis.solver import Scene


class Rulebook:
    """Starts empty. Rules are entered by their number in `formulas`, in order."""

    def __init__(self, formulas: Sequence[Formula], names_are_positions: bool) -> None:
        self.formulas = formulas
        self.number_of: dict[Formula, int] = {}
        self._needs = [[*needed_patterns(f), *filter(_is_given, conjuncts(f))] for f in formulas]
        self._uses = Counter(occurs for needs in self._needs if needs[1:] for occurs in needs)
        self.automaton = Automaton((), names_are_positions)
        self._needing: dict[Formula, list[int]] = {}
        self._needing_nothing: list[int] = []

    def enter(self, number: int) -> None:
        if self.number_of.setdefault(self.formulas[number], number) != number:
            return
        for occurs in _patterns(self.formulas[number]):
            self.automaton.add(occurs)
        if needs := self._needs[number]:
            rarest = min(needs, key=self._uses.__getitem__) if needs[1:] else needs[0]
            self._needing.setdefault(rarest, []).append(number)
        else:
            self._needing_nothing.append(number)

    def matching(
        self, scene: Scene, before: int | None = None, among: Container[Formula] | None = None
    ) -> Iterator[Formula]:
        """The rules that hold in the scene, in order."""
        present = scene.patterns_of(self.automaton).union(filter(scene.facts.get, scene.facts))
        lists = [self._needing[atom] for atom in present if atom in self._needing]
        for number in merge(self._needing_nothing, *lists) if lists else self._needing_nothing:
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
