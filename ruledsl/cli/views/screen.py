"""Styled, aligned and wrapped text as plain strings, cheap enough for a million rows."""

from __future__ import annotations

import shutil
import sys
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

import click
from rich.cells import cell_len

from ruledsl.cli.terminal import has_colour, safe

if TYPE_CHECKING:
    from rich.console import Console

STYLES = {
    "label": click.style("{}", fg="green", bold=True),
    "rule": click.style("{}", fg="cyan"),
    "match": click.style("{}", fg="yellow", bold=True, underline=True),
    "name": click.style("{}", fg="yellow"),
    "heading": click.style("{}", bold=True),
    "quiet": click.style("{}", dim=True),
}
LEAST_ROOM = 24  # cells; with fewer left on the line, text moves to a line of its own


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
        return (STYLES[style].format(text) if self.colour and style else text) + padding

    def hang(self, lead: str, body: str, margin: str = "") -> str:
        """`lead`, then `body` wrapped beside it. Each further line starts with `margin`."""
        if self.width is None or _width(lead + body) <= self.width:
            return lead + body
        lines = []
        if self.width - _width(lead) < LEAST_ROOM:
            lines.append(lead.rstrip())
            lead = margin + "  "
        indent = margin + " " * (_width(lead) - _width(margin))
        first, *rest = _wrap(body, max(self.width - _width(lead), 2))
        return "\n".join([*lines, lead + first, *(indent + line for line in rest)])

    def indent(self, lines: list[str]) -> list[str]:
        """Plain lines, made safe and set in. Each wraps under its own first word."""
        shown = [safe(line) for line in lines]
        return [
            self.hang(" " * (2 + len(line) - len(line.lstrip())), line.lstrip()) for line in shown
        ]

    def encode(self, lines: list[str]) -> bytes:
        return "\n".join([*lines, ""]).encode(self.encoding, "backslashreplace")


def _width(styled: str) -> int:
    return cell_len(click.unstyle(styled))


@cache
def _console() -> Console:
    from rich.console import Console

    return Console(color_system="standard", force_terminal=True, no_color=False, width=10_000)


def _wrap(styled: str, width: int) -> list[str]:
    from rich.text import Text

    lines = Text.from_ansi(styled).wrap(_console(), width)
    return [
        "".join(
            piece.style.render(piece.text) if piece.style else piece.text
            for piece in line.render(_console())
        ).rstrip(" ")
        for line in lines
    ]
