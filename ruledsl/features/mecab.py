"""MeCab's reading of a text, and what UniDic's entries say."""

import os
import threading
from functools import cache
from pathlib import Path
from typing import Any

import fugashi
import unidic_lite

from ruledsl.core.text import prepare
from ruledsl.features.libmecab import OPTIONS
from ruledsl.features.morpheme import (
    OWN_TAGS,
    POTENTIAL,
    UNKNOWN,
    Kind,
    Morpheme,
    kind_of,
    make_morpheme,
)

DICTIONARY_VERSION: str = unidic_lite.VERSION

# Guards the taggers, the vocabulary and the kernels' buffers.
LOCK = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=LOCK.acquire, after_in_parent=LOCK.release, after_in_child=LOCK.release
    )


@cache
def _tagger() -> Any:
    return fugashi.GenericTagger(
        " ".join(f'{flag} "{path.as_posix()}"' for flag, path in OPTIONS.items())
    )


def morphemes(text: str) -> list[Morpheme]:
    """For a literal or one line. `tokens.encode` is for many."""
    with LOCK:
        nodes = _tagger()(prepare(text))
        return [read_entry(node.surface, node.feature_raw, node.white_space) for node in nodes]


def read_entry(surface: str, entry: str, space: str) -> Morpheme:
    fields = entry.split(",", 11)
    kind = _kind(*fields[:6])
    if len(fields) == 6:
        return make_morpheme(surface, kind, extra_tag=UNKNOWN, space=space)
    lemma, base = fields[7], fields[10]
    if fields[0] == "動詞" and "下一段" in fields[4] and _is_potential(entry):
        return make_morpheme(surface, kind, base, f"{lemma}-可能", POTENTIAL, space)
    return make_morpheme(surface, kind, base, lemma, "", space)


def _is_potential(entry: str) -> bool:
    """UniDic files 消せる under 消す and 見れる under 見る, but 消える under itself."""
    fields = entry.split(",")
    lemma_reading, reading = fields[6], fields[20]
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
