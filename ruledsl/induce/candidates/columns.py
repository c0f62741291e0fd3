"""Conditions that a learner may choose from, as the columns of a matrix over the examples."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from ruledsl.core.arrays import Array
from ruledsl.core.dialogue import SPEAKER, UNKNOWN_SPEAKER, has_new_speaker
from ruledsl.induce.candidates.context import Scope, in_scope
from ruledsl.induce.candidates.matrices import highest, information, presence, row_counts
from ruledsl.induce.candidates.pairs import find_pairs
from ruledsl.induce.candidates.terms import Terms, find_terms
from ruledsl.induce.task import Task
from ruledsl.syntax.tree import Clause, Condition, Item, NewSpeaker, Pattern, Scoped, Speaker

SCOPES: tuple[Scope, ...] = ("prev", "prev-turn", "earlier", "first", "next")
MAX_SPEAKERS = 20  # the commonest; more give rules about people who seldom speak
# A term stays "earlier" to the end of its dialogue, so that scope's matrix is nearly dense.
MAX_EARLIER_CELLS = 20_000_000  # more let it consider more terms, and cost memory
SHORTLIST = 2  # terms tried as "earlier" for each that is kept; the same trade


class Candidate(NamedTuple):
    """`items` follow each other with any gap. A speaker's candidate has a `clause` instead."""

    scope: Scope
    items: tuple[Item, ...] = ()
    clause: Clause | None = None
    length: int = 1  # in words

    @property
    def is_context(self) -> bool:
        return self.scope != "self"

    def condition(self) -> Condition:
        patterns = tuple(i if isinstance(i, Pattern) else Pattern((i,)) for i in self.items)
        here = Condition(patterns, (self.clause,) if self.clause else ())
        match self.scope:
            case "self":
                return here
            case "first":
                return Condition(patterns, scoped("not", scoped("earlier", here)).clauses)
            case "prev-2":
                return scoped("prev", scoped("prev", here))
        return scoped(self.scope, here)


def scoped(
    kind: Literal["not", "prev", "next", "prev-turn", "earlier"], condition: Condition
) -> Condition:
    return Condition(clauses=(Scoped(kind, condition),))


@dataclass(frozen=True)
class Candidates:
    """`matrix` has a row for each of `rows`. The first columns are `terms`, in their order."""

    rows: Array
    columns: list[Candidate]
    matrix: csr_array
    terms: Terms
    pairs: dict[int, tuple[int, int]]  # each gapped pair's column, and those of its words

    def only(self, examples: Array) -> Candidates:
        return replace(self, rows=self.rows[examples], matrix=self.matrix[examples])


_Block = tuple[list[Candidate], csr_array]


def find_candidates(
    task: Task,
    *,
    terms: int,
    pairs: int = 0,
    context: int,
    scopes: Sequence[Scope] = SCOPES,
    fragments: bool = True,
    only_ordered: bool = False,
) -> Candidates:
    """At most that many gapped `pairs`, and `context` columns for each scope.

    With `only_ordered`, a pair counts only if its words tell of other labels in the other order.
    """
    rows = task.rows
    found = find_terms(task, terms, fragments=fragments)
    own = [
        Candidate("self", (item,), length=length)
        for item, length in zip(found.items, found.lengths.tolist(), strict=True)
    ]
    blocks = [(own, presence(found.matrix[rows]))]
    members: list[tuple[int, int]] = []
    if pairs:
        members, matrix = find_pairs(found, rows, task.label_ids, pairs, only_ordered=only_ordered)
        gapped = [Candidate("self", (found.items[a], found.items[b]), length=2) for a, b in members]
        blocks.append((gapped, matrix))
    if task.context:
        allowed = [scope for scope in scopes if task.segments or scope != "next"]
        for scope in allowed:
            chosen, matrix = _scoped(task, found, scope, context)
            blocks.append(([own[term]._replace(scope=scope) for term in chosen.tolist()], matrix))
        speakers, matrix = find_speakers(task)
        chosen = np.flatnonzero(information(matrix, task.label_ids))
        blocks.append(([speakers[each] for each in chosen], matrix[:, chosen]))
    columns = [candidate for candidates, _ in blocks for candidate in candidates]
    matrix = hstack([matrix for _, matrix in blocks], format="csr", dtype=np.float32)
    return Candidates(rows, columns, matrix, found, dict(enumerate(members, len(own))))


def _scoped(task: Task, terms: Terms, scope: Scope, limit: int) -> tuple[Array, csr_array]:
    rows, targets = task.rows, task.label_ids
    considered = np.flatnonzero(row_counts(terms.matrix) > 1)
    if scope == "earlier":  # shortlisted first, by what the terms say of their own rows
        room = min(SHORTLIST * limit, MAX_EARLIER_CELLS // len(task.dataset))
        scores = information(terms.matrix[rows], targets) / terms.lengths**2
        considered = highest(scores, room)
    matrix = in_scope(terms.matrix[:, considered], task, scope)[rows]
    chosen = highest(information(matrix, targets) / terms.lengths[considered], limit)
    return considered[chosen], matrix[:, chosen]


def find_speakers(task: Task) -> _Block:
    """Who speaks, unless that is a person's name, and whether that has changed."""
    dialogues, rows = task.dialogue_table, task.rows
    ids, first, counts = np.unique(dialogues[rows, SPEAKER], return_index=True, return_counts=True)
    names = [task.dataset.turns[row].speaker or "" for row in rows[first].tolist()]
    is_role = np.array([name not in task.private_speakers for name in names])
    common = highest(counts * (ids != UNKNOWN_SPEAKER) * is_role, MAX_SPEAKERS)
    clauses: list[Clause] = [*(Speaker((names[each],)) for each in common), NewSpeaker()]
    changes = [has_new_speaker(dialogues, row) for row in rows.tolist()]
    table = np.column_stack([dialogues[rows, SPEAKER, None] == ids[common], changes])
    return [Candidate("self", clause=each) for each in clauses], csr_array(table, dtype=np.float32)
