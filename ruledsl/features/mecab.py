"""The calls to MeCab.

Printing a morpheme's dictionary fields costs half as much again as finding it. So the batch
path prints only a key: the surface and the connection id. Among entries that share a key
the cheapest always wins, so a key names one entry, and its fields are fetched once.
"""

import os
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path

import fugashi
import unidic_lite

from ruledsl.features.morpheme import (
    OWN_TAGS,
    POTENTIAL,
    UNKNOWN,
    Kind,
    Morpheme,
    kind_of,
    make_morpheme,
)
from ruledsl.features.text import prepare

DICTIONARY_VERSION: str = unidic_lite.VERSION

# `prepare` removes these characters from all text.
END_OF_KEY, END_OF_SURFACE, END_OF_ROW, _END_OF_FIELD = "\x01", "\x02", "\x03", "\x04"
_KNOWN_KEY = f"%M{END_OF_SURFACE}%phl"
_UNKNOWN_KEY = f"{_KNOWN_KEY}?"

# Guards the taggers, the vocabulary and the kernels' buffers.
LOCK = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=LOCK.acquire, after_in_parent=LOCK.release, after_in_child=LOCK.release
    )


def _tagger(known: str, unknown: str) -> Callable[[str], str]:
    folder = Path(unidic_lite.DICDIR).as_posix()
    formats = f'-O "" -F "{known}{END_OF_KEY}" -U "{unknown}{END_OF_KEY}" -E "{END_OF_ROW}"'
    parse: Callable[[str], str]
    parse = fugashi.GenericTagger(f'-r "{folder}/mecabrc" -d "{folder}" {formats}').parse
    return parse


@cache
def key_tagger() -> Callable[[str], str]:
    """Prepared text to the keys of its morphemes. Call it under `LOCK`."""
    return _tagger(_KNOWN_KEY, _UNKNOWN_KEY)


@cache
def _entry_tagger() -> Callable[[str], str]:
    return _tagger(f"{_KNOWN_KEY}{_END_OF_FIELD}%H", f"{_UNKNOWN_KEY}{_END_OF_FIELD}%H")


def morphemes(text: str) -> list[Morpheme]:
    with LOCK:
        entries = _entry_tagger()(prepare(text)).split(END_OF_KEY)[:-1]
    return [_read_entry(*entry.split(_END_OF_FIELD)) for entry in entries]


def look_up(key: str, line: str) -> Morpheme:
    """The morpheme that has this key in this prepared line. Call it under `LOCK`."""
    surface = key.partition(END_OF_SURFACE)[0]
    marker = f"{END_OF_KEY}{key}{_END_OF_FIELD}"
    place = line.find(surface)
    # Most words are read the same alone, and nearly all with a little of their context.
    for text in (surface, line[max(place - 3, 0) : place + len(surface) + 3], line):
        if fields := (END_OF_KEY + _entry_tagger()(text)).partition(marker)[2]:
            break
    return _read_entry(key, fields.partition(END_OF_KEY)[0])


def _read_entry(key: str, entry: str) -> Morpheme:
    spaced = key.partition(END_OF_SURFACE)[0]
    surface = spaced.lstrip(" \n")
    space = spaced.removesuffix(surface)
    fields = entry.split(",", 21)
    kind = _kind(*fields[:6])
    if len(fields) == 6:
        return make_morpheme(surface, kind, extra_tag=UNKNOWN, space=space)
    lemma, base = fields[7], fields[10]
    if fields[0] == "動詞" and "下一段" in fields[4] and _is_potential(fields[6], fields[20]):
        return make_morpheme(surface, kind, base, f"{lemma}-可能", POTENTIAL, space)
    return make_morpheme(surface, kind, base, lemma, "", space)


def _is_potential(lemma_reading: str, reading: str) -> bool:
    """UniDic files 消せる under 消す and 見れる under 見る, but 消える under itself."""
    return len(reading) > len(lemma_reading) or reading[-2:] != lemma_reading[-2:]


@cache
def _kind(*fields: str) -> Kind:
    *pos, conjugation, form = (field.strip("*") for field in fields)
    return kind_of(tuple(filter(None, pos)), conjugation, form)


@cache
def tag_names() -> frozenset[str]:
    """Every name that a morpheme can carry by its dictionary entry."""
    lines = Path(unidic_lite.DICDIR, "left-id.def").read_text("utf-8").splitlines()[1:]
    kinds = {_kind(*line.partition(" ")[2].split(",")[:6]) for line in lines}
    return frozenset(OWN_TAGS).union(*(kind.tags for kind in kinds))
