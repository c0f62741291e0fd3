"""CSV and TSV."""

import csv
import io
import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING

from ruledsl.core.diagnostics import Diagnostic, RuledslError, Span
from ruledsl.corpus.batch import Batch, Faults
from ruledsl.corpus.chunk import TAIL_CHARACTERS, RecordChunk
from ruledsl.corpus.lines import MAX_LINE, Lines, damage, is_damaged
from ruledsl.corpus.notices import warn
from ruledsl.corpus.options import ReadOptions
from ruledsl.corpus.table import (
    HEAD_ROWS,
    Cells,
    Header,
    TableReader,
    header_row,
    is_numbered,
    to_records,
)

if TYPE_CHECKING:
    from _csv import Reader

SEPARATORS = ",\t;|"
# A quote that fails to close may cost a scan of the whole chunk. Text that has more of them
# than this is not using quotes to span lines, and the rest is read a line at a time.
MAX_STRAY_QUOTES = 20

_QUOTED = r'"[^"]*(?:""[^"]*)*"'
_COMMA_IN_PROSE = re.compile(r"[,;] |\d,\d{3}(?!\d)")
_DIGIT = re.compile(r"\d")


class Dialect:
    """Splits text into rows, and finds where rows end without splitting them."""

    def __init__(self, separator: str, spaced: bool = False) -> None:
        self.separator = separator
        self.spaced = spaced  # `a, "b"`: the space after a separator is not in the cell
        space, end = " *" if spaced else "", re.escape(separator)
        cell = rf'{space}(?>{_QUOTED}|(?!{space}")[^{end}\n]*)'
        self._quoting_rows = re.compile(rf'(?:(?=[^"\n]*")(?>(?:{cell}{end})*){cell}\n)+')
        self._open_row = re.compile(rf'(?>(?:{cell}{end})*){space}"[^"]*(?:""[^"]*)*\Z')

    def end_of_rows(self, text: str) -> int:
        """Where a last row starts that is still inside a quoted cell, or else the text's end."""
        start = strays = 0
        while strays < MAX_STRAY_QUOTES and (quote := text.find('"', start)) >= 0:
            start = text.rfind("\n", 0, quote) + 1
            if rows := self._quoting_rows.match(text, start):
                start = rows.end()
            elif len(text) - start < MAX_LINE and self._open_row.match(text, start):
                return start
            else:
                start = text.index("\n", quote) + 1
                strays += 1
        return len(text)

    def split(
        self, text: str, first_line: int, width: int = 0
    ) -> tuple[list[Cells], list[int], list[int]]:
        """The rows, their lines, and the lines whose quote is never closed.

        `width` is the number of cells in the header, where that is known.
        """
        lines = io.StringIO(text, newline="\n").readlines()
        try:
            table = list(self._reader(iter(lines)))
            if len(table) == len(lines):
                return table, list(range(first_line, first_line + len(lines))), []
        except csv.Error:
            pass  # the loop below finds the line
        table, numbers, unclosed = [], [], []
        done = strays = 0
        while done < len(lines):
            stop = len(lines) if strays < MAX_STRAY_QUOTES else done + 1
            start, reader = done, self._reader(lines[at] for at in range(done, stop))
            try:
                for cells in reader:
                    if self._are_rows(lines[done : start + reader.line_num], cells, width):
                        raise csv.Error
                    table.append(cells)
                    numbers.append(first_line + done)
                    done = start + reader.line_num
            except csv.Error:
                strays += reader.line_num > done - start + 1
                if (literal := self._split_literally(lines[done])) is None:
                    unclosed.append(first_line + done)
                table.append(literal or lines[done].removesuffix("\n").split(self.separator))
                numbers.append(first_line + done)
                done += 1
        return table, numbers, unclosed

    def _are_rows(self, lines: list[str], joined: Cells, width: int) -> bool:
        """Whether the lines of one quoted cell are whole rows, joined by two unrelated quotes."""
        if len(lines) < 2 or width < 2:
            return False
        rows = [line.split(self.separator) for line in lines if line.strip()]
        has_ids = '"' not in rows[0][0] and bool(_DIGIT.search(rows[0][0]))
        if has_ids and not all(_DIGIT.search(cells[0]) for cells in rows):
            return False
        if self.separator == "\t":  # its rows may lack their last cells, and prose has no tabs
            return max(map(len, rows)) <= width and any("\t" in cell for cell in joined)
        # Among rows with ids, a ragged one is reported by itself.
        whole = [rows[0], rows[-1]] if has_ids else rows
        if any(len(cells) != width for cells in whole):
            return False
        is_prose = all(map(_COMMA_IN_PROSE.search, lines[1:]))
        return (has_ids or len(rows) > 2 or width > 2) and not is_prose

    def _reader(self, lines: Iterator[str]) -> "Reader":
        csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
        return csv.reader(
            lines, delimiter=self.separator, skipinitialspace=self.spaced, strict=True
        )

    def _split_literally(self, line: str) -> Cells | None:
        """`"はい"と言った` was typed by hand or saved with no quoting, as TSV often is."""
        end = re.escape(self.separator)
        cell = rf"({_QUOTED}) *{end}|([^{end}]*){end}"
        found = re.findall(cell, line.removesuffix("\n") + self.separator)
        if self.separator != "\t" and any(
            bare.startswith('"') and bare.count('"') % 2 for _, bare in found
        ):
            return None
        return [quoted[1:-1].replace('""', '"') if quoted else bare for quoted, bare in found]


def _head(text: str, dialect: Dialect) -> tuple[list[Cells], list[int]]:
    start = "".join(islice(io.StringIO(text, newline="\n"), HEAD_ROWS * 10))
    table, lines, _ = dialect.split(start, 1)
    return table[:HEAD_ROWS], lines[:HEAD_ROWS]


def find_dialect(text: str, options: ReadOptions, usual: str = ",") -> Dialect | None:
    """The one in which some row names the utterances, and has the most cells."""
    best, most = None, 0
    for separator in dict.fromkeys(usual + SEPARATORS):
        if separator != usual and separator not in text:
            continue
        table, lines = _head(text, Dialect(separator, spaced=True))
        if (at := header_row(table, options)) is not None and len(table[at]) > most:
            header = text.split("\n", lines[at])[lines[at] - 1]
            spaced = header.count(f"{separator} ") == header.count(separator) > 0
            best, most = Dialect(separator, spaced), len(table[at])
    return best


def table_format(text: str, options: ReadOptions) -> str | None:
    """`csv` or `tsv` for text that has a header of several cells and rows that fit it."""
    dialect = find_dialect(text, options)
    table = list(filter(any, _head(text, dialect)[0])) if dialect else []
    if dialect is None or (at := header_row(table, options)) is None or len(table[at]) < 2:
        return None
    rows = table[at + 1 :]
    if at == 0:
        fits = sum(len(row) > 1 for row in rows) * 2 >= len(rows)
    else:  # what stands above would be lost if this were only a line of prose
        fits = sum(len(row) == len(table[at]) for row in rows) > max(len(rows) * 0.8, at - 3)
    return ("tsv" if dialect.separator == "\t" else "csv") if fits else None


@dataclass
class DelimitedChunk(RecordChunk):
    text: str
    first_line: int
    dialect: Dialect
    header: Header

    def rows(self, faults: Faults) -> Batch:
        header = self.header
        table, lines, unclosed = self.dialect.split(self.text, self.first_line, len(header.cells))
        if self.first_line <= header.line:
            start = bisect_right(lines, header.line)
            table, lines = table[start:], lines[start:]
        rows = to_records(table, lines, header, self.file, faults, self.dialect.separator == "\t")
        message = 'a quote (") opens a cell, and is not closed in its row'
        hint = "to keep it, put the cell in quotes and write this one twice"
        bad = {
            at: Diagnostic("unclosed-quote", message, Span(self.file, at), hint) for at in unclosed
        }
        if is_damaged(self.text):
            for line, text in zip(lines, map("".join, table), strict=True):
                if is_damaged(text):
                    bad[line] = damage(text, Span(self.file, line))
        if bad:
            faults.update((row, bad[line]) for row, line in enumerate(rows.lines) if line in bad)
        return rows

    def tail(self) -> "DelimitedChunk":
        start = self.text.rfind("\n", 0, -TAIL_CHARACTERS) + 1
        if self.text.count('"', start) % 2:  # it would start inside a cell
            return self
        line = self.first_line + self.text.count("\n", 0, start)
        return replace(self, text=self.text[start:], first_line=line)


class DelimitedReader(TableReader):
    def __init__(self, lines: Lines, options: ReadOptions, usual: str) -> None:
        self._lines = lines
        self._has_warned = False
        dialect = None
        while not is_numbered(options):
            dialect = find_dialect(lines.head, options, usual)
            if dialect or lines.head.count("\n") >= HEAD_ROWS or not lines.extend_head():
                break
        self._dialect = dialect or Dialect(max(usual + SEPARATORS, key=lines.head.count))
        super().__init__(*_head(lines.head, self._dialect), options, lines.name)
        if is_damaged(names := "".join(self.fields)):
            raise RuledslError([damage(names, Span(lines.name, self._header.line))])

    def _chunks(self) -> Iterator[DelimitedChunk]:
        line = 1
        for text in self._whole_rows():
            name = self._lines.name
            if len(self._header.cells) == 1 and '"' in text and not self._has_warned:
                self._warn_of_joined_lines(text, line)
            yield DelimitedChunk(name, self.columns, text, line, self._dialect, self._header)
            line += text.count("\n")

    def _warn_of_joined_lines(self, text: str, first_line: int) -> None:
        """In one column, nothing tells a cell of several lines from rows between stray quotes."""
        table, lines, _ = self._dialect.split(text, first_line)
        for cells, line in zip(table, lines, strict=True):
            if breaks := "".join(cells).count("\n"):
                message = f"lines {line} to {line + breaks} are in quotes, and are read as one row"
                hint = "if each line is a row, remove the header and give --input-format text"
                warn("joined-lines", message, Span(self._lines.name, line), hint)
                self._has_warned = True
                return

    def _whole_rows(self) -> Iterator[str]:
        rest = ""
        for block in self._lines:
            text = rest + block
            if end := self._dialect.end_of_rows(text):
                yield text[:end]
            rest = text[end:]
        if rest:
            yield rest
