"""Rule learning as a scikit-learn classifier."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
)

from ruledsl.core.dataset import Dataset, GoldSlot
from ruledsl.core.diagnostics import RuledslError
from ruledsl.corpus.datasets import as_dataset
from ruledsl.induce.learn import learn
from ruledsl.runtime.result import Result
from ruledsl.runtime.slots import Slot

_PARAMETER_TYPES: dict[str, Any] = {
    "method": str | None,
    "use": str | PathLike | None,
    "extend": str | PathLike | None,
    "max_rules": Integral | None,
    "unigrams": bool | np.bool_,
    "fallback": str | Real | None,
    "unlabelled": PathLike | Dataset | Iterable | None,
    "teacher": str | PathLike | None,
    "examples": bool | np.bool_,
}


class RuleClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Learns a rule file. The parameters are those of `learn`.

    `X` is texts (a list, an array, a Series or one column), or rows with the usual columns
    (a DataFrame or mappings). After `fit`, `learned_` has the file, and can save it.
    A `fallback` is one of `classes_`, and has the type of the other labels. So are the labels
    of a file to `extend`. If `y` has a 0/1 column for each tag, tags are learned and predicted.

    If `y` has a list of slots for each row, slots are learned. A slot is a mapping with a `name`,
    `start` and `end`, or a tuple of those. `predict` then gives a list of `Slot`s for each row, and
    `score` is the F1 of exact stretches.
    """

    def __init__(
        self,
        method: str | None = None,
        *,
        use: str | Path | None = None,
        extend: str | Path | None = None,
        max_rules: int | None = None,
        unigrams: bool = False,
        fallback: Any = None,
        unlabelled: Any = None,
        teacher: str | Path | None = None,
        examples: bool = True,
    ) -> None:
        self.method = method
        self.use = use
        self.extend = extend
        self.max_rules = max_rules
        self.unigrams = unigrams
        self.fallback = fallback
        self.unlabelled = unlabelled
        self.teacher = teacher
        self.examples = examples

    def fit(self, X: Any, y: Any) -> Self:
        self._check_parameters()
        dataset, order = _read(X)
        if _holds_slots(y):
            return self._fit_slots(dataset, order, y)
        if type_of_target(y) == "multilabel-indicator":
            return self._fit_tags(dataset, order, y)
        self.target_ = "label"
        y = column_or_1d(y, warn=True)
        check_consistent_length(order, y)
        check_classification_targets(y)
        extra = [] if self.fallback is None else [self.fallback]
        if extra and len(y) and isinstance(self.fallback, str) != isinstance(y[0], str):
            raise ValueError(f"fallback must be of the labels' type, not {self.fallback!r}")
        self.classes_, classes = np.unique(np.append(y, extra) if extra else y, return_inverse=True)
        labels: list[str | None] = [str(label) for label in self.classes_[classes[order]]]
        options = self.get_params() | {
            "fallback": str(self.classes_[classes[-1]]) if extra else None
        }
        with _as_value_error():
            self.learned_ = learn(replace(dataset, labels=labels), **options)
        if others := sorted({*self.learned_.rules.labels} - {*map(str, self.classes_)}):
            if not isinstance(y[0], str):
                raise ValueError(f"y must be text, since the extended file also gives {others[0]}")
            self.classes_ = np.union1d(self.classes_, others)
        return self

    def _fit_tags(self, dataset: Dataset, order: NDArray[np.intp], y: Any) -> Self:
        self.target_ = "tags"
        table = check_array(y, accept_sparse="csr")
        table = table.toarray() if issparse(table) else table
        check_consistent_length(order, table)
        self.classes_ = np.array(getattr(y, "columns", range(table.shape[1])))
        tags: list[list[str] | None] = [
            [*map(str, self.classes_[row != 0])] for row in table[order]
        ]
        with _as_value_error():
            self.learned_ = learn(replace(dataset, tags=tags), tags=True, **self.get_params())
        return self

    def _fit_slots(self, dataset: Dataset, order: NDArray[np.intp], y: Any) -> Self:
        self.target_ = "slots"
        slots = _read_slots(dataset, order, y)
        self.classes_ = np.unique([slot.name for own in slots for slot in own or ()])
        with _as_value_error():
            self.learned_ = learn(replace(dataset, slots=slots), slots=True, **self.get_params())
        return self

    def _check_parameters(self) -> None:
        """Their types. `learn` checks their values."""
        for name, kind in _PARAMETER_TYPES.items():
            if not isinstance(value := getattr(self, name), kind):
                raise ValueError(f"the {name!r} parameter of RuleClassifier cannot be {value!r}")

    def predict(self, X: Any) -> NDArray[Any]:
        check_is_fitted(self)
        if self.target_ == "tags":
            has = [[str(name) in each.tags for name in self.classes_] for each in self._results(X)]
            return np.array(has, int)
        if self.target_ == "slots":
            return np.fromiter((list(each.slots) for each in self._results(X)), object)
        decisions, rows, classes = self._decide(X)
        if (decisions.label < 0).any():
            raise ValueError("the extended file has no catch-all, and gives some of X no label")
        predicted: NDArray[Any] = self.classes_[classes[decisions.label[rows]]]
        return predicted

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy or, for slots, the F1 of exact stretches."""
        check_is_fitted(self)
        if self.target_ != "slots":
            return float(super().score(X, y, sample_weight))
        dataset, order = _read(X)
        counts = np.zeros((len(order), 2))
        answers = zip(order, _read_slots(dataset, order, y), self.predict(X)[order], strict=True)
        for row, *sides in answers:
            gold, found = ({slot[:3] for slot in each or ()} for each in sides)
            counts[row] = 2 * len(gold & found), len(gold) + len(found)
        shared, total = np.average(counts, axis=0, weights=sample_weight)
        return float(shared / total) if total else 1.0

    def _results(self, X: Any) -> list[Result]:
        dataset, order = _read(X)
        starts = dataset.starts if dataset.has_dialogues else None
        results = self.learned_.rules.results(dataset.turns, starts)
        return [results[row] for row in np.argsort(order).tolist()]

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
        tags.input_tags.two_d_array = False  # which would mean a matrix of numbers
        return tags


@contextmanager
def _as_value_error() -> Iterator[None]:
    """scikit-learn's tools expect it for a bad parameter or bad data."""
    try:
        yield
    except RuledslError as error:
        raise ValueError(str(error)) from error


def _holds_slots(y: Any) -> bool:
    """As against labels, or rows of 0 and 1."""
    if getattr(y, "ndim", 1) != 1 or not isinstance(y, Collection):
        return False
    lists = (each for each in y if isinstance(each, list | tuple | np.ndarray))
    return any(isinstance(slot, Mapping | list | tuple) for own in lists for slot in own)


def _read_slots(dataset: Dataset, order: NDArray[np.intp], y: Any) -> list[list[GoldSlot] | None]:
    """In the dataset's order, and checked as those of a data file are."""
    if len(given := list(y)) != len(order):
        raise ValueError(f"X has {len(order)} rows, and y has {len(given)}")
    rows = [
        {"text": dataset.turns[row].text, "slots": own if own is None else [*map(_as_mapping, own)]}
        for row, own in zip(np.argsort(order).tolist(), given, strict=True)
    ]
    with _as_value_error():
        slots = as_dataset(rows, need="slots").slots
    return [slots[row] for row in order.tolist()]


def _as_mapping(slot: Any) -> Any:
    if isinstance(slot, Slot):
        return slot._asdict()
    return (
        dict(zip(("name", "start", "end"), slot, strict=True))
        if isinstance(slot, list | tuple)
        else slot
    )


def _read(X: Any) -> tuple[Dataset, NDArray[np.intp]]:
    """The rows grouped by dialogue, and where in `X` each came from."""
    if isinstance(X, str) or not isinstance(X, Iterable):
        raise ValueError(f"X must be a sequence of texts or of rows, not {type(X).__name__}")
    columns = list(getattr(X, "columns", ()))
    if len(columns) < 2 and columns != ["features"]:
        cells = column_or_1d(np.array(X if hasattr(X, "shape") else list(X), dtype=object))
        if any(cell is None for cell in cells):
            raise ValueError("X has None in the place of a text")
        X = [cell if isinstance(cell, Mapping) else {"text": cell} for cell in cells]
    with _as_value_error():
        dataset = as_dataset(X)
    return dataset, np.array([place.line - 1 for place in dataset.places], np.intp)
