"""A byte stream as blocks of whole lines of text, each given as soon as it has arrived."""

import codecs
import io
import os
import re
import stat
from collections.abc import Callable, Iterator
from itertools import chain, islice

from ruledsl.core.diagnostics import Diagnostic, Span, fault
from ruledsl.core.files import ISO_2022_ESCAPE, NOT_TEXT, encoding_of

BLOCK_BYTES = 1 << 18
MAX_LINE = 4_000_000
SNIFFED_LINES = 200

# No decoder gives a lone surrogate, so these can mark a line for whoever parses it.
UNDECODABLE = "\udcff"
OVERLONG = "\udcfe"
codecs.register_error("ruledsl-mark", lambda error: (UNDECODABLE, error.end))

_LINE_END = re.compile(r"\r\r?\n|\r")  # Windows makes CR CR LF of a CR LF in text mode


def can_seek(stream: io.BufferedIOBase) -> bool:
    """On Windows a pipe says that it is `seekable`, and then seeks nowhere."""
    try:
        return stat.S_ISREG(os.fstat(stream.fileno()).st_mode)
    except io.UnsupportedOperation:  # it is in memory
        return stream.seekable()


def is_damaged(text: str) -> bool:
    return UNDECODABLE in text or OVERLONG in text


def damage(text: str, place: Span) -> Diagnostic:
    """What is wrong with a line that `is_damaged`."""
    if OVERLONG in text:
        return Diagnostic("line-too-long", f"the line has over {MAX_LINE:,} characters", place)
    message = "the line has bytes that are not text in the encoding of the rest"
    return Diagnostic("encoding", message, place, "mend it, or name the encoding with --encoding")


class Lines:
    """Every block ends in a line feed. A stream that can seek may be iterated many times.

    Without an `encoding`, `choose` is given some lines and names theirs.
    """

    def __init__(
        self,
        stream: io.BufferedIOBase,
        name: str,
        encoding: str | None,
        choose: Callable[[bytes], str | None] = encoding_of,
    ) -> None:
        self.name = name
        self.position = 0
        self._stream = stream
        self._encoding = encoding
        self._choose = choose
        self._start = stream.tell() if can_seek(stream) else None
        self._pieces = self._decode()
        self._seen: list[str] | None = []
        self._unread = self._blocks(map(self._remember, self._pieces))
        self.head = ""
        while not self.head.strip() and len(self.head) < MAX_LINE and self.extend_head():
            pass
        if self._start is not None:
            self.extend_head()  # a last line with no line feed comes as a block of its own

    def extend_head(self) -> bool:
        """Look one block further ahead. False at the end of the input."""
        block = next(self._unread, "")
        self.head += block
        return bool(block)

    def first_lines(self) -> list[str]:
        """Those that are not blank, for telling the format."""
        return list(islice(filter(str.strip, self.head.split("\n")), SNIFFED_LINES))

    @property
    def opening(self) -> str:
        """How the text starts, even if its first line is too long to be in `head`."""
        return "".join(self._seen or ()).removeprefix("\ufeff").lstrip()

    def whole(self) -> str:
        """All the text, with no limit on a line's length. It takes the place of iterating."""
        pieces = chain(self._seen or (), self._pieces)
        self._seen = None
        return _tidy("".join(_with_line_feeds(pieces))).removesuffix("\x1a")

    def _remember(self, piece: str) -> str:
        if self._seen is not None:
            self._seen.append(piece)
        return piece

    def __iter__(self) -> Iterator[str]:
        self._seen = None
        if self._start is None:
            return chain(filter(None, [self.head]), self._unread)
        self._stream.seek(self._start)
        self.position = 0
        return self._blocks(self._decode())

    def _blocks(self, pieces: Iterator[str]) -> Iterator[str]:
        partial = ""
        skipping = False
        for text in _with_line_feeds(pieces):
            if skipping:
                _, found, text = text.partition("\n")
                skipping = not found
            end = text.rfind("\n") + 1
            if len(partial) + (text.find("\n") if end else len(text)) > MAX_LINE:
                partial, skipping = OVERLONG, not end
                text = text[text.find("\n") :] if end else "\n"
                end = text.rfind("\n") + 1
            if end:
                yield _tidy(partial + text[:end])
                partial = ""
            partial += text[end:]
        if partial := partial.removesuffix("\x1a"):  # DOS's end-of-file mark
            yield _tidy(partial + "\n")

    def _decode(self) -> Iterator[str]:
        decoder = None
        while data := self._stream.read1(BLOCK_BYTES):
            if self._encoding is None:
                data = self._choose_encoding(data)
            self.position += len(data)
            if self._encoding is None:
                yield data.decode()
                continue
            decoder = decoder or codecs.getincrementaldecoder(self._encoding)("ruledsl-mark")
            try:
                text = decoder.decode(data)
            except UnicodeError as error:
                raise fault("encoding", str(error), Span(self.name), "check --encoding") from None
            yield text
        if decoder:
            yield decoder.decode(b"", final=True)

    def _choose_encoding(self, data: bytes) -> bytes:
        """The choice waits for the first block that is not plain ASCII, and completes its line."""
        if self.position == 0 and data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            self._encoding = "utf_16"  # its bytes cannot be cut at a line feed
        elif _shows_encoding(data):
            if not data.endswith((b"\n", b"\r")):
                data += self._stream.readline(MAX_LINE)
            sample = b"".join(line for line in data.splitlines(True) if _shows_encoding(line))
            self._encoding = self._choose(sample)
            if self._encoding is None:
                hint = "if only some lines are damaged, --encoding reads the rest and names them"
                raise fault("encoding", NOT_TEXT, Span(self.name), hint)
        return data


def _shows_encoding(data: bytes) -> bool:
    return not data.isascii() or ISO_2022_ESCAPE in data


def _with_line_feeds(pieces: Iterator[str]) -> Iterator[str]:
    """Every kind of line end becomes a line feed, also where one file has several kinds."""
    held = ""
    for piece in pieces:
        text = held + piece
        held = "\r\r" if text.endswith("\r\r") else "\r" if text.endswith("\r") else ""
        yield _LINE_END.sub("\n", text.removesuffix(held)) if "\r" in text else text
    yield "\n" * len(held)


def _tidy(block: str) -> str:
    if "\ufeff" in block:  # files joined with `cat` have a byte order mark each
        block = block.removeprefix("\ufeff").replace("\n\ufeff", "\n")
    return block
