"""The tables of an evaluation of tags or slots."""

from collections.abc import Iterator
from typing import Any

from ruledsl.analysis.naming import shown
from ruledsl.core.dataset import Dataset
from ruledsl.evaluation.annotation_scores import AnnotationScores
from ruledsl.evaluation.results import Results, System

Record = dict[str, Any]


def has_values(dataset: Dataset) -> bool:
    return any(slot.value is not None for slots in dataset.slots for slot in slots or ())


def names(evaluation: Results, system: System) -> Iterator[Record]:
    assert isinstance(system.scores, AnnotationScores)
    with_values = "slots" in evaluation.tasks and has_values(evaluation.dataset)
    for score in system.scores.names:
        record = score._asdict()
        if not with_values:
            del record["wrong_values"]
        yield record


def predictions(evaluation: Results, system: System) -> list[Record]:
    """A row for each tag or slot that was given or missed."""
    records = []
    for file in system.files:
        for row, judgements in file.judgements.items():
            text = shown(evaluation.dataset.turns[row])
            for name, outcome, statements, start, end, value in judgements:
                record = evaluation.place(row) | {"text": text, "name": name, "outcome": outcome}
                if "slots" in evaluation.tasks:
                    stretch = None if start is None else text[start:end]
                    record |= {"start": start, "end": end, "stretch": stretch, "value": value}
                rule = file.rules.statement_names[statements[0]] if statements else None
                records.append((row, record | {"rule": rule, "fold": file.fold}))
    return [record for _, record in sorted(records, key=lambda each: each[0])]


def errors(evaluation: Results, system: System) -> Iterator[Record]:
    return (record for record in predictions(evaluation, system) if record["outcome"] != "right")
