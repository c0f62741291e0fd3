"""What CSV, TSV and workbooks share: a header, perhaps under a title, and rows of cells."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ruledsl.core.diagnostics import Diagnostic, RuledslError, Span, counted
from ruledsl.corpus.batch import Batch, Faults, Record
from ruledsl.corpus.chunk import Reader, RecordChunk, in_sequence
from ruledsl.corpus.columns import (
    Columns,
    find_columns,
    has_utterances,
    is_column_name,
    missing_column,
    text_columns,
)
from ruledsl.corpus.options import ReadOptions

HEAD_ROWS = 30

Cells = list[Any]


class Header(NamedTuple):
    """`line` is the header's own, or 0 where the columns go by number.

    `spare` names the columns at the right that are empty in the first rows. A later row may
    have a note in one.
    """

    line: int
    cells: Cells
    fields: tuple[str, ...]
    columns: Columns
    spare: tuple[str, ...] = ()


class TableReader(Reader):
    def __init__(
        self, head: list[Cells], lines: Sequence[int], options: ReadOptions, file: str
    ) -> None:
        self._header = header = _find_header(head, lines, options, file)
        self.columns, self.fields = header.columns, header.fields
        self.more_fields = bool(header.spare)
        self.has_dialogue_column = header.columns.dialogue in header.fields

    def chunks(self) -> Iterator[RecordChunk]:
        return in_sequence(self._chunks(), self)

    @abstractmethod
    def _chunks(self) -> Iterator[RecordChunk]: ...


def _names(cells: Cells) -> list[str]:
    return [str(cell).strip() for cell in cells]


def _filled(cells: Cells) -> int:
    return sum(map(bool, _names(cells)))


def _width(cells: Cells) -> int:
    return max((at for at, name in enumerate(_names(cells), 1) if name), default=0)


def header_row(rows: Sequence[Cells], options: ReadOptions) -> int | None:
    """The first row that names the utterances. A title may do so too, but stands alone."""
    found = [at for at, cells in enumerate(rows) if has_utterances(_names(cells), options)]
    under_title = (at for at in found if at <= found[0] + 2 and _filled(rows[at]) > 1)
    at = next(under_title, found[0] if found else None)
    return None if at is None or _is_data(rows, at, options) else at


def _is_data(rows: Sequence[Cells], at: int, options: ReadOptions) -> bool:
    """Whether a row only happens to hold a column's name, as a label メッセージ does."""
    names = _names(rows[at])
    if options.text_column is not None or sum(map(is_column_name, names)) > 1:
        return False
    sizes = [_filled(cells) for cells in rows]
    if sizes[at] == 1:  # in one column, only a gap or the very name tells a title from a row
        return at > 0 and sizes[at - 1] > 0 and "text" not in names
    usual = min((size for size in sizes[at:] if size > 1), default=2)
    if any(size >= usual for size in sizes[:at]):
        return True
    others = [_names(cells) for cells in rows[at + 1 :] if cells != rows[at]]
    columns = [names.index(name) for name in text_columns(names, options) if name != "text"]
    return any(row[column : column + 1] == [names[column]] for row in others for column in columns)


def is_numbered(options: ReadOptions) -> bool:
    return (options.text_column or "").isdecimal()


def _find_header(
    rows: list[Cells], lines: Sequence[int], options: ReadOptions, file: str
) -> Header:
    at = header_row(rows, options)
    if is_numbered(options) and (at is None or _filled(rows[at]) != _count_digits(rows[at])):
        fields = tuple(str(number + 1) for number in range(max(map(len, rows), default=0)))
        return Header(0, [], fields, find_columns(fields, options, Span(file)))
    if at is None:
        raise no_header(rows, options, file)
    # A spreadsheet saves empty columns at the right, and may leave a filled one unnamed.
    unnamed = max(_width(cells[: len(rows[at])]) for cells in rows[at:])
    names = _names(rows[at])
    columns = find_columns(names[:unnamed], options, Span(file, lines[at]))
    fields = distinct_names(names)
    return Header(lines[at], rows[at], fields[:unnamed], columns, fields[unnamed:])


def _count_digits(cells: Cells) -> int:
    return sum(name.isdecimal() for name in _names(cells))


def no_header(rows: list[Cells], options: ReadOptions, file: str) -> RuledslError:
    likeliest = max(rows, key=_filled, default=[])
    error = missing_column("text", filter(None, _names(likeliest)), options, Span(file))
    hint = "name the text column with --text-column; with no header row, give its number"
    message = f"the header row is missing, or has {error.diagnostics[0].message}"
    return RuledslError([error.diagnostics[0]._replace(message=message, hint=hint)])


def distinct_names(names: list[str]) -> tuple[str, ...]:
    fields: dict[str, None] = {}
    taken = set(names)
    for number, name in enumerate(names, 1):
        if not name or name in fields:
            name = f"{name or 'column'}_{number}"
            while name in taken:
                name += "_"
            taken.add(name)
        fields[name] = None
    return tuple(fields)


def to_records(
    table: list[Cells],
    lines: list[int],
    header: Header,
    file: str,
    faults: Faults,
    trimmed: bool = False,
) -> Batch:
    """Blank rows, and the header again where files were joined, are not rows.

    `trimmed` rows may lack their last cells, since editors strip the tabs that end a line.
    """
    fields = header.fields
    if set(map(len, table)) == {len(fields)} and header.cells not in table:
        records = [dict(zip(fields, cells, strict=False)) for cells in table]
        texts = [record.get(header.columns.text) for record in records]
        if all(texts) and not any(map(str.isspace, map(str, texts))):
            return Batch(file, records, lines)
    rows = Batch(file)
    utterance = (header.columns.text, header.columns.features)
    fewest = min(at for at, name in enumerate(fields, 1) if name in utterance)
    for cells, line in zip(table, lines, strict=True):
        width = len(cells) if cells and str(cells[-1]).strip() else _width(cells)
        is_header = cells == header.cells and len(fields) > 1  # one word may be an utterance
        if is_header or (width == 0 and (len(fields) > 1 or cells != [""])):
            continue
        names = fields + header.spare if len(cells) == len(header.cells) else fields
        if width > len(names) or len(cells) < (fewest if trimmed else len(fields)):
            expected = counted(len(fields + header.spare), "cell")
            message = f"the header has {expected}, but this row has {len(cells)}"
            hint = "write empty cells too, and quote a cell that holds a separator or line break"
            faults[len(rows)] = Diagnostic("ragged-row", message, Span(file, line), hint)
            rows.records.append(_first_cells(cells, fields[:fewest]))
        else:
            padding = [""] * (len(fields) - len(cells))
            rows.records.append(
                dict(zip(names[: max(width, len(fields))], cells + padding, strict=False))
            )
        rows.lines.append(line)
    return rows


def _first_cells(cells: Cells, fields: Sequence[str]) -> Record:
    """A ragged row up to its text. Later cells may have moved, and a lone one is stray text."""
    return dict(zip(fields[-1:] if len(cells) == 1 else fields, cells, strict=False))
