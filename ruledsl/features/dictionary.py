"""UniDic's compiled files, mapped into memory as arrays. Their layout is that of MeCab 0.996."""

import mmap
import struct
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import unidic_lite

from ruledsl.core.arrays import Array, int32
from ruledsl.jit import inlined

# Columns of a trie, which is a double array over UTF-8. A state is a BASE, and owns the rows whose
# CHECK it is: its own if a word ends there, and one further on for each byte that can follow.
BASE, CHECK = range(2)

# Columns of the tokens, in 16-bit words. A token is one way to read a spelling.
LEFT, RIGHT, COST = 0, 1, 3
_ENTRY = 2  # in 32-bit words: where its fields are written

# A character's bits: a set of categories, and the rules for unknown words that start with it.
CATEGORIES = (1 << 18) - 1
MAKES_GROUP = 1 << 30  # the whole run of its category may be a word
ALWAYS_UNKNOWN = 1 << 31  # even where a known word starts

_HEADER = struct.Struct("=24xII40x")  # the sizes of the trie and of the tokens
_NAME_BYTES = 32


class Dictionary(NamedTuple):
    """Tokens are numbered with the known ones first. A *range* is the first << 8 | their count."""

    trie: Array
    known: Array
    unknown: Array
    unknown_ranges: Array  # by category
    characters: Array  # by code point
    connections: Array  # the cost of two neighbours, by the second's left id and the first's right


class _Lexicon(NamedTuple):
    trie: Array
    tokens: Array
    file: mmap.mmap
    entry_offsets: Array
    entries_start: int


def _mapped(name: str) -> mmap.mmap:
    with Path(unidic_lite.DICDIR, name).open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


@cache
def _lexicon(name: str) -> _Lexicon:
    file = _mapped(name)
    trie_size, tokens_size = _HEADER.unpack_from(file)
    start = _HEADER.size + trie_size
    trie = np.frombuffer(file, np.int32, trie_size // 4, _HEADER.size).reshape(-1, 2)
    tokens = np.frombuffer(file, np.int16, tokens_size // 2, start).reshape(-1, 8)
    return _Lexicon(trie, tokens, file, tokens.view(np.uint32)[:, _ENTRY], start + tokens_size)


@cache
def dictionary() -> Dictionary:
    known, unknown = _lexicon("sys.dic"), _lexicon("unk.dic")
    file = _mapped("char.bin")
    names = np.frombuffer(file, f"S{_NAME_BYTES}", struct.unpack_from("=I", file)[0], 4)
    ranges = [dict(_prefixes(unknown.trie, name))[len(name)] for name in names.tolist()]
    characters = np.frombuffer(file, np.uint32, offset=4 + names.nbytes)
    matrix = np.frombuffer(_mapped("matrix.bin"), np.int16)
    return Dictionary(
        known.trie,
        known.tokens,
        unknown.tokens,
        int32(ranges) + (len(known.tokens) << 8),
        np.append(characters, np.uint32(0)),  # the file stops short of U+FFFF
        matrix[2:].reshape(matrix[1], matrix[0]),
    )


@inlined
def character_at(characters: Array, data: Array, at: int) -> tuple[int, int]:
    """Its bits, and its length in bytes. Those beyond U+FFFF count as U+0000."""
    lead = data[at]
    if lead < 0x80:
        return characters[lead], 1
    if lead < 0xE0:
        return characters[(lead & 0x1F) << 6 | data[at + 1] & 0x3F], 2
    if lead < 0xF0:
        return characters[(lead & 0xF) << 12 | (data[at + 1] & 0x3F) << 6 | data[at + 2] & 0x3F], 3
    return characters[0], 4


@inlined
def unknown_range(words: Dictionary, character: int) -> int:
    found: int = words.unknown_ranges[character >> 18 & 0xFF]
    return found


@inlined
def longest_unknown(character: int) -> int:
    """In characters, groups aside."""
    return character >> 26 & 0xF


@inlined
def token_costs(words: Dictionary, token: int) -> tuple[int, int, int]:
    """Its left id, its right id and its own cost."""
    tokens = words.known
    if token >= len(tokens):
        tokens, token = words.unknown, token - len(tokens)
    return tokens[token, LEFT], tokens[token, RIGHT], tokens[token, COST]


def _prefixes(trie: Array, text: bytes) -> Iterator[tuple[int, int]]:
    """The length and the range of each spelling that the text starts with."""
    at = trie.item
    state = at(0, BASE)
    for length, byte in enumerate(text, 1):
        if at(state + byte + 1, CHECK) != state:
            return
        state = at(state + byte + 1, BASE)
        if at(state, CHECK) == state:
            yield length, ~at(state, BASE)


def _tokens_in(found: int) -> range:
    return range(found >> 8, (found >> 8) + (found & 0xFF))


def known_prefixes(text: bytes) -> list[tuple[int, int]]:
    """The length and token of each word that this UTF-8 starts with."""
    found = _prefixes(dictionary().trie, text)
    return [(length, token) for length, each in found for token in _tokens_in(each)]


def tokens_spelt(surface: bytes) -> range:
    return _tokens_in(dict(_prefixes(dictionary().trie, surface)).get(len(surface), 0))


def token_of(surface: bytes, costs: tuple[int, int, int]) -> int:
    """Of several that have these costs, MeCab always takes the first."""
    words = dictionary()
    code = ord(surface.decode()[0])
    unknown = unknown_range(words, words.characters.item(code if code <= 0xFFFF else 0))
    tokens: list[int] = [*tokens_spelt(surface), *_tokens_in(unknown)]
    return tokens[[token_costs(words, token) for token in tokens].index(costs)]


def entry_of(token: int) -> str:
    """Its fields, with commas between them."""
    _, tokens, file, offsets, start = _lexicon("sys.dic")
    if token >= len(tokens):
        token -= len(tokens)
        _, _, file, offsets, start = _lexicon("unk.dic")
    start += offsets.item(token)
    return file[start : file.find(b"\0", start)].decode()
