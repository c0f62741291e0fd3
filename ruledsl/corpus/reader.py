"""Opening an input: a file of any format, several files, standard input or rows in memory."""

import codecs
import io
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from itertools import chain, islice
from operator import methodcaller
from pathlib import Path
from typing import Any, NamedTuple

from ruledsl.core.diagnostics import Span, fault
from ruledsl.core.files import NOT_TEXT
from ruledsl.corpus.batch import Batch
from ruledsl.corpus.chunk import Chunk, Reader
from ruledsl.corpus.columns import find_columns, warn_of_missing_fields, warn_of_unused_id
from ruledsl.corpus.delimited import DelimitedReader
from ruledsl.corpus.detection import STANDARD_INPUT, binary_format, named_format, text_format
from ruledsl.corpus.folders import FilesReader
from ruledsl.corpus.headed import read_headed
from ruledsl.corpus.json_document import read_document
from ruledsl.corpus.jsonl import JsonlReader
from ruledsl.corpus.line_export import read_line_export
from ruledsl.corpus.lines import Lines, can_seek
from ruledsl.corpus.memory import IN_MEMORY, MemoryReader, Rows, read_mappings
from ruledsl.corpus.options import DEFAULT_OPTIONS, ReadOptions
from ruledsl.corpus.parquet import ParquetReader
from ruledsl.corpus.plain import PlainReader
from ruledsl.corpus.transcripts import TRANSCRIPTS, TranscriptReader

SIGNATURE_BYTES = 8192  # as far as `filetype` looks

Map = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]


class Survey(NamedTuple):
    """`columns` is `complete` unless later rows of a pipe may bring more.

    `interleaved` says that some dialogue's rows are not together. None is unknown.
    """

    columns: tuple[str, ...]
    complete: bool = True
    interleaved: bool | None = None


class Input:
    """`size` is in bytes, where that is known. Only `lines` from a pipe cannot be read twice."""

    def __init__(
        self, reader: Reader, name: str, format: str, size: int | None, lines: Lines | None = None
    ) -> None:
        self.reader = reader
        self.name = name
        self.format = format
        self.size = size
        self.rereadable = size is not None or lines is None
        self._lines = lines
        self._survey: Survey | None = None
        self._peeked: Iterator[Chunk] | None = None

    @property
    def position(self) -> int:
        """Bytes read so far."""
        position = self._lines.position if self._lines else self.reader.position
        return self.size or 0 if position is None else position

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
def open_input(data: Any, options: ReadOptions = DEFAULT_OPTIONS) -> Iterator[Input]:
    """From a file, a folder, a list of either, a pandas DataFrame or an iterable of mappings.

    None or `-` is standard input.
    """
    with _open(data, options) as source:
        reader = source.reader
        warn_of_missing_fields(reader.fields, options, source.name)
        is_table = source.format in ("jsonl", "json", "csv", "tsv", "xlsx", "parquet", "memory")
        if options.expect_speakers and is_table and reader.columns.dialogue not in reader.fields:
            warn_of_unused_id(source.sample().records, reader.columns, source.name)
        yield source


def _open(data: Any, options: ReadOptions) -> AbstractContextManager[Input]:
    if data is None or isinstance(data, str | os.PathLike):
        data = ["-" if data is None else data]
    elif hasattr(data, "columns") and hasattr(data, "notna"):
        data = data.astype(object).where(data.notna(), None).to_dict("records")
    elif isinstance(data, Mapping) or not isinstance(data, Iterable):
        kind = type(data).__name__
        raise TypeError(f"data must be paths, a DataFrame or an iterable of mappings, not {kind}")
    items = list(data)
    if not items or not all(isinstance(item, str | os.PathLike) for item in items):
        return nullcontext(Input(read_mappings(items, options), IN_MEMORY, "memory", None))
    first = os.fspath(items[0])
    if len(items) == 1 and (first == "-" or not os.path.isdir(first)):  # noqa: PTH112
        return _open_file(first, options)
    # A file is a dialogue, so its lines are likely to have speakers, however few they are.
    opener = partial(_file_reader, options=options._replace(expect_speakers=True))
    reader = FilesReader(list(map(Path, items)), opener)
    name = first if len(items) == 1 else f"{first} and {len(items) - 1} more"
    return nullcontext(Input(reader, name, "files", reader.size))


@contextmanager
def _file_reader(path: Path, options: ReadOptions) -> Iterator[Reader]:
    with _open_file(str(path), options) as source:
        yield source.reader


@contextmanager
def _open_file(path: str, options: ReadOptions) -> Iterator[Input]:
    if path == "-":
        yield _open_stream(_standard_input(), STANDARD_INPUT, options)
        return
    try:
        file = io.FileIO(path)
    except OSError as error:
        raise fault("unreadable-file", str(error.strerror), Span(path)) from None
    # The buffer must outlive the `with`, or it warns of an open file as it is freed.
    stream: io.BufferedReader = io.BufferedReader(file)
    with file:  # not its buffer, whose lock a thread waiting on a pipe may hold
        yield _open_stream(stream, path, options)


def _open_stream(stream: io.BufferedReader, name: str, options: ReadOptions) -> Input:
    size = _remaining(stream)
    format = binary_format(stream.peek(SIGNATURE_BYTES), name, options)
    if format == "xlsx":
        from ruledsl.corpus.workbook import WorkbookReader  # slow to import

        return Input(WorkbookReader(stream, name, options), name, format, size)
    if format == "parquet":
        return Input(ParquetReader(stream, name, options), name, format, size)
    lines = _open_lines(stream, name, options)
    format = text_format(lines, options)
    if rows := _parse_whole(lines, format, options):
        return Input(MemoryReader(rows, options), name, format, size)
    return Input(_streaming_reader(lines, format, options), name, format, size, lines)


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


def _open_lines(stream: io.BufferedReader, name: str, options: ReadOptions) -> Lines:
    encoding = _known_encoding(options.encoding)
    if named_format(name, options) in ("json", "jsonl"):
        return Lines(stream, name, encoding, lambda _: "utf_8")  # RFC 8259, §8.1
    lines = Lines(stream, name, encoding)
    # UTF-16 with no mark has a NUL beside its first line feed. A later one is only in a text.
    if encoding is None and "\0" in lines.head[: lines.head.find("\n") + 2]:
        hint = "if it is text, name its --encoding"
        raise fault("encoding", NOT_TEXT, Span(name), hint)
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


def _parse_whole(lines: Lines, format: str, options: ReadOptions) -> Rows | None:
    """None for a format that can be read a block at a time."""
    if format == "json":
        return read_document(lines.whole(), lines.name, options)
    if format == "headed":
        return read_headed(lines.whole(), lines.name)
    if format == "line":
        return read_line_export(lines.whole(), lines.name)
    if format in ("vtt", "srt"):
        from ruledsl.corpus.subtitles import read_subtitles  # slow to import

        return read_subtitles(lines.whole(), lines.name, format)
    if format == "rasa":
        from ruledsl.corpus.rasa import read_rasa  # slow to import

        return read_rasa(lines.whole(), lines.name)
    return None


def _streaming_reader(lines: Lines, format: str, options: ReadOptions) -> Reader:
    if format == "jsonl":
        return JsonlReader(lines, options)
    if format in ("csv", "tsv") and lines.head.strip():
        return DelimitedReader(lines, options, "," if format == "csv" else "\t")
    reader: Reader
    if format in TRANSCRIPTS:
        reader = TranscriptReader(lines, TRANSCRIPTS[format])
    else:
        reader = PlainReader(lines, format)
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
