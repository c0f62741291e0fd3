"""Scoring any number of rule files on one dataset, which is tokenised once."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

import numpy as np

from ruledsl.core.dataset import Dataset
from ruledsl.core.diagnostics import UtteranceError
from ruledsl.core.turn import BOUNDARY, CONTINUATION
from ruledsl.corpus.datasets import as_dataset, placed_in_data
from ruledsl.corpus.options import ReadOptions
from ruledsl.evaluation.annotation_scores import (
    Judgement,
    judge_slots,
    judge_tags,
    score_annotations,
    tag_statements,
)
from ruledsl.evaluation.label_scores import majority_label, score_labels
from ruledsl.evaluation.request import Task
from ruledsl.evaluation.results import Kind, System
from ruledsl.evaluation.rule_scores import ScoredFile, score_annotating, score_labelling
from ruledsl.evaluation.segment_scores import score_segments
from ruledsl.features.tokens import TokenBatch, encode
from ruledsl.runtime.result import Result
from ruledsl.runtime.rules import Rules


def gold_answers(dataset: Dataset, task: Task) -> Sequence[Any]:
    """For each row; None where it is not scored."""
    if task in ("tags", "slots"):
        return dataset.tags if task == "tags" else dataset.slots
    return dataset.targets(task == "segments")


@dataclass
class Scorer:
    dataset: Dataset
    tasks: tuple[Task, ...]
    now: date | str | None
    reading: ReadOptions

    @cached_property
    def gold(self) -> dict[Task, Sequence[Any]]:
        return {task: gold_answers(self.dataset, task) for task in self.tasks}

    @cached_property
    def _tokens(self) -> TokenBatch:
        return encode(self.dataset.turns)

    def run(self, rules: Rules) -> list[Result]:
        """Rules see the whole dataset, so that a held-out row has its real neighbours."""
        dataset = as_dataset(self.dataset, self.reading._replace(fields=tuple(rules.fields)))
        turns, starts, segments = dataset.turns, dataset.starts, "segments" in self.tasks
        try:
            return rules.results(turns, starts, self._tokens, now=self.now, segments=segments)
        except UtteranceError as error:
            raise placed_in_data(error, self.dataset) from None

    def score(
        self, rules: Rules, fold: int | None = None, held_out: Sequence[int] | None = None
    ) -> dict[Task, ScoredFile]:
        results = self.run(rules)
        rows = range(len(results)) if held_out is None else held_out
        scored: dict[Task, ScoredFile] = {}
        for task, gold in self.gold.items():
            if task in ("labels", "segments"):
                scored[task] = score_labelling(rules, task, results, gold, fold, rows)
                continue
            judgements = {
                row: judge_slots(gold[row], results[row])
                if task == "slots"
                else judge_tags(gold[row], tag_statements(rules, results[row]))
                for row in rows
                if gold[row] is not None
            }
            scored[task] = score_annotating(rules, task, results, judgements, fold)
        return scored

    def systems(
        self, name: str, kind: Kind, scored: Sequence[dict[Task, ScoredFile]]
    ) -> Iterator[System]:
        """One for each task. `scored` has one file, or a method's for each fold."""
        for task in self.tasks:
            files = [each[task] for each in scored]
            if task in ("labels", "segments"):
                labels = {row: label for file in files for row, label, _ in file.answers}
                predicted = list(map(labels.get, range(len(self.dataset))))
                yield self._labelling(name, kind, predicted, files)
            else:
                judgements = {row: own for file in files for row, own in file.judgements.items()}
                yield self._annotating(name, kind, task, dict(sorted(judgements.items())), files)

    def baselines(self) -> Iterator[System]:
        """Each gives every row the same answer. There is none for slots."""
        task, constants = self.tasks[0], {}
        gold = self.gold[task]
        if task == "segments":
            constants = {"every gap": BOUNDARY, "no gap": CONTINUATION}
        elif task == "labels":
            constants = {"majority": majority_label(gold)}
        elif task == "tags" and any(gold):
            ((commonest, _),) = Counter(tag for tags in gold for tag in tags or ()).most_common(1)
            scored = ((row, tags) for row, tags in enumerate(gold) if tags is not None)
            judgements = {row: judge_tags(tags, {commonest: ()}) for row, tags in scored}
            yield self._annotating("majority", "baseline", task, judgements, [])
        for name, label in constants.items():
            yield self._labelling(name, "baseline", [truth and label for truth in gold], [])

    def _labelling(
        self, name: str, kind: Kind, predicted: list[str | None], files: list[ScoredFile]
    ) -> System:
        dataset, task = self.dataset, self.tasks[0]
        if task == "segments":
            cuts = [label == BOUNDARY for label in predicted]
            scores: Any = score_segments(dataset.boundaries, cuts, dataset.dialogues)
        else:
            scores = score_labels(self.gold[task], predicted, np.array(dataset.dialogue_numbers))
        return System(name, kind, task, scores, files, predicted)

    def _annotating(
        self,
        name: str,
        kind: Kind,
        task: Task,
        judgements: dict[int, list[Judgement]],
        files: list[ScoredFile],
    ) -> System:
        name = f"{name} --{task}" if len(self.tasks) > 1 else name
        scores = score_annotations(judgements.values())
        return System(name, kind, task, scores, files, judgements=judgements)
