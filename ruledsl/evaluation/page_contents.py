"""What the page shows, as JSON: a list for each field of the rows, to keep large data small."""

from collections.abc import Iterable
from pathlib import Path

from ruledsl.analysis.naming import shown
from ruledsl.core.turn import BOUNDARY, Turn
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
from ruledsl.runtime.explain import Match
from ruledsl.runtime.result import Result
from ruledsl.syntax.spelling import plain_lines

# The row that it is in, where it starts and ends in code points, and its class.
Mark = tuple[int, int, int, str | None]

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
    winners, marks = [-1] * len(dataset), {}
    rules: list[Record] = []
    done = 0
    for file in system.files:
        results = file.rules.results(dataset.turns, dataset.starts, tokens)
        for row, label, winner in file.answers:
            if done % PROGRESS_EVERY == 0:
                progress(f"Finding the matches of {system.name}", done, len(dataset))
            done += 1
            if winner < 0 or evaluation.gold[row] is None:
                continue
            winners[row] = len(rules) + winner
            # Most gaps are rightly left uncut, and need no reason.
            wanted = not evaluation.segments or BOUNDARY in (label, evaluation.gold[row])
            if wanted and (found := _marks(results[row], row, dataset.turns)):
                marks[row] = found
        rules += _rules(file)
    return {
        "name": system.name,
        "predicted": _numbered(system.predicted, labels),
        "winners": winners,
        "marks": marks,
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


def _marks(result: Result, row: int, turns: list[Turn]) -> list[Mark]:
    return [
        (row + distance, *_offsets(turns[row + distance], match), match.class_name)
        for distance, matches in result.evidence().items()
        for match in matches
    ]


def _offsets(turn: Turn, match: Match) -> tuple[int, int]:
    """In the text as `shown`, which for a list of features is `(a b c)`."""
    if turn.features is None:
        return match.start, match.end
    start = 1 + sum(len(feature) + 1 for feature in turn.features[: match.start])
    return start, start + len(match.text)


def _rules(file: ScoredFile) -> list[Record]:
    return [
        score._asdict() | {"errors": len(score.errors), "end": span.end_line, "fold": file.fold}
        for score, span in zip(file.rule_scores, file.rules.spans, strict=True)
    ]


def _file(file: ScoredFile) -> Record:
    text = next(iter(file.rules.sources.values()))
    return {"fold": file.fold, "weighted": file.rules.weighted, "text": plain_lines(text)}
