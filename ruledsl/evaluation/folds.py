"""Dividing data for cross-validation, so that no dialogue is both learned from and scored."""

import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from sklearn.model_selection import GroupKFold, KFold, StratifiedKFold

from ruledsl.core.arrays import Array
from ruledsl.core.dataset import Dataset
from ruledsl.core.diagnostics import RuledslError, Span, fault
from ruledsl.induce.task import Task

FOLDS = 5
SEED = 0


class Fold(NamedTuple):
    training: Dataset
    held_out: list[int]  # the rows to score, in the whole dataset


class Folds(NamedTuple):
    folds: list[Fold]
    description: str


def split(
    dataset: Dataset,
    count: int = FOLDS,
    *,
    segments: bool = False,
    scored: Sequence[int] | None = None,
) -> Folds:
    """Every row with an answer is held out once. Small data gets fewer than `count` folds.

    `scored` has those rows where the answers are neither labels nor boundaries.
    """
    if count < 2:
        raise fault("bad-option", f"--folds must be at least 2, not {count}")
    task = Task(dataset, segments)
    answers = task.answers if scored is None else dict.fromkeys(scored, "")
    rows = np.array(list(answers), int)
    if len(rows) < 2:
        raise _too_few(dataset)
    dialogues = np.array(dataset.dialogue_numbers)
    every_row = np.arange(len(dataset))
    distinct = len(np.unique(dialogues[rows]))
    if task.context and distinct > 1:
        splitter = GroupKFold(min(count, distinct), shuffle=True, random_state=SEED)
        parts = [rows[part] for _, part in splitter.split(rows, groups=dialogues[rows])]
        left_out = [np.isin(dialogues, dialogues[part]) for part in parts]
        kind = "whole dialogues"
    elif task.context:
        parts = [rows[part] for _, part in KFold(min(count, len(rows))).split(rows)]
        left_out = [(part[0] <= every_row) & (every_row <= part[-1]) for part in parts]
        kind = "consecutive stretches of the one dialogue"
    else:
        parts = [rows[part] for part in _shuffle(list(answers.values()), count)]
        left_out = [np.isin(every_row, part) for part in parts]
        kind = "shuffled utterances"
    folds = [
        Fold(_without(dataset, mask, task.context), part.tolist())
        for mask, part in zip(left_out, parts, strict=True)
    ]
    if scored is None and not all(Task(fold.training, segments).answers for fold in folds):
        raise _too_few(dataset)
    fewer = f" (too few for {count})" if len(folds) < count else ""
    return Folds(folds, f"{len(folds)} folds of {kind}{fewer}")


def _too_few(dataset: Dataset) -> RuledslError:
    message = "there are too few examples to learn from some and score the others"
    return fault("too-few-examples", message, Span(dataset.places[0].file))


def _shuffle(labels: Sequence[str], count: int) -> list[Array]:
    """Keeps the labels' shares in each fold, if any label has enough examples for that."""
    kind = StratifiedKFold if max(Counter(labels).values()) >= count else KFold
    splitter = kind(min(count, len(labels)), shuffle=True, random_state=SEED)
    number = {label: index for index, label in enumerate(dict.fromkeys(labels))}
    classes = [number[label] for label in labels]
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # about rare labels
        return [part for _, part in splitter.split(classes, classes)]


def _without(dataset: Dataset, left_out: Array, in_context: bool) -> Dataset:
    """A dialogue with a hole in it becomes two, so that no context reaches across the hole."""
    edges = np.flatnonzero(np.diff(left_out)) + 1
    cuts = sorted({*dataset.starts, *edges.tolist(), len(dataset)})
    runs = map(range, cuts, cuts[1:])
    kept = dataset.select(run for run in runs if not left_out[run.start])
    return kept if in_context else replace(kept, starts=[0], names=kept.names[:1])
