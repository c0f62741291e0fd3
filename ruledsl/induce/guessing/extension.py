"""Adding the guessed examples to a task, so that any method learns from them."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np

from ruledsl.core.dataset import Dataset
from ruledsl.core.diagnostics import fault
from ruledsl.core.dialogue import speaker_key
from ruledsl.induce.embedding import embed
from ruledsl.induce.guessing.propagation import guess_labels
from ruledsl.induce.task import Task

MAX_TEXTS = 20_000  # of a log; more bring rarer words, and the time grows with the square
# With a fallback, this share of the log, the least like any example, is taken to be out of scope.
# Higher keeps more such text from being learned as an intent, and loses more rare wordings.
OUT_OF_SCOPE = 0.1
LONGEST_NAME = 200  # characters of a label that are read as text


def with_guesses(task: Task, log: Dataset | None, teacher: str | Path | None) -> Task:
    """With a log, the teacher's vectors for single words would add nothing to its guesses."""
    for dataset in filter(None, (task.dataset, log)):
        _require_text(dataset)
    if log is None:
        return task.derive(teacher=teacher)
    return _extended(task, _labelled(task, log, teacher))


def _require_text(dataset: Dataset) -> None:
    for turn, place in zip(dataset.turns, dataset.places, strict=True):
        if turn.features is not None:
            message = "--unlabelled and --teacher need text, and this row has features in its place"
            raise fault("bad-option", message, place)


def _labelled(task: Task, log: Dataset, teacher: str | Path | None) -> Dataset:
    """The log with guesses for labels, and without the rows that are of no use."""
    examples = [task.dataset.turns[row].text for row in task.answers]
    speakers = {speaker_key(task.dataset.turns[row].speaker) for row in task.answers}
    # Where only customers' turns have labels, the agent's turns are context in the log too.
    ignored = {speaker_key(turn.speaker) for turn in task.dataset.turns} - speakers
    first_rows: dict[str, int] = {}
    for row, turn in enumerate(log.turns):
        if turn.text.strip() and speaker_key(turn.speaker) not in ignored:
            first_rows.setdefault(turn.text, row)
    rows = sorted(set(first_rows.values()) - set(map(first_rows.get, examples)))
    rows = sorted(Random(0).sample(rows, min(len(rows), MAX_TEXTS)))
    guesses: dict[int, str] = {}
    if rows:
        # A label's name counts as an example, since it often says what is meant.
        texts = [*map(_as_words, task.labels), *examples, *(log.turns[row].text for row in rows)]
        known_labels = np.append(range(len(task.labels)), task.label_ids)
        vectors = None if teacher is None else embed(texts, teacher, task.progress)
        task.progress("Guessing the labels of the log", 0, None)
        labels, likeness = guess_labels(texts, known_labels, vectors)
        floor = -np.inf if task.fallback is None else np.quantile(likeness, OUT_OF_SCOPE)
        guessed = zip(rows, labels.tolist(), likeness >= floor, strict=True)
        guesses = {row: task.labels[label] for row, label, is_kept in guessed if is_kept}
    labelled = replace(log, labels=list(map(guesses.get, range(len(log)))))
    if task.context and log.has_dialogues:
        return labelled.select(run for run in log.dialogues if any(row in guesses for row in run))
    return labelled.select(range(row, row + 1) for row in guesses)


def _as_words(label: str) -> str:
    """card_arrival and CardArrival both become "card arrival"."""
    return re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", label).lower()[:LONGEST_NAME]


def _extended(task: Task, more: Dataset) -> Task:
    own = task.dataset
    dataset = Dataset(
        own.turns + more.turns,
        own.labels + more.labels,
        [None] * (len(own) + len(more)),
        own.places + more.places,
        own.starts + [len(own) + start for start in more.starts],
        own.names + more.names,
        own.has_dialogues,
    )
    return replace(task, dataset=dataset, first_guess=len(own))
