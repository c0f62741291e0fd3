"""The steps of the list learner: candidates, teacher, transfer set, search."""

from __future__ import annotations

from dataclasses import replace
from math import sqrt
from operator import attrgetter

import numpy as np

from ruledsl.core.arrays import Array
from ruledsl.core.diagnostics import NOWHERE, Span, fault
from ruledsl.core.turn import BOUNDARY
from ruledsl.induce.candidates.columns import SCOPES, Candidates, find_candidates
from ruledsl.induce.finishing.tally import UNSEEN
from ruledsl.induce.methods.decision_list.drafts import Penalties
from ruledsl.induce.methods.decision_list.ordering import grouped_by_label
from ruledsl.induce.methods.decision_list.relatedness import surcharges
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
PAIRS = 100  # of words whose order matters; the same trade
CONTEXT_TERMS = 150  # for each scope; the same trade
# Factors on the teacher's learning rate. Lower favours plain words over these kinds of candidate.
PHRASE_RATE, INFLECTED_RATE, GRAMMAR_RATE, CONTEXT_RATE = 0.4, 0.4, 0.5, 0.3

# For each round: high at first, so that broad rules come first. A lower last one gives more rules.
PENALTY_SCHEDULE = (5.0, 2.0, 0.9)
# With fewer examples of each label, every word counts, and the penalties fall by these powers.
AMPLE_EXAMPLES, DISCOUNT_POWERS = 100, (0.35, 0.5, 0.7)
# With fewer than this, most wordings are missing, so a rule need not win an example.
SCARCE_EXAMPLES = 15
# The share of its words that a variant loses, on average. More give broader rules.
OMITTED, OMITTED_IF_SCARCE = 0.15, 0.3
MIN_RULES_PER_LABEL = 6  # at most √examples otherwise; more are more accurate, and longer to read
ATTEMPTS_PER_RULE = 1.5  # in each round; more find more rules, and take longer
ROWS_PER_RULE = 300  # of the transfer set; more imitate the teacher better, and take longer
MIN_ROWS, MAX_ROWS = 100_000, 400_000  # bounds on the same trade
HELD_OUT_SHARE = 0.2  # for the class weights; more is a surer estimate from a weaker teacher


def induce(task: Task) -> RuleFile:
    _refuse_too_many_labels(task)
    task.progress("Finding words", 0, None)
    scopes = [scope for scope in SCOPES if task.segments or scope != "first"]
    task = thinned(task)
    candidates = find_candidates(
        task,
        terms=TERMS,
        pairs=0 if task.segments else PAIRS,
        context=CONTEXT_TERMS,
        scopes=scopes,
        fragments=False,
        only_ordered=True,
    )
    if not candidates.matrix.nnz or task.max_rules == 1:
        return RuleFile((Rule(None, ALWAYS, task.default_label),))

    task.progress("Making variants of the examples", 0, None)
    splicer, rate_scales = Splicer(candidates, task.label_ids), _rate_scales(candidates)
    teacher = Teacher(splicer, rate_scales, np.arange(len(task.rows)))
    class_weights = np.ones(len(task.labels))
    labels, default, fallback = task.labels, teacher.default_label, None
    if task.fallback is not None:
        labels = list(dict.fromkeys([*labels, task.fallback]))
        default = fallback = labels.index(task.fallback)
    if task.segments:
        boundary = labels.index(BOUNDARY)
        default = 1 - boundary
        class_weights[default] = _weight_of_continuing(splicer, rate_scales, boundary)

    # A reworded example has no place in any data, and is no new evidence of how people speak.
    said = sum(task.dataset.places[row] is not NOWHERE for row in task.answers)
    per_label = max(said, 1) / len(task.labels)
    is_scarce = per_label < SCARCE_EXAMPLES
    usual_rules = round(len(task.labels) * max(sqrt(per_label), MIN_RULES_PER_LABEL))
    size = min(max(ROWS_PER_RULE * usual_rules, MIN_ROWS), MAX_ROWS)
    omitted = OMITTED_IF_SCARCE if is_scarce else OMITTED
    sample = draw_sample(splicer, teacher, size, class_weights, fallback, omitted)
    penalties = Penalties(teacher.weights, surcharges(candidates, task))
    groups = group_numbers(candidates.columns)
    search = Search(
        sample, teacher.weights, penalties, groups, default, needs_example=not is_scarce
    )
    discount = min(per_label / AMPLE_EXAMPLES, 1)
    for done, (factor, power) in enumerate(zip(PENALTY_SCHEDULE, DISCOUNT_POWERS, strict=True)):
        task.progress("Fitting rules", done, len(PENALTY_SCHEDULE))
        search.set_penalty(factor * discount**power)
        search.add_rules(round(ATTEMPTS_PER_RULE * usual_rules))
        search.keep_best(min(usual_rules, task.max_rules - 1) if task.max_rules else usual_rules)
        search.regrow_rules()

    drafts = grouped_by_label(
        sorted(search.drafts, key=attrgetter("priority"), reverse=True), sample
    )
    classes, rules = rules_of(drafts, candidates, labels, task.linked.definitions)
    if is_scarce:
        rules = [replace(rule, comments=(UNSEEN,)) for rule in rules]
    return RuleFile((*classes, *rules, Rule(None, ALWAYS, labels[default])))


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
    rate_scales[np.flatnonzero(~candidates.terms.has_content)] *= GRAMMAR_RATE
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
