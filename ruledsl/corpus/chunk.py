"""A piece of an input that is cheap to cut and to pickle. Any process can then parse it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, TypeVar

from ruledsl.core.diagnostics import Diagnostic, Span
from ruledsl.core.turn import Turn
from ruledsl.corpus.batch import Batch
from ruledsl.corpus.cells import as_features, as_name, describe
from ruledsl.corpus.columns import Columns

Value = TypeVar("Value")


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

    @abstractmethod
    def chunks(self) -> Iterator[Chunk]: ...


@dataclass
class RecordChunk(Chunk):
    """A chunk of a format that has named fields."""

    file: str
    columns: Columns

    @abstractmethod
    def rows(self) -> Batch:
        """Records, lines and problems as the format gives them, with no turns or dialogues yet."""

    def parse(self, speakers: bool = True) -> Batch:
        batch = self.rows()
        faults: dict[int, Diagnostic] = {}
        texts: list[Any] = [record.get(self.columns.text) for record in batch.records]
        batch.turns = turns = texts.copy()
        if not (all(texts) and set(map(type, texts)) <= {str}):
            self._read_rows_without_text(batch, texts, faults)
        batch.dialogues = [
            name or "" for name in convert(batch, self.columns.dialogue, as_name, faults)
        ]
        if speakers and any(names := convert(batch, self.columns.speaker, as_name, faults)):
            batch.turns = [
                Turn(turn, name) if isinstance(turn, str) else turn._replace(speaker=name)
                for turn, name in zip(turns, names, strict=True)
            ]
        return batch.without_unreadable(texts, faults)

    def outline(self) -> tuple[list[str], list[str]]:
        batch = self.rows()
        names = convert(batch, self.columns.dialogue, as_name, {})
        shapes = dict.fromkeys(map(tuple, batch.records))
        return list(dict.fromkeys(name for shape in shapes for name in shape)), _runs(names)

    def _read_rows_without_text(
        self, batch: Batch, texts: list[Any], faults: dict[int, Diagnostic]
    ) -> None:
        for row, text in enumerate(texts):
            if text and isinstance(text, str):
                continue
            texts[row] = batch.turns[row] = ""
            record, place = batch.records[row], Span(self.file, batch.lines[row])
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


def _runs(dialogues: Sequence[str | None]) -> list[str]:
    return [name or "" for name, _ in groupby(dialogues)]


def convert(
    batch: Batch, column: str, read: Callable[[object], Value | None], faults: dict[int, Diagnostic]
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
            place = Span(batch.file, batch.lines[row])
            faults.setdefault(row, Diagnostic("bad-value", f'"{column}" {error}', place))
    return values
