"""One JSON document: an array of rows, or an object around one, as Whisper writes."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from ruledsl.core.diagnostics import RuledslError, Span
from ruledsl.corpus.batch import Record
from ruledsl.corpus.cells import describe
from ruledsl.corpus.columns import find_columns, has_utterances
from ruledsl.corpus.jsonl import check_characters, check_depth, parse_json
from ruledsl.corpus.lines import OVERLONG, Lines, is_damaged
from ruledsl.corpus.memory import Rows
from ruledsl.corpus.options import ReadOptions

# Where Whisper and its ports put the segments, beside a `text` that is all of them joined.
SEGMENTS = ("segments", "chunks", "transcription")
DECODER_STATE = ("seek", "tokens", "words", "temperature", "compression_ratio", "offsets")

_DOCUMENT = re.compile(r'\[\s*(?:\[\s*)?\{\s*"|\[\s*"[^"\n]*"\s*(?:,\s*"|\]\s*\Z)|\{\s*\n\s*"')
_ARRAY_OF_OBJECTS = re.compile(r'"\s*:\s*\[\s*[{\]]')
_NEXT_BRACE = re.compile(r'(?:[^"{}]++|"(?:[^"\\]++|\\.)*+")*+([{}])', re.DOTALL)
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")


def is_document(lines: Lines, options: ReadOptions, named_json: bool) -> bool:
    """As opposed to JSONL, whose first line is a whole row."""
    opening, head = lines.opening, lines.first_lines()
    if _DOCUMENT.match(opening) or (named_json and opening.startswith("[")):
        return True
    if not opening.startswith("{") or not _ARRAY_OF_OBJECTS.search(opening):
        return False
    if head[0] == OVERLONG:
        return named_json or len(head) == 1
    try:
        first = parse_json(head[0], Span(lines.name))
    except RuledslError:
        return named_json and not any(line.startswith("{") for line in head[1:])
    return len(head) == 1 and _Document(lines.name, options).inner_key(first) is not None


def read_document(text: str, file: str, options: ReadOptions) -> Rows:
    document = _Document(file, options)
    if text.strip():
        document.read(text)
    return document.rows


class _Document:
    def __init__(self, file: str, options: ReadOptions) -> None:
        self.rows = Rows(file)
        self._options = options
        self._has_text = lru_cache(maxsize=1024)(lambda names: has_utterances(names, options))
        self._lines: dict[int, int] = {}  # by the `id` of each object
        self._suspect = False
        self._dialogues = 0

    def read(self, text: str) -> None:
        place = Span(self.rows.file, 1)
        check_depth(text, place)
        objects: list[Record] = []

        def keep(record: Record) -> Record:
            objects.append(record)
            return record

        value = parse_json(text, place, keep)
        if "\n" in text.strip():
            self._lines = dict(zip(map(id, objects), _object_lines(text), strict=True))
        self._suspect = is_damaged(text) or bool(_SURROGATE_ESCAPE.search(text))
        self._add(value, {}, nested=False)

    def inner_key(self, value: object) -> str | None:
        """Of the array of rows that an object holds, if it is not a row itself."""
        if not isinstance(value, dict) or list not in map(type, value.values()):
            return None
        arrays = {key: each for key, each in value.items() if isinstance(each, list)}
        for key in SEGMENTS:
            if key in arrays and all(map(_is_segment, arrays[key])):
                return key if arrays[key] or not value.get("text") else None
        if self._has_text(tuple(value)):
            return None
        found = [key for key, each in arrays.items() if each and self._holds_rows(each[0])]
        return found[0] if len(found) == 1 else None

    def _holds_rows(self, value: object) -> bool:
        if not isinstance(value, dict):
            return False
        return self._has_text(tuple(value)) or self.inner_key(value) is not None

    def _add(self, value: Any, shared: Record, nested: bool) -> None:
        """`shared` has the fields of the objects around. Each nested array is a dialogue."""
        items, segments = value, False
        if key := self.inner_key(value):
            items, segments = value[key], key in SEGMENTS and all(map(_is_segment, value[key]))
            if not segments:
                shared = shared | _scalars(value)
        elif not isinstance(value, list):
            self._add_row(value, shared)
            return
        if nested and not (items and (isinstance(items[0], list) or self.inner_key(items[0]))):
            self._dialogues += 1
            shared = shared | self._dialogue_field(shared)
        for item in items:
            if segments:
                self._add_row(item, shared, _segment(item))
            else:
                self._add(item, shared, nested=True)

    def _dialogue_field(self, shared: Record) -> Record:
        """A number for the dialogue, unless it has a name."""
        options = ReadOptions(dialogue_column=self._options.dialogue_column)
        column = find_columns(["text", *shared], options, Span(self.rows.file)).dialogue
        return {} if column in shared else {"dialogue": self._dialogues}

    def _add_row(self, value: Any, shared: Record, record: Record | None = None) -> None:
        rows = self.rows
        # In a document on one line, the row's number says more than its line.
        above = rows.lines[-1] if rows.lines else 1
        line = self._lines.get(id(value), above) if self._lines else len(rows.records) + 1
        if isinstance(value, str):
            value = {self._options.text_column or "text": value}
        elif not isinstance(value, dict):
            message = f"item {len(rows.records) + 1} is {describe(value)}, not a JSON object"
            rows.add_bad(dict(shared), line, "bad-json", message)
            return
        record = record or value
        record = shared | record if shared else record
        try:
            if self._suspect:
                check_characters(record, Span(rows.file, line))
            rows.add(record, line)
        except RuledslError as error:
            code, message, *_ = error.diagnostics[0]
            rows.add_bad(_scalars(record), line, code, message)


def _scalars(record: Record) -> Record:
    return {name: each for name, each in record.items() if not isinstance(each, list | dict)}


def _is_segment(item: object) -> bool:
    has_times = isinstance(item, dict) and not item.keys().isdisjoint(
        ("start", "timestamp", "timestamps")
    )
    return has_times and isinstance(item, dict) and "text" in item


def _segment(item: Record) -> Record:
    """With its times as `start` and `end`, and without the space that Whisper puts before it."""
    record = {name: each for name, each in item.items() if name not in DECODER_STATE}
    match record:
        case {"timestamp": [start, end]} | {"timestamps": {"from": start, "to": end}}:
            record = {"start": start, "end": end} | _scalars(record)
    if isinstance(record["text"], str):
        record["text"] = record["text"].strip()
    return record


def _object_lines(text: str) -> Iterator[int]:
    """The line on which each object starts, in the order in which they end, as parsed."""
    starts, line, end = [], 1, 0
    while brace := _NEXT_BRACE.match(text, end):
        line += text.count("\n", end, end := brace.end())
        if brace[1] == "{":
            starts.append(line)
        else:
            yield starts.pop()
