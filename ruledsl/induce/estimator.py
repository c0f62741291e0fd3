"""Rule learning as a scikit-learn classifier."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from ruledsl.core.dataset import Dataset
from ruledsl.corpus.datasets import as_dataset
from ruledsl.induce.learn import learn


class RuleClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Learns a rule file. The parameters are those of `learn`.

    `X` is texts (a list, an array, a Series or one column), or rows with the usual columns
    (a DataFrame or mappings). After `fit`, `learned_` has the file, and can save it.
    """

    def __init__(
        self,
        method: str = "list",
        *,
        use: str | Path | None = None,
        max_rules: int | None = None,
        unigrams: bool = False,
        examples: bool = True,
    ) -> None:
        self.method = method
        self.use = use
        self.max_rules = max_rules
        self.unigrams = unigrams
        self.examples = examples

    def fit(self, X: Any, y: Any) -> Self:
        dataset, order = _read(X)
        y = column_or_1d(y, warn=True)
        check_consistent_length(order, y)
        check_classification_targets(y)
        self.classes_, classes = np.unique(y, return_inverse=True)
        labels: list[str | None] = [str(label) for label in self.classes_[classes[order]]]
        self.learned_ = learn(replace(dataset, labels=labels), **self.get_params())
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        decisions, rows, classes = self._decide(X)
        predicted: NDArray[Any] = self.classes_[classes[decisions.label[rows]]]
        return predicted

    @available_if(lambda self: self.method == "maxent")  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        decisions, rows, classes = self._decide(X)
        probabilities = np.zeros((len(rows), len(self.classes_)))
        # Data with one label gives one plain rule, which is certain.
        weighted = self.learned_.rules.weighted
        probabilities[:, classes] = decisions.probabilities[rows] if weighted else 1
        return probabilities

    def _decide(self, X: Any) -> tuple[Any, NDArray[np.intp], NDArray[np.intp]]:
        """The decisions, where each row of `X` is in them, and each of their labels' class."""
        check_is_fitted(self)
        dataset, order = _read(X)
        rules = self.learned_.rules
        decisions = rules.decide(dataset.turns, dataset.starts if dataset.has_dialogues else None)
        class_of = {str(label): number for number, label in enumerate(self.classes_)}
        return decisions, np.argsort(order), np.array([class_of[label] for label in rules.labels])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.dict = tags.input_tags.one_d_array = True
        return tags


def _read(X: Any) -> tuple[Dataset, NDArray[np.intp]]:
    """The rows grouped by dialogue, and where in `X` each came from."""
    if isinstance(X, str):
        raise ValueError("X must be a sequence of texts, not one text")
    columns = list(getattr(X, "columns", ()))
    if len(columns) < 2 and columns != ["features"]:
        cells = column_or_1d(np.array(X if hasattr(X, "shape") else list(X), dtype=object))
        X = [cell if isinstance(cell, Mapping) else {"text": cell} for cell in cells]
    dataset = as_dataset(X)
    return dataset, np.array([place.line - 1 for place in dataset.places], np.intp)
