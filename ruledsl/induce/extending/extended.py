"""A user's file with its additions, ready to run or to save."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ruledsl.core.diagnostics import Span, fault
from ruledsl.core.files import write_atomically
from ruledsl.induce.learned import Learned, Score, require_writable
from ruledsl.ir.linker import link
from ruledsl.ir.sources import Source

UNKNOWN_WORD = "zqxj"


@dataclass(frozen=True, repr=False, kw_only=True)
class Extended(Learned):
    """`score` is the extended file's on the new data, and `before` the original's."""

    source: Source  # with the additions
    before: Score
    added: tuple[str, ...]  # the names of the new rules, tags and slots

    @cached_property
    def text(self) -> str:
        return self.source.text

    @property
    def default_label(self) -> str | None:
        """Found by trying, since included rules and added weights have a say in it."""
        return self.rules.classify(UNKNOWN_WORD).label

    def save(self, path: str | Path, force: bool = False) -> None:
        require_writable(Path(path), force=force)
        require_same_files(self.source, Path(path))
        write_atomically(Path(path), self.text.encode())


def require_same_files(source: Source, output: Path) -> None:
    """The user's `use` and `include` lines stay as written, so they must mean the same there."""
    here, there = link(source), link(Source(output.name, source.text, output.absolute().parent))
    paths = [[used.path for _, _, used in each.uses] for each in (here, there)]
    if there.diagnostics or paths[0] != paths[1] or output.resolve() in paths[0]:
        message = "saved there, the file would not find the same files to use or include"
        hint = f"save it beside {source.name}, and not over a file that it uses"
        raise fault("bad-output", message, Span(str(output)), hint)
