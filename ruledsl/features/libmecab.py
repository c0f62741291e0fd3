"""MeCab itself, through fugashi. It reads what Python asks about; `lattice` is for machine code."""

import shlex
from collections.abc import Callable
from functools import cache
from itertools import chain
from pathlib import Path

import fugashi
import unidic_lite

OPTIONS = {"-r": Path(unidic_lite.DICDIR, "mecabrc"), "-d": Path(unidic_lite.DICDIR)}

# For each word: the space before it, its surface, its left id, right id and cost, and its entry.
# Prepared text has neither tabs nor carriage returns.
_RECORD = r"%pS\t%m\t%phl\t%phr\t%pw\t%H\r"
_FORMATS = {"-O": "", "-F": _RECORD, "-U": _RECORD, "-E": "."}


@cache
def _parser() -> Callable[[str], str]:
    options = map(str, chain(*OPTIONS.items(), *_FORMATS.items()))
    parse: Callable[[str], str] = fugashi.GenericTagger(shlex.join(options)).parse
    return parse


def best_path(line: str) -> list[str]:
    """A record for each word of a prepared line. The call holds the GIL, so it needs no lock."""
    return _parser()(line).split("\r")[:-1]


def read_record(record: str) -> tuple[str, str, tuple[int, int, int], str]:
    space, surface, left, right, cost, entry = record.split("\t")
    return space, surface, (int(left), int(right), int(cost)), entry
