"""The steps of the list learner: candidates, teacher, transfer set, search."""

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

MAX_LABELS = 2000  # time and memory grow with labels times candidates
TERMS = 5000  # more add rare words, and slow each step of the search
CONTEXT_TERMS = 150  # for each scope; the same trade
# Factors on the teacher's learning rate. Lower favours plain words over these kinds of candidate.
PHRASE_RATE, INFLECTED_RATE, CONTEXT_RATE = 0.4, 0.4, 0.3

# For each round: high at first, so that broad rules come first. A lower last one gives more rules.
PENALTY_SCHEDULE = (6.0, 2.5, 1.2)
ATTEMPTS_PER_RULE = 1.5  # in each round; more find more rules, and take longer
ROWS_PER_RULE = 300  # of the transfer set; more imitate the teacher better, and take longer
MIN_ROWS, MAX_ROWS = 100_000, 400_000  # bounds on the same trade
HELD_OUT_SHARE = 0.2  # for the class weights; more is a surer estimate from a weaker teacher


def induce(task: Task) -> RuleFile:
    _refuse_too_many_labels(task)
    task.progress("Finding words", 0, None)
    scopes = [scope for scope in SCOPES if task.segments or scope != "first"]
    task = thinned(task)
    candidates = find_candidates(task, terms=TERMS, context=CONTEXT_TERMS, scopes=scopes)
    if not candidates.matrix.nnz or task.max_rules == 1:
        return RuleFile((Rule(None, ALWAYS, task.commonest),))

    task.progress("Making variants of the examples", 0, None)
    splicer, rate_scales = Splicer(candidates, task.label_ids), _rate_scales(candidates)
    teacher = Teacher(splicer, rate_scales, np.arange(len(task.rows)))
    class_weights = np.ones(len(task.labels))
    default = teacher.default_label
    if task.segments:
        boundary = task.labels.index(BOUNDARY)
        default = 1 - boundary
        class_weights[default] = _weight_of_continuing(splicer, rate_scales, boundary)

    usual_rules = round(sqrt(len(task.rows) * len(task.labels)))
    size = min(max(ROWS_PER_RULE * usual_rules, MIN_ROWS), MAX_ROWS)
    sample = draw_sample(splicer, teacher, size, class_weights)
    search = Search(sample, teacher.weights, group_numbers(candidates.columns), default)
    for done, factor in enumerate(PENALTY_SCHEDULE):
        task.progress("Fitting rules", done, len(PENALTY_SCHEDULE))
        search.set_penalty(factor)
        search.add_rules(round(ATTEMPTS_PER_RULE * usual_rules))
        search.keep_best(min(usual_rules, task.max_rules - 1) if task.max_rules else usual_rules)
        search.regrow_rules()

    drafts = sorted(search.drafts, key=attrgetter("priority"), reverse=True)
    return RuleFile(
        (*rules_of(drafts, candidates, task.labels), Rule(None, ALWAYS, task.labels[default]))
    )


def _refuse_too_many_labels(task: Task) -> None:
    if (count := len(task.labels)) > MAX_LABELS:
        message = f"the data has {count:,} labels, and --method list learns at most {MAX_LABELS:,}"
        hint = "if that is not the column of labels, name it with --label-column"
        raise fault("too-many-labels", message, Span(task.dataset.places[0].file), hint)


def _rate_scales(candidates: Candidates) -> Array:
    """Phrases, inflected forms and context are many and overlap, so they count for less."""
    lengths = np.array([column.length for column in candidates.columns])
    is_context = [column.is_context for column in candidates.columns]
    rate_scales: Array = PHRASE_RATE ** (lengths - 1) * np.where(is_context, CONTEXT_RATE, 1)
    rate_scales[np.flatnonzero(candidates.terms.is_inflected)] *= INFLECTED_RATE
    return rate_scales


def _weight_of_continuing(splicer: Splicer, rate_scales: Array, boundary: int) -> float:
    """The best threshold for F1 is half the best F1 (Lipton, Elkan and Naryanaswamy 2014).

    That F1 is taken from a second teacher, on the last of the examples.
    """
    size = len(splicer.targets)
    seen, unseen = np.split(np.arange(size), [int(size * (1 - HELD_OUT_SHARE))])
    is_boundary = splicer.targets[unseen] == boundary
    if not is_boundary.any():
        return 1.0
    probabilities = Teacher(splicer, rate_scales, seen).predict(
        splicer.variants_of(unseen, is_whole=True)
    )[boundary]
    called = np.cumsum(np.bincount(CERTAIN - probabilities))
    found = np.cumsum(np.bincount(CERTAIN - probabilities, is_boundary))
    threshold = float((found / (called + is_boundary.sum())).max())
    return threshold / (1 - threshold)
