"""The conditions on a whole utterance that tags and slots are built from."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from ruledsl.core.arrays import Array
from ruledsl.induce.candidates.columns import Candidate, Candidates, find_candidates
from ruledsl.induce.candidates.context import Scope
from ruledsl.induce.task import Task
from ruledsl.syntax.tree import Clause, Condition, Group, Scoped, Speaker

TERMS = 6000  # more add rare words, and slow each step of a search
CONTEXT_TERMS = 150  # for each scope; the same trade
SCOPES: tuple[Scope, ...] = ("prev-turn",)


def find_conditions(
    task: Task, answers: Sequence[Sequence[str] | None], is_private: Array | None = None
) -> Candidates:
    """For the rows that have an answer. Words are ranked by what they say of a row's rarest."""
    counts = Counter(name for names in answers for name in names or ())
    labels = [
        None if names is None else min(names, key=counts.__getitem__, default="")
        for names in answers
    ]
    labelled = replace(task, dataset=replace(task.dataset, labels=labels), segments=False)
    private = task.private if is_private is None else task.private._replace(words=is_private)
    vars(labelled).update(tokens=task.tokens, private=private)  # its cached properties
    return find_candidates(labelled, terms=TERMS, context=CONTEXT_TERMS, scopes=SCOPES)


def clauses_of(
    wanted: Iterable[Sequence[Candidate]], unwanted: Iterable[Candidate] = ()
) -> tuple[Clause, ...]:
    """They hold if one of each `wanted` list does, and none that is `unwanted`."""
    clauses: list[Clause] = []
    for part in filter(None, wanted):
        first, *others = _alternatives(part)
        if others:  # the language has no "or" between clauses
            none = tuple(Scoped("not", each) for each in (first, *others))
            clauses.append(Scoped("not", Condition(clauses=none)))
        else:
            clauses += [Scoped("also", first)] if first.patterns else first.clauses
    return (*clauses, *(Scoped("not", each) for each in _alternatives(unwanted)))


def _alternatives(candidates: Iterable[Candidate]) -> list[Condition]:
    """Words in the same scope make one condition."""
    groups: dict[object, list[Candidate]] = {}
    for each in candidates:
        groups.setdefault(each.clause or each.scope, []).append(each)
    found = []
    for group in groups.values():
        members = [c.items[0] for c in group if c.items]
        items = [i for m in members for i in (m.items if isinstance(m, Group) else [m])]
        either = (Group("or", tuple(dict.fromkeys(items))),) if len(items) > 1 else tuple(items)
        found.append(group[0]._replace(items=either).condition())
    return found
