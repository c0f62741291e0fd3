"""Several files as one input. No dialogue goes on from one file into the next."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path

from ruledsl.core.diagnostics import RuledslError, Span, counted, fault
from ruledsl.corpus.batch import Batch
from ruledsl.corpus.chunk import Chunk, Reader
from ruledsl.corpus.columns import Columns
from ruledsl.corpus.notices import warn

FILE = "file"
SHOWN_FILES = 5
# What systems, editors and people leave in a folder beside its data.
_CLUTTER = re.compile(
    r"[.].*|~\$.*|.*~|__MACOSX|Thumbs\.db|desktop\.ini|(README|LICENSE)(\..*)?|_SUCCESS", re.I
)

Opener = Callable[[Path], AbstractContextManager[Reader]]


@dataclass
class FileChunk(Chunk):
    """Adds the file's name to each row and to each dialogue's name."""

    chunk: Chunk
    name: str
    file_column: str
    dialogue_column: str | None  # to be filled in, where the file has none of its own
    renamed: dict[str, str]

    def parse(self, speakers: bool = True) -> Batch:
        batch = self.chunk.parse(speakers)
        names = {name: self._dialogue(name) for name in set(batch.dialogues)}
        dialogues = list(map(names.__getitem__, batch.dialogues))
        records = batch.records
        if self.renamed:
            records = [
                dict(zip(self._fields(list(row)), row.values(), strict=True)) for row in records
            ]
        records = [{self.file_column: self.name, **record} for record in records]
        if self.dialogue_column:
            for record, dialogue in zip(records, dialogues, strict=True):
                record[self.dialogue_column] = dialogue
        return replace(batch, records=records, dialogues=dialogues)

    def outline(self) -> tuple[list[str], list[str]]:
        fields, dialogues = self.chunk.outline()
        return self._fields(fields), list(map(self._dialogue, dialogues))

    def _fields(self, names: list[str]) -> list[str]:
        return list(map(self.renamed.get, names, names))

    def _dialogue(self, name: str) -> str:
        is_first = name == "" or (name == "1" and self.dialogue_column is not None)
        return self.name if is_first else f"{self.name}#{name}"


@dataclass
class _File:
    path: Path
    fields: tuple[str, ...]
    roles: dict[str, str]  # those that it has a column for


class FilesReader(Reader):
    """Each file is opened once beforehand, so that a fault in any stops the work at its start."""

    def __init__(self, paths: Sequence[Path], open_file: Opener) -> None:
        self._open = open_file
        self._files: list[_File] = []
        for given in paths:
            if given.is_dir():
                self._add_folder(given)
            else:
                self._add(given)
        self._files = list({file.path.resolve(): file for file in self._files}.values())
        roles = {role: name for file in reversed(self._files) for role, name in file.roles.items()}
        self.columns = Columns(**roles, fields=())
        own = dict.fromkeys(
            self._renamed(file).get(name, name) for file in self._files for name in file.fields
        )
        self._file_column = f"source_{FILE}" if FILE in own else FILE
        self.fields = tuple(dict.fromkeys([self._file_column, *own, self.columns.dialogue]))
        self.size = sum(file.path.stat().st_size for file in self._files)
        self.position = 0

    def chunks(self) -> Iterator[FileChunk]:
        self.position = done = 0
        for file in self._files:
            name = os.fsencode(file.path).decode(errors="backslashreplace")
            dialogue = None if "dialogue" in file.roles else self.columns.dialogue
            with self._open(file.path) as reader:
                for chunk in reader.chunks():
                    yield FileChunk(chunk, name, self._file_column, dialogue, self._renamed(file))
            self.position = done = done + file.path.stat().st_size

    def _renamed(self, file: _File) -> dict[str, str]:
        """One file's 発話 is another's `text`. All take the name that the first has."""
        common = self.columns.roles()
        return {
            name: common[role]
            for role, name in file.roles.items()
            if common[role] not in file.fields
        }

    def _add(self, path: Path) -> None:
        if str(path) == "-" or (path.exists() and not path.is_file()):
            message = "a pipe can be read only by itself, not among several inputs"
            raise fault("unreadable-file", message, Span(str(path)))
        with self._open(path) as reader:
            roles = {
                role: name for role, name in reader.columns.roles().items() if name in reader.fields
            }
            if not reader.has_dialogue_column:  # its dialogues are only numbered
                roles.pop("dialogue", None)
            self._files.append(_File(path, reader.fields, roles))
            self.more_fields |= reader.more_fields
            self.has_dialogue_column |= reader.has_dialogue_column

    def _add_folder(self, folder: Path) -> None:
        before, skipped = len(self._files), []
        for path in _files_in(folder):
            try:
                self._add(path)
            except RuledslError as error:
                if (problem := error.diagnostics[0]).code == "ambiguous-sheet":
                    hint = f"if it is a report, move it out of {folder}; or {problem.hint}"
                    raise RuledslError([problem._replace(hint=hint)]) from None
                if problem.code != "unsupported-format":
                    raise
                skipped.append(path)
        if skipped:
            message = f"left out {counted(len(skipped), 'file')} in a format that is not read"
            warn("skipped-files", f"{message}: {_shown(skipped)}", Span(str(folder)))
        read = [file.path for file in self._files[before:]]
        if not read:
            raise fault("no-data", "the folder has no file that can be read", Span(str(folder)))
        _warn_of_twins(read, folder)


def _files_in(folder: Path) -> Iterator[Path]:
    """At any depth, in the order of their names, with call2 before call10."""
    try:
        entries = sorted(folder.iterdir(), key=_natural_order)
    except OSError as error:
        raise fault("unreadable-file", str(error.strerror), Span(str(folder))) from None
    for path in entries:
        if _CLUTTER.fullmatch(path.name):
            continue
        if not path.is_dir():
            yield path
        elif not folder.resolve().is_relative_to(path.resolve()):  # a link may lead back up
            yield from _files_in(path)


def _natural_order(path: Path) -> tuple[list[str], str]:
    return [
        part.zfill(30) if part.isdecimal() else part for part in re.split(r"(\d+)", path.name)
    ], path.name


def _warn_of_twins(paths: list[Path], folder: Path) -> None:
    """Whisper saves each recording in five formats, which would count it five times."""
    stems: dict[Path, Path] = {}
    for path in paths:
        twin = stems.setdefault(path.with_suffix(""), path)
        if twin != path and not path.suffix[1:].isdecimal():
            message = f"{twin.name} and {path.name} are both read, and may be the same dialogue"
            hint = f"to read one format, give {folder / '*'}{twin.suffix}"
            warn("twin-files", message, Span(str(folder)), hint)
            return


def _shown(paths: list[Path]) -> str:
    return ", ".join(path.name for path in paths[:SHOWN_FILES]) + ", …" * (len(paths) > SHOWN_FILES)
