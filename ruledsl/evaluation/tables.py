"""An evaluation as flat tables, which the terminal, JSONL, CSV and the page all show."""

from collections.abc import Callable, Iterable, Iterator

from ruledsl.analysis.naming import shown
from ruledsl.core.diagnostics import counted
from ruledsl.core.turn import BOUNDARY
from ruledsl.evaluation import annotation_tables
from ruledsl.evaluation.annotation_scores import AnnotationScores
from ruledsl.evaluation.annotation_tables import Record as Record
from ruledsl.evaluation.label_scores import (
    LabelScores,
    chance_accuracy,
    majority_label,
    score_labels,
)
from ruledsl.evaluation.request import require_table
from ruledsl.evaluation.results import Results, System
from ruledsl.evaluation.scorer import gold_answers

EXAMPLES = 3


def _titles(*fields: str, **renamed: str) -> dict[str, str]:
    return {field: renamed.get(field, field) for field in fields}


_ERRORS = ("outcome", "name", "stretch", "value", "rule", "text")

# The fields that people are shown, with their headings.
TITLES = {
    "scores": {
        "system": "",
        "accuracy": "accuracy",
        "interval": "95% interval",
        "dialogue_precision": "mean P",
        "dialogue_recall": "mean R",
        "precision": "P",
        "recall": "R",
        "f1": "F1",
        "macro_f1": "macro F1",
        "exact": "exact",
        "pk": "Pk",
        "window_diff": "WD",
        "rules": "rules",
    },
    "labels": _titles("label", "precision", "recall", "f1", "examples", f1="F1"),
    "confusions": _titles("count", "gold", "predicted"),
    "rules": _titles("fold", "rule", "label", "matches", "hits", "errors"),
    "occupancy": _titles("frequency", "rules", "occupancy", "examples", "application"),
    "predictions": _titles("file", "line", "dialogue", "fold", "gold", "predicted", *_ERRORS),
    "errors": _titles("file", "line", "dialogue", "fold", *_ERRORS),
    "names": _titles(
        *("name", "precision", "recall", "f1", "right", "false", "missed", "wrong_values"),
        f1="F1",
        wrong_values="wrong values",
    ),
}


def build_table(name: str, evaluation: Results) -> list[Record]:
    """Only `scores` has rows for the baselines."""
    require_table(name, evaluation.tasks)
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
    if evaluation.annotating:
        parts = [_describe_annotations(evaluation)]
    elif evaluation.segments:
        parts = [counted(len(answers), "gap"), f"{answers.count(BOUNDARY):,} with a boundary"]
    else:
        parts = [counted(len(answers), "labelled utterance"), counted(len(set(answers)), "label")]
    if evaluation.segments or dataset.has_dialogues:
        parts.insert(0, counted(len(dataset.starts), "dialogue"))
    return ", ".join(parts)


def _describe_annotations(evaluation: Results) -> str:
    rows, parts = set[int](), []
    for task in evaluation.tasks:
        gold = gold_answers(evaluation.dataset, task)
        rows.update(row for row, own in enumerate(gold) if own is not None)
        parts.append(counted(sum(map(len, filter(None, gold))), task.removesuffix("s")))
    return f"{counted(len(rows), 'utterance')} with {' and '.join(parts)}"


def ranked_scores(evaluation: Results) -> list[Record]:
    """For people: the best first, the baselines last, and the interval as one field."""
    main_score = "accuracy" if "labels" in evaluation.tasks else "f1"
    records = _scores(evaluation)
    for record in records if "labels" in evaluation.tasks else ():
        record["interval"] = interval(record)
    return sorted(records, key=lambda row: (row["kind"] == "baseline", -(row[main_score] or 0)))


def interval(record: Record) -> str | None:
    return None if record["high"] is None else f"{record['low']:.3f} to {record['high']:.3f}"


def explain_scores(evaluation: Results) -> list[str]:
    notes = [f"Methods are scored over {evaluation.folds}."] if evaluation.folds else []
    if evaluation.annotating:
        notes.append("P, R and F1 pool all names. Exact is the share of utterances with no error.")
        if any(system.kind == "baseline" for system in evaluation.systems):
            notes.append("Majority always gives the commonest tag.")
        if "slots" in evaluation.tasks:
            notes.append("A slot is right with the gold's exact span, and its value if it has one.")
        return notes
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
        elif isinstance(scores, AnnotationScores):
            record |= {name: value for name, value in vars(scores).items() if name != "names"}
        else:
            record |= scores._asdict()
        records.append(record)
    if "labels" in evaluation.tasks:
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
    if evaluation.annotating:
        return annotation_tables.predictions(evaluation, system)
    dataset, records = evaluation.dataset, []
    for file in system.files:
        names = [*file.rules.statement_names, None]
        records += [
            {
                **evaluation.place(row),
                "text": shown(dataset.turns[row]),
                "gold": evaluation.gold[row],
                "predicted": predicted,
                "rule": names[winner],
                "fold": file.fold,
            }
            for row, predicted, winner in file.answers
            if evaluation.gold[row] is not None
        ]
    return sorted(records, key=lambda record: (record.get("file"), record["line"]))


def _examples(evaluation: Results, rows: list[int]) -> list[str]:
    return [*dict.fromkeys(shown(evaluation.dataset.turns[row]) for row in rows)][:EXAMPLES]


DETAILS: dict[str, Callable[[Results, System], Iterable[Record]]] = {
    "labels": _labels,
    "confusions": _confusions,
    "rules": _rules,
    "occupancy": _occupancy,
    "predictions": _predictions,
    "names": annotation_tables.names,
    "errors": annotation_tables.errors,
}
