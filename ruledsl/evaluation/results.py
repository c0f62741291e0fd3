"""What an evaluation found: the systems that were compared, each with its scores."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from ruledsl.core.dataset import Dataset
from ruledsl.core.diagnostics import Diagnostic
from ruledsl.evaluation.label_scores import LabelScores
from ruledsl.evaluation.occupancy import Band, occupancy
from ruledsl.evaluation.rule_scores import ScoredFile
from ruledsl.evaluation.segment_scores import SegmentScores

# "shipped" is a segmenter that stands beside the others without being asked for.
Kind = Literal["rules", "method", "shipped", "baseline"]


@dataclass(frozen=True)
class System:
    """A rule file, a learning method (with a file for each fold), or a baseline (with none)."""

    name: str
    kind: Kind
    predicted: list[str | None] = field(repr=False)  # for each row of the dataset
    scores: LabelScores | SegmentScores
    files: list[ScoredFile] = field(repr=False)

    @property
    def size(self) -> int | None:
        """The number of rules: for a method, the mean over its folds."""
        sizes = [len(file.rules.names) for file in self.files]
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
    segments: bool
    gold: list[str | None]  # for each row of the dataset; None where it is not scored
    systems: list[System]
    folds: str | None  # how the data was divided, if a method was scored
    warnings: list[Diagnostic]
    inputs: list[Path]  # the files that were read

    def __repr__(self) -> str:
        scores = ", ".join(f"{system.name} {system.main_score:.3f}" for system in self.systems)
        return f"<Evaluation, {'F1' if self.segments else 'accuracy'}: {scores}>"

    def __getitem__(self, name: str) -> System:
        return {system.name: system for system in self.systems}[name]
