"""Opening an input of any format, from a file or standard input."""

import codecs
import io
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from operator import methodcaller
from pathlib import Path
from typing import Any, NamedTuple

from ruledsl.core.diagnostics import Span, fault
from ruledsl.core.files import NOT_TEXT
from ruledsl.corpus.batch import Batch
from ruledsl.corpus.chunk import Chunk, Reader
from ruledsl.corpus.columns import NAMES, find_columns, warn_of_unused_id
from ruledsl.corpus.delimited import SEPARATORS, DelimitedReader, table_format
from ruledsl.corpus.jsonl import JsonlReader, is_jsonl
from ruledsl.corpus.lines import Lines, can_seek
from ruledsl.corpus.options import DEFAULT_OPTIONS, FORMATS, SUFFIXES, ReadOptions
from ruledsl.corpus.plain import PlainReader, has_speakers
from ruledsl.corpus.transcripts import TRANSCRIPTS, TranscriptReader, transcript_format

STANDARD_INPUT = "<stdin>"
SNIFFED_LINES = 200
# A zip file, and the container of .xls files and of workbooks with a password.
WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

Map = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]


class Survey(NamedTuple):
    """`columns` is `complete` unless later rows of a pipe may bring more.

    `interleaved` says that some dialogue's rows are not together. None is unknown.
    """

    columns: tuple[str, ...]
    complete: bool = True
    interleaved: bool | None = None


class Input:
    def __init__(self, stream: io.BufferedReader, name: str, options: ReadOptions) -> None:
        self.name = name
        self.size = _remaining(stream)
        self._lines: Lines | None = None
        self._survey: Survey | None = None
        self._peeked: Iterator[Chunk] | None = None
        if options.format == "xlsx" or _peek(stream).startswith(WORKBOOK_STARTS):
            from ruledsl.corpus.workbook import WorkbookReader

            self.format = "xlsx"
            self.reader: Reader = WorkbookReader(stream, name, options)
        else:
            self._lines = _open_lines(stream, name, options)
            self.format = _choose_format(self._lines, options)
            self.reader = _text_reader(self._lines, self.format, options)
        self.rereadable = self.size is not None or self.format == "xlsx"
        if options.expect_speakers and self.format in ("jsonl", "csv", "tsv", "xlsx"):
            self._check_dialogues()

    def _check_dialogues(self) -> None:
        if self.reader.columns.dialogue not in self.reader.fields:
            warn_of_unused_id(self.sample().records, self.reader.columns, self.name)

    @property
    def position(self) -> int:
        """Bytes read so far."""
        return self._lines.position if self._lines else self.size or 0

    def chunks(self) -> Iterator[Chunk]:
        return self._peeked or self.reader.chunks()

    def sample(self) -> Batch:
        """The first chunk's rows, which `chunks` will still give."""
        chunks = self.chunks()
        first = list(islice(chunks, 1))
        self._peeked = None if self.rereadable else chain(first, chunks)
        return Batch.join(chunk.parse() for chunk in first)

    def columns(self, map: Map = map) -> Survey:
        """For a CSV header. It takes a scan for JSONL, and for a table with spare columns."""
        return self._scan(map) if self.reader.more_fields else Survey(self.reader.fields)

    def interleaved(self, map: Map = map) -> bool | None:
        """Whether some dialogue's rows are not together. On a pipe that may be unknown."""
        return self.reader.has_dialogue_column and self._scan(map).interleaved

    def _scan(self, map: Map) -> Survey:
        """Reads the whole input, so it must come before `chunks`. `map` keeps order."""
        if not self.rereadable:
            return Survey(self.reader.fields, complete=not self.reader.more_fields)
        if self._survey is None:
            self._survey = _merge(map(methodcaller("outline"), self.chunks()), self.reader.fields)
        return self._survey


@contextmanager
def open_input(
    path: str | os.PathLike[str] | None, options: ReadOptions = DEFAULT_OPTIONS
) -> Iterator[Input]:
    """None or `-` is standard input."""
    if path is None or str(path) == "-":
        yield Input(_standard_input(), STANDARD_INPUT, options)
        return
    try:
        file = io.FileIO(path)
    except OSError as error:
        raise fault("unreadable-file", str(error.strerror), Span(str(path))) from None
    with file:  # not its buffer, whose lock a thread waiting on a pipe may hold
        yield Input(io.BufferedReader(file), str(path), options)


def _standard_input() -> io.BufferedReader:
    """A buffer of our own: Python aborts at exit if a thread is waiting in that of `sys.stdin`."""
    if sys.stdin is None:
        raise fault("unreadable-file", "it is closed", Span(STANDARD_INPUT))
    try:
        return io.BufferedReader(io.FileIO(sys.stdin.fileno(), closefd=False))
    except io.UnsupportedOperation:
        return io.BufferedReader(io.BytesIO(sys.stdin.buffer.read()))


def _remaining(stream: io.BufferedReader) -> int | None:
    if not can_seek(stream):
        return None
    start = stream.tell()
    size = stream.seek(0, os.SEEK_END) - start
    stream.seek(start)
    return size


def _peek(stream: io.BufferedReader) -> bytes:
    if not can_seek(stream):
        return stream.peek(4)
    position = stream.tell()
    start = stream.read(4)
    stream.seek(position)
    return start


def _open_lines(stream: io.BufferedReader, name: str, options: ReadOptions) -> Lines:
    encoding = _known_encoding(options.encoding)
    if (options.format or SUFFIXES.get(Path(name).suffix.lower())) == "jsonl":
        return Lines(stream, name, encoding, lambda _: "utf_8")  # RFC 8259, §8.1
    lines = Lines(stream, name, encoding)
    if encoding is None and "\0" in lines.head:
        raise fault("encoding", NOT_TEXT, Span(name), "if it is text, name its --encoding")
    return lines


def _known_encoding(name: str | None) -> str | None:
    if name is None:
        return None
    try:
        "a".encode(name)
    except (LookupError, UnicodeError):
        raise fault("encoding", f'no encoding is called "{name}"', hint="try cp932") from None
    # What Windows calls Shift_JIS has ① and 髙 as well.
    return "cp932" if (known := codecs.lookup(name).name) == "shift_jis" else known


def _choose_format(lines: Lines, options: ReadOptions) -> str:
    if options.format is not None:
        if options.format not in FORMATS:
            message = f'no format "{options.format}" among: {", ".join(FORMATS)}'
            raise fault("unknown-format", message)
        return options.format
    head = list(islice(filter(str.strip, lines.head.split("\n")), SNIFFED_LINES))
    by_name = SUFFIXES.get(Path(lines.name).suffix.lower())
    if not head:
        return "text"
    if is_jsonl(head) and by_name in (None, "jsonl"):
        return "jsonl"
    if found := by_name or table_format(lines.head, options) or transcript_format(head):
        return found
    # A header that lacks the text is a table with a fault, not an utterance.
    cells = [cell.strip('"') for cell in re.split(f"[{SEPARATORS}]", head[0])]
    is_header = len(cells) > 1 and not NAMES.keys().isdisjoint(cells) and "text" not in cells
    lone_header = lines.name == STANDARD_INPUT and cells == ["text"]
    if is_header or lone_header or any(options.column(role) is not None for role in NAMES):
        return "csv"
    if has_speakers(head, options.expect_speakers):
        return "dialogue"
    return "tsv" if _has_tab_columns(head) else "text"


def _has_tab_columns(head: list[str]) -> bool:
    """Excel saves a sheet as .txt with tabs. A line break in a cell makes a few lines differ."""
    tabs = head[0].strip().count("\t")
    alike = sum(line.count("\t") == tabs and "\t" in line.strip() for line in head)
    return alike >= max(2, 0.75 * len(head))


def _text_reader(lines: Lines, format: str, options: ReadOptions) -> Reader:
    if format == "jsonl":
        return JsonlReader(lines, options)
    if format in ("csv", "tsv") and lines.head.strip():
        return DelimitedReader(lines, options, "," if format == "csv" else "\t")
    reader: Reader
    if format in TRANSCRIPTS:
        reader = TranscriptReader(lines, TRANSCRIPTS[format])
    else:
        reader = PlainReader(lines, with_speakers=format == "dialogue")
    if lines.head.strip():
        reader.columns = find_columns(reader.fields, options, Span(lines.name))
    return reader


def _merge(outlines: Iterable[tuple[list[str], list[str]]], fields: Iterable[str]) -> Survey:
    import numpy as np

    names = dict.fromkeys(fields)
    # Eight bytes a dialogue. A collision can only make `run` hold more than it needs to.
    hashes = [np.empty(0, np.int64)]
    last = None
    for chunk_fields, dialogues in outlines:
        names.update(dict.fromkeys(chunk_fields))
        if dialogues:
            new = dialogues[dialogues[0] == last :]
            hashes.append(np.fromiter(map(hash, new), np.int64))
            last = dialogues[-1]
    runs = np.sort(np.concatenate(hashes))
    return Survey(tuple(names), interleaved=bool((runs[1:] == runs[:-1]).any()))
