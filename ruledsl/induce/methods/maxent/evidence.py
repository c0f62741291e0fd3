"""What may speak for or against a boundary: conditions, as the columns of a matrix."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal as OneOf
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from ruledsl.core.arrays import Array
from ruledsl.induce.boundary_model import matches, shipped_features
from ruledsl.induce.candidates.columns import MAX_SPEAKERS, Candidate
from ruledsl.induce.candidates.matrices import presence, row_counts
from ruledsl.induce.candidates.terms import find_terms
from ruledsl.induce.context import in_scope
from ruledsl.induce.methods.maxent.topics import find_topics
from ruledsl.induce.task import ALWAYS, Task
from ruledsl.runtime.probe import find_items
from ruledsl.syntax.tree import (
    Clause,
    Condition,
    Holds,
    Item,
    Literal,
    Measure,
    Name,
    NewSpeaker,
    Repeats,
    Rule,
    Scoped,
    Speaker,
    Statement,
)

# Rare words matter where examples are few. Where they are many, common ones fill the file.
MIN_TERMS, MAX_TERMS, TERMS_BY_ROWS = 3000, 30_000, 150_000_000
MIN_ROWS = 2
# Counts of these stand for an utterance's length and make-up.
COUNTED = ("句点", "読点", "名詞", "助詞", "動詞", "助動詞", "形容詞", "代名詞", "副詞", "連体詞")
MARKS = ("?", "!")
AT_LEAST = (1, 2, 3, 5)
DISTANCES = {"prev": (2,), "next": (1, 2)}  # from the dialogue's ends

# "back" is two utterances back, where the same speaker usually spoke. "again" is here and there.
View = OneOf["self", "prev", "next", "back", "first", "again"]

# How far each kind of evidence is trusted before any is seen: the width of its prior.
WORD_VIEWS: dict[View, float] = {"self": 1, "prev": 0.6, "next": 0.55, "back": 0.8, "first": 1}
CLASS_VIEWS: dict[View, float] = dict.fromkeys(("self", "prev", "back", "first", "again"), 0.8)
STRUCTURE_TRUST = 1.0
CUE_TRUST = 2.5


class Seen(NamedTuple):
    """`item`, at least so many times, in a view."""

    view: View
    item: Item
    times: int


class Evidence(NamedTuple):
    """`matrix` has a row for each example, and a column for each of `sources`."""

    definitions: list[Statement]
    sources: list[Seen | Rule]
    trust: Array
    matrix: csr_array

    def rule(self, column: int) -> Rule:
        source = self.sources[column]
        return source if isinstance(source, Rule) else Rule(None, _condition(source))


class _Block(NamedTuple):
    sources: Sequence[Seen | Rule]
    trust: float
    matrix: csr_array


def gather_evidence(task: Task, examples: Array, folds: Array) -> Evidence:
    """`examples` are indexes into the task's answers."""
    rows = np.array(list(task.answers))[examples]
    terms = find_terms(task, min(max(TERMS_BY_ROWS // len(task.dataset), MIN_TERMS), MAX_TERMS))
    blocks = list(_views(task, rows, terms.items, presence(terms.matrix), WORD_VIEWS))
    structure = list(_turn_taking(task))
    if task.feature_set.feature_names:  # there are no words to know anything about
        found = matches(task, (), structure)[examples]
        return _join([], [_Block(structure, STRUCTURE_TRUST, found), *blocks])

    task.progress("Grouping words by topic", 0, None)
    classes, counts = find_topics(task, terms, folds)
    blocks += _views(task, rows, [each.name for each in classes], counts, CLASS_VIEWS)
    blocks += _views(task, rows, *_count_parts_of_speech(task), WORD_VIEWS)
    uses, cues = shipped_features("topics")
    measures, cohesion = _cohesion()
    structure += cohesion
    found = matches(task, [*uses, *measures], [*cues, *structure])[examples]
    named = [
        _Block(cues, CUE_TRUST, found[:, : len(cues)]),
        _Block(structure, STRUCTURE_TRUST, found[:, len(cues) :]),
    ]
    return _join([*uses, *measures, *classes], named + blocks)


def _join(definitions: list[Statement], blocks: list[_Block]) -> Evidence:
    """Of columns that are the same on every example, only the first is kept."""
    sources = [source for block in blocks for source in block.sources]
    trust = np.concatenate([np.full(len(block.sources), block.trust) for block in blocks])
    matrix = hstack([block.matrix for block in blocks], format="csr", dtype=np.float32)
    size, counts = matrix.shape[0], row_counts(matrix)
    _, first = np.unique(np.random.default_rng(0).random(size) @ matrix, return_index=True)
    kept = np.sort(first[(counts[first] >= MIN_ROWS) & (counts[first] < size)])
    return Evidence(definitions, [sources[i] for i in kept.tolist()], trust[kept], matrix[:, kept])


def _views(
    task: Task, rows: Array, items: Sequence[Item], counts: csr_array, views: dict[View, float]
) -> Iterator[_Block]:
    """`counts` has how often each of the dataset's rows has each item."""
    for times in AT_LEAST:
        here = (counts >= times).astype(np.float32)
        common = np.flatnonzero(row_counts(here) >= MIN_ROWS)
        here = here[:, common]
        for view, trust in views.items():
            sources = [Seen(view, items[item], times) for item in common.tolist()]
            yield _Block(sources, trust, _in_view(task, here, view)[rows])


def _in_view(task: Task, here: csr_array, view: View) -> csr_array:
    if view == "self":
        return here
    if view == "again":
        return here.multiply(_in_view(task, here, "back"))
    if view == "back":
        return in_scope(in_scope(here, task.dataset, "prev"), task.dataset, "prev")
    return in_scope(here, task.dataset, view)


def _condition(seen: Seen) -> Condition:
    items = (seen.item,) * seen.times
    if seen.view != "back" and seen.view != "again":
        return Candidate(seen.view, items).condition()
    here = Candidate("self", items).condition()
    back = _away("prev", 2, here)
    return back if seen.view == "back" else Condition(here.patterns, back.clauses)


def _away(direction: OneOf["prev", "next"], distance: int, condition: Condition) -> Condition:
    for _ in range(distance):
        condition = _given(Scoped(direction, condition))
    return condition


def _given(clause: Clause) -> Condition:
    return Condition(clauses=(clause,))


def _count_parts_of_speech(task: Task) -> tuple[list[Item], csr_array]:
    items: list[Item] = [*map(Name, COUNTED), *map(Literal, MARKS)]
    found = find_items(items, task.uses, task.dataset.turns, task.tokens, task.folder)
    entries = (np.ones(len(found.item), np.float32), found.item, found.offsets)
    counts = csr_array(entries, (len(task.dataset), len(items)))
    counts.sum_duplicates()
    return items, counts


def _turn_taking(task: Task) -> Iterator[Rule]:
    speakers = Counter(turn.speaker for turn in task.dataset.turns if turn.speaker is not None)
    for name, _ in speakers.most_common(MAX_SPEAKERS):
        yield Rule("speaker", _given(Speaker(name)))
    yield Rule("new-speaker", _given(NewSpeaker()))
    yield Rule("after-new-speaker", _away("prev", 1, _given(NewSpeaker())))
    yield Rule("before-new-speaker", _away("next", 1, _given(NewSpeaker())))
    for distance in DISTANCES["prev"]:
        yield Rule(f"{distance}-behind", _away("prev", distance, ALWAYS))
    for distance in DISTANCES["next"]:
        yield Rule(f"{distance}-to-come", _away("next", distance, ALWAYS))


def _cohesion() -> tuple[list[Measure], list[Rule]]:
    nouns = (Name("名詞"),)
    measures = [
        measure
        for block in (1, 2, 3)
        for suffix, c in ((f"{block}", 0), (f"{block}-strong", 0.5))
        for measure in (
            Measure(Name(f"dissimilar-{suffix}"), "block-comparison", nouns, block, 1, c),
            Measure(Name(f"new-words-{suffix}"), "vocabulary-introduction", nouns, block, 1, c),
        )
    ]
    repeats = _given(Repeats(nouns))
    return measures, [
        *(Rule(measure.name.text, _given(Holds(measure.name))) for measure in measures),
        Rule("after-repetition", _away("prev", 1, repeats)),
        Rule("before-repetition", _away("next", 1, repeats)),
    ]
