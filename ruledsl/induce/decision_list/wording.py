"""From a draft's columns to a rule that reads well."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ruledsl.induce.candidates import Candidate
from ruledsl.induce.task import ALWAYS
from ruledsl.syntax.tree import Clause, Condition, Group, Scoped


def group_of(column: int, candidate: Candidate) -> str | int:
    """Candidates of one group can be joined by `or`."""
    return column if candidate.scope in ("speaker", "first") else candidate.scope


def condition_of(parts: Sequence[Sequence[Candidate]], veto: Sequence[Candidate]) -> Condition:
    """The first part about the utterance itself is the rule's body. The rest are clauses."""
    patterns = ALWAYS.patterns
    clauses: list[Clause] = []
    for part in sorted(parts, key=lambda part: part[0].scope != "self"):
        condition = _any_of(part)
        if condition.patterns and patterns is ALWAYS.patterns:
            patterns = condition.patterns
        elif condition.patterns:
            clauses.append(Scoped("also", Condition(condition.patterns)))
        clauses += condition.clauses
    clauses += (Scoped("not", _any_of(group)) for group in _grouped(veto))
    return Condition(patterns, tuple(clauses))


def _grouped(candidates: Iterable[Candidate]) -> Iterable[list[Candidate]]:
    groups: dict[str | int, list[Candidate]] = {}
    for number, candidate in enumerate(candidates):
        groups.setdefault(group_of(number, candidate), []).append(candidate)
    return groups.values()


def _any_of(candidates: Sequence[Candidate]) -> Condition:
    if len(candidates) == 1:
        return candidates[0].condition()
    either = Group("or", tuple(candidate.items[0] for candidate in candidates))
    return candidates[0]._replace(items=(either,)).condition()
