"""Which feature set a learned file names, and how it names it from where it is saved."""

import os
from pathlib import Path

from ruledsl.core.diagnostics import Span, fault
from ruledsl.ir.linker import link
from ruledsl.ir.sources import SUFFIX, Source, find_used
from ruledsl.syntax.tree import RuleFile, Use

WORDS = "words"

# A user's file by its absolute path, or a shipped one by its name.
Origin = Path | str


def find_origins(use: str | Path | None, output: Path, *, words: bool) -> tuple[Origin, ...]:
    """What to `use`. With `words`, that set comes in unless the user's file chooses its own."""
    if use is None:
        return (_resolve(WORDS, output),) if words else ()
    typed = Path(str(use).removesuffix(SUFFIX) + SUFFIX)
    if Path(use).is_file() and Path(use) != typed and not typed.is_file():
        raise fault("bad-option", f"the name of a file to use must end in {SUFFIX}", Span(str(use)))
    if Path(use).is_file() or (typed.is_file() and typed.resolve() != output.resolve()):
        origin: Origin = typed.absolute()
    else:
        origin = _resolve(str(use), output)
    if words and not _chooses_positions(origin):
        return tuple(dict.fromkeys([_resolve(WORDS, output), origin]))
    return (origin,)


def _resolve(name: str, output: Path) -> Origin:
    """What `(use name)` would mean in the file `output`."""
    source = find_used(name, Source(output.name, "", output.parent))
    return name.removesuffix(SUFFIX) if source.shipped else Path(source.name).absolute()


def require_usable_from(output: Path, origins: tuple[Origin, ...]) -> None:
    for origin in origins:
        if isinstance(origin, Path) and origin.resolve() == output.resolve():
            message = "the learned file cannot replace the file that it uses"
            raise fault("bad-output", message, Span(str(output)))
        if isinstance(origin, str) and _resolve(origin, output) != origin:
            message = f"the {origin}{SUFFIX} in that folder would hide the shipped one"
            hint = "save elsewhere, or learn with that file as the feature set"
            raise fault("bad-output", message, Span(str(output)), hint)


def _chooses_positions(origin: Origin) -> bool:
    """Whether it, or a file that it uses, names a feature set."""
    folder = origin.parent if isinstance(origin, Path) else None
    linked = link(Source("<learned>", "", folder), RuleFile((use_from(folder or Path(), origin),)))
    # A file that says nothing gets the paper's set, from a nameless source.
    return all(user.name for user, _, _ in linked.uses)


def use_from(folder: Path, origin: Origin) -> Use:
    if isinstance(origin, str):
        return Use(origin)
    relative = Path(os.path.relpath(origin.parent.resolve(), folder.resolve()), origin.name)
    return Use(relative.as_posix().removesuffix(SUFFIX))
