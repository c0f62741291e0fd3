"""Narrow rules for the errors that are left, as in ripple-down rules."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ruledsl.core.arrays import Array
from ruledsl.induce.annotations.clauses import any_of, clauses_of, find_conditions
from ruledsl.induce.annotations.covering import (
    CONDITION_COST,
    Conjunction,
    Coverer,
    condition_costs,
)
from ruledsl.induce.candidates.matrices import highest, row_counts
from ruledsl.induce.task import ALWAYS, Task
from ruledsl.syntax.printer import format_node
from ruledsl.syntax.tree import Condition, Scoped

# Up to this many errors, each may get a rule of its own. Past that a rule must fix three, since
# rules for fewer make a long file, and break about as much new text as they fix.
FEW_ERRORS, MIN_FIXES = 30, 3
FEW_ERRORS_DISCOUNT = 0.3  # on the costs of conditions; below a third, one error pays for three
MISS_COST = 0.2  # for an example that goes from one wrong label to another; higher narrows rules
TYPICAL_WORDS = 60  # that stand for a label; more find more of its text, and leave the user less
LIFT = 1.5  # how much likelier such a word must make it; lower lets in words that all text has
IMPURITY_COST = 0.5  # for a word that other labels have; higher favours the label's own words


class Corrector:
    """`is_right` says of each example whether the file gets it right. Corrections update it."""

    def __init__(self, task: Task, is_right: Array) -> None:
        self._task, self._is_right = task, is_right
        self._found = find_conditions(task, [None if t is None else [t] for t in task.targets])
        self._costs = condition_costs(self._found.columns)
        self._counts = row_counts(self._found.matrix)
        self._has_few_errors = (~is_right).sum() <= FEW_ERRORS

    def corrections(
        self, examples: Array, base: Condition
    ) -> Iterator[tuple[Condition, str, Array]]:
        """Narrower forms of `base`, which holds of `examples`, each with its label and fixes."""
        task, matrix, columns = self._task, self._found.matrix, self._found.columns
        labels, is_right = task.label_ids[examples], self._is_right[examples]
        errors = np.bincount(labels[~is_right])
        wanted = np.flatnonzero(errors >= (1 if self._has_few_errors else MIN_FIXES))
        if not (len(wanted) and columns):
            return
        own, is_plain = matrix[examples], self._plain_words(base)
        coverer, is_open = Coverer(own), np.ones(len(examples), bool)
        for label in sorted(wanted.tolist(), key=lambda each: -errors[each]):
            worth = np.where(labels == label, 1.0 * ~is_right, np.where(is_right, -1, -MISS_COST))
            costs = self._costs + IMPURITY_COST * (1 - self._purity(label))
            costs *= FEW_ERRORS_DISCOUNT if self._has_few_errors else 1
            # A few errors often share grammar by chance, so their own words are tried first.
            attempts = [np.where(is_plain, costs, np.inf)] * bool(self._has_few_errors) + [costs]
            for rule in (r for each in attempts for r in coverer.cover(worth * is_open, each)):
                rows = coverer.rows_of(rule)
                fixed = rows[worth[rows] > 0]
                if len(fixed) < MIN_FIXES and not self._has_few_errors:
                    continue
                if len(fixed) == len(rule.wanted) == 1 and base != ALWAYS:
                    rule = self._narrowed(rule, own[fixed].indices, costs[0])
                is_open[coverer.rows_of(rule)] = False
                self._is_right[examples[fixed]] = True
                yield self._condition(base, rule), task.labels[label], examples[fixed]

    def any_word_of(self, label: str) -> Condition | None:
        """It holds of most text that has this label, and of little that is like no example."""
        number = self._task.labels.index(label)
        purity = self._purity(number)
        is_typical = purity > LIFT * np.mean(self._task.label_ids == number)
        is_word = [each.items and not each.is_context for each in self._found.columns]
        scores = purity**2 * (self._counts - 1) * is_typical * list(map(bool, is_word))
        words = [self._found.columns[each] for each in highest(scores, TYPICAL_WORDS).tolist()]
        return any_of(words) if words else None

    def _plain_words(self, base: Condition) -> Array:
        """Which columns are single content words that `base` does not name."""
        is_plain: Array = self._costs[0] == CONDITION_COST
        named = format_node(base)
        for column in np.flatnonzero(is_plain).tolist():
            is_plain[column] = format_node(self._found.columns[column].items[0]) not in named
        return is_plain

    def _purity(self, label: int) -> Array:
        """For each column, about the share of its examples that have this label."""
        with_label = row_counts(self._found.matrix[self._task.label_ids == label])
        purity: Array = with_label / (self._counts + 1)
        return purity

    def _narrowed(self, rule: Conjunction, columns: Array, costs: Array) -> Conjunction:
        """One example is no reason to overrule the user wherever one of its words occurs."""
        others = [each for each in columns.tolist() if each not in rule.wanted]
        second = sorted(others, key=lambda each: (costs[each], self._counts[each]))[:1]
        return rule._replace(wanted=(*rule.wanted, *second))

    def _condition(self, base: Condition, rule: Conjunction) -> Condition:
        columns = self._found.columns
        implied = [Condition((pattern,)) for pattern in base.patterns]
        parts = [[columns[n]] for n in rule.wanted if any_of([columns[n]]) not in implied]
        clauses = clauses_of(parts, (columns[column] for column in rule.unwanted))
        if base == ALWAYS and isinstance(first := clauses[0], Scoped) and first.kind == "also":
            return replace(first.condition, clauses=clauses[1:])
        return replace(base, clauses=(*base.clauses, *clauses))
