"""Why a row got its answer, for the page: the words matched, and a weighted file's sums."""

from collections.abc import Sequence
from typing import NamedTuple

from ruledsl.core.turn import BOUNDARY, CONTINUATION
from ruledsl.pages.marks import Mark, find_marks
from ruledsl.runtime.result import Result

MOST_HIGHLIGHTED = 4  # of a sum's rules: with more, a learned file lights up every word


class Term(NamedTuple):
    rule: int
    weight: float
    marks: list[Mark]


class Sum(NamedTuple):
    """A label's score in a weighted file. The heaviest terms come first."""

    label: str
    total: float
    terms: list[Term]


def explain(
    results: Sequence[Result], row: int, gold: str, segments: bool
) -> tuple[list[Mark], list[Sum]]:
    """There are sums where weights decided a cut, a missed cut or a wrong label."""
    result = results[row]
    if segments and BOUNDARY not in (result.label, gold):
        return [], []  # most gaps are rightly left uncut, and need no reason
    if result.label and (segments or result.label != gold) and result.contributions:
        sums = _weigh(results, row, (BOUNDARY, CONTINUATION) if segments else (result.label, gold))
        favouring = [term for term in sums[0].terms if term.weight > 0][:MOST_HIGHLIGHTED]
        return [mark for term in favouring for mark in term.marks], sums
    return find_marks(results, row, result.index), []


def _weigh(results: Sequence[Result], row: int, labels: Sequence[str]) -> list[Sum]:
    result = results[row]
    terms: dict[str, list[Term]] = {label: [] for label in labels}
    for rule, (_, weights) in zip(result.hits, result.contributions, strict=True):
        if weighed := [label for label in labels if weights.get(label)]:
            marks = find_marks(results, row, rule)
            for label in weighed:
                terms[label].append(Term(rule, weights[label], marks))
    return [
        Sum(label, sum(term.weight for term in own), sorted(own, key=lambda t: -abs(t.weight)))
        for label, own in terms.items()
    ]
