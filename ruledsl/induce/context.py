"""Which dialogue each row of a dataset is in."""

import numpy as np

from ruledsl.core.arrays import Array
from ruledsl.core.dataset import Dataset


def dialogue_numbers(dataset: Dataset) -> Array:
    return np.searchsorted(dataset.starts, np.arange(len(dataset)), side="right") - 1
