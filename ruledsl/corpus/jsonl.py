"""JSON Lines: an object a line."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal, InvalidOperation
from itertools import accumulate

import msgspec

from ruledsl.core.diagnostics import RuledslError, Span, fault
from ruledsl.corpus.batch import Batch, Faults, Record
from ruledsl.corpus.cells import describe
from ruledsl.corpus.chunk import TAIL_CHARACTERS, Reader, RecordChunk, in_sequence
from ruledsl.corpus.columns import NAMES, Columns, find_columns, has_utterances
from ruledsl.corpus.lines import Lines, damage, is_damaged
from ruledsl.corpus.options import ReadOptions

MAX_DEPTH = 100

# As a Decimal, the label 1.10 stays 1.10 and a long number keeps its digits.
_decode = msgspec.json.Decoder(Record, float_hook=Decimal).decode
_STRING = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"?')
_MEMBER = re.compile(rf"\s*[{{,]\s*({_STRING.pattern}\s*:\s*(?:{_STRING.pattern}|[\w.+-]+))")
_BRACKET = re.compile(r"[][{}]")
_OBJECT_START = re.compile(r'\s*\{\s*"[^"]*"\s*:')


def is_jsonl(lines: list[str]) -> bool:
    objects = [bool(_OBJECT_START.match(line)) for line in lines]
    return objects[0] or sum(objects) * 2 >= len(lines)


@dataclass
class JsonlChunk(RecordChunk):
    text: str
    first_line: int

    def rows(self, faults: Faults) -> Batch:
        rows = Batch(self.file)
        add_record, add_line = rows.records.append, rows.lines.append
        for number, line in enumerate(self.text.split("\n")[:-1], self.first_line):
            try:
                if len(line) > 2 * MAX_DEPTH:
                    check_depth(line, Span(self.file, number))
                try:
                    add_record(_decode(line))
                except (msgspec.DecodeError, ValueError, InvalidOperation):
                    if not line.strip():
                        continue
                    add_record(_decode_leniently(line, Span(self.file, number)))
            except RuledslError as error:
                faults[len(rows)] = error.diagnostics[0]
                add_record(_first_members(line))
            add_line(number)
        return rows

    def tail(self) -> "JsonlChunk":
        return replace(self, text=self.text[self.text.rfind("\n", 0, -TAIL_CHARACTERS) + 1 :])


def _first_members(line: str) -> Record:
    """The fields of a bad line that stand before its fault, or before anything nested."""
    record: Record = {}
    end = 0
    while member := _MEMBER.match(line, end):
        try:
            record |= _decode(f"{{{member[1]}}}")
        except (msgspec.DecodeError, ValueError, InvalidOperation):
            break
        end = member.end()
    return record


def check_depth(line: str, place: Span) -> None:
    if line.count("[") + line.count("{") > MAX_DEPTH:
        brackets = _BRACKET.findall(_STRING.sub("", line))
        depths = accumulate(1 if bracket in "[{" else -1 for bracket in brackets)
        if any(depth > MAX_DEPTH for depth in depths):
            raise fault("too-deep", f"the JSON is nested over {MAX_DEPTH} deep", place)


def _decode_leniently(line: str, place: Span) -> Record:
    """The standard library takes the NaN that Python programs write, and explains faults."""
    if is_damaged(line):
        raise RuledslError([damage(line, place)])
    value = parse_json(line, place)
    if not isinstance(value, dict):
        raise fault("bad-json", f"the line is {describe(value)}, not a JSON object", place)
    check_characters(value, place)
    return value


def parse_json(
    text: str, place: Span, object_hook: Callable[[Record], Record] | None = None
) -> object:
    """`place` is the line on which the text starts."""
    try:
        return json.loads(
            text,
            parse_float=Decimal,
            parse_constant=lambda _: None,
            strict=False,
            object_hook=object_hook,
        )
    except json.JSONDecodeError as error:
        message = f"not JSON: {error.msg.removesuffix(' at').removesuffix(' starting')}"
        place = Span(place.file, place.line + error.lineno - 1, error.colno)
        raise fault("bad-json", message, place) from None
    except RecursionError:
        raise fault("too-deep", f"the JSON is nested over {MAX_DEPTH} deep", place) from None
    except (ValueError, InvalidOperation):
        raise fault("bad-json", "a number is too large to read", place) from None


def check_characters(record: Record, place: Span) -> None:
    try:
        json.dumps(record, ensure_ascii=False, default=str).encode()
    except UnicodeEncodeError as error:
        if is_damaged(error.object):
            raise RuledslError([damage(error.object, place)]) from None
        half = ord(error.object[error.start])
        message = f"\\u{half:04x} is a lone surrogate, half of a character"
        raise fault("bad-json", message, place) from None


class JsonlReader(Reader):
    more_fields = has_dialogue_column = True  # any row may bring one

    def __init__(self, lines: Lines, options: ReadOptions) -> None:
        self._lines = lines
        self.columns = Columns(**{role: options.column(role) or role for role in NAMES}, fields=())
        faults: Faults = {}
        head = JsonlChunk(lines.name, self.columns, lines.head, 1).rows(faults)
        self.fields = tuple(head.fields)
        self.columns = self.columns._replace(fields=tuple((name, name) for name in options.fields))
        if self.fields and (len(faults) < len(head) or has_utterances(self.fields, options)):
            # Rows with a label or a boundary may all come later.
            late = filter(None, (options.label_column, options.boundary_column))
            names = dict.fromkeys([*self.fields, *late])
            self.columns = find_columns(names, options, Span(lines.name))

    def chunks(self) -> Iterator[RecordChunk]:
        return in_sequence(self._chunks(), self)

    def _chunks(self) -> Iterator[JsonlChunk]:
        line = 1
        for block in self._lines:
            yield JsonlChunk(self._lines.name, self.columns, block, line)
            line += block.count("\n")
