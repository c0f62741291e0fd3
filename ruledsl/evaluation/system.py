"""What is compared: a rule file, a learning method or a baseline, with its scores."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from ruledsl.evaluation.label_scores import LabelScores
from ruledsl.evaluation.occupancy import Band, occupancy
from ruledsl.evaluation.segment_scores import SegmentScores
from ruledsl.evaluation.trial import Trial

# "shipped" is a segmenter that stands beside the others without being asked for.
Kind = Literal["rules", "method", "shipped", "baseline"]


@dataclass(frozen=True)
class System:
    """A method has a trial for each fold, a rule file has one, and a baseline none."""

    name: str
    kind: Kind
    predicted: list[str | None] = field(repr=False)  # for each row of the dataset
    scores: LabelScores | SegmentScores
    trials: list[Trial] = field(repr=False)

    @property
    def size(self) -> int | None:
        """The number of rules: for a method, the mean over its folds."""
        sizes = [len(trial.rules.names) for trial in self.trials]
        return round(sum(sizes) / len(sizes)) if sizes else None

    @property
    def merit(self) -> float:
        """Accuracy, or pooled F1."""
        scores = self.scores
        return scores.accuracy if isinstance(scores, LabelScores) else scores.f1 or 0

    @property
    def occupancy(self) -> list[Band]:
        """For a method, over the files of all its folds together."""
        frequencies = [frequency for trial in self.trials for frequency in trial.frequencies]
        examples = sum(trial.examples for trial in self.trials)
        return occupancy(frequencies, examples) if examples else []
