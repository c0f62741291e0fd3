"""The steps of the list learner: candidates, teacher, transfer set, search."""

from __future__ import annotations

from dataclasses import replace
from math import sqrt
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from ruledsl.core.diagnostics import Span, fault
from ruledsl.core.turn import BOUNDARY
from ruledsl.induce.candidates.columns import SCOPES, find_candidates
from ruledsl.induce.finishing.tally import UNSEEN
from ruledsl.induce.linear.meanings import find_meanings
from ruledsl.induce.linear.softmax import CERTAIN, SoftmaxModel
from ruledsl.induce.linear.variants import Mutation, Recombiner
from ruledsl.induce.methods.decision_list.drafts import Draft, Penalties
from ruledsl.induce.methods.decision_list.ordering import grouped_by_label
from ruledsl.induce.methods.decision_list.relatedness import surcharges
from ruledsl.induce.methods.decision_list.sample import Source, draw_sample
from ruledsl.induce.methods.decision_list.search import Search
from ruledsl.induce.methods.decision_list.suggestions import with_suggestions
from ruledsl.induce.methods.decision_list.thinning import thinned
from ruledsl.induce.methods.decision_list.wording import group_numbers, rules_of
from ruledsl.induce.task import ALWAYS, Task
from ruledsl.syntax.tree import Rule, RuleFile

MAX_LABELS = 2000  # time and memory grow with labels times candidates
TERMS = 5000  # more add rare words, and slow each step of the search
PAIRS = 100  # of words whose order matters; the same trade
CONTEXT_TERMS = 150  # for each scope; the same trade


class Round(NamedTuple):
    """Each has a fresh transfer set, so that no rule lasts which fits one of them by chance."""

    penalty: float  # high at first, so that broad rules come first; a lower last gives more rules
    scarcity_power: float  # how far the penalty falls where examples are few, and each word counts
    share: float  # of the transfer set's full size; higher is more exact, and slower


ROUNDS = (Round(5, 0.35, 0.2), Round(2, 0.5, 0.4), Round(0.9, 0.7, 1))
AMPLE_EXAMPLES = 100  # of each label; with fewer, the penalties fall and the teacher is sharpened
SHARPENING_POWER = 0.35  # higher follows the teacher's close calls too, with a longer list
# Among fewer labels, more words go with one by chance, so by this power the penalties rise and the
# limit on rules falls. Higher gives a shorter list there.
MANY_LABELS, CAUTION_POWER = 50, 0.35
# With fewer than this, most wordings are missing, so a rule need not win an example.
SCARCE_EXAMPLES = 15
SCARCE_REPEATS = 2  # of the last round, which is quick on so few; more gain little
# There a particle may also go with a label by chance, and take text from the fallback. So it is
# learned more slowly, and costs more. Lower misses more of the labels that grammar tells apart.
GRAMMAR_TRUST = 0.15
MUTATION = Mutation(crossovers=4.5, foreign=0.12, discount=0.65, replaced=0.5)
# For scarce examples, and with a fallback, whose text is like no example.
WIDE_MUTATION = Mutation(crossovers=8, foreign=0.35, discount=0.45, replaced=0.7)
# A label has at most so many rules times the root of its examples, within the floors below. More
# are more accurate, and longer to read.
RULES_PER_ROOT, MIN_RULES_PER_LABEL, MIN_RULES = 0.9, 4, 30
ATTEMPTS_PER_RULE = 1.5  # in each round; more find more rules, and take longer
ROWS_PER_RULE = 300  # of the transfer set; more imitate the teacher better, and take longer
MIN_ROWS, MAX_ROWS = 60_000, 400_000  # bounds on the same trade
# A floor under the penalties. Lower lets in words that put a row or two right by chance.
MIN_ROWS_PER_EXAMPLE = 15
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

    per_label = len(task.rows) / len(task.labels)
    is_scarce, plenty = per_label < SCARCE_EXAMPLES, min(per_label / AMPLE_EXAMPLES, 1)
    trust = np.ones(len(candidates.columns))
    if is_scarce and task.fallback is not None:
        trust[np.flatnonzero(~candidates.terms.has_content)] = GRAMMAR_TRUST

    task.progress("Making variants of the examples", 0, None)
    recombiner = Recombiner(candidates, task.label_ids)
    meanings = find_meanings(task, candidates)
    teacher = SoftmaxModel(recombiner, len(task.labels), meanings.by_column, trust)
    class_weights = np.ones(len(task.labels))
    labels, default, fallback = task.labels, int(teacher.bias.argmax()), None
    if task.fallback is not None:
        labels = list(dict.fromkeys([*labels, task.fallback]))
        default = fallback = labels.index(task.fallback)
    if task.segments:
        boundary = labels.index(BOUNDARY)
        default = 1 - boundary
        class_weights[default] = _weight_of_continuing(recombiner, boundary)

    caution = max(MANY_LABELS / len(task.labels), 1) ** CAUTION_POWER
    rules_per_label = max(RULES_PER_ROOT * sqrt(per_label / caution), MIN_RULES_PER_LABEL)
    usual_rules = max(round(len(task.labels) * rules_per_label), MIN_RULES)
    size = min(max(ROWS_PER_RULE * usual_rules, MIN_ROWS), MAX_ROWS)
    teacher.sharpen(plenty**-SHARPENING_POWER)
    mutation = WIDE_MUTATION if is_scarce or fallback is not None else MUTATION
    source = Source(recombiner, teacher, mutation, class_weights, fallback)
    penalties = Penalties(teacher.weights, surcharges(candidates, task) / trust**3)
    groups = group_numbers(candidates.columns)
    drafts: list[Draft] = []
    rounds = ROUNDS + ROUNDS[-1:] * SCARCE_REPEATS * is_scarce
    for done, (penalty, power, share) in enumerate(rounds):
        task.progress("Fitting rules", done, len(rounds))
        sample = draw_sample(source, size, share)
        rows = max(sample.rows_per_example, MIN_ROWS_PER_EXAMPLE * share)
        penalties.set_unit(penalty * plenty**power * caution * rows * CERTAIN)
        search = Search(
            sample, teacher.weights, penalties, groups, default, drafts, needs_example=not is_scarce
        )
        search.add_rules(round(ATTEMPTS_PER_RULE * usual_rules))
        search.keep_best(min(usual_rules, task.max_rules - 1) if task.max_rules else usual_rules)
        search.regrow_rules()
        drafts = search.drafts

    drafts = grouped_by_label(sorted(drafts, key=attrgetter("priority"), reverse=True), sample)
    classes, rules = rules_of(drafts, candidates, labels, task.linked.definitions)
    if is_scarce:
        rules = [replace(rule, comments=(UNSEEN,)) for rule in rules]
    if meanings.unseen:
        levels, leanings = [each.level for each in drafts], teacher.leanings(meanings.of_unseen)
        rules = with_suggestions(rules, levels, meanings.unseen, leanings, labels)
    return RuleFile((*classes, *rules, Rule(None, ALWAYS, labels[default])))


def _refuse_too_many_labels(task: Task) -> None:
    if (count := len(task.labels)) > MAX_LABELS:
        message = f"the data has {count:,} labels, and --method list learns at most {MAX_LABELS:,}"
        hint = "if that is not the column of labels, name it with --label-column"
        raise fault("too-many-labels", message, Span(task.dataset.places[0].file), hint)


def _weight_of_continuing(recombiner: Recombiner, boundary: int) -> float:
    """The best threshold for F1 is half the best F1 (Lipton, Elkan and Naryanaswamy 2014).

    That F1 is taken from a second teacher, on the last of the examples.
    """
    size = len(recombiner.targets)
    seen, unseen = np.split(np.arange(size), [int(size * (1 - HELD_OUT_SHARE))])
    is_boundary = recombiner.targets[unseen] == boundary
    if not is_boundary.any():
        return 1.0
    copies = recombiner.variants_of(unseen, MUTATION, is_copy=True)
    probabilities = SoftmaxModel(recombiner.only(seen), 2).predict(copies)[boundary]
    called = np.cumsum(np.bincount(CERTAIN - probabilities))
    found = np.cumsum(np.bincount(CERTAIN - probabilities, is_boundary))
    threshold = float((found / (called + is_boundary.sum())).max())
    return threshold / (1 - threshold)
