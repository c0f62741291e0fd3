"""An evaluation as flat tables, which the terminal, JSONL, CSV and the page all show."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ruledsl.analysis.naming import shown
from ruledsl.core.diagnostics import counted, did_you_mean, fault
from ruledsl.core.turn import BOUNDARY
from ruledsl.evaluation.label_scores import (
    LabelScores,
    chance_accuracy,
    majority_label,
    score_labels,
)
from ruledsl.evaluation.request import TABLES
from ruledsl.evaluation.results import Results, System
from ruledsl.induce.context import dialogue_numbers

Record = dict[str, Any]

EXAMPLES = 3


def _titles(*fields: str, **renamed: str) -> dict[str, str]:
    return {field: renamed.get(field, field) for field in fields}


# The fields that people are shown, with their headings.
TITLES = {
    "scores": {
        "system": "",
        "accuracy": "accuracy",
        "interval": "95% interval",
        "macro_f1": "macro F1",
        "dialogue_precision": "mean P",
        "dialogue_recall": "mean R",
        "precision": "P",
        "recall": "R",
        "f1": "F1",
        "pk": "Pk",
        "window_diff": "WD",
        "rules": "rules",
    },
    "labels": _titles("label", "precision", "recall", "f1", "examples", f1="F1"),
    "confusions": _titles("count", "gold", "predicted"),
    "rules": _titles("fold", "rule", "label", "matches", "hits", "errors"),
    "occupancy": _titles("frequency", "rules", "occupancy", "examples", "application"),
    "predictions": _titles("line", "dialogue", "fold", "gold", "predicted", "rule", "text"),
}


def build_table(name: str, evaluation: Results) -> list[Record]:
    """Only `scores` has rows for the baselines."""
    if name not in TABLES:
        hint = did_you_mean(name, TABLES) or f"the tables are {', '.join(TABLES)}"
        raise fault("unknown-table", f"there is no table {name!r}", hint=hint)
    if name == "scores":
        return _scores(evaluation)
    return [
        {"system": system.name, **record}
        for system in evaluation.systems
        if system.files
        for record in DETAILS[name](evaluation, system)
    ]


def describe_data(evaluation: Results) -> str:
    """As in `520 utterances, 12 labels`."""
    dataset = evaluation.dataset
    answers = [answer for answer in evaluation.gold if answer is not None]
    if evaluation.segments:
        parts = [counted(len(answers), "gap"), f"{answers.count(BOUNDARY):,} with a boundary"]
    else:
        parts = [counted(len(answers), "labelled utterance"), counted(len(set(answers)), "label")]
    if evaluation.segments or dataset.has_dialogues:
        parts.insert(0, counted(len(dataset.starts), "dialogue"))
    return ", ".join(parts)


def ranked_scores(evaluation: Results) -> list[Record]:
    """For people: the best first, the baselines last, and the interval as one field."""
    main_score = "f1" if evaluation.segments else "accuracy"
    records = _scores(evaluation)
    for record in records if not evaluation.segments else ():
        record["interval"] = record["high"] and f"{record['low']:.3f} to {record['high']:.3f}"
    return sorted(records, key=lambda row: (row["kind"] == "baseline", -(row[main_score] or 0)))


def explain_scores(evaluation: Results) -> list[str]:
    notes = [f"Methods are scored over {evaluation.folds}."] if evaluation.folds else []
    if evaluation.segments:
        return [
            *notes,
            "Mean P and mean R average the dialogues; P, R and F1 pool the gaps.",
            "Pk and WindowDiff (WD) count errors: lower is better.",
        ]
    commonest = majority_label(evaluation.gold)
    return [*notes, f"Majority always says {commonest}; chance guesses by the labels' shares."]


def _scores(evaluation: Results) -> list[Record]:
    records = []
    for system in evaluation.systems:
        record: Record = {"system": system.name, "kind": system.kind, "rules": system.size}
        if isinstance(scores := system.scores, LabelScores):
            low, high = scores.interval
            record |= {"accuracy": scores.accuracy, "low": low, "high": high}
            record |= {"macro_f1": scores.macro_f1}
        else:
            record |= scores._asdict()
        records.append(record)
    if not evaluation.segments:
        chance = {"system": "chance", "kind": "baseline"}
        records.append(
            dict.fromkeys(records[0]) | chance | {"accuracy": chance_accuracy(evaluation.gold)}
        )
    return records


def _by_label(evaluation: Results, system: System) -> LabelScores:
    if isinstance(system.scores, LabelScores):
        return system.scores
    return score_labels(evaluation.gold, system.predicted)


def _labels(evaluation: Results, system: System) -> Iterator[Record]:
    return (score._asdict() for score in _by_label(evaluation, system).labels)


def _confusions(evaluation: Results, system: System) -> Iterator[Record]:
    for gold, predicted, rows in _by_label(evaluation, system).confusions:
        examples = _examples(evaluation, rows)
        yield {"gold": gold, "predicted": predicted, "count": len(rows), "examples": examples}


def _rules(evaluation: Results, system: System) -> Iterator[Record]:
    for file in system.files:
        for score in file.rule_scores:
            yield {
                "fold": file.fold,
                "rule": score.name,
                "line": score.line,
                "label": score.label,
                "matches": score.matches,
                "hits": score.hits,
                "errors": len(score.errors),
                "examples": _examples(evaluation, score.errors),
            }


def _occupancy(evaluation: Results, system: System) -> Iterator[Record]:
    return (band._asdict() for band in system.occupancy)


def _predictions(evaluation: Results, system: System) -> list[Record]:
    dataset, records = evaluation.dataset, []
    dialogues = dialogue_numbers(dataset)
    for file in system.files:
        names = [*file.rules.names, None]
        records += [
            {
                "line": dataset.places[row].line,
                "dialogue": dataset.names[dialogues[row]] if dataset.has_dialogues else None,
                "text": shown(dataset.turns[row]),
                "gold": evaluation.gold[row],
                "predicted": predicted,
                "rule": names[winner],
                "fold": file.fold,
            }
            for row, predicted, winner in file.answers
            if evaluation.gold[row] is not None
        ]
    return sorted(records, key=lambda record: record["line"])


def _examples(evaluation: Results, rows: list[int]) -> list[str]:
    return [*dict.fromkeys(shown(evaluation.dataset.turns[row]) for row in rows)][:EXAMPLES]


DETAILS: dict[str, Callable[[Results, System], Iterable[Record]]] = {
    "labels": _labels,
    "confusions": _confusions,
    "rules": _rules,
    "occupancy": _occupancy,
    "predictions": _predictions,
}
