"""Narrow rules for the errors that are left, as in ripple-down rules."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ruledsl.core.arrays import Array
from ruledsl.induce.annotations.clauses import clauses_of, find_conditions
from ruledsl.induce.annotations.covering import Coverer, condition_costs
from ruledsl.induce.candidates.matrices import row_counts
from ruledsl.induce.task import ALWAYS, Task
from ruledsl.syntax.tree import Condition, Scoped

# Up to this many errors, each may get a rule of its own. Past that a rule must fix two, since
# rules for single examples make a long file, and break about as much new text as they fix.
FEW_ERRORS = 30
FEW_ERRORS_DISCOUNT = 0.3  # on the costs of conditions; below a third, one error pays for three
IMPURITY_COST = 0.5  # for a word that other labels have; higher favours the label's own words


class Corrector:
    """`is_right` says of each example whether the file now gets it right."""

    def __init__(self, task: Task, is_right: Array) -> None:
        self._task, self._is_right = task, is_right
        self._found = find_conditions(task, [None if t is None else [t] for t in task.targets])
        self._costs = condition_costs(self._found.columns)
        self._counts = row_counts(self._found.matrix)
        self._scale = FEW_ERRORS_DISCOUNT if (~is_right).sum() <= FEW_ERRORS else 1

    def corrections(
        self, examples: Array, base: Condition
    ) -> Iterator[tuple[Condition, str, Array]]:
        """Narrower forms of `base`, which holds of `examples`, each with its label and examples."""
        task, matrix, columns = self._task, self._found.matrix, self._found.columns
        labels, is_right = task.label_ids[examples], self._is_right[examples]
        errors = np.bincount(labels[~is_right])
        wanted = np.flatnonzero(errors >= (2 if self._scale == 1 else 1))
        if not (len(wanted) and columns):
            return
        coverer, is_open = Coverer(matrix[examples]), np.ones(len(examples), bool)
        for label in sorted(wanted.tolist(), key=lambda each: -errors[each]):
            worth = np.where(labels == label, 1.0 * ~is_right, np.where(is_right, -1, -0.01))
            purity = row_counts(matrix[task.label_ids == label]) / (self._counts + 1)
            costs = (self._costs + IMPURITY_COST * (1 - purity)) * self._scale
            for rule in coverer.cover(worth * is_open, costs):
                rows = coverer.rows_of(rule)
                is_open[rows] = False
                parts = [[columns[column]] for column in rule.wanted]
                clauses = clauses_of(parts, (columns[column] for column in rule.unwanted))
                narrowed = replace(base, clauses=(*base.clauses, *clauses))
                if (
                    base == ALWAYS
                    and isinstance(first := clauses[0], Scoped)
                    and first.kind == "also"
                ):
                    narrowed = replace(first.condition, clauses=clauses[1:])
                yield narrowed, task.labels[label], examples[rows]
