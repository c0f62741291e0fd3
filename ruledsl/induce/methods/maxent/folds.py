"""Cross-validation inside the training data, for hyperparameters and calibration."""

from collections.abc import Iterator

import numpy as np

from ruledsl.core.arrays import Array
from ruledsl.induce.task import Task

FOLDS = 5  # more fit on more of the data each time, and take longer


def fold_numbers(task: Task) -> Array:
    """A fold for each row of the dataset. Dialogues stay whole if there are enough of them."""
    size = len(task.dataset)
    if task.context and len(task.dataset.starts) >= FOLDS:
        units = np.array(task.dataset.dialogue_numbers)
    elif task.segments:
        units = np.arange(size) * FOLDS // size
    else:
        units = np.arange(size)
    shuffled: Array = np.random.default_rng(0).permutation(units[-1] + 1)[units]
    return shuffled % FOLDS


def splits(folds: Array, targets: Array, enough: int) -> Iterator[tuple[Array, Array]]:
    """Examples to fit on and to hold out, until `enough` have been held out."""
    for fold in range(FOLDS):
        fitted, held = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        if enough > 0 and len(held) and len(np.unique(targets[fitted])) > 1:
            enough -= len(held)
            yield fitted, held
