"""What may speak for or against a boundary: conditions, as the columns of a matrix."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from ruledsl.core.arrays import Array
from ruledsl.induce.boundary_model import matches, shipped_features
from ruledsl.induce.candidates.columns import Candidate, find_speakers, scoped
from ruledsl.induce.candidates.context import Scope, in_scope
from ruledsl.induce.candidates.matrices import count_matrix, distinct_columns, presence, row_counts
from ruledsl.induce.candidates.terms import find_terms
from ruledsl.induce.methods.maxent.topics import find_topics
from ruledsl.induce.task import Task
from ruledsl.syntax.tree import (
    Condition,
    Holds,
    Item,
    Literal,
    Measure,
    Name,
    Repeats,
    Rule,
    Statement,
)

# Rare words matter where examples are few. Where they are many, common ones fill the file.
MIN_TERMS, MAX_TERMS = 3000, 30_000
TERMS_BY_ROWS = 150_000_000  # between those bounds; more terms cost time and memory
MIN_ROWS = 2  # lower lets in candidates that only memorise one example
# Counts of these stand for an utterance's length and make-up.
COUNTED = ("句点", "読点", "名詞", "助詞", "動詞", "助動詞", "形容詞", "代名詞", "副詞", "連体詞")
MARKS = ("?", "!")
AT_LEAST = (1, 2, 3, 5)  # thresholds on a count; more follow it more closely, with more rules
BLOCK_SIZES = (1, 2, 3)  # TextTiling's (Hearst 1997); larger ones see slower changes of topic
CUTOFFS = {"": 0, "-strong": 0.5}  # of its measures, by suffix; higher holds at fewer gaps

# The scale of a weight's prior. Lower needs more evidence for the same weight.
WORD_PRIORS: dict[Scope, float] = {"self": 1, "prev": 0.6, "next": 0.55, "prev-2": 0.8, "first": 1}
CLASS_PRIORS: dict[Scope, float] = dict.fromkeys(("self", "prev", "prev-2", "first"), 0.8)
STRUCTURE_PRIOR = 1.0
CUE_PRIOR = 2.5


class Evidence(NamedTuple):
    """`matrix` has a row for each example, and a column for each of `sources`."""

    definitions: list[Statement]
    sources: list[Candidate | Rule]
    prior: Array
    matrix: csr_array

    def rule(self, column: int) -> Rule:
        source = self.sources[column]
        return source if isinstance(source, Rule) else Rule(None, source.condition())


class _Block(NamedTuple):
    sources: Sequence[Candidate | Rule]
    prior: float
    matrix: csr_array


def gather_evidence(task: Task, examples: Array, folds: Array) -> Evidence:
    """`examples` are indexes into the task's answers."""
    rows = task.rows[examples]
    terms = find_terms(task, min(max(TERMS_BY_ROWS // len(task.dataset), MIN_TERMS), MAX_TERMS))
    speakers, spoken = find_speakers(task)
    names = ["speaker"] * (len(speakers) - 1) + ["new-speaker"]
    named = [Rule(name, each.condition()) for name, each in zip(names, speakers, strict=True)]
    blocks = [_Block(named, STRUCTURE_PRIOR, spoken[examples])]
    blocks += _in_scopes(task, rows, terms.items, presence(terms.matrix), WORD_PRIORS)
    if task.feature_set.feature_names:  # there are no words to know anything about
        return _join([], blocks)

    task.progress("Grouping words by topic", 0, None)
    classes, counts = find_topics(task, terms, folds)
    blocks += _in_scopes(task, rows, [each.name for each in classes], counts, CLASS_PRIORS)
    blocks += _in_scopes(task, rows, *_count_parts_of_speech(task), WORD_PRIORS)
    uses, cues = shipped_features("topics")
    measures, cohesion = _cohesion()
    found = matches(task, [*uses, *measures], [*cues, *cohesion])[examples]
    first = [
        _Block(cues, CUE_PRIOR, found[:, : len(cues)]),
        _Block(cohesion, STRUCTURE_PRIOR, found[:, len(cues) :]),
    ]
    return _join([*uses, *measures, *classes], first + blocks)


def _join(definitions: list[Statement], blocks: list[_Block]) -> Evidence:
    """Of columns that are the same on every example, only the first is kept."""
    sources = [source for block in blocks for source in block.sources]
    prior = np.concatenate([np.full(len(block.sources), block.prior) for block in blocks])
    matrix = hstack([block.matrix for block in blocks], format="csr", dtype=np.float32)
    size, counts = matrix.shape[0], row_counts(matrix)
    first = distinct_columns(matrix)
    kept = first[(counts[first] >= MIN_ROWS) & (counts[first] < size)]
    return Evidence(definitions, [sources[i] for i in kept.tolist()], prior[kept], matrix[:, kept])


def _in_scopes(
    task: Task, rows: Array, items: Sequence[Item], counts: csr_array, priors: dict[Scope, float]
) -> Iterator[_Block]:
    """`counts` has how often each of the dataset's rows has each item."""
    for times in AT_LEAST:
        here = (counts >= times).astype(np.float32)
        common = np.flatnonzero(row_counts(here) >= MIN_ROWS)
        here = here[:, common]
        for scope, prior in priors.items():
            sources = [Candidate(scope, (items[item],) * times) for item in common.tolist()]
            yield _Block(sources, prior, in_scope(here, task, scope)[rows])


def _count_parts_of_speech(task: Task) -> tuple[list[Item], csr_array]:
    items: list[Item] = [*map(Name, COUNTED), *map(Literal, MARKS)]
    found = task.find(items)
    return items, count_matrix(found.offsets, found.item, len(items))


def _cohesion() -> tuple[list[Measure], list[Rule]]:
    nouns = (Name("名詞"),)
    measures = [
        measure
        for block in BLOCK_SIZES
        for tail, c in CUTOFFS.items()
        for measure in (
            Measure(Name(f"dissimilar-{block}{tail}"), "block-comparison", nouns, block, 1, c),
            Measure(
                Name(f"new-words-{block}{tail}"), "vocabulary-introduction", nouns, block, 1, c
            ),
        )
    ]
    repeats = Condition(clauses=(Repeats(nouns),))
    return measures, [
        *(Rule(each.name.text, Condition(clauses=(Holds(each.name),))) for each in measures),
        Rule("after-repetition", scoped("prev", repeats)),
        Rule("before-repetition", scoped("next", repeats)),
    ]
