"""Rules indexed by something that each needs, to find those that match a model."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from heapq import merge
from itertools import chain

from ruledsl.analysis.prover import logic
from ruledsl.analysis.prover.logic import Formula, Occurs, conjuncts, needed_patterns
from ruledsl.analysis.prover.nfa import PatternNFA
from ruledsl.analysis.prover.solver import Model

Entry = tuple[int, frozenset[Formula]]  # a rule's number, and all that it needs


class RuleIndex:
    """Starts empty. Rules are entered by their number in `formulas`, in order."""

    def __init__(self, formulas: Sequence[Formula]) -> None:
        self.formulas = formulas
        self.number_of: dict[Formula, int] = {}
        self._needs = [[*needed_patterns(f), *filter(_is_given, conjuncts(f))] for f in formulas]
        self._uses = Counter(occurs for needs in self._needs if needs[1:] for occurs in needs)
        self.automaton = PatternNFA()
        self._needing: dict[Formula | None, list[Entry]] = {}  # by the rarest need, if any

    @classmethod
    def of(cls, formulas: Sequence[Formula]) -> "RuleIndex":
        """With all of them entered."""
        index = cls(formulas)
        for number in range(len(formulas)):
            index.enter(number)
        return index

    def enter(self, number: int) -> None:
        if self.number_of.setdefault(self.formulas[number], number) != number:
            return
        for part in logic.subformulas(self.formulas[number]):
            if isinstance(part, Occurs):
                self.automaton.add(part)
        needs = self._needs[number]
        rarest = min(needs, key=self._commonness) if needs[1:] else next(iter(needs), None)
        self._needing.setdefault(rarest, []).append((number, frozenset(needs)))

    def _commonness(self, need: Formula) -> int:
        return self._uses[need] * (min(map(len, need.items)) if isinstance(need, Occurs) else 1)

    def matching(
        self, model: Model, before: int | None = None, among: Container[Formula] | None = None
    ) -> Iterator[Formula]:
        """The rules that hold in the model, in order."""
        present = model.patterns_of(self.automaton).union(filter(model.facts.get, model.facts))
        # Lazily, as the first rule is often all that is asked for.
        lists = [
            (number for number, needs in entries if needs <= present)
            for entries in map(self._needing.get, (None, *present))
            if entries
        ]
        for number in merge(*lists) if lists[1:] else chain(*lists):
            if before is not None and number >= before:
                break
            formula = self.formulas[number]
            if (among is None or formula in among) and model.holds(formula):
                yield formula


def _is_given(formula: Formula) -> bool:
    """Whether a model has it only as one of its facts."""
    return isinstance(formula, logic.Equals | logic.Opaque)
