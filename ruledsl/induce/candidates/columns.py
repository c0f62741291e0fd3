"""Conditions that a learner may choose from, as the columns of a matrix over the examples."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from ruledsl.core.arrays import Array
from ruledsl.induce.candidates.matrices import (
    highest,
    information,
    most_informative,
    presence,
    row_counts,
)
from ruledsl.induce.candidates.pairs import find_pairs
from ruledsl.induce.candidates.terms import Terms, examples_of, find_terms
from ruledsl.induce.context import Scope, has_new_speaker, in_scope, speaker_numbers
from ruledsl.induce.task import Task
from ruledsl.syntax.tree import Clause, Condition, Item, NewSpeaker, Pattern, Scoped, Speaker

SCOPES: tuple[Scope, ...] = ("prev", "prev-turn", "earlier", "first", "next")
MAX_SPEAKERS = 20
# A term stays "earlier" to the end of its dialogue, so that scope's matrix is nearly dense.
MAX_EARLIER_CELLS = 20_000_000


class Candidate(NamedTuple):
    """`items` follow each other with any gap. A speaker's candidate has a `clause` instead."""

    scope: Scope | Literal["self", "speaker"]
    items: tuple[Item, ...] = ()
    clause: Clause | None = None
    length: int = 1  # in words

    def condition(self) -> Condition:
        patterns = tuple(i if isinstance(i, Pattern) else Pattern((i,)) for i in self.items)
        here = Condition(patterns, (self.clause,) if self.clause else ())
        if self.scope == "self" or self.scope == "speaker":
            return here
        if self.scope == "first":
            earlier = Condition(clauses=(Scoped("earlier", here),))
            return Condition(patterns, (Scoped("not", earlier),))
        return Condition(clauses=(Scoped(self.scope, here),))


@dataclass(frozen=True)
class Candidates:
    """An example is an index into `rows`. The first columns are `terms`, in their order."""

    rows: Array
    labels: list[str]
    targets: Array
    columns: list[Candidate]
    matrix: csr_array
    terms: Terms


_Block = tuple[list[Candidate], csr_array]


def find_candidates(
    task: Task,
    *,
    terms: int = 20_000,
    pairs: int = 0,
    context: int = 500,
    scopes: Sequence[Scope] = SCOPES,
) -> Candidates:
    """At most that many gapped `pairs`, and `context` columns for each scope."""
    rows, labels, targets = examples_of(task)
    found = find_terms(task, terms)
    own = [
        Candidate("self", (item,), length=length)
        for item, length in zip(found.items, found.lengths.tolist(), strict=True)
    ]
    blocks = [(own, presence(found.matrix[rows]))]
    if pairs:
        members, matrix = find_pairs(found, rows, targets, pairs)
        gapped = [Candidate("self", (found.items[a], found.items[b]), length=2) for a, b in members]
        blocks.append((gapped, matrix))
    if task.context:
        allowed = [scope for scope in scopes if task.segments or scope != "next"]
        for scope in allowed:
            chosen, matrix = _scoped(task, found, scope, rows, targets, context)
            blocks.append(([own[term]._replace(scope=scope) for term in chosen.tolist()], matrix))
        blocks.append(_speakers(task, rows, targets))
    columns = [candidate for candidates, _ in blocks for candidate in candidates]
    matrix = hstack([matrix for _, matrix in blocks], format="csr", dtype=np.float32)
    return Candidates(rows, labels, targets, columns, matrix, found)


def _scoped(
    task: Task, terms: Terms, scope: Scope, rows: Array, targets: Array, limit: int
) -> tuple[Array, csr_array]:
    considered = np.flatnonzero(row_counts(terms.matrix) > 1)
    if scope == "earlier":
        room = min(2 * limit, MAX_EARLIER_CELLS // len(task.dataset))
        merit = information(terms.matrix[rows], targets) / terms.lengths**2
        considered = highest(merit, room)
    matrix = in_scope(terms.matrix[:, considered], task.dataset, scope)[rows]
    chosen = highest(information(matrix, targets) / terms.lengths[considered], limit)
    return considered[chosen], matrix[:, chosen]


def _speakers(task: Task, rows: Array, targets: Array) -> _Block:
    names, speaker = speaker_numbers(task.dataset)
    speaker = speaker[rows]
    common = highest(np.bincount(speaker[speaker >= 0], minlength=len(names)), MAX_SPEAKERS)
    clauses: list[Clause] = [*(Speaker(names[each]) for each in common), NewSpeaker()]
    table = np.column_stack([speaker[:, None] == common, has_new_speaker(task.dataset)[rows]])
    matrix = csr_array(table, dtype=np.float32)
    chosen = most_informative(matrix, targets, len(clauses))
    return [Candidate("speaker", clause=clauses[each]) for each in chosen], matrix[:, chosen]
