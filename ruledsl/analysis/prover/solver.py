"""Is there an utterance on which some formulas hold and no competing rule matches?

The solver proposes a model, looks for a formula or a competitor that the model violates, and
branches on each way to repair that. Competitors that no model matches are never looked at.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from ruledsl.analysis.prover import logic, search
from ruledsl.analysis.prover.formulas import FormulaBuilder
from ruledsl.analysis.prover.logic import All, Atom, Exists, Formula, Not, Occurs, SymbolString
from ruledsl.analysis.prover.nfa import PatternNFA
from ruledsl.analysis.prover.search import Budget

Facts = Mapping[Atom, bool]
BRANCH_STEPS = 100  # branching is what makes a search grow, so a small budget allows little


@dataclass(slots=True)
class Model:
    """A partial description of an utterance and its neighbours, in which `facts` hold."""

    facts: Facts
    strings: list[SymbolString] = field(default_factory=list)
    others: list[tuple[Exists, Model]] = field(default_factory=list)
    _found: dict[PatternNFA, set[Occurs]] = field(default_factory=dict)

    def patterns_of(self, automaton: PatternNFA) -> set[Occurs]:
        """Those that any of the utterances has. `holds` then has no need to look for them."""
        found = {occurs for string in self.strings for occurs in automaton.find(string)}
        self._found[automaton] = found
        return found.union(*[model.patterns_of(automaton) for _, model in self.others])

    def holds(self, formula: Formula) -> bool:
        if isinstance(formula, All):
            return all(map(self.holds, formula.formulas))
        if isinstance(formula, Not):
            return not self.holds(formula.formula)
        if (known := self.facts.get(formula)) is not None:
            return known
        if isinstance(formula, Occurs):
            for automaton, found in self._found.items():
                if formula in automaton.patterns:
                    return formula in found
            return any(map(PatternNFA([formula]).find, self.strings))
        return isinstance(formula, Exists) and any(
            place.lies_within(formula) and model.holds(formula.formula)
            for place, model in self.others
        )

    def ways_to_change(self, formula: Formula, holds: bool) -> Iterator[tuple[Atom, bool]]:
        """New facts, of which one must be true for `formula` to change from `holds`."""
        if isinstance(formula, Not):
            yield from self.ways_to_change(formula.formula, not holds)
        elif not isinstance(formula, All):
            if formula not in self.facts:
                yield formula, not holds
        elif holds:
            for part in formula.formulas:
                yield from self.ways_to_change(part, True)
        else:
            failing = [part for part in formula.formulas if not self.holds(part)]
            yield from min((list(self.ways_to_change(part, False)) for part in failing), key=len)


Competitors = Callable[[Model], Iterable[Formula]]  # the competitors that match a model


class Solver:
    """A refutation is always right. With an `alphabet`, a model is also a real feature list."""

    def __init__(self, alphabet: Sequence[str] | None = None) -> None:
        self._alphabet = alphabet

    def find(
        self, required: Sequence[Formula], budget: Budget, competitors: Competitors = lambda _: ()
    ) -> Model | None:
        outcome = self.solve(required, budget, competitors)
        return outcome if isinstance(outcome, Model) else None

    def solve(
        self, required: Sequence[Formula], budget: Budget, competitors: Competitors
    ) -> Model | set[Formula]:
        """A model, or an unsatisfiable core of the competitors. May raise `OverBudget`."""
        core: set[Formula] = set()
        facts: dict[Atom, bool] = {}
        stack = [facts] if _assume(required, facts) else []
        while stack:
            facts = stack.pop()
            budget.spend(4 + 2 * len(facts))
            model = self._propose(facts, budget)
            if model is None:
                continue
            unmet = next((formula for formula in required if not model.holds(formula)), None)
            if unmet is not None:
                ways = list(model.ways_to_change(unmet, False))
            elif (obstacle := _most_constrained(model, competitors(model), budget)) is not None:
                core.add(obstacle[0])
                ways = obstacle[1]
            else:
                return model
            budget.spend(BRANCH_STEPS * len(ways[1:]))
            stack += reversed(list(_branches(facts, ways)))
        return core

    def _propose(self, facts: Facts, budget: Budget) -> Model | None:
        """None only if the facts cannot all be true."""
        true = [atom for atom, value in facts.items() if value]
        false = [atom for atom, value in facts.items() if not value]
        if logic.have_two_values(true):
            return None
        wanted = [atom for atom in true if isinstance(atom, Occurs)]
        strings = self._strings(
            wanted, [atom for atom in false if isinstance(atom, Occurs)], budget
        )
        if strings is None:
            return None
        model = Model(facts, strings)
        places = [atom for atom in true if isinstance(atom, Exists)]
        for place in places:
            if not (other := self.find(_constraints_on(place, places, false), budget)):
                return None
            model.others.append((place, other))
        return model

    def _strings(
        self, wanted: list[Occurs], unwanted: list[Occurs], budget: Budget
    ) -> list[SymbolString] | None:
        """A string for each wanted pattern. With an alphabet, the first has all that it can."""
        vague = [occurs for occurs in wanted if not occurs.is_transparent]
        wanted = list(dict.fromkeys([*map(logic.widen, vague), *wanted])) if vague else wanted
        if not unwanted and self._alphabet is None:
            return list(map(search.first_outline, wanted))
        avoided = PatternNFA(unwanted)
        strings = []
        if self._alphabet is not None:
            clear = [occurs for occurs in wanted if occurs.is_transparent]
            string = (
                search.plain_feature_list(clear[0]) if len(clear) == 1 and not unwanted else None
            )
            if string is None:
                letters = search.distinct_features([*clear, *unwanted], self._alphabet)
                string = search.find_feature_list(clear, search.Antichain(avoided, budget), letters)
            if string is None:
                return None
            strings, wanted = [string], vague
        for occurs in wanted:
            string = search.first_outline(occurs)
            if unwanted and avoided.find(string):
                string = search.find_outline(occurs, avoided, budget)
            if string is None:
                return None
            strings.append(string)
        return strings


def solver_for(*builders: FormulaBuilder) -> Solver:
    """Over features, it is exact, and fills gaps with what the fewest rules speak of."""
    if not builders[0].file.over_features:
        return Solver()
    parts = (part for each in builders for f in each.formulas for part in logic.conjuncts(f))
    items = (item for part in parts if isinstance(part, Occurs) for item in part.items)
    mentions = Counter(symbol for item in items for symbol in logic.symbols(item))
    return Solver(sorted(builders[0].file.features, key=mentions.__getitem__))


def _assume(formulas: Iterable[Formula], facts: dict[Atom, bool], value: bool = True) -> bool:
    """Add the facts that need no choice. False if they clash."""
    for formula in formulas:
        if isinstance(formula, Not):
            agrees = _assume([formula.formula], facts, not value)
        elif isinstance(formula, All):
            agrees = not value or _assume(formula.formulas, facts)
        else:
            agrees = facts.setdefault(formula, value) == value
        if not agrees:
            return False
    return True


def _constraints_on(place: Exists, places: list[Exists], false: list[Atom]) -> list[Formula]:
    """All that must hold of the utterance that makes `place` true."""
    same = [other for other in places if other.lies_within(place) and place.lies_within(other)]
    denied = [atom for atom in false if isinstance(atom, Exists) and place.lies_within(atom)]
    return [
        *(other.formula for other in (same if place.reach == 1 else [place])),
        *(Not(atom.formula) for atom in denied),
    ]


def _most_constrained(
    model: Model, competitors: Iterable[Formula], budget: Budget
) -> tuple[Formula, list[tuple[Atom, bool]]] | None:
    """The first of the competitors with the fewest ways out.

    A way that adds something to the model counts double, as it tends to draw more competitors.
    """
    best, least = None, 0
    for competitor in competitors:
        budget.spend(4)
        ways = list(model.ways_to_change(competitor, True))
        freedom = sum(1 + adds for _, adds in ways)
        if best is None or freedom < least:
            best, least = (competitor, ways), freedom
        if freedom <= 1:
            break
    return best


def _branches(facts: Facts, ways: list[tuple[Atom, bool]]) -> Iterator[dict[Atom, bool]]:
    """Each way, together with the failure of those before it, so that none overlap."""
    settled = dict(facts)
    for atom, value in ways:
        if atom not in settled:
            yield {**settled, atom: value}
            settled[atom] = not value
