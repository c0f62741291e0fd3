"""What a report needs of each row, as a view that the workers of `ruledsl.batch` can run."""

import pickle
from collections.abc import Iterable
from hashlib import blake2b
from itertools import chain
from typing import NamedTuple

import numpy as np

from ruledsl.batch.labeller import Answer, Labeller
from ruledsl.core.arrays import Array
from ruledsl.core.diagnostics import Span
from ruledsl.core.fields import field_text
from ruledsl.core.turn import BOUNDARY
from ruledsl.corpus.batch import Batch
from ruledsl.explore.speakers import speakers_of
from ruledsl.runtime.result import Result
from ruledsl.runtime.rules import Rules

KINDS = ("topic", "tag", "label")  # in the order that every output has


class Code(NamedTuple):
    """A label, tag or topic. With no name, it stands for the rows that have none of its kind."""

    kind: str
    name: str | None


UNCOVERED = Code("uncovered", None)


def list_codes(rules: Rules) -> list[Code]:
    named = zip(KINDS, (rules.topics, rules.tags, rules.labels), strict=True)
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
    own_topics: Array  # the topic that each row would have alone; empty if the rules have none
    cuts: Array
    lines: Array
    dialogues: Numbered
    groups: Numbered  # by the column of the cross-table
    uncovered_hashes: Array  # of the text of each uncovered row
    fields: list[str]
    files: set[str]
    speakers: dict[str, None]
    # Pickled, since most reports never read them. A turn is a plain tuple, which is much quicker.
    turns: bytes
    records: bytes  # with each row's file
    errors: list[tuple[Span, str]]


class SpeakerReadingLabeller(Labeller):
    """Speakers are read even where the rules test for none."""

    @property
    def needs_speakers(self) -> bool:
        return True


class CodingView:
    def __init__(self, rules: Rules, by: str | None) -> None:
        self._rules, self._by = rules, by
        self._numbers = {code: number for number, code in enumerate(list_codes(rules))}
        self._uncovered = self._numbers[UNCOVERED]

    def header(self) -> bytes:
        return b""

    def format(self, batch: Batch, answers: list[Answer]) -> bytes:
        results = [result for result, _ in answers]
        errors = {row: error for row, result in enumerate(results) if (error := result.error)}
        placed = [(batch.place(row), error) for row, error in errors.items()]
        if errors:
            good = [row for row in range(len(results)) if row not in errors]
            batch, results = batch.take(good), [results[row] for row in good]
        codes, uncovered = self._codes(results), self._uncovered
        texts = (text for text, own in zip(batch.texts, codes, strict=True) if uncovered in own)
        hashes = b"".join([blake2b(text.encode(), digest_size=8).digest() for text in texts])
        if self._rules.topics:
            cuts = [result.boundary for result in results]
        else:  # rules with no context see each row alone, and so give no boundaries
            cuts = [result.label == BOUNDARY for result in results]
        groups = [record.get(self._by) for record in batch.records] if self._by else []
        return pickle.dumps(
            CodedRows(
                np.fromiter(chain.from_iterable(codes), np.int32),
                np.fromiter(map(len, codes), np.int32),
                np.array(self._own_topics(results) if self._rules.topics else [], np.int32),
                np.array(cuts, bool),
                np.array(batch.lines, np.int32),
                Numbered.of(batch.dialogues),
                Numbered.of(map(str.strip, map(field_text, groups))),
                np.frombuffer(hashes, np.int64),
                batch.fields,
                set(batch.files or [batch.file]),
                dict.fromkeys(filter(None, speakers_of(batch.turns))),
                pickle.dumps(
                    [(turn,) if isinstance(turn, str) else (*turn,) for turn in batch.turns]
                ),
                pickle.dumps((batch.records, batch.files or [batch.file] * len(batch))),
                placed,
            )
        )

    def _own_topics(self, results: list[Result]) -> list[int]:
        rules, none = self._rules, self._numbers[Code("topic", None)]
        topics = {
            number: self._numbers[Code("topic", each.label)]
            for number, each in enumerate(rules.annotations, len(rules.names))
            if each.kind == "topic"
        }
        statements = [tuple(result.annotations) for result in results]
        firsts = {
            own: topics.get(min(topics.keys() & own, default=-1), none) for own in set(statements)
        }
        return [firsts[own] for own in statements]

    def _codes(self, results: list[Result]) -> list[list[int]]:
        rules, numbers = self._rules, self._numbers
        topics, tags, labels = (
            {c.name: n for c, n in numbers.items() if c.kind == k} for k in KINDS
        )
        # Most rows have the same statements as an earlier one, and so the same tags.
        tags_given: dict[tuple[int, ...], list[int]] = {}
        codes = []
        for result in results:
            own = [labels[result.label]] if labels else []
            statements = tuple(result.annotations) if rules.annotations else ()
            if tags:
                if statements not in tags_given:
                    tags_given[statements] = [tags[tag] for tag in result.tags] or [tags[None]]
                own += tags_given[statements]
            if topics:
                own.append(topics[result.topic])
            if not (statements or is_covered(rules, result)):
                own.append(self._uncovered)
            codes.append(own)
        return codes
