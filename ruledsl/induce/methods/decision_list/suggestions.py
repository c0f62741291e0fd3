"""Rules for the words that a teacher suggests, which no example or variant has."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ruledsl.core.arrays import Array
from ruledsl.induce.candidates.matrices import highest
from ruledsl.induce.candidates.proposals import any_of
from ruledsl.induce.finishing.tally import SUGGESTED, UNSEEN
from ruledsl.induce.methods.decision_list.drafts import MAX_PART
from ruledsl.induce.methods.decision_list.kernels import LEVELS
from ruledsl.syntax.tree import Condition, Pattern, Rule

MIN_LEANING = 0.25  # lower suggests looser words
# A word counts for less by this power of its rank in the language, past the commonest few hundred.
RANK_POWER, COMMONEST = 0.3, 300
TRUST = 0.8  # in a leaning, against the other rules' precision; higher puts the rule earlier


def with_suggestions(
    rules: Sequence[Rule],
    levels: Sequence[int],
    words: Sequence[list[str]],
    leanings: Array,
    labels: Sequence[str],
) -> list[Rule]:
    """At most one more rule for each label, after the last rule that is at a higher level.

    `words` are lists of forms, the commonest first, and `leanings` are by word and label.
    """
    is_clear = (leanings == leanings.max(axis=1, keepdims=True)) & (leanings > MIN_LEANING)
    usefulness = (COMMONEST + np.arange(len(words))) ** -RANK_POWER
    placed = [(float(place), rule) for place, rule in enumerate(rules)]
    for label, own in enumerate((leanings * is_clear).T):
        if len(chosen := highest(own * usefulness, MAX_PART)):
            trust = TRUST * own[chosen].mean()
            place = np.flatnonzero(np.greater(levels, trust * LEVELS)).max(initial=-1) + 1 - trust
            item = any_of([form for word in chosen for form in words[word]])
            body = Condition((Pattern((item,)),))
            placed.append((place, Rule(None, body, labels[label], comments=(UNSEEN, SUGGESTED))))
    return [rule for _, rule in sorted(placed, key=lambda each: each[0])]
