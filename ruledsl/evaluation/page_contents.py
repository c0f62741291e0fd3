"""What the page shows, as JSON: a list for each field of the rows, to keep large data small."""

from collections.abc import Iterable
from pathlib import Path

from ruledsl.analysis.naming import shown
from ruledsl.core.turn import BOUNDARY, CONTINUATION
from ruledsl.evaluation.reasons import Sum, favouring_marks, weigh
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
from ruledsl.features.tokens import TokenBatch, encode
from ruledsl.induce.task import Progress
from ruledsl.pages.marks import find_marks
from ruledsl.syntax.spelling import plain_lines

PROGRESS_EVERY = 1000


def gather_contents(evaluation: Results, progress: Progress) -> Record:
    dataset = evaluation.dataset
    systems = [system for system in evaluation.systems if system.files]
    systems.sort(key=lambda system: (1, -system.main_score) if system.kind == "shipped" else (0, 0))
    given = (label for system in systems for label in system.predicted)
    labels = [label for label in dict.fromkeys([*evaluation.gold, *given]) if label is not None]
    tokens = encode(evaluation.dataset.turns)
    return {
        "file": Path(dataset.places[0].file).name,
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
        "systems": [_system(evaluation, system, labels, tokens, progress) for system in systems],
    }


def _system(
    evaluation: Results,
    system: System,
    labels: list[str],
    tokens: TokenBatch,
    progress: Progress,
) -> Record:
    """The rules of all folds are numbered in one list."""
    dataset = evaluation.dataset
    winners, marks, weighings = [-1] * len(dataset), {}, {}
    rules: list[Record] = []
    done = 0
    for file in system.files:
        results = file.rules.results(dataset.turns, dataset.starts, tokens)
        for row, label, winner in file.answers:
            if done % PROGRESS_EVERY == 0:
                progress(f"Finding the matches of {system.name}", done, len(dataset))
            done += 1
            if (gold := evaluation.gold[row]) is None:
                continue
            winners[row] = winner if winner < 0 else len(rules) + winner
            if evaluation.segments and BOUNDARY not in (label, gold):
                continue  # most gaps are rightly left uncut, and need no reason
            if file.rules.weighted and label and (evaluation.segments or label != gold):
                sides = (BOUNDARY, CONTINUATION) if evaluation.segments else (label, gold)
                sums = weigh(results, row, sides)
                marks[row], weighings[row] = favouring_marks(sums), _weighing(sums, len(rules))
            elif found := find_marks(results, row, winner):
                marks[row] = found
        rules += _rules(file)
    return {
        "name": system.name,
        "predicted": _numbered(system.predicted, labels),
        "winners": winners,
        "marks": marks,
        "weighings": weighings,
        "rules": rules,
        "files": list(map(_file, system.files)),
        "labels": _rounded(DETAILS["labels"](evaluation, system)),
        "occupancy": _rounded(DETAILS["occupancy"](evaluation, system)),
    }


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


def _weighing(sums: list[Sum], first_rule: int) -> list[Record]:
    return [
        {
            "label": label,
            "sum": round(total, 9),
            "terms": [term._replace(rule=first_rule + term.rule) for term in terms],
        }
        for label, total, terms in sums
    ]


def _rules(file: ScoredFile) -> list[Record]:
    sources = list(file.rules.sources)
    return [
        score._asdict()
        | {"errors": len(score.errors), "end": span.end_line, "fold": file.fold}
        | {"source": sources.index(span.file) if span.file in sources else 0}
        for score, span in zip(file.rule_scores, file.rules.spans, strict=True)
    ]


def _file(file: ScoredFile) -> Record:
    """Of the files that it uses or includes, only those with rules are quoted."""
    quoted = {next(iter(file.rules.sources)), *(span.file for span in file.rules.spans)}
    sources = [
        {"name": Path(name).name, "text": plain_lines(text) if name in quoted else ""}
        for name, text in file.rules.sources.items()
    ]
    return {"fold": file.fold, "weighted": file.rules.weighted, "sources": sources}
