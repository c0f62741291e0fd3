"""Kumamoto and Ito's algorithm (1999, section 4). The step numbers are the paper's."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import dropwhile
from typing import NamedTuple

from ruledsl.core.diagnostics import fault
from ruledsl.core.turn import END
from ruledsl.induce.methods.paper.ngram_ranking import THRESHOLD, Features, NgramRanking
from ruledsl.induce.task import Progress, Task, quietly
from ruledsl.syntax.tree import Condition, Name, Pattern, Rule, RuleFile

Example = tuple[Sequence[str], str]


class NgramRule(NamedTuple):
    """`frequency` is the number of examples that step 7 removed for it, as in Table 6."""

    ngram: Features
    label: str
    frequency: int


def induce(task: Task) -> RuleFile:
    return RuleFile(
        tuple(
            Rule(None, Condition((Pattern(tuple(map(Name, rule.ngram))),)), rule.label)
            for rule in refine(draft(task))
        )
    )


def draft(task: Task) -> list[NgramRule]:
    """The rules as they stand before step 8."""
    if not task.feature_set.feature_names:
        message = "the paper's method needs one feature a position, and this set has words"
        hint = "leave out --use, use a file that extends `paper`, or try --method list"
        raise fault("bad-option", message, hint=hint)
    return cover(
        zip(task.feature_lists, task.answers.values(), strict=True),
        {*task.feature_set.semantic_words, END},
        unigrams=task.unigrams,
        progress=task.progress,
    )


def cover(
    examples: Iterable[Example],
    semantic_words: Collection[str],
    *,
    unigrams: bool = False,
    progress: Progress = quietly,
) -> list[NgramRule]:
    """Steps 1 to 7. Every feature list ends in 文末, which is a semantic word."""
    pending = [(tuple(features), label) for features, label in examples]
    total, covered = len(pending), 0
    rules = []
    while pending:
        word = _priority_word(pending, semantic_words)
        subset = [example for example in pending if word in example[0]]
        pending = [example for example in pending if word not in example[0]]
        for rule in _rules_for(word, subset, unigrams):
            rules.append(rule)
            covered += rule.frequency
            progress("Covering the examples", covered, total)
    return rules


def _priority_word(examples: list[tuple[Features, str]], semantic_words: Collection[str]) -> str:
    """Step 1. Words are met in order of first occurrence, and `min` keeps the first of a tie."""
    labels_of: dict[str, Counter[str]] = {}
    for (features, label), repeats in Counter(examples).items():
        for feature in dict.fromkeys(features):
            if feature in semantic_words:
                if feature not in labels_of:
                    labels_of[feature] = Counter()
                labels_of[feature][label] += repeats

    def conditions(word: str) -> tuple[int, ...]:
        labels = labels_of[word]
        most = max(labels.values())
        return most < THRESHOLD, len(labels), -most, -labels.total(), word != END

    return min(labels_of, key=conditions)


def _rules_for(
    word: str, subset: list[tuple[Features, str]], unigrams: bool
) -> Iterator[NgramRule]:
    """Steps 2 to 7, until no example with the word is left."""
    sizes = Counter(label for _, label in subset)
    rarest_first = sorted(sizes, key=sizes.__getitem__)
    ranking = NgramRanking(word, subset, unigrams=unigrams)
    while rarest_first:
        # The word alone always suits the commonest type, so some type succeeds.
        label, best = next((each, best) for each in rarest_first if (best := ranking.best(each)))
        ngram, removed = best.features, ranking.remove_matching(best)
        yield NgramRule(ngram, label, removed.total())
        sizes.subtract(removed)
        rarest_first = list(dropwhile(lambda each: not sizes[each], rarest_first))


def refine(rules: Sequence[NgramRule]) -> list[NgramRule]:
    """Step 8. The frequencies stay those of step 7."""
    kept = [rules[-1]._replace(ngram=(END,))]
    for rule in reversed(rules[:-1]):
        later = kept[-1]
        if rule.label != later.label or not _implies(rule.ngram, later.ngram):
            kept.append(rule)
    return kept[::-1]


def _implies(ngram: Features, other: Features) -> bool:
    """Whether every possible feature list that has `ngram` has `other` too."""
    parts = (ngram[start : start + len(other)] for start in range(len(ngram)))
    return other == (END,) or other in parts
