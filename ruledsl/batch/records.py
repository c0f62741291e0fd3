"""Answers as fields added to the input's own, for JSONL and CSV."""

from collections.abc import Callable, Iterable
from functools import partial
from operator import attrgetter

from msgspec import Raw, json

from ruledsl.batch.labeller import Answer, Labeller
from ruledsl.corpus.batch import Batch
from ruledsl.corpus.reader import Survey
from ruledsl.corpus.writers import CsvWriter, JsonlWriter
from ruledsl.runtime.explain import Match
from ruledsl.runtime.result import Result
from ruledsl.runtime.rules import Rules
from ruledsl.runtime.scanner import CHUNK_ROWS

Field = Callable[[Result], object]


def _spans(matches: Iterable[Match]) -> list[dict[str, object]]:
    return [
        {"class": name, "text": text, "start": start, "end": end}
        for name, text, start, end in matches
    ]


def _matches(result: Result) -> list[dict[str, object]]:
    return _spans(result.matches)


def _context(result: Result) -> list[dict[str, object]]:
    return [
        {"offset": offset, "text": turn.text, "matches": _spans(matches)}
        for offset, turn, matches in result.context
    ]


def _contributions(rules: Rules, known: dict[int, Raw], result: Result) -> list[Raw]:
    """A row may list a thousand weights, so each rule's are encoded once, and kept in `known`."""
    hits = result.weighed_hits
    for hit in hits:
        if hit not in known:
            weights = rules.matcher.weights_of(hit)
            known[hit] = Raw(json.encode({"rule": rules.names[hit], "weights": weights}))
    return [*map(known.__getitem__, hits)]


def _slots(result: Result) -> list[dict[str, object]]:
    return [slot._asdict() for slot in result.slots]


def _reasons(rules: Rules, result: Result) -> list[dict[str, object]]:
    """Each tag and topic statement that holds. `slot_rules` names those of the slots."""
    found: list[dict[str, object]] = []
    for number in result.annotations:
        name, kind, label, *_ = rules.annotations[number - len(rules.names)]
        if kind != "slot":
            evidence = sorted(result.evidence(number).items())
            matches = [
                {**span, "offset": offset} for offset, each in evidence for span in _spans(each)
            ]
            found.append({"kind": kind, "name": label, "rule": name, "matches": matches})
    return found


def _slot_rules(rules: Rules, result: Result) -> list[str]:
    return [rules.statement_names[number] for number in result.slot_statements]


def answer_fields(rules: Rules, segments: bool = False, trace: bool = False) -> dict[str, Field]:
    """The fields that a record gains, in order, each only where the rules can give it."""
    fields: list[tuple[str, object, Field]] = [
        ("predicted", True, attrgetter("boundary" if segments else "label")),
        ("rule", True, attrgetter("rule")),
        ("segment", segments, attrgetter("segment")),
        ("probability", rules.weighted, attrgetter("probability")),
        ("tags", rules.tags, attrgetter("tags")),
        ("topic", rules.topics, attrgetter("topic")),
        ("slots", rules.slots, _slots),
        ("features", trace, attrgetter("shared_features")),
        ("matches", trace, _matches),
        ("context", trace and rules.uses_context, _context),
        ("probabilities", trace and rules.weighted, attrgetter("probabilities")),
        ("contributions", trace and rules.weighted, partial(_contributions, rules, {})),
        ("reasons", trace and (rules.tags or rules.topics), partial(_reasons, rules)),
        ("slot_rules", trace and rules.slots, partial(_slot_rules, rules)),
    ]
    return {name: field for name, is_wanted, field in fields if is_wanted}


class RecordView:
    """JSONL, or CSV if the input's columns are given as `csv`."""

    def __init__(
        self, labeller: Labeller, trace: bool, csv: Survey | None = None, bom: bool = False
    ) -> None:
        self._fields = answer_fields(labeller.rules, labeller.segments, trace)
        self._why_not = labeller.why_not is not None
        added = [*self._fields, *(["why_not"] if self._why_not else [])]
        self._writer = CsvWriter(added, csv, bom, error_column=True) if csv else JsonlWriter(added)

    def header(self) -> bytes:
        return self._writer.header()

    def format(self, batch: Batch, answers: list[Answer]) -> bytes:
        results = [result for result, _ in answers]
        columns: list[list[object]] = [[] for _ in self._fields]
        for start in range(0, len(results), CHUNK_ROWS):  # all fields, while the rows' charts last
            for column, field in zip(columns, self._fields.values(), strict=True):
                column += map(field, results[start : start + CHUNK_ROWS])
        if self._why_not:
            columns.append([reason and reason.summary for _, reason in answers])
        return self._writer.format(batch, columns, [result.error for result in results])
