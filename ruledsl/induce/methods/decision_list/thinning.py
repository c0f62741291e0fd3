"""Subsampling a very large corpus."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from random import Random

from ruledsl.induce.task import Task

MAX_MORPHEMES = 2_500_000  # more find rarer words, and cost time and memory
KEPT_EXAMPLES = 20  # of each label, so that a rare one is not lost; more skew the labels' shares
LONGEST_RUN = 1000  # rows; a longer dialogue is sampled in pieces, which lose context at a cut


def thinned(task: Task) -> Task:
    """Random dialogues, or rows where there are none, of about `MAX_MORPHEMES` in all."""
    morphemes = len(task.tokens.ids)
    if morphemes <= MAX_MORPHEMES:
        return task
    step = LONGEST_RUN if task.context else 1
    lead = int(task.segments)  # a boundary is only an example after another utterance
    random, kept, counts = Random(0).random, [], Counter[str]()
    for dialogue in task.dataset.dialogues:
        for start in range(0, len(dialogue), step):
            run = dialogue[start : start + step + lead]
            labels = [task.answers[row] for row in run[lead:] if row in task.answers]
            is_needed = any(counts[label] < KEPT_EXAMPLES for label in labels)
            if is_needed or random() * morphemes < MAX_MORPHEMES:
                kept.append(run)
                counts.update(labels)
    return replace(task, dataset=task.dataset.select(kept))
