"""Records as a table with aligned columns, for a terminal or a file."""

from collections.abc import Mapping, Sequence
from typing import Any

from rich.cells import cell_len, set_cell_size

from ruledsl.cli.terminal import safe
from ruledsl.cli.views.columns import GAP
from ruledsl.cli.views.screen import Screen
from ruledsl.corpus.batch import Batch
from ruledsl.corpus.reader import Survey
from ruledsl.corpus.writers import CsvWriter, JsonlWriter

WIDEST = 48  # cells; a longer value pushes its own row aside
LONGEST_EXAMPLE = 100
UNDEFINED = "-"
STYLES = {"system": "heading", "label": "label", "gold": "label", "name": "label", "rule": "rule"}


class Share(float):
    """Is shown as a percentage."""

    def __str__(self) -> str:
        return f"{self + 1e-12:.1%}"  # a tie rounds up, as in Excel and on the page


def for_programs(records: list[dict[str, Any]], fields: Sequence[str], format: str) -> bytes:
    """JSONL or CSV. `fields` is the header of a table that has no rows."""
    columns = Survey(tuple(records[0] if records else fields))
    writer = JsonlWriter(()) if format == "jsonl" else CsvWriter((), columns)
    return writer.header() + writer.format(Batch("", records), ())


def grid(
    records: Sequence[Mapping[str, Any]], titles: Mapping[str, str], screen: Screen
) -> list[str]:
    """The fields named in `titles`. A record's list of `examples` goes under its row."""
    columns = [
        _column(title, [record[field] for record in records], STYLES.get(field, ""), screen)
        for field, title in titles.items()
    ]
    heading, *rows = ((GAP + GAP.join(cells)).rstrip() for cells in zip(*columns, strict=True))
    lines = [heading]
    room = min(screen.width or LONGEST_EXAMPLE, LONGEST_EXAMPLE)
    for record, row in zip(records, rows, strict=True):
        lines.append(row)
        if isinstance(examples := record.get("examples"), list):
            lines += [
                screen.paint(_cut(f"{GAP * 4}「{safe(e)}」", room), "quiet") for e in examples
            ]
    return lines


def _column(title: str, values: list[Any], style: str, screen: Screen) -> list[str]:
    cells = list(map(_cell, values))
    width = min(max(map(cell_len, [title, *cells])), WIDEST)
    if not any(isinstance(value, str) for value in values):
        return [
            " " * (width - cell_len(title)) + screen.paint(title, "quiet"),
            *(cell.rjust(width) for cell in cells),
        ]
    return [screen.paint(title, "quiet", width), *(screen.paint(c, style, width) for c in cells)]


def _cell(value: object) -> str:
    if isinstance(value, Share):
        return str(value)
    if isinstance(value, float):
        return f"{value:.3f}"
    if isinstance(value, int):
        return f"{value:,}"
    return UNDEFINED if value is None else safe(str(value))


def _cut(line: str, width: int) -> str:
    return line if cell_len(line) <= width else set_cell_size(line, width - 1).rstrip() + "…"
