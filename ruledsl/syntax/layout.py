"""Lays bracketed forms out in lines. It knows widths and comments, but nothing of the language."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from rich.cells import cell_len

WIDTH = 100
_MAX_INDENT = 60


@dataclass(slots=True)
class CommentedWord:
    """A word with comments. A word with none is a plain `str`."""

    text: str
    above: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Form:
    """`(part…)`. When it takes several lines, later ones start `indent` columns past its bracket.

    Parts fill each line, but those from `stacked` on take a line each. The parts in `tight`
    follow their neighbour with no space, as the paper's patterns do.
    """

    parts: list[Part]
    indent: int = 1
    stacked: int | None = None
    tight: range = range(0)
    heading: int = 0  # this many parts have the first line to themselves
    tall: bool = False  # never on one line
    hangs: bool = False  # the second part stays beside the first, however long
    brackets: tuple[str, str] = ("(", ")")


Part = str | CommentedWord | Form


def one_line(part: Part) -> str:
    """Without comments."""
    if not isinstance(part, Form):
        return part if isinstance(part, str) else part.text
    texts = [each if type(each) is str else one_line(each) for each in part.parts]
    if part.tight:
        joined = slice(part.tight.start - 1, part.tight.stop)
        texts[joined] = ["".join(texts[joined])]
    return " ".join(texts).join(part.brackets)


def words_of(form: Form) -> Iterator[tuple[Form, int]]:
    """Where each word is, in order."""
    for index, part in enumerate(form.parts):
        if isinstance(part, Form):
            yield from words_of(part)
        else:
            yield form, index


def comment_lines(comments: Iterable[str]) -> list[str]:
    return [f";{line}".rstrip() for text in comments for line in re.split("\r\n?|\n", text)]


def lay_out(form: Form, commented: bool) -> list[str]:
    writer = _LineWriter(commented)
    writer.above(form, 0)
    writer.write(form, 0)
    writer.new_line(0)
    return writer.lines


def _width(text: str) -> int:
    return len(text) if text.isascii() else cell_len(text)


def _starts_line(form: Form, index: int, follows_tall: bool) -> bool:
    if form.stacked is None:
        return follows_tall or index == form.heading
    return index >= form.stacked or (follows_tall and isinstance(form.parts[index], Form))


def _edge(part: Part, end: int) -> CommentedWord | None:
    while isinstance(part, Form) and part.parts:
        part = part.parts[end]
    return part if isinstance(part, CommentedWord) else None


class _LineWriter:
    def __init__(self, commented: bool) -> None:
        self.lines: list[str] = []
        self._commented = commented
        self._line = ""
        self._column = 0
        self._remarks: list[str] = []  # held until the brackets after their word are closed

    def write(self, part: Part, closers: int) -> None:
        """`closers` is how many brackets will follow on the same line."""
        if not isinstance(part, Form) or self._fits(part, self._column + closers):
            self._add(one_line(part))
            if self._commented and (word := _edge(part, -1)):
                self._remarks += comment_lines(word.after)
            return
        margin = min(self._column + part.indent, _MAX_INDENT)
        self._add(part.brackets[0])
        tall = False
        for index, each in enumerate(part.parts):
            following = closers + len(part.brackets[1]) if index == len(part.parts) - 1 else 0
            if index:
                space = "" if index in part.tight else " "
                start = self._column + len(space)
                fits = start <= margin or part.hangs or self._fits(each, start + following)
                if not fits or _starts_line(part, index, tall) or self._comments_before(each):
                    self.new_line(margin)
                    self.above(each, margin)
                else:
                    self._add(space)
            height = len(self.lines)
            self.write(each, following)
            tall = len(self.lines) > height
        self._add(part.brackets[1])

    def above(self, part: Part, margin: int) -> None:
        if self._commented and (word := _edge(part, 0)):
            self.lines += [" " * margin + line for line in comment_lines(word.above)]
            word.above = []

    def new_line(self, margin: int) -> None:
        first, *others = self._remarks or [""]
        self.lines.append(f"{self._line} {first}" if first else self._line)
        self.lines += [" " * margin + line for line in others]
        self._line, self._column, self._remarks = " " * margin, margin, []

    def _add(self, text: str) -> None:
        self._line += text
        self._column += _width(text)

    def _comments_before(self, part: Part) -> bool:
        word = _edge(part, 0) if self._commented else None
        return bool(self._remarks or (word and word.above))

    def _fits(self, part: Part, used: int) -> bool:
        if isinstance(part, Form) and (part.tall or (self._commented and _interrupted(part))):
            return False
        text, room = one_line(part), WIDTH - used
        return len(text) * 2 <= room or (len(text) <= room and _width(text) <= room)


def _interrupted(form: Form) -> bool:
    """Whether a comment stands between two of its words."""
    first, last = _edge(form, 0), _edge(form, -1)
    for owner, index in words_of(form):
        word = owner.parts[index]
        if isinstance(word, CommentedWord) and (
            (word.above and word is not first) or (word.after and word is not last)
        ):
            return True
    return False
