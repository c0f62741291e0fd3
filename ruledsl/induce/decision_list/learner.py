"""`--method list`: teach a linear model, let it label many variants, and fit a list to those."""

from __future__ import annotations

from math import sqrt
from operator import attrgetter

import numpy as np

from ruledsl.arrays import Array
from ruledsl.induce.candidates import Candidates, find_candidates
from ruledsl.induce.decision_list.sample import draw_sample
from ruledsl.induce.decision_list.search import VETO, Draft, Search
from ruledsl.induce.decision_list.settings import S
from ruledsl.induce.decision_list.teacher import Teacher
from ruledsl.induce.decision_list.variants import Splicer
from ruledsl.induce.decision_list.wording import condition_of, group_of
from ruledsl.induce.task import ALWAYS, Task
from ruledsl.syntax.tree import Rule, RuleFile


def induce(task: Task) -> RuleFile:
    task.progress("Finding words", 0, None)
    candidates = find_candidates(task, terms=S.terms, context=S.context, scopes=S.scopes)
    default = candidates.labels.index(task.commonest)
    drafts = _search(task, candidates, default) if candidates.columns else []
    drafts.sort(key=attrgetter("priority"), reverse=True)
    rules = [_rule_of(draft, candidates) for draft in drafts]
    return RuleFile((*rules, Rule(None, ALWAYS, candidates.labels[default])))


def _search(task: Task, candidates: Candidates, default: int) -> list[Draft]:
    task.progress("Making variants of the examples", 0, None)
    splicer = Splicer(candidates, np.random.default_rng(S.seed))
    teacher = Teacher(splicer, _trust(candidates))
    sample = draw_sample(splicer, teacher)
    search = Search(sample, teacher.weights, _groups(candidates), default)

    room = round(S.budget * sqrt(len(candidates.rows) * len(candidates.labels)))
    attempts = round(S.seeds * room)
    if task.max_rules is not None:
        room = task.max_rules - 1
    for done, price in enumerate(S.schedule):
        task.progress("Fitting rules", done, len(S.schedule))
        search.set_price(price)
        search.add_rules(attempts)
        search.keep_best(room)
        search.refit_rules()
    return search.drafts


def _trust(candidates: Candidates) -> Array:
    """Phrases and context are many and overlap, so the teacher leans on them less."""
    return np.array(
        [
            S.ng ** (column.length - 1) * (1 if column.scope in ("self", "speaker") else S.ctx)
            for column in candidates.columns
        ]
    )


def _groups(candidates: Candidates) -> Array:
    numbers: dict[str | int, int] = {}
    groups = (group_of(*each) for each in enumerate(candidates.columns))
    return np.array([numbers.setdefault(group, len(numbers)) for group in groups], np.int32)


def _rule_of(draft: Draft, candidates: Candidates) -> Rule:
    parts = [[candidates.columns[column] for column in part] for part in draft.parts]
    condition = condition_of([part for part in parts[:VETO] if part], parts[VETO])
    return Rule(None, condition, candidates.labels[draft.label])
