"""Where two files could label an utterance differently, when one or both have weights."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

import numpy as np

from ruledsl.analysis.prover.logic import ALWAYS, Formula, Not
from ruledsl.analysis.prover.meaning import Meaning
from ruledsl.analysis.prover.search import Budget
from ruledsl.analysis.prover.solver import Scene, Solver
from ruledsl.compiler.program import WEIGHT_UNIT
from ruledsl.core.arrays import Array

MOST_TO_ENUMERATE = 11  # distinct conditions
MOST_TO_COMBINE = 10  # further rules with which to bring a weighted file to the brink
TRIES = 8  # of the rules that would tip it


class Ballot:
    """Either kind of file, as a label for each set of conditions that hold."""

    def __init__(self, meaning: Meaning, labels: Sequence[str], row_of: dict[Formula, int]) -> None:
        self.labels = np.array(labels, object)
        self.rows = [row_of[formula] for formula in meaning.formulas]
        self.weighted = any(rule.weights for rule in meaning.rules)
        self.weights = np.zeros((len(row_of), len(labels)), np.int64)
        self._rule_labels = [rule.label for rule in meaning.rules]
        for row, rule in zip(self.rows, meaning.rules, strict=True):
            for weight in rule.weights:
                self.weights[row, labels.index(weight.label)] += round(weight.value / WEIGHT_UNIT)

    def label(self, holds: Array) -> str | None:
        matching = np.flatnonzero(holds[self.rows])
        if not len(matching):
            return None
        if self.weighted:
            return str(self.labels[self.weights[holds].sum(axis=0).argmax()])
        return self._rule_labels[int(matching[0])]

    def scores_with_each(self, holds: Array) -> Array:
        """The scores if each further condition held as well."""
        scores: Array = self.weights[holds].sum(axis=0) + self.weights * ~holds[:, None]
        return scores


class Weighing:
    def __init__(
        self,
        meanings: Sequence[Meaning],
        labels: Sequence[Sequence[str]],
        solver: Solver,
        budget: Budget,
    ) -> None:
        self._formulas = list(dict.fromkeys(f for meaning in meanings for f in meaning.formulas))
        self._solver, self._budget = solver, budget
        self._rows = {formula: row for row, formula in enumerate(self._formulas)}
        self._old, self._new = (
            Ballot(meaning, names, self._rows)
            for meaning, names in zip(meanings, labels, strict=True)
        )
        self.is_small = len(self._formulas) <= MOST_TO_ENUMERATE

    def add_up_alike(self) -> bool:
        old, new = self._old, self._new
        if not (old.weighted and new.weighted and np.array_equal(old.labels, new.labels)):
            return False
        # Only the differences between a condition's weights count, unless nothing matches.
        always = self._rows.get(ALWAYS)
        match_alike = set(old.rows) == set(new.rows) or (always in old.rows and always in new.rows)
        return match_alike and not np.ptp(old.weights - new.weights, axis=1).any()

    def all_contests(self, assumed: tuple[Formula, ...] = ()) -> Iterator[Scene]:
        """A scene for each way that the conditions can come out and the labels differ."""
        scene = self._solver.solve(assumed, self._budget)
        if not isinstance(scene, Scene):
            return
        if len(assumed) < len(self._formulas):
            formula = self._formulas[len(assumed)]
            yield from self.all_contests((*assumed, Not(formula)))
            yield from self.all_contests((*assumed, formula))
        else:
            holds = np.array([scene.holds(formula) for formula in self._formulas], bool)
            if self._old.label(holds) != self._new.label(holds):
                yield scene

    def likely_contests(
        self, edited: Formula, former: Formula, observe: Callable[[Scene], Iterable[Formula]]
    ) -> Iterator[Scene]:
        """Scenes with the edited rule and others that leave it the casting vote. Not all such.

        `former` is what the other file has in its place. `observe` runs the files on a scene.
        """
        required = [edited] if former == edited else [edited, Not(former)]
        for _ in range(MOST_TO_COMBINE):
            scene = self._solver.solve(required, self._budget)
            if not isinstance(scene, Scene):
                return
            yield scene
            if not (self._old.weighted and self._new.weighted):
                return
            self._budget.spend(self._old.weights.size // 500)
            holds = np.zeros(len(self._formulas), bool)
            holds[[self._rows[formula] for formula in observe(scene)]] = True
            old, new = self._old.scores_with_each(holds), self._new.scores_with_each(holds)
            tipping = self._old.labels[old.argmax(axis=1)] != self._new.labels[new.argmax(axis=1)]
            for row in np.flatnonzero(tipping & ~holds)[:TRIES]:
                scene = self._solver.solve([*required, self._formulas[row]], self._budget)
                if isinstance(scene, Scene):
                    yield scene
            holds[[self._rows[formula] for formula in required if formula in self._rows]] = True
            nearest = (self._formulas[row] for row in self._nearest(old, edited) if not holds[row])
            for formula in islice(nearest, TRIES):
                if isinstance(self._solver.solve([*required, formula], self._budget), Scene):
                    required.append(formula)
                    break

    def _nearest(self, scores: Array, edited: Formula) -> Array:
        """The conditions, by how near each leaves the edited label to the best of the others."""
        row = self._rows[edited]
        now = dict(zip(self._new.labels, self._new.weights[row], strict=True))
        shifts = [now.get(label, 0) for label in self._old.labels] - self._old.weights[row]
        label = int(np.abs(shifts).argmax())
        margins = scores[:, label] + shifts[label] / 2 - np.delete(scores, label, 1).max(axis=1)
        order: Array = np.argsort(np.abs(margins), kind="stable")
        return order
