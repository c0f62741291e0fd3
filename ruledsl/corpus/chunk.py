"""A piece of an input that is cheap to cut and to pickle. Any process can then parse it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, groupby
from typing import Any, TypeVar

from ruledsl.core.diagnostics import Diagnostic
from ruledsl.core.fields import field_text
from ruledsl.core.turn import Turn
from ruledsl.corpus.batch import Batch, Faults
from ruledsl.corpus.cells import DITTO_MARKS, as_features, as_name, describe, without_dittos
from ruledsl.corpus.columns import Columns

Value = TypeVar("Value")

CHUNK_ROWS = 4000  # more makes fewer hand-overs to workers, but shares a small input unevenly
# A longer tail more often holds a chunk's last dialogue id, but is parsed for every chunk.
TAIL_CHARACTERS, TAIL_ROWS = 2000, 30


class Chunk(ABC):
    @abstractmethod
    def parse(self, speakers: bool = True) -> Batch:
        """Without `speakers` the turns may lack them, which is faster."""

    def outline(self) -> tuple[list[str], list[str]]:
        """The fields that `Reader.fields` may lack, and the dialogue of each run of rows."""
        return [], _runs(self.parse(speakers=False).dialogues)


class Reader(ABC):
    """One format's view of an input."""

    columns = Columns()
    fields: tuple[str, ...] = ()  # of the header, or of the first rows
    more_fields = False  # whether later rows may have others
    has_dialogue_column = False  # so that a dialogue may come back after another
    position: int | None = None  # bytes read, where the reader counts them itself

    @abstractmethod
    def chunks(self) -> Iterator[Chunk]: ...


@dataclass
class RecordChunk(Chunk):
    """A chunk of a format that has named fields.

    A row that names no dialogue belongs to that of the row above, which for the first row is
    `dialogue_above`. Sheets often name a dialogue only once, and a bad row may have lost the name.
    """

    file: str
    columns: Columns
    dialogue_above: str = field(default="", kw_only=True)
    speaker_above: str | None = field(default=None, kw_only=True)  # for a ditto mark

    @abstractmethod
    def rows(self, faults: Faults) -> Batch:
        """Records and lines as the format gives them. The bad rows are added to `faults`."""

    def tail(self) -> "RecordChunk":
        """Some last rows, which are quicker to parse than all."""
        return self

    def parse(self, speakers: bool = True) -> Batch:
        faults: Faults = {}
        batch = self.rows(faults)
        texts: list[Any] = [record.get(self.columns.text) for record in batch.records]
        batch.turns = turns = texts.copy()
        if not (all(texts) and set(map(type, texts)) <= {str}):
            self._read_rows_without_text(batch, texts, faults)
        batch.dialogues = self._dialogues(batch, faults)
        if speakers and any(names := convert(batch, self.columns.speaker, as_name, faults)):
            names = without_dittos(names, self.speaker_above)
            batch.turns = [
                Turn(turn, name) if isinstance(turn, str) else turn._replace(speaker=name)
                for turn, name in zip(turns, names, strict=True)
            ]
        add_fields(batch, self.columns, faults)
        return batch.checked(texts, faults)

    def outline(self) -> tuple[list[str], list[str]]:
        batch = self.rows({})
        return batch.fields, _runs(self._dialogues(batch, {}))

    def last_dialogue(self) -> str:
        for piece in (self.tail(), self):
            names = convert(piece.rows({}), self.columns.dialogue, _as_id, {})
            if last := next(filter(None, reversed(names)), None):
                return last
        return self.dialogue_above

    def last_speaker(self) -> str | None:
        for piece in (self.tail(), self):
            for name in reversed(convert(piece.rows({}), self.columns.speaker, as_name, {})):
                if name not in DITTO_MARKS:
                    return name
        return self.speaker_above

    def _dialogues(self, batch: Batch, faults: Faults) -> list[str]:
        names: list[Any] = convert(batch, self.columns.dialogue, _as_id, faults)
        if all(names):
            return names
        if not any(names):
            return [self.dialogue_above] * len(names)
        return list(accumulate(names, lambda up, name: name or up, initial=self.dialogue_above))[1:]

    def _read_rows_without_text(self, batch: Batch, texts: list[Any], faults: Faults) -> None:
        for row, text in enumerate(texts):
            if text and isinstance(text, str):
                continue
            texts[row] = batch.turns[row] = ""
            if row in faults:
                continue
            record, place = batch.records[row], batch.place(row)
            try:
                features = as_features(record.get(self.columns.features))
            except ValueError as error:
                faults[row] = Diagnostic("bad-value", f'"{self.columns.features}" {error}', place)
                continue
            if features is not None and text in (None, ""):
                batch.turns[row] = Turn(features=features)
            elif self.columns.text not in record:
                message = f'the row has no "{self.columns.text}" and no "{self.columns.features}"'
                faults[row] = Diagnostic("missing-text", message, place)
            elif text != "":
                message = f'"{self.columns.text}" is {describe(text)}, not a string'
                faults[row] = Diagnostic("bad-value", message, place)


def _as_id(value: object) -> str | None:
    name = as_name(value)
    return None if name in DITTO_MARKS else name


def in_sequence(chunks: Iterable[RecordChunk], reader: Reader) -> Iterator[RecordChunk]:
    """Tells each chunk in which dialogue, and with which speaker, the one before it ended."""
    named = reader.columns.dialogue in reader.fields
    before = None
    for chunk in chunks:
        if named and before:
            chunk.dialogue_above = before.last_dialogue()
        if before and reader.columns.speaker in reader.fields:
            chunk.speaker_above = before.last_speaker()
        yield (before := chunk)


def add_fields(batch: Batch, columns: Columns, faults: Faults) -> None:
    """Gives each turn the cells that the rules read. An empty cell is left out."""
    names = [name for name, _ in columns.fields]
    cells = [convert(batch, column, field_text, faults) for _, column in columns.fields]
    if not any(map(any, cells)):
        return
    rows = list(zip(*cells, strict=True))
    pairs = {
        row: tuple((name, cell) for name, cell in zip(names, row, strict=True) if cell)
        for row in set(rows)
    }
    batch.turns = [
        Turn(turn, fields=pairs[row]) if isinstance(turn, str) else turn._replace(fields=pairs[row])
        for turn, row in zip(batch.turns, rows, strict=True)
    ]


def _runs(dialogues: Sequence[str]) -> list[str]:
    return [name for name, _ in groupby(dialogues)]


def convert(
    batch: Batch, column: str, read: Callable[[object], Value | None], faults: Faults
) -> list[Value | None]:
    """A column's cells through `read`. What that refuses is None, and is added to `faults`."""
    cells = [record.get(column) for record in batch.records]
    # Other types are left out because 1, 1.0 and true are equal as keys.
    if set(map(type, cells)) <= {str, int, type(None)}:
        try:
            return list(map({cell: read(cell) for cell in set(cells)}.__getitem__, cells))
        except ValueError:
            pass  # the loop below finds the rows
    values: list[Value | None] = []
    for row, cell in enumerate(cells):
        try:
            values.append(read(cell))
        except ValueError as error:
            values.append(None)
            faults.setdefault(row, Diagnostic("bad-value", f'"{column}" {error}', batch.place(row)))
    return values
