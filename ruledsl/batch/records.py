"""Answers as fields added to the input's own, for JSONL and CSV."""

from collections.abc import Callable, Iterable
from functools import cached_property, partial
from operator import attrgetter

from msgspec import Raw, Struct, defstruct, json

from ruledsl.batch.labeller import Answer, Labeller
from ruledsl.corpus.batch import Batch
from ruledsl.corpus.reader import Survey
from ruledsl.corpus.writers import CsvWriter, JsonlWriter
from ruledsl.runtime.explain import Match
from ruledsl.runtime.result import Result
from ruledsl.runtime.rules import Rules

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


class _Contributions(dict[int, Raw]):
    """A row may list a thousand weights, so each rule's are encoded once."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules

    def __missing__(self, hit: int) -> Raw:
        rule = {"rule": self._rules.names[hit], "weights": self._rules.matcher.weights_of(hit)}
        return self.setdefault(hit, Raw(json.encode(rule)))

    def __call__(self, result: Result) -> list[Raw]:
        return [*map(self.__getitem__, result.weighed_hits)]


class _Probabilities:
    """A struct is made and written in half of a dict's time."""

    def __init__(self, labels: list[str]) -> None:
        self._labels = labels

    def __reduce__(self) -> tuple[object, ...]:
        return _Probabilities, (self._labels,)

    @cached_property
    def _struct(self) -> type[Struct] | None:
        keys = {f"label{number}": label for number, label in enumerate(self._labels)}
        try:
            return defstruct("Probabilities", keys, rename=keys, gc=False)
        except ValueError:  # a label needs an escape in JSON
            return None

    def __call__(self, result: Result) -> object:
        shares = result.weighed_probabilities
        return self._struct(*shares) if shares and self._struct else result.probabilities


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
        ("features", trace, attrgetter("encoded_features")),
        ("matches", trace, _matches),
        ("context", trace and rules.uses_context, _context),
        ("probabilities", trace and rules.weighted, _Probabilities(rules.labels)),
        ("contributions", trace and rules.weighted, _Contributions(rules)),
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
        columns = [[*map(field, results)] for field in self._fields.values()]
        if self._why_not:
            columns.append([reason and reason.summary for _, reason in answers])
        return self._writer.format(batch, columns, [result.error for result in results])
