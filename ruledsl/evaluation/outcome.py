"""The outcome of an evaluation."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from ruledsl.core.dataset import Dataset
from ruledsl.core.diagnostics import Diagnostic
from ruledsl.evaluation.system import System
from ruledsl.evaluation.tables import Record, build_table
from ruledsl.induce.task import Progress, quietly


@dataclass(frozen=True, repr=False)
class Evaluation:
    dataset: Dataset
    segments: bool
    gold: list[str | None]  # for each row of the dataset; None where it is not scored
    systems: list[System]
    folds: str | None  # how the data was divided, if a method was scored
    warnings: list[Diagnostic]
    inputs: list[Path]  # the files that were read

    def __repr__(self) -> str:
        merits = ", ".join(f"{system.name} {system.merit:.3f}" for system in self.systems)
        return f"<Evaluation, {'F1' if self.segments else 'accuracy'}: {merits}>"

    def __getitem__(self, name: str) -> System:
        return {system.name: system for system in self.systems}[name]

    def table(self, name: str = "scores") -> list[Record]:
        """One of `tables.TABLES`, as rows that `pandas.DataFrame` takes."""
        return build_table(name, self)

    def save_html(self, path: str | Path, progress: Progress | None = None) -> None:
        """Writes one page that needs no other file. It holds the data's text."""
        from ruledsl.evaluation.page import save_page

        save_page(self, Path(path), progress or quietly)
