"""MeCab's reading of a text, and what UniDic's entries say."""

import os
import threading
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

import unidic_lite

from ruledsl.features.dictionary import (
    dictionary,
    entry_of,
    known_prefixes,
    token_costs,
    tokens_spelt,
)
from ruledsl.features.libmecab import best_path, read_record
from ruledsl.features.morpheme import (
    KANA_COMPOUND,
    OWN_TAGS,
    POTENTIAL,
    UNKNOWN,
    Costs,
    Kind,
    Morpheme,
    kind_of,
    make_morpheme,
)
from ruledsl.features.scripts import is_hiragana

DICTIONARY_VERSION: str = unidic_lite.VERSION

# Guards the vocabulary and the kernels' buffers.
LOCK = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=LOCK.acquire, after_in_parent=LOCK.release, after_in_child=LOCK.release
    )


# A word that costs more than this, with its link to the word before, may be a misreading. Lower
# finds more words typed in kana, and spends more time on ordinary text.
UNSURE_COST = 6500


def analyse(line: str) -> list[Morpheme]:
    """MeCab's own reading of a prepared line. `tokens.morphemes` repairs it."""
    return list(map(_word, best_path(line)))


@lru_cache(maxsize=8192)
def _word(record: str) -> Morpheme:
    space, surface, costs, entry = read_record(record)
    return read_entry(surface, entry, space, Costs._make(costs))


@lru_cache(maxsize=4096)
def words_starting(text: str) -> tuple[Morpheme, ...]:
    """Every word of the dictionary that this text, which has no space, starts with."""
    data = text.encode()
    found = reversed(known_prefixes(data))
    return tuple(_known_word(data[:length], token) for length, token in found)


@lru_cache(maxsize=4096)
def words_spelt(text: str) -> tuple[Morpheme, ...]:
    data = text.encode()
    return tuple(_known_word(data, token) for token in reversed(tokens_spelt(data)))


@lru_cache(maxsize=8192)
def _known_word(surface: bytes, token: int) -> Morpheme:
    costs = Costs._make(map(int, token_costs(dictionary(), token)))
    return read_entry(surface.decode(), entry_of(token), "", costs)


def path_cost(path: Sequence[Costs]) -> int:
    """What MeCab minimises, over these words. `Costs()` stands for an edge of the utterance."""
    _, before, total = path[0]
    link = dictionary().connections.item
    for left, right, own in path[1:]:
        total += own + link(left, before)
        before = right
    return total


def costs_at(words: Sequence[Morpheme], index: int) -> Costs:
    return words[index].costs if 0 <= index < len(words) else Costs()


def is_unsure(words: Sequence[Morpheme], index: int) -> bool:
    if not 0 <= index < len(words):
        return False
    left, _, own = words[index].costs
    link: int = dictionary().connections.item(left, costs_at(words, index - 1).right)
    return own + link > UNSURE_COST


def read_entry(surface: str, entry: str, space: str, costs: Costs) -> Morpheme:
    fields = entry.split(",", 18)
    kind = _kind(*fields[:6])
    if len(fields) == 6:
        return make_morpheme(surface, kind, "", "", UNKNOWN, space, "", costs)
    lemma, base, tag = fields[7], fields[10], ""
    if fields[0] == "代名詞":  # 私 is filed once as わたし and once as わたくし
        lemma = lemma.removesuffix("-代名詞")
    elif fields[0] == "動詞":
        if "下一段" in fields[4] and _is_potential(entry):
            lemma, tag = f"{lemma}-可能", POTENTIAL
        elif lemma.endswith("する") and is_hiragana(surface):
            kind = kind._replace(flags=kind.flags | KANA_COMPOUND)
    return make_morpheme(surface, kind, base, lemma, tag, space, fields[17], costs)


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
