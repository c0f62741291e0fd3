"""`--method list`: teach a linear model, let it label many variants, and fit a list to those."""

from __future__ import annotations

from math import sqrt
from operator import attrgetter

import numpy as np

from ruledsl.core.arrays import Array
from ruledsl.core.diagnostics import Span, fault
from ruledsl.core.turn import BOUNDARY
from ruledsl.induce.candidates.columns import SCOPES, Candidates, find_candidates
from ruledsl.induce.methods.decision_list.sample import draw_sample
from ruledsl.induce.methods.decision_list.search import Search
from ruledsl.induce.methods.decision_list.teacher import CERTAIN, Teacher
from ruledsl.induce.methods.decision_list.thinning import thinned
from ruledsl.induce.methods.decision_list.variants import Splicer
from ruledsl.induce.methods.decision_list.wording import group_numbers, rules_of
from ruledsl.induce.task import ALWAYS, Task
from ruledsl.syntax.tree import Rule, RuleFile

MAX_LABELS = 2000
TERMS = 5000
CONTEXT_TERMS = 150  # for each scope
PHRASE_TRUST, INFLECTED_TRUST, CONTEXT_TRUST = 0.4, 0.4, 0.3

# What words and rules cost in each round: dear at first, so that broad rules come first.
MARKUPS = (6.0, 2.5, 1.2)
ATTEMPTS_PER_RULE = 1.5
ROWS_PER_RULE = 300
MIN_ROWS, MAX_ROWS = 100_000, 400_000


def induce(task: Task) -> RuleFile:
    _refuse_too_many_labels(task)
    task.progress("Finding words", 0, None)
    scopes = [scope for scope in SCOPES if task.segments or scope != "first"]
    candidates = find_candidates(thinned(task), terms=TERMS, context=CONTEXT_TERMS, scopes=scopes)
    if not candidates.matrix.nnz or task.max_rules == 1:
        return RuleFile((Rule(None, ALWAYS, task.commonest),))

    task.progress("Making variants of the examples", 0, None)
    splicer, trust = Splicer(candidates, np.random.default_rng(0)), _trust(candidates)
    teacher = Teacher(splicer, trust, np.arange(len(candidates.rows)))
    stakes = np.ones(len(candidates.labels))
    default = teacher.blind_guess
    if task.segments:
        boundary = candidates.labels.index(BOUNDARY)
        default = 1 - boundary
        stakes[default] = _stake_of_continuing(splicer, trust, boundary)

    usual_rules = round(sqrt(len(candidates.rows) * len(candidates.labels)))
    size = min(max(ROWS_PER_RULE * usual_rules, MIN_ROWS), MAX_ROWS)
    sample = draw_sample(splicer, teacher, size, stakes)
    search = Search(sample, teacher.weights, group_numbers(candidates.columns), default)
    for done, markup in enumerate(MARKUPS):
        task.progress("Fitting rules", done, len(MARKUPS))
        search.set_markup(markup)
        search.add_rules(round(ATTEMPTS_PER_RULE * usual_rules))
        search.keep_best(min(usual_rules, task.max_rules - 1) if task.max_rules else usual_rules)
        search.regrow_rules()
    search.prune_rules()

    drafts = sorted(search.drafts, key=attrgetter("priority"), reverse=True)
    return RuleFile((*rules_of(drafts, candidates), Rule(None, ALWAYS, candidates.labels[default])))


def _refuse_too_many_labels(task: Task) -> None:
    if (count := len(set(task.answers.values()))) > MAX_LABELS:
        message = f"the data has {count:,} labels, and --method list learns at most {MAX_LABELS:,}"
        hint = "if that is not the column of labels, name it with --label-column"
        raise fault("too-many-labels", message, Span(task.dataset.places[0].file), hint)


def _trust(candidates: Candidates) -> Array:
    """Phrases, inflected forms and context are many and overlap, so they count for less."""
    lengths = np.array([column.length for column in candidates.columns])
    is_own = [column.scope in ("self", "speaker") for column in candidates.columns]
    trust: Array = PHRASE_TRUST ** (lengths - 1) * np.where(is_own, 1, CONTEXT_TRUST)
    trust[np.flatnonzero(candidates.terms.is_inflected)] *= INFLECTED_TRUST
    return trust


def _stake_of_continuing(splicer: Splicer, trust: Array, boundary: int) -> float:
    """F1 is highest when a boundary is called wherever its chance is above half that F1.

    That F1 is taken from a second teacher, on the last fifth of the examples.
    """
    seen, unseen = np.split(np.arange(len(splicer.targets)), [len(splicer.targets) * 4 // 5])
    is_boundary = splicer.targets[unseen] == boundary
    if not is_boundary.any():
        return 1.0
    chances = Teacher(splicer, trust, seen).answers(splicer.copies(unseen))[boundary]
    called = np.cumsum(np.bincount(CERTAIN - chances))
    found = np.cumsum(np.bincount(CERTAIN - chances, is_boundary))
    threshold = float((found / (called + is_boundary.sum())).max())
    return threshold / (1 - threshold)
