"""What a report needs of each row, as a view that the workers of `ruledsl.batch` can run."""

import pickle
from collections.abc import Iterable
from hashlib import blake2b
from itertools import chain
from typing import NamedTuple

import numpy as np

from ruledsl.batch.labeller import Answer
from ruledsl.core.arrays import Array
from ruledsl.core.diagnostics import Span
from ruledsl.core.fields import field_text
from ruledsl.core.turn import BOUNDARY
from ruledsl.corpus.batch import Batch
from ruledsl.runtime.result import Result
from ruledsl.runtime.rules import Rules

KINDS = ("label", "tag", "topic")


class Code(NamedTuple):
    """A label, tag or topic. With no name, it stands for the rows that have none of its kind."""

    kind: str
    name: str | None


UNCOVERED = Code("uncovered", None)


def list_codes(rules: Rules) -> list[Code]:
    named = zip(KINDS, (rules.labels, rules.tags, rules.topics), strict=True)
    codes = [Code(kind, name) for kind, names in named if names for name in (*names, None)]
    return [*codes, UNCOVERED]


def is_covered(rules: Rules, result: Result) -> bool:
    """Whether a tag, topic or slot statement holds of the row, or more than a catch-all decides."""
    if result.rule is not None and result.index not in rules.catch_alls:
        return True
    return bool(rules.annotations and result.annotations)


class Numbered(NamedTuple):
    """A column as its distinct values, and each row's index into those."""

    values: list[str]
    numbers: Array

    @staticmethod
    def of(column: Iterable[str]) -> "Numbered":
        seen: dict[str, int] = {}
        numbers = [seen.setdefault(value, len(seen)) for value in column]
        return Numbered(list(seen), np.array(numbers, np.int32))


class CodedRows(NamedTuple):
    """Of a batch's good rows, but for `errors`."""

    codes: Array  # each row's indexes into `list_codes`, one row after another
    code_counts: Array
    cuts: Array
    lines: Array
    dialogues: Numbered
    groups: Numbered  # by the column of the cross-table
    uncovered_hashes: Array  # of the text of each uncovered row
    fields: list[str]
    files: set[str]
    batch: bytes  # pickled, since most reports never read it
    errors: list[tuple[Span, str]]


class CodingView:
    def __init__(self, rules: Rules, by: str | None) -> None:
        self._rules, self._by = rules, by
        self._numbers = {code: number for number, code in enumerate(list_codes(rules))}

    def header(self) -> bytes:
        return b""

    def format(self, batch: Batch, answers: list[Answer]) -> bytes:
        results = [result for result, _ in answers]
        errors = {row: error for row, result in enumerate(results) if (error := result.error)}
        placed = [(batch.place(row), error) for row, error in errors.items()]
        if errors:
            good = [row for row in range(len(results)) if row not in errors]
            batch, results = batch.take(good), [results[row] for row in good]
        codes, uncovered = self._codes(results), self._numbers[UNCOVERED]
        texts = (text for text, own in zip(batch.texts, codes, strict=True) if uncovered in own)
        hashes = b"".join([blake2b(text.encode(), digest_size=8).digest() for text in texts])
        cuts = [result.label == BOUNDARY for result in results]
        if self._rules.topics:
            cuts = [result.boundary for result in results]
        groups = [record.get(self._by) for record in batch.records] if self._by else []
        return pickle.dumps(
            CodedRows(
                np.fromiter(chain.from_iterable(codes), np.int32),
                np.fromiter(map(len, codes), np.int32),
                np.array(cuts, bool),
                np.array(batch.lines, np.int64),
                Numbered.of(batch.dialogues),
                Numbered.of(map(str.strip, map(field_text, groups))),
                np.frombuffer(hashes, np.int64),
                batch.fields,
                set(batch.files or [batch.file]),
                pickle.dumps(batch),
                placed,
            )
        )

    def _codes(self, results: list[Result]) -> list[list[int]]:
        """Most rows have the same answers as an earlier one, so each set is worked out once."""
        known: dict[tuple[object, ...], list[int]] = {}
        annotates, has_topics = bool(self._rules.annotations), bool(self._rules.topics)
        codes = []
        for result in results:
            key: tuple[object, ...] = (result.label, result.index)
            if annotates:
                key += (has_topics and result.topic, *result.annotations)
            if (own := known.get(key)) is None:
                own = known[key] = self._codes_of(result)
            codes.append(own)
        return codes

    def _codes_of(self, result: Result) -> list[int]:
        tags: Iterable[str | None] = result.tags or [None]
        codes = [Code("label", result.label), *(Code("tag", tag) for tag in tags)]
        if self._rules.topics:
            codes.append(Code("topic", result.topic))
        if not is_covered(self._rules, result):
            codes.append(UNCOVERED)
        return sorted(self._numbers[code] for code in codes if code in self._numbers)
