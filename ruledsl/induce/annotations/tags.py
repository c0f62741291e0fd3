"""From tagged utterances to `tag` statements.

The tags form a classifier chain: the simplest come first, and become conditions for the rest.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from ruledsl.induce.annotations.clauses import alternatives, clauses_of, find_conditions, merged
from ruledsl.induce.annotations.covering import MAX_WANTED, Conjunction, Coverer, condition_costs
from ruledsl.induce.candidates.columns import Candidate
from ruledsl.induce.task import Task
from ruledsl.runtime.rules import Rules
from ruledsl.syntax.tree import Annotation, Name, Tagged

ERROR_COST = 0.85  # of a wrong tag, against 1 for a right one; lower trades precision for recall
COST_FACTOR = 1.2  # on the costs of conditions, since the variants add to every rule's gain
MAX_STEPS = 3  # in a chain of tags that name tags; more are harder to follow
TAGGED_COST = 1.2  # of another tag as a condition; lower gives more statements
SCARCE_DISCOUNT = 0.4  # on the costs of conditions, for a tag that would otherwise get no statement


def learn_tags(task: Task, existing: Rules | None = None) -> list[Annotation]:
    """With `existing`, only for the tags that it misses."""
    from ruledsl.induce.annotations.distillation import TransferSet  # scikit-learn is slow to load

    task.progress("Finding words", 0, None)
    found = find_conditions(task, task.dataset.tags)
    if not found.columns:
        return []
    transfer = TransferSet(found)
    coverer, costs = Coverer(transfer.matrix), condition_costs(found.columns) * COST_FACTOR
    rows = found.rows.tolist()
    gold = [task.dataset.tags[row] or [] for row in rows]
    results = existing.results(task.dataset.turns, task.starts, task.tokens) if existing else None
    given = [results[row].tags if results else () for row in rows]
    names = sorted({name for own in gold for name in own})
    has = {name: np.array([name in own for own in gold]) for name in names}
    worths = {}
    for done, name in enumerate(names):
        task.progress("Labelling variants", done, len(names))
        worth = transfer.probabilities(has[name]) * (1 + ERROR_COST) - ERROR_COST
        is_given = np.array([name in own for own in given])
        worths[name] = worth * transfer.weights * ~transfer.made_from(is_given)

    # A limit or a safeguard may later drop a statement, and none may then depend on it.
    may_chain = existing is None and task.max_rules is None
    columns, steps, statements = list(found.columns), [0] * len(found.columns), {}
    for done, name in enumerate(sorted(names, key=lambda each: -coverer.simplicity(worths[each]))):
        task.progress("Fitting tags", done, len(names))
        worth = worths[name]
        rules = coverer.cover(worth, costs) or coverer.cover(worth, costs * SCARCE_DISCOUNT)
        statements[name] = list(_statements(name, rules, columns))
        is_found = coverer.times_covered(rules) > 0
        step = 1 + max((steps[c] for rule in rules for c in rule.wanted + rule.unwanted), default=0)
        if may_chain and step <= MAX_STEPS and is_found[: len(rows)][has[name]].any():
            steps.append(step)
            columns.append(Candidate("self", clause=Tagged((Name(name),))))
            coverer = coverer.with_column(is_found)
            costs = np.column_stack([costs, [TAGGED_COST, TAGGED_COST]])
    return [each for name in names for each in statements[name]]


def _statements(
    name: str, rules: Sequence[Conjunction], columns: Sequence[Candidate]
) -> Iterator[Annotation]:
    """Rules with the same exceptions share a statement where they can."""
    for unwanted in dict.fromkeys(rule.unwanted for rule in rules):
        products = []
        for rule in (each for each in rules if each.unwanted == unwanted):
            wanted = sorted(rule.wanted, key=lambda column: not _is_word(columns[column]))
            products.append(tuple(tuple(wanted[n : n + 1]) for n in range(MAX_WANTED)))
        for product in merged(products, columns):
            parts = [[columns[column] for column in part] for part in product]
            items = alternatives(parts.pop(0)) if _is_word(parts[0][0]) else ()
            clauses = clauses_of(parts, (columns[column] for column in unwanted))
            yield Annotation(None, "tag", name, items, clauses)


def _is_word(candidate: Candidate) -> bool:
    return not (candidate.is_context or candidate.clause)
