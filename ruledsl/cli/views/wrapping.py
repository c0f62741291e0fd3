"""Breaking coloured text into lines. Japanese breaks between characters, not at spaces."""

import re
from collections.abc import Iterator

import click
from rich.cells import cell_len, chop_cells

RESET = "\x1b[0m"
_COLOUR = r"\x1b\[[\d;]*m"
# What must not end a line, then an ASCII word or one character, then what must not start one.
_UNBREAKABLE = re.compile(
    rf"(?:{_COLOUR}|[「『（【])*(?:[!-~]+|.)(?:\x1b\[0m|[、。，．？！」』）】ー…\u0300-\u036f\ufe0f]|\u200d.)*"
)
_WORD = re.compile("[^ ]+| ")
_colours = re.compile(_COLOUR).findall


def width_of(styled: str) -> int:
    return cell_len(click.unstyle(styled))


def wrap(styled: str, width: int, keep_words: bool = False) -> list[str]:
    """Each line closes its own colours, so that a margin can stand before the next."""
    lines: list[str] = []
    line, used, colour = "", 0, ""
    for piece in _pieces(styled, width, keep_words):
        size = width_of(piece)
        if used + size > width and used and piece != " ":
            lines.append(line.rstrip(" ") + RESET * bool(colour))
            line, used = colour, 0
        line, used = line + piece, used + size
        for code in _colours(piece):
            colour = "" if code == RESET else colour + code
    return [*lines, line.rstrip(" ")]


def _pieces(styled: str, width: int, keep_words: bool) -> Iterator[str]:
    for piece in (_WORD if keep_words else _UNBREAKABLE).findall(styled):
        if width_of(piece) <= width:
            yield piece
        elif keep_words:
            yield from _pieces(piece, width, keep_words=False)
        else:
            for index, part in enumerate(re.split(f"({_COLOUR})", piece)):
                yield from [part] if index % 2 else chop_cells(part, width)
