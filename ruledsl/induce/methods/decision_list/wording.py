"""From a draft's columns to a rule that reads well."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from ruledsl.core.arrays import Array
from ruledsl.induce.candidates.columns import Candidate, Candidates
from ruledsl.induce.candidates.matrices import row_counts
from ruledsl.induce.methods.decision_list.drafts import NEGATED, Draft
from ruledsl.induce.task import ALWAYS
from ruledsl.syntax.tree import Clause, Condition, Group, Rule, Scoped, Speaker


def group_numbers(candidates: Iterable[Candidate]) -> Array:
    """Candidates of one group can be joined by `or`."""
    numbers: dict[str | int, int] = {}
    groups = (
        column if candidate.clause or candidate.scope == "first" else candidate.scope
        for column, candidate in enumerate(candidates)
    )
    return np.array([numbers.setdefault(group, len(numbers)) for group in groups], np.int32)


def rules_of(drafts: Iterable[Draft], candidates: Candidates, labels: list[str]) -> list[Rule]:
    """Each `or` has its commonest word first."""
    counts = row_counts(candidates.matrix)
    opposites = _opposite_speakers(candidates, counts)

    def words(part: Iterable[int]) -> list[Candidate]:
        return [candidates.columns[column] for column in sorted(part, key=lambda c: -counts[c])]

    rules = []
    for draft in drafts:
        parts, negated = [part for part in draft.parts[:NEGATED] if part], draft.parts[NEGATED]
        speakers = [[opposites[column]] for column in negated if column in opposites]
        parts += [part for part in speakers if part not in parts]
        condition = _condition(
            [*map(words, parts)], words(c for c in negated if c not in opposites)
        )
        rules.append(Rule(None, condition, labels[draft.label]))
    return rules


def _opposite_speakers(candidates: Candidates, counts: Array) -> dict[int, int]:
    """Where just two people speak, "not the one" is better said as "the other"."""
    columns = [n for n, each in enumerate(candidates.columns) if isinstance(each.clause, Speaker)]
    if len(columns) != 2 or counts[columns].sum() < len(candidates.rows):
        return {}
    return dict(zip(columns, reversed(columns), strict=True))


def _condition(parts: Sequence[Sequence[Candidate]], negated: Sequence[Candidate]) -> Condition:
    """The first part about the utterance itself is the rule's body. The rest are clauses."""
    patterns = ALWAYS.patterns
    clauses: list[Clause] = []
    for part in sorted(parts, key=lambda part: _reading_order(part[0])):
        condition = _any_of(part)
        if condition.patterns and patterns is ALWAYS.patterns:
            patterns = condition.patterns
        elif condition.patterns:
            clauses.append(Scoped("also", Condition(condition.patterns)))
        clauses += condition.clauses
    negated = sorted(negated, key=_reading_order)
    clauses += (Scoped("not", _any_of(group)) for group in _grouped(negated))
    return Condition(patterns, tuple(clauses))


def _reading_order(candidate: Candidate) -> bool:
    """The utterance's own words come first."""
    return candidate.is_context or candidate.clause is not None


def _grouped(candidates: Sequence[Candidate]) -> Iterable[list[Candidate]]:
    groups: dict[int, list[Candidate]] = {}
    for number, candidate in zip(group_numbers(candidates), candidates, strict=True):
        groups.setdefault(number, []).append(candidate)
    return groups.values()


def _any_of(candidates: Sequence[Candidate]) -> Condition:
    if len(candidates) == 1:
        return candidates[0].condition()
    either = Group("or", tuple(candidate.items[0] for candidate in candidates))
    return candidates[0]._replace(items=(either,)).condition()
