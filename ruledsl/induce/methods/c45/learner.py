"""The paper's baseline: C4.5 on the presence of 1- and 2-grams, as a first-match list.

Leaves are listed with present branches first. A rule then needs only the n-grams present on
its path: an utterance with one of the absent ones has been taken by an earlier rule.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

from scipy.sparse import csr_array

from ruledsl.core.turn import END, START
from ruledsl.induce.candidates.matrices import count_matrix, presence
from ruledsl.induce.methods.c45.tree import MIN_CASES, Tree, TreeLearner
from ruledsl.induce.task import ALWAYS, Task
from ruledsl.syntax.tree import Condition, Item, Literal, Name, Pattern, Rule, RuleFile, Scoped

Ngram = tuple[str, ...]
_PRIVATE = " "  # stands for a word that no rule may hold


def induce(task: Task) -> RuleFile:
    patterns, matrix = attributes(task)
    learner = TreeLearner(matrix, task.label_ids, task.progress)
    return RuleFile(tuple(as_rules(learner.prune(learner.grow()), patterns, task.labels)))


def attributes(task: Task) -> tuple[list[Pattern], csr_array]:
    """The n-grams that a test could use, shortest first, and which examples have each."""
    task.progress("Finding n-grams", 0, None)
    if task.feature_set.feature_names:
        ngrams = _frequent(map(_ngrams, task.feature_lists))
        patterns = [Pattern(tuple(map(Name, ngram))) for ngram in ngrams]
    else:
        patterns = _word_patterns(task)
    found = task.find(patterns)
    return patterns, presence(count_matrix(found.offsets, found.item, len(patterns))[task.rows])


def _word_patterns(task: Task) -> list[Pattern]:
    tokens, rows = task.tokens, list(task.answers)
    morphemes, offsets, ids = tokens.vocabulary.morphemes, tokens.offsets, tokens.ids.tolist()
    private = task.private.words.tolist()
    bases = [_PRIVATE if hide else morphemes[i].base for i, hide in zip(ids, private, strict=True)]
    # "" stands for either edge of the utterance.
    lists = (["", *bases[offsets[row] : offsets[row + 1]], ""] for row in rows)
    patterns = [Pattern((Name(word),)) for word in task.feature_set.semantic_words if word != END]
    for ngram in _frequent(map(_ngrams, lists)):
        if any(ngram) and _PRIVATE not in ngram:
            edges = (Name(START), Name(END))
            items = (Literal(word) if word else edges[place] for place, word in enumerate(ngram))
            patterns.append(Pattern(tuple(items)))
    return patterns


def _ngrams(positions: Sequence[str]) -> list[Ngram]:
    return list(dict.fromkeys([*zip(positions), *pairwise(positions)]))


def _frequent(rows: Iterable[list[Ngram]]) -> list[Ngram]:
    counts = Counter(ngram for row in rows for ngram in row)
    return sorted((ngram for ngram, count in counts.items() if count >= MIN_CASES), key=len)


def as_rules(tree: Tree, patterns: Sequence[Pattern], labels: Sequence[str]) -> list[Rule]:
    paths: list[tuple[tuple[int, ...], str]] = []
    for path, leaf in tree.leaves():
        label = labels[int(leaf.counts.argmax())]
        # A narrower rule just before, with the same label, says nothing more.
        while paths and paths[-1][1] == label and set(path) <= set(paths[-1][0]):
            paths.pop()
        paths.append((path, label))
    return [Rule(None, _all_of([patterns[c] for c in path]), label) for path, label in paths]


def _all_of(patterns: list[Pattern]) -> Condition:
    if not patterns:
        return ALWAYS
    in_pairs: set[Item] = {item for each in patterns if each.items[1:] for item in each.items}
    first, *rest = (each for each in patterns if each.items[1:] or each.items[0] not in in_pairs)
    return Condition((first,), tuple(Scoped("also", Condition((each,))) for each in rest))
