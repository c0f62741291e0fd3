"""Answers as fields added to the input's own, for JSONL and CSV."""

from collections.abc import Callable, Iterable
from operator import attrgetter

from ruledsl.batch.labeller import Answer, Labeller
from ruledsl.corpus.batch import Batch
from ruledsl.corpus.reader import Survey
from ruledsl.corpus.writers import CsvWriter, JsonlWriter
from ruledsl.runtime.explain import Match
from ruledsl.runtime.result import Result


def _spans(matches: Iterable[Match]) -> list[dict[str, object]]:
    return [
        {"class": match.class_name, "text": match.text, "start": match.start, "end": match.end}
        for match in matches
    ]


def _matches(result: Result) -> list[dict[str, object]]:
    return _spans(result.matches)


def _context(result: Result) -> list[dict[str, object]]:
    return [
        {"offset": offset, "text": turn.text, "matches": _spans(matches)}
        for offset, turn, matches in result.context
    ]


def _contributions(result: Result) -> list[dict[str, object]]:
    return [{"rule": rule, "weights": weights} for rule, weights in result.contributions]


class RecordView:
    """JSONL, or CSV if the input's columns are given as `csv`."""

    def __init__(
        self, labeller: Labeller, trace: bool, csv: Survey | None = None, bom: bool = False
    ) -> None:
        self._fields: dict[str, Callable[[Result], object]] = {
            "predicted": attrgetter("boundary" if labeller.segments else "label"),
            "rule": attrgetter("rule"),
        }
        if labeller.segments:
            self._fields["segment"] = attrgetter("segment")
        if trace:
            self._fields.update(features=attrgetter("features"), matches=_matches)
        if trace and labeller.rules.uses_context:
            self._fields["context"] = _context
        if trace and labeller.rules.weighted:
            self._fields["probabilities"] = attrgetter("probabilities")
            self._fields["contributions"] = _contributions
        self._why_not = labeller.why_not is not None
        added = [*self._fields, *(["why_not"] if self._why_not else [])]
        self._writer = CsvWriter(added, csv, bom) if csv else JsonlWriter(added)

    def header(self) -> bytes:
        return self._writer.header()

    def format(self, batch: Batch, answers: list[Answer]) -> bytes:
        results = [result for result, _ in answers]
        columns = [list(map(field, results)) for field in self._fields.values()]
        if self._why_not:
            columns.append([reason and reason.summary for _, reason in answers])
        return self._writer.format(batch, columns)
