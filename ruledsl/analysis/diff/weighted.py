"""Where two files could label an utterance differently, when one or both have weights."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice

import numpy as np

from ruledsl.analysis.analysed_file import AnalysedFile
from ruledsl.analysis.prover.logic import ALWAYS, Formula, Not
from ruledsl.analysis.prover.search import Budget
from ruledsl.analysis.prover.solver import Model, Solver
from ruledsl.core.arrays import Array

# Larger limits decide more pairs of files, and spend more of the budget.
MOST_TO_ENUMERATE = 11  # distinct conditions
MOST_TO_COMBINE = 10  # further rules with which to bring a weighted file near a tie
TRIES = 8  # of the rules that would change its label


class DecisionFunction:
    """Either kind of file, as a label for each set of conditions that hold."""

    def __init__(self, file: AnalysedFile, row_of: dict[Formula, int]) -> None:
        self._rules, self.weighted = file.rules, file.program.weighted
        self.labels = np.array(file.program.labels, object)
        self.rows = [row_of[formula] for formula in file.builder.formulas]
        self.weights = np.zeros((len(row_of), len(self.labels)), np.int64)
        offsets, labels, values = file.program.program.weights
        rows = np.repeat(np.array(self.rows, int), np.diff(offsets))
        np.add.at(self.weights, (rows, labels), values.astype(np.int64))

    def label(self, holds: Array) -> str | None:
        matching = np.flatnonzero(holds[self.rows])
        if self.weighted and len(matching):
            return str(self.labels[self.weights[holds].sum(axis=0).argmax()])
        return self._rules[int(matching[0])].label if len(matching) else None

    def scores_with_each(self, holds: Array) -> Array:
        """The scores if each further condition held as well."""
        scores: Array = self.weights[holds].sum(axis=0) + self.weights * ~holds[:, None]
        return scores


class WeightedComparison:
    def __init__(self, files: Sequence[AnalysedFile], solver: Solver, budget: Budget) -> None:
        self._formulas = list(dict.fromkeys(f for file in files for f in file.builder.formulas))
        self._find, self._budget = partial(solver.find, budget=budget), budget
        self._rows = {formula: row for row, formula in enumerate(self._formulas)}
        self._old, self._new = (DecisionFunction(file, self._rows) for file in files)
        self.is_small = len(self._formulas) <= MOST_TO_ENUMERATE

    def add_up_alike(self) -> bool:
        old, new = self._old, self._new
        if not (old.weighted and new.weighted and np.array_equal(old.labels, new.labels)):
            return False
        # Only the differences between a condition's weights count, unless nothing matches.
        always = self._rows.get(ALWAYS)
        match_alike = set(old.rows) == set(new.rows) or (always in old.rows and always in new.rows)
        return match_alike and not np.ptp(old.weights - new.weights, axis=1).any()

    def all_disagreements(self, assumed: tuple[Formula, ...] = ()) -> Iterator[Model]:
        """A model for each way that the conditions can come out and the labels differ."""
        if not (model := self._find(assumed)):
            return
        if len(assumed) < len(self._formulas):
            formula = self._formulas[len(assumed)]
            yield from self.all_disagreements((*assumed, Not(formula)))
            yield from self.all_disagreements((*assumed, formula))
        else:
            holds = np.array([model.holds(formula) for formula in self._formulas], bool)
            if self._old.label(holds) != self._new.label(holds):
                yield model

    def likely_disagreements(
        self, edited: Formula, former: Formula, observe: Callable[[Model], Iterable[Formula]]
    ) -> Iterator[Model]:
        """Some models in which the edited rule holds, with others that bring the scores near a tie.

        `former` is what the other file has in its place. `observe` runs the files on a model.
        """
        required = [edited] if former == edited else [edited, Not(former)]
        for _ in range(MOST_TO_COMBINE):
            if not (model := self._find(required)):
                return
            yield model
            if not (self._old.weighted and self._new.weighted):
                return
            self._budget.spend(self._old.weights.size // 500)
            holds = np.zeros(len(self._formulas), bool)
            holds[[self._rows[formula] for formula in observe(model)]] = True
            old, new = self._old.scores_with_each(holds), self._new.scores_with_each(holds)
            differing = self._old.labels[old.argmax(axis=1)] != self._new.labels[new.argmax(axis=1)]
            for row in np.flatnonzero(differing & ~holds)[:TRIES]:
                if model := self._find([*required, self._formulas[row]]):
                    yield model
            holds[[self._rows[formula] for formula in required if formula in self._rows]] = True
            nearest = (self._formulas[row] for row in self._nearest(old, edited) if not holds[row])
            for formula in islice(nearest, TRIES):
                if self._find([*required, formula]):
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
