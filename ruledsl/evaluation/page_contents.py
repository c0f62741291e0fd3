"""What the page shows, as JSON: a list for each field of the rows, to keep large data small."""

from collections.abc import Iterable
from itertools import count
from pathlib import Path

from ruledsl.analysis.naming import shown
from ruledsl.core.diagnostics import counted
from ruledsl.core.turn import BOUNDARY
from ruledsl.evaluation.annotation_scores import Judgement
from ruledsl.evaluation.reasons import Sum, explain
from ruledsl.evaluation.results import Results, System
from ruledsl.evaluation.rule_scores import ScoredFile
from ruledsl.evaluation.tables import (
    DETAILS,
    TITLES,
    Record,
    describe_data,
    explain_scores,
    ranked_scores,
)
from ruledsl.induce.task import Progress
from ruledsl.pages.marks import find_marks
from ruledsl.syntax.spelling import plain_lines

PROGRESS_EVERY = 1000


def gather_contents(evaluation: Results, progress: Progress) -> Record:
    dataset, files = evaluation.dataset, evaluation.files
    systems = [system for system in evaluation.systems if system.files]
    systems.sort(key=lambda system: (1, -system.main_score) if system.kind == "shipped" else (0, 0))
    given = (label for system in systems for label in system.predicted)
    labels = [label for label in dict.fromkeys([*evaluation.gold, *given]) if label is not None]
    return {
        "file": counted(len(files), "file") if files[1:] else Path(files[0]).name,
        "summary": describe_data(evaluation),
        "segments": evaluation.segments,
        "boundary": BOUNDARY,
        "titles": TITLES,
        "scores": _rounded(ranked_scores(evaluation)),
        "notes": explain_scores(evaluation),
        "warnings": list(map(str, evaluation.warnings)),
        "labels": labels,
        "texts": list(map(shown, dataset.turns)),
        "speakers": [turn.speaker or "" for turn in dataset.turns],
        "lines": [place.line for place in dataset.places],
        "gold": _numbered(evaluation.gold, labels),
        "starts": dataset.starts if evaluation.segments or dataset.has_dialogues else [],
        "dialogues": dataset.names,
        "systems": [_system(evaluation, system, labels, progress) for system in systems],
    }


def _system(evaluation: Results, system: System, labels: list[str], progress: Progress) -> Record:
    """The rules of all folds are numbered in one list."""
    found: Record = {"name": system.name, "task": system.task, "marks": {}, "rules": []}
    if evaluation.annotating:
        found |= {"judgements": {}, "names": _rounded(DETAILS["names"](evaluation, system))}
    else:
        found |= {"predicted": _numbered(system.predicted, labels), "weighings": {}}
        found |= {"winners": [-1] * len(evaluation.dataset)}
        found |= {t: _rounded(DETAILS[t](evaluation, system)) for t in ("labels", "occupancy")}
    done = count()

    def advance() -> None:
        if (rows := next(done)) % PROGRESS_EVERY == 0:
            progress(f"Finding the matches of {system.name}", rows, len(evaluation.dataset))

    for file in system.files:
        results = evaluation.run(file.rules)
        numbers = {score.number: n for n, score in enumerate(file.rule_scores, len(found["rules"]))}
        for row, judgements in file.judgements.items():
            advance()
            found["judgements"][row] = [_judgement(each, numbers) for each in judgements]
            tagging = [n for each in judgements if system.task == "tags" for n in each.statements]
            if marks := [mark for n in tagging for mark in find_marks(results, row, n)]:
                found["marks"][row] = marks
        for row, _, winner in file.answers:
            advance()
            if (gold := evaluation.gold[row]) is not None:
                found["winners"][row] = numbers.get(winner, -1)
                marks, sums = explain(results, row, gold, evaluation.segments)
                if marks:
                    found["marks"][row] = marks
                if sums:
                    found["weighings"][row] = [_sum(each, numbers) for each in sums]
        found["rules"] += _rules(file)
    return found | {"files": list(map(_file, system.files))}


def _judgement(judgement: Judgement, numbers: dict[int, int]) -> Record:
    record = {field: value for field, value in judgement._asdict().items() if value is not None}
    record["rules"] = [numbers[number] for number in record.pop("statements")]
    return record


def _sum(side: Sum, numbers: dict[int, int]) -> Record:
    terms = [term._replace(rule=numbers[term.rule]) for term in side.terms]
    return {"label": side.label, "sum": round(side.total, 9), "terms": terms}


def _rounded(records: Iterable[Record]) -> list[Record]:
    """Here, since a browser would round a tie differently from the terminal."""
    return [
        {
            name: round(value, 3) if isinstance(value, float) else value
            for name, value in each.items()
        }
        for each in records
    ]


def _numbered(answers: Iterable[str | None], labels: list[str]) -> list[int]:
    number: dict[str | None, int] = {label: index for index, label in enumerate(labels)}
    return [number.get(answer, -1) for answer in answers]


def _rules(file: ScoredFile) -> list[Record]:
    sources = {name: number for number, name in enumerate(file.rules.sources)}
    spans = (file.rules.spans[score.number] for score in file.rule_scores)
    return [
        score._asdict()
        | {"errors": len(score.errors), "end": span.end_line, "fold": file.fold}
        | {"source": sources.get(span.file, 0)}
        for score, span in zip(file.rule_scores, spans, strict=True)
    ]


def _file(file: ScoredFile) -> Record:
    """Of the files that it uses or includes, only those with rules are quoted."""
    quoted = {next(iter(file.rules.sources)), *(span.file for span in file.rules.spans)}
    sources = [
        {"name": Path(name).name, "text": plain_lines(text) if name in quoted else ""}
        for name, text in file.rules.sources.items()
    ]
    weighted = file.rules.weighted and not file.judgements
    return {"fold": file.fold, "weighted": weighted, "sources": sources}
