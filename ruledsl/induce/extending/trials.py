"""Learning anew, on all the examples and on folds, to see how far to trust the new rules."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np

from ruledsl.core.arrays import Array
from ruledsl.core.turn import BOUNDARY
from ruledsl.induce.methods.maxent.folds import fold_numbers, splits
from ruledsl.induce.task import Task, quietly
from ruledsl.syntax.tree import Rule, RuleFile, Statement

FOLDS = 3  # more learn from more of the data each time, and take longer
HELD_OUT_EXAMPLES = 2000  # more choose more surely, and take more folds
# With fewer examples, new rules cannot be judged against the user's, and only correct them in
# single cases. Lower trusts a handful of errors to stand for all text.
ENOUGH_EXAMPLES = 60

Setting = TypeVar("Setting")
Learner = Callable[[Task], RuleFile]


class Trial(NamedTuple):
    """Rules that were learned from the `fitted` examples."""

    definitions: list[Statement]
    rules: list[Rule]
    fitted: Array


def learn_from(task: Task, learner: Learner, fitted: Array | None = None) -> Trial:
    """The other examples stay in the data, as context."""
    if fitted is None:
        fitted, draft = np.arange(len(task.rows)), learner(task)
    else:
        old, rows = task.dataset, set(task.rows[fitted].tolist())
        labels = [label if row in rows else None for row, label in enumerate(old.labels)]
        cuts = [cut if row in rows else None for row, cut in enumerate(old.boundaries)]
        part = replace(task, dataset=replace(old, labels=labels, boundaries=cuts), progress=quietly)
        vars(part).update(tokens=task.tokens, private=task.private)  # its cached properties
        draft = learner(part)
    return Trial([s for s in draft.statements if not isinstance(s, Rule)], draft.rules, fitted)


def choose(
    task: Task,
    learner: Learner,
    settings: Sequence[Setting],
    predict: Callable[[Trial, Sequence[Setting]], Iterator[Array]],
) -> Setting:
    """The first that does best on held-out examples. `predict` gives each one's labels."""
    gold = np.array(list(task.answers.values()), object)
    held_out, parts = [], []
    folds = fold_numbers(task)[task.rows] % FOLDS
    for done, (fitted, held) in enumerate(splits(folds, task.label_ids, HELD_OUT_EXAMPLES)):
        task.progress("Trying new rules on held-out examples", done, FOLDS)
        held_out.append(gold[held])
        parts.append([each[held] for each in predict(learn_from(task, learner, fitted), settings)])
    if not parts:
        return settings[0]
    answers = np.concatenate(held_out)
    scores = [quality(task, np.concatenate(each), answers) for each in zip(*parts, strict=True)]
    return settings[int(np.argmax(scores))]


def quality(task: Task, given: Array, gold: Array) -> float:
    """Accuracy or, for segments, the F1 of boundaries."""
    if not task.segments:
        return float(np.mean(given == gold))
    found, wanted = given == BOUNDARY, gold == BOUNDARY
    return float(2 * (found & wanted).sum() / max(found.sum() + wanted.sum(), 1))
