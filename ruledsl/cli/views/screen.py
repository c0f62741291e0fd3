"""Styled, aligned and wrapped text as plain strings, cheap enough for a million rows."""

from __future__ import annotations

import shutil
import sys
from typing import NamedTuple

import click
from rich.cells import cell_len

from ruledsl.cli.terminal import has_colour, safe
from ruledsl.cli.views.wrapping import width_of, wrap

STYLES = {
    "label": click.style("{}", fg="green", bold=True),
    "rule": click.style("{}", fg="cyan"),
    "match": click.style("{}", fg="yellow", bold=True, underline=True),
    "name": click.style("{}", fg="yellow"),
    "heading": click.style("{}", bold=True),
    "quiet": click.style("{}", dim=True),
}
LEAST_ROOM = 20  # cells; with fewer left on the line, text moves to a line of its own


class Screen(NamedTuple):
    """Where output goes. Every text given to it must have been made `safe`."""

    colour: bool = False
    width: int | None = None  # None for a file or a pipe, where nothing is wrapped
    encoding: str = "utf-8"

    @classmethod
    def of_stdout(cls) -> Screen:
        if not sys.stdout.isatty():
            return cls()
        return cls(has_colour(sys.stdout), shutil.get_terminal_size().columns, sys.stdout.encoding)

    def paint(self, text: str, style: str, width: int = 0) -> str:
        """The text in a style, padded to `width` cells."""
        padding = " " * (width - cell_len(text)) if width else ""
        return (STYLES[style].format(text) if self.colour and style and text else text) + padding

    def hang(self, lead: str, body: str, margin: str = "", keep_words: bool = False) -> str:
        """`lead`, then `body` wrapped beside it. Each further line starts with `margin`."""
        if self.width is None or width_of(lead + body) <= self.width:
            return lead + body
        lines = []
        if self.width - width_of(lead) < LEAST_ROOM and width_of(lead) > width_of(margin) + 4:
            lines = wrap(lead, self.width, keep_words=True)
            lead = margin + "    "
        indent = margin + " " * (width_of(lead) - width_of(margin))
        first, *rest = wrap(body, max(self.width - width_of(lead), 2), keep_words)
        return "\n".join([*lines, lead + first, *(indent + line for line in rest)])

    def indent(self, lines: list[str], margin: str = "  ") -> list[str]:
        """Plain lines, made safe and set in. Each wraps under its own first word."""
        split = map(split_indentation, lines)
        return [self.hang(margin + spaces, text, keep_words=True) for spaces, text in split]

    def encode(self, lines: list[str]) -> bytes:
        return "\n".join([*lines, ""]).encode(self.encoding, "backslashreplace")


def split_indentation(line: str) -> tuple[str, str]:
    """The line's leading spaces, and the rest made safe."""
    text = line.lstrip(" ")
    return line[: len(line) - len(text)], safe(text)
