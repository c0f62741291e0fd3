"""Is there an utterance on which some formulas hold and no rival rule matches?

The solver proposes a scene, looks for a formula or a rival that the scene gets wrong, and
tries each way to put that right. Rivals that no scene runs into are never looked at.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from ruledsl.analysis.prover.automaton import Automaton
from ruledsl.analysis.prover.logic import (
    All,
    Atom,
    Elsewhere,
    Formula,
    Not,
    Occurs,
    SpokenBy,
    Word,
    is_transparent,
    widen,
)
from ruledsl.analysis.prover.search import (
    Budget,
    Frontier,
    distinct_features,
    find_feature_list,
    find_outline,
    first_outline,
    plain_feature_list,
)

Facts = Mapping[Atom, bool]
FORK = 100  # steps: choices are what makes a search grow, so a small budget allows few


@dataclass(slots=True)
class Scene:
    """A sketch of an utterance and its neighbours, in which `facts` hold."""

    facts: Facts
    names_are_positions: bool
    words: list[Word] = field(default_factory=list)
    others: list[tuple[Elsewhere, Scene]] = field(default_factory=list)
    _found: dict[Automaton, set[Occurs]] = field(default_factory=dict)

    def patterns_of(self, automaton: Automaton) -> set[Occurs]:
        """Those that any of the utterances has. `holds` then has no need to look for them."""
        found = {occurs for word in self.words for occurs in automaton.find(word)}
        self._found[automaton] = found
        return found.union(*[scene.patterns_of(automaton) for _, scene in self.others])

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
            return any(map(Automaton([formula], self.names_are_positions).find, self.words))
        return isinstance(formula, Elsewhere) and any(
            place.lies_within(formula) and scene.holds(formula.formula)
            for place, scene in self.others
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


Rivals = Callable[[Scene], Iterable[Formula]]  # the rivals that match a scene


class Solver:
    """A refutation is always right. With an `alphabet`, a scene is also a real feature list."""

    def __init__(self, names_are_positions: bool, alphabet: Sequence[str] | None = None) -> None:
        self._names_are_positions = names_are_positions
        self._alphabet = alphabet

    def solve(
        self, required: Sequence[Formula], budget: Budget, rivals: Rivals = lambda _: ()
    ) -> Scene | set[Formula]:
        """A scene, or the rivals that together leave none. May raise `OverBudget`."""
        blamed: set[Formula] = set()
        facts: dict[Atom, bool] = {}
        stack = [facts] if _assume(required, facts) else []
        while stack:
            facts = stack.pop()
            budget.spend(4 + 2 * len(facts))
            scene = self._sketch(facts, budget)
            if scene is None:
                continue
            unmet = next((formula for formula in required if not scene.holds(formula)), None)
            if unmet is not None:
                ways = list(scene.ways_to_change(unmet, False))
            elif (obstacle := _tightest(scene, rivals(scene), budget)) is not None:
                blamed.add(obstacle[0])
                ways = obstacle[1]
            else:
                return scene
            budget.spend(FORK * len(ways[1:]))
            stack += reversed(list(_branches(facts, ways)))
        return blamed

    def _sketch(self, facts: Facts, budget: Budget) -> Scene | None:
        """None only if the facts cannot all be true."""
        true = [atom for atom, value in facts.items() if value]
        false = [atom for atom, value in facts.items() if not value]
        if sum(isinstance(atom, SpokenBy) for atom in true) > 1:
            return None
        wanted = [atom for atom in true if isinstance(atom, Occurs)]
        words = self._words(wanted, [atom for atom in false if isinstance(atom, Occurs)], budget)
        if words is None:
            return None
        scene = Scene(facts, self._names_are_positions, words)
        places = [atom for atom in true if isinstance(atom, Elsewhere)]
        for place in places:
            other = self.solve(_demands(place, places, false), budget)
            if not isinstance(other, Scene):
                return None
            scene.others.append((place, other))
        return scene

    def _words(
        self, wanted: list[Occurs], unwanted: list[Occurs], budget: Budget
    ) -> list[Word] | None:
        vague = [occurs for occurs in wanted if not all(map(is_transparent, occurs.slots))]
        wanted = list(dict.fromkeys([*map(widen, vague), *wanted])) if vague else wanted
        words: list[Word | None] = []
        if self._alphabet is not None:
            clear = [occurs for occurs in wanted if all(map(is_transparent, occurs.slots))]
            word = plain_feature_list(clear[0]) if len(clear) == 1 and not unwanted else None
            if word is None:
                frontier = Frontier(Automaton(unwanted, True), budget)
                letters = distinct_features([*clear, *unwanted], self._alphabet)
                word = find_feature_list(clear, frontier, letters)
            words.append(word)
            wanted = vague
        if wanted and unwanted:
            avoided = Automaton(unwanted, self._names_are_positions)
            for occurs in wanted:
                word = first_outline(occurs)
                words.append(find_outline(occurs, avoided, budget) if avoided.find(word) else word)
                if words[-1] is None:
                    break
        else:
            words += map(first_outline, wanted)
        return None if None in words else [word for word in words if word]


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


def _demands(place: Elsewhere, places: list[Elsewhere], false: list[Atom]) -> list[Formula]:
    """All that must hold of the utterance that makes `place` true."""
    is_one_utterance = place.kind == "next" or place.reach == 1
    same = [other for other in places if other.lies_within(place) and place.lies_within(other)]
    denied = [atom for atom in false if isinstance(atom, Elsewhere) and place.lies_within(atom)]
    return [
        *(other.formula for other in (same if is_one_utterance else [place])),
        *(Not(atom.formula) for atom in denied),
    ]


def _tightest(
    scene: Scene, rivals: Iterable[Formula], budget: Budget
) -> tuple[Formula, list[tuple[Atom, bool]]] | None:
    """The first of the rivals with the fewest ways out.

    A way that adds something to the scene counts double, as it tends to draw more rivals.
    """
    best, least = None, 0
    for rival in rivals:
        budget.spend(4)
        ways = list(scene.ways_to_change(rival, True))
        freedom = sum(1 + adds for _, adds in ways)
        if best is None or freedom < least:
            best, least = (rival, ways), freedom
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
