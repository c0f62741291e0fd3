"""What an evaluation found: the systems that were compared, each with its scores."""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from ruledsl.core.dataset import Dataset
from ruledsl.core.diagnostics import Diagnostic
from ruledsl.evaluation.annotation_scores import AnnotationScores, Judgement
from ruledsl.evaluation.label_scores import LabelScores
from ruledsl.evaluation.occupancy import Band, occupancy
from ruledsl.evaluation.request import Task, is_annotating
from ruledsl.evaluation.rule_scores import ScoredFile
from ruledsl.evaluation.segment_scores import SegmentScores
from ruledsl.runtime.result import Result
from ruledsl.runtime.rules import Rules

# "shipped" is a segmenter that stands beside the others without being asked for.
Kind = Literal["rules", "method", "shipped", "baseline"]


@dataclass(frozen=True)
class System:
    """A rule file, a learning method (with a file for each fold), or a baseline (with none)."""

    name: str
    kind: Kind
    task: Task
    scores: LabelScores | SegmentScores | AnnotationScores
    files: list[ScoredFile] = field(repr=False)
    # For labels and segments, by row of the dataset:
    predicted: list[str | None] = field(repr=False, default_factory=list)
    # For tags and slots, by scored row:
    judgements: dict[int, list[Judgement]] = field(repr=False, default_factory=dict)

    @property
    def size(self) -> int | None:
        """The number of rules: for a method, the mean over its folds."""
        sizes = [len(file.rule_scores) for file in self.files]
        return round(sum(sizes) / len(sizes)) if sizes else None

    @property
    def main_score(self) -> float:
        """Accuracy, or pooled F1."""
        scores = self.scores
        return scores.accuracy if isinstance(scores, LabelScores) else scores.f1 or 0

    @property
    def occupancy(self) -> list[Band]:
        """For a method, over the files of all its folds together."""
        frequencies = [frequency for file in self.files for frequency in file.frequencies]
        examples = sum(file.examples for file in self.files)
        return occupancy(frequencies, examples) if examples else []


@dataclass(frozen=True, repr=False)
class Results:
    dataset: Dataset
    tasks: tuple[Task, ...]
    gold: list[str | None]  # each row's label or boundary; None where that is not scored
    systems: list[System]
    folds: str | None  # how the data was divided, if a method was scored
    warnings: list[Diagnostic]
    inputs: list[Path]  # the files that were read
    run: Callable[[Rules], list[Result]]  # as the rules were run for scoring

    @property
    def segments(self) -> bool:
        return "segments" in self.tasks

    @property
    def annotating(self) -> bool:
        """Whether tags or slots were scored."""
        return is_annotating(self.tasks)

    def place(self, row: int) -> dict[str, Any]:
        dataset = self.dataset
        dialogue = dataset.names[bisect_right(dataset.starts, row) - 1]
        at = dataset.places[row]
        place = {"line": at.line, "dialogue": dialogue if dataset.has_dialogues else None}
        return {"file": at.file, **place} if len(self.files) > 1 else place

    @cached_property
    def files(self) -> list[str]:
        """Those that the rows are from."""
        return list(dict.fromkeys(place.file for place in self.dataset.places))

    def __repr__(self) -> str:
        scores = ", ".join(f"{system.name} {system.main_score:.3f}" for system in self.systems)
        return f"<Evaluation, {'accuracy' if 'labels' in self.tasks else 'F1'}: {scores}>"

    def __getitem__(self, name: str) -> System:
        return {system.name: system for system in self.systems}[name]
