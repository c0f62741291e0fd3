"""Finding and reading rule files."""

import os
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from ruledsl.core.diagnostics import NOWHERE, Span, did_you_mean, fault
from ruledsl.core.files import decode

SUFFIX = ".rules"
MAX_FILE_BYTES = 64 << 20
SHIPPED = Path(str(files("ruledsl.rules")))


class Source(NamedTuple):
    name: str  # as messages and unnamed rules show it
    text: str
    folder: Path | None = None  # where `use` looks first
    shipped: bool = False

    @property
    def path(self) -> Path | None:
        return self.folder and (self.folder / Path(self.name).name).resolve()


@cache
def shipped_files() -> dict[str, Path]:
    """By name, whichever subfolder they are in."""
    return dict(sorted((path.stem, path) for path in SHIPPED.rglob(f"*{SUFFIX}")))


def is_shipped(path: Path) -> bool:
    return path.resolve().is_relative_to(SHIPPED.resolve())


def find_source(name: str | os.PathLike[str]) -> Source:
    """The file at this path, else the shipped file of this name."""
    path = Path(name)
    if path.exists() and not path.is_dir():
        return _read(path)
    if source := _shipped(os.fspath(name).removesuffix(SUFFIX)):
        return source
    beside = [str(other) for other in path.parent.glob(f"*{SUFFIX}")]
    raise _not_found(f"no rule file {name}", str(name), beside, NOWHERE)


def find_used(name: str, user: Source, span: Span = NOWHERE) -> Source:
    """What `(use name)` means in the file `user`."""
    file = name.removesuffix(SUFFIX) + SUFFIX
    shipped = _shipped(name.removesuffix(SUFFIX))
    beside = []
    if user.folder and not user.shipped:
        path = user.folder / file
        # A user's own words.rules may well begin with (use words).
        if os.path.isfile(path) and not (shipped and path.resolve() == user.path):  # noqa: PTH113
            return _read(path)
        beside = [other.stem for other in user.folder.glob(f"*{SUFFIX}")]
    if shipped:
        return shipped
    raise _not_found(f"no {file} beside this file or among the shipped ones", name, beside, span)


def _read(path: Path) -> Source:
    with path.open("rb") as file:
        data = file.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        message = f"a rule file may have at most {MAX_FILE_BYTES >> 20} MB"
        raise fault("file-too-large", message, Span(str(path)))
    return Source(str(path), decode(data, str(path)), path.parent, is_shipped(path))


def _shipped(name: str) -> Source | None:
    if (path := shipped_files().get(name)) is None:
        return None
    return Source(path.name, path.read_text("utf-8"), path.parent, shipped=True)


def _not_found(message: str, name: str, beside: list[str], span: Span) -> Exception:
    shipped = list(shipped_files())
    hint = did_you_mean(name, beside + shipped) or f"shipped files: {', '.join(shipped)}"
    return fault("no-such-file", message, span, hint)
