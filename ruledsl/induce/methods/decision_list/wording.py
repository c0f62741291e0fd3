"""From a draft's columns to a rule that reads well."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

import numpy as np

from ruledsl.core.arrays import Array
from ruledsl.induce.candidates.columns import Candidate, Candidates
from ruledsl.induce.candidates.matrices import row_counts
from ruledsl.induce.methods.decision_list.classes import name_sets
from ruledsl.induce.methods.decision_list.drafts import NEGATED, Draft
from ruledsl.induce.task import ALWAYS
from ruledsl.syntax.tree import Clause, Condition, Definition, Group, Literal, Rule, Scoped, Speaker


def group_numbers(candidates: Iterable[Candidate]) -> Array:
    """Candidates of one group can be joined by `or`."""
    numbers: dict[str | int, int] = {}
    groups = (
        column if len(candidate.items) != 1 or candidate.scope == "first" else candidate.scope
        for column, candidate in enumerate(candidates)
    )
    return np.array([numbers.setdefault(group, len(numbers)) for group in groups], np.int32)


def rules_of(
    drafts: Sequence[Draft], candidates: Candidates, labels: list[str], taken: Collection[str]
) -> tuple[list[Definition], list[Rule]]:
    """The classes, whose names avoid `taken`, and the rules. A set's commonest word is first."""
    counts = row_counts(candidates.matrix)
    opposites = _opposite_speakers(candidates, counts)

    def words(part: Iterable[int]) -> list[Candidate]:
        found = [candidates.columns[column] for column in sorted(part, key=lambda c: -counts[c])]
        return [each for each in found if not any(_extends(each, other) for other in found)]

    wanted, forbidden = [], []
    for draft in drafts:
        parts, negated = [part for part in draft.parts[:NEGATED] if part], draft.parts[NEGATED]
        parts += [[opposites[column]] for column in negated if column in opposites]
        wanted.append(_without_implied([*map(words, parts)]))
        forbidden.append(list(_grouped(words(c for c in negated if c not in opposites))))
    classes = _use_classes([part for parts in (*wanted, *forbidden) for part in parts], taken)
    rules = [
        Rule(
            None,
            condition_of(parts, [each for part in negated for each in part]),
            labels[draft.label],
        )
        for draft, parts, negated in zip(drafts, wanted, forbidden, strict=True)
    ]
    return classes, rules


def _extends(phrase: Candidate, word: Candidate) -> bool:
    """Whether the phrase is the word and more, as 予約を is 予約, so that the word implies it."""
    match phrase.items, word.items:
        case [Literal(longer)], [Literal(shorter)] if phrase.length > word.length:
            start = f"{shorter} " if shorter.isascii() else shorter
            return phrase.scope == word.scope and longer.startswith(start)
    return False


def _without_implied(parts: list[list[Candidate]]) -> list[list[Candidate]]:
    """A set says nothing more if it holds all of another."""
    kept: list[list[Candidate]] = []
    for part in sorted(parts, key=len):
        if not any(set(other) <= set(part) for other in kept):
            kept.append(part)
    return sorted(kept, key=parts.index)


def _use_classes(parts: list[list[Candidate]], taken: Collection[str]) -> list[Definition]:
    """Rewrites the parts in place. Each word of a gapped pair is a set by itself."""
    sets = [part for part in parts if len(part[0].items) == 1]
    pairs = [part for part in parts if len(part[0].items) > 1]
    items = [[each.items[0] for each in part] for part in sets]
    classes, written = name_sets(items + [[item] for [pair] in pairs for item in pair.items], taken)
    rewritten = iter(written)
    for part in sets:
        part[:] = [part[0]._replace(items=(item,)) for item in next(rewritten)]
    for part in pairs:
        part[0] = part[0]._replace(items=(*next(rewritten), *next(rewritten)))
    return classes


def _opposite_speakers(candidates: Candidates, counts: Array) -> dict[int, int]:
    """Where just two people speak, "not the one" is better said as "the other"."""
    columns = [n for n, each in enumerate(candidates.columns) if isinstance(each.clause, Speaker)]
    if len(columns) != 2 or counts[columns].sum() < len(candidates.rows):
        return {}
    return dict(zip(columns, reversed(columns), strict=True))


def condition_of(parts: Sequence[Sequence[Candidate]], negated: Sequence[Candidate]) -> Condition:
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
