"""Which feature set a learned file names, and how it names it from where it is saved."""

import os
from pathlib import Path

from ruledsl.compiler.linker import link
from ruledsl.compiler.sources import Source, find_source
from ruledsl.diagnostics import Span, fault
from ruledsl.syntax.parser import parse
from ruledsl.syntax.tree import Positions, Use

SUFFIX = ".rules"
WORDS = "words"

# A user's file by its absolute path, or a shipped one by its name.
Origin = Path | str


def find_origins(use: str | Path | None, folder: Path, *, words: bool) -> tuple[Origin, ...]:
    """What to `use`. With `words`, that set comes in unless the user's file chooses its own."""
    if use is None:
        return (WORDS,) if words else ()
    file = f"{str(use).removesuffix(SUFFIX)}{SUFFIX}"
    for path in (Path(file), folder / file):
        if path.is_file():
            chosen = not words or _chooses_positions(find_source(path))
            return (path.absolute(),) if chosen else (WORDS, path.absolute())
    if Path(use).is_file():
        raise fault("bad-option", f"the name of a file to use must end in {SUFFIX}", Span(str(use)))
    chosen = _chooses_positions(find_source(str(use))) or not words
    return (str(use),) if chosen else (WORDS, str(use))


def _chooses_positions(source: Source) -> bool:
    linked = link(source)
    if linked.positions == "morphemes":
        return True
    # The paper's set is also what a file gets by saying nothing.
    return any(
        isinstance(statement, Positions) or statement == Use("paper")
        for statement in parse(source.text, source.name).statements
    )


def use_from(folder: Path, origin: Origin) -> Use:
    if isinstance(origin, str):
        return Use(origin)
    relative = Path(os.path.relpath(origin.parent.resolve(), folder.resolve()), origin.name)
    return Use(relative.as_posix().removesuffix(SUFFIX))
