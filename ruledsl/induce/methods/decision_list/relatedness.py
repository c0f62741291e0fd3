"""Keeping chance words out of the rules: a word that does not go with the label costs more."""

import numpy as np
from scipy.special import xlogy

from ruledsl.core.arrays import Array
from ruledsl.induce.candidates.columns import Candidates
from ruledsl.induce.candidates.matrices import row_counts, sum_by_group
from ruledsl.induce.task import Task
from ruledsl.syntax.tree import Name

# Raising any of these leaves fewer chance words in the list, and fewer rare but telling ones.
MIN_EVIDENCE = 8.0  # the G-test's statistic (Dunning 1993)
MIN_EXAMPLES = 2  # of the label that have the word
MAX_LIFT = 2.0  # how much commoner it must be under the label than elsewhere, given many labels
# Lower asks for that sooner. Among a few labels, a word must often serve several of them.
LABELS_FOR_MAX_LIFT = 50
# A label with fewer examples is asked less of its content words, most of which occur once.
AMPLE_EXAMPLES = 60
# What a word that fails costs. A ban would lose the words that tell two related labels apart.
UNRELATED, UNRELATED_GRAMMAR = 10.0, 40.0
# The second holds for this many labels with ample examples, and for fewer examples in all than
# `TINY`. In between, grammatical words tell kinds of act apart, or stand in for missing words.
MANY_LABELS, TINY = 20, 100
# Among that many labels, a grammatical word passes only if this share of its uses are the label's,
# and with this much evidence. Lower lets in particles and endings that say nothing to a reader.
GRAMMAR_PRECISION, GRAMMAR_EVIDENCE = 0.4, 50


def surcharges(candidates: Candidates, task: Task) -> Array:
    """By label and column, a factor on the word's cost. Context and speakers have none."""
    sizes, terms = np.bincount(task.label_ids), candidates.terms
    if task.segments:  # a boundary is told by cues that are weak by themselves
        return np.ones((len(sizes), len(candidates.columns)))
    # A class such as 地名 has no content of its own either, but it reads well. On a handful of
    # examples, though, it goes with a label by chance, and takes much unrelated text.
    is_tiny = len(task.rows) < TINY
    grammar = [
        n
        for n in np.flatnonzero(~terms.has_content).tolist()
        if is_tiny or not isinstance(terms.items[n], Name)
    ]
    is_large = len(sizes) >= MANY_LABELS and sizes.mean() >= AMPLE_EXAMPLES
    if is_large:  # among few labels, the order of two such words may be what tells them apart
        pairs = candidates.pairs.items()
        grammar += [pair for pair, words in pairs if not terms.has_content[list(words)].any()]
    joint = sum_by_group(candidates.matrix, task.label_ids).tocoo()
    inside, share = joint.data, sizes[joint.row] / len(task.rows)
    total = row_counts(candidates.matrix)[joint.col]
    outside = total - inside
    evidence = 2 * xlogy(inside, inside / (total * share))
    evidence += 2 * xlogy(outside, outside / (total * (1 - share)))

    lifts = np.full(len(candidates.columns), MAX_LIFT ** min(len(sizes) / LABELS_FOR_MAX_LIFT, 1))
    lifts[grammar] **= 2
    plenty = np.minimum(sizes[joint.row] / AMPLE_EXAMPLES, 1)
    is_grammar = np.isin(joint.col, grammar)
    plenty[is_grammar] = 1
    passes = (evidence >= MIN_EVIDENCE * plenty) & (inside >= MIN_EXAMPLES * plenty)
    passes &= inside / share >= lifts[joint.col] * outside / (1 - share)
    if is_large:
        is_telling = (inside >= GRAMMAR_PRECISION * total) & (evidence >= GRAMMAR_EVIDENCE)
        passes &= ~is_grammar | is_telling

    allowed = np.zeros((len(sizes), len(candidates.columns)), bool)
    allowed[joint.row[passes], joint.col[passes]] = True
    allowed[:, [each.is_context or not each.items for each in candidates.columns]] = True
    factors = np.full(len(candidates.columns), UNRELATED ** min(sizes.mean() / AMPLE_EXAMPLES, 1))
    if is_tiny or is_large:
        factors[grammar] = UNRELATED_GRAMMAR
    return np.where(allowed, 1, factors)
