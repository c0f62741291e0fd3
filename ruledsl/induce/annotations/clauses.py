"""The conditions on a whole utterance that tags and slots are built from."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from ruledsl.core.dataset import Dataset
from ruledsl.core.diagnostics import NOWHERE
from ruledsl.core.turn import Turn
from ruledsl.features.tokens import TokenBatch
from ruledsl.induce.candidates.columns import Candidate, Candidates, find_candidates
from ruledsl.induce.candidates.context import Scope
from ruledsl.induce.task import Task
from ruledsl.syntax.tree import Clause, Condition, Group, Item, Scoped, Tagged

TERMS = 6000  # more add rare words, and slow each step of a search
CONTEXT_TERMS = 150  # for each scope; the same trade
SCOPES: tuple[Scope, ...] = ("prev-turn",)

# Parts that must all hold. Each is empty, or has numbered alternatives of which one will do.
Product = tuple[tuple[int, ...], ...]


def find_conditions(task: Task, answers: Sequence[Sequence[str] | None]) -> Candidates:
    """For the rows that have an answer. Words are ranked by what they say of a row's rarest."""
    counts = Counter(name for names in answers for name in names or ())
    labels = [
        None if names is None else min(names, key=counts.__getitem__, default="")
        for names in answers
    ]
    # Where all rows agree no word says anything, so a blank row stands for all other text.
    old, (offsets, ids, vocabulary) = task.dataset, task.tokens
    columns = [*old.turns, Turn()], [*labels, " "], [*old.boundaries, None], [*old.places, NOWHERE]
    padded = task.derive(
        dataset=Dataset(*columns, old.starts, old.names, task.context),
        segments=False,
        tokens=TokenBatch(np.append(offsets, offsets[-1:]), ids, vocabulary),
        private=task.private._replace(rows=np.append(task.private.rows, False)),
    )
    found = find_candidates(
        padded, terms=TERMS, context=CONTEXT_TERMS, scopes=SCOPES, fragments=False
    )
    return replace(found, rows=found.rows[:-1], matrix=found.matrix[:-1])


def merged(products: list[Product], columns: Sequence[Candidate], free: int = 0) -> list[Product]:
    """Products that differ in just one part become one, if `or` can join what they have there.

    The first `free` parts can always be joined. The others number `columns`.
    """
    for part in range(len(products[0])):
        groups: dict[object, Product] = {}
        for each in products:
            kind = _kind_of(columns[each[part][0]]) if each[part] and part >= free else None
            key = each[:part], kind, each[part + 1 :]
            known = groups[key][part] if key in groups else ()
            groups[key] = (*each[:part], (*known, *each[part]), *each[part + 1 :])
        products = list(groups.values())
    return products


def clauses_of(
    wanted: Iterable[Sequence[Candidate]], unwanted: Iterable[Candidate] = ()
) -> tuple[Clause, ...]:
    """They hold if one of each `wanted` part does, and none that is `unwanted`."""
    clauses: list[Clause] = []
    for condition in map(any_of, filter(None, wanted)):
        clauses += [Scoped("also", condition)] if condition.patterns else condition.clauses
    groups: dict[object, list[Candidate]] = {}
    for each in unwanted:
        groups.setdefault(_kind_of(each), []).append(each)
    return (*clauses, *(Scoped("not", any_of(group)) for group in groups.values()))


def alternatives(candidates: Iterable[Candidate]) -> tuple[Item, ...]:
    """Their items, each once, with the members of an `or` in its place."""
    found: list[Item] = []
    for item in (item for each in candidates for item in each.items):
        found += item.items if isinstance(item, Group) and item.kind == "or" else [item]
    return tuple(dict.fromkeys(found))


def any_of(candidates: Sequence[Candidate]) -> Condition:
    if tagged := [each.clause for each in candidates if isinstance(each.clause, Tagged)]:
        return Condition(clauses=(Tagged(tuple(name for each in tagged for name in each.names)),))
    items = alternatives(candidates)
    either = (Group("or", items),) if len(items) > 1 else items
    return candidates[0]._replace(items=either).condition()


def _kind_of(candidate: Candidate) -> object:
    return Tagged if isinstance(candidate.clause, Tagged) else candidate.clause or candidate.scope
