"""MeCab's C interface, from the library that fugashi has loaded, for kernels to call.

Going through fugashi means printing each line's morphemes and reading them back, which adds
nearly half to MeCab's time. Names and offsets are those of `mecab.h`, on 64-bit machines.
"""

import ctypes
import os
import struct
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import fugashi.fugashi
import numpy as np
import unidic_lite

from ruledsl.core.arrays import Array
from ruledsl.jit import inlined, primitive

OPTIONS = {"-r": Path(unidic_lite.DICDIR, "mecabrc"), "-d": Path(unidic_lite.DICDIR)}

# The words of a `mecab_node_t` that kernels read.
_NEXT, _FEATURE, _LENGTHS, _ATTRIBUTES, _WORD_COST = 8, 56, 64, 72, 96
_UNKNOWN_NODE = 1


class Tagger(NamedTuple):
    to_nodes: int  # the address of `mecab_sparse_tonode`
    handle: int
    transition_cost: int  # the address of `mecab_model_transition_cost`
    model: int


@cache
def _library() -> ctypes.CDLL:
    module = Path(fugashi.fugashi.__file__)
    if sys.platform == "win32":  # there, a module's handle does not lead to what it links
        module = next(module.parents[1].glob("fugashi*/libmecab*.dll"))
    library = ctypes.CDLL(str(module))
    library.mecab_model_new.restype = ctypes.c_void_p
    for name, pointers in (
        ("mecab_model_new_tagger", 1),
        ("mecab_model_new_lattice", 1),
        ("mecab_lattice_destroy", 1),
        ("mecab_destroy", 1),
        ("mecab_model_lookup", 4),
    ):
        function = getattr(library, name)
        function.restype, function.argtypes = ctypes.c_void_p, [ctypes.c_void_p] * pointers
    return library


@cache
def tagger() -> Tagger:
    library = _library()
    words = [b"mecab", *(os.fsencode(word) for option in OPTIONS.items() for word in option)]
    model = library.mecab_model_new(len(words), (ctypes.c_char_p * len(words))(*words))
    if not model:
        raise OSError(f"MeCab cannot open its dictionary in {unidic_lite.DICDIR}")
    to_nodes, transition_cost = (
        ctypes.cast(function, ctypes.c_void_p).value or 0
        for function in (library.mecab_sparse_tonode, library.mecab_model_transition_cost)
    )
    return Tagger(to_nodes, library.mecab_model_new_tagger(model), transition_cost, model)


def another_tagger() -> Tagger:
    """For another thread. It shares the dictionary, so its entries have the same addresses."""
    return tagger()._replace(handle=_library().mecab_model_new_tagger(tagger().model))


def destroy_tagger(mecab: Tagger) -> None:
    _library().mecab_destroy(mecab.handle)


def _emit_load(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.load(builder.inttoptr(arguments[0], arguments[0].type.as_pointer()))


@primitive(_emit_load)
def _word_at(address: int) -> int:
    return ctypes.c_int64.from_address(address).value


def _emit_call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    from llvmlite.ir import FunctionType

    address, handle, text, start = arguments
    word = address.type
    data = context.make_array(signature.args[2])(context, builder, text).data
    function = builder.inttoptr(address, FunctionType(word, [word, word]).as_pointer())
    return builder.call(function, [handle, builder.add(builder.ptrtoint(data, word), start)])


@primitive(_emit_call)
def _call(address: int, handle: int, text: Array, start: int) -> int:
    return _function_at(address, 2)(handle, np.asarray(text).ctypes.data + start)


def _emit_call_on_numbers(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    from llvmlite.ir import FunctionType

    address, *numbers = arguments
    kind = FunctionType(address.type, [address.type] * len(numbers))
    return builder.call(builder.inttoptr(address, kind.as_pointer()), numbers)


@primitive(_emit_call_on_numbers)
def _call_on_numbers(address: int, first: int, second: int, third: int) -> int:
    return _function_at(address, 3)(first, second, third)


@cache
def _function_at(address: int, arguments: int) -> Callable[..., int]:
    return ctypes.CFUNCTYPE(*[ctypes.c_int64] * (1 + arguments))(address)


@inlined
def _short(word: int) -> int:
    return ((word & 0xFFFF) ^ 0x8000) - 0x8000


@inlined
def connection_cost(mecab: Tagger, right: int, left: int) -> int:
    """Of a word with the id `right` before one with the id `left`. An utterance's edge has 0."""
    return _short(_call_on_numbers(mecab.transition_cost, mecab.model, right, left))


@inlined
def first_node(mecab: Tagger, text: Array, start: int) -> int:
    """Analyses the UTF-8 from `start` to the next NUL. Nodes last until the next call."""
    head = _call(mecab.to_nodes, mecab.handle, text, start)
    return next_node(head) if head else -1


@inlined
def next_node(node: int) -> int:
    """0 after the last morpheme."""
    following = _word_at(node + _NEXT)
    return following if _word_at(following + _NEXT) else 0


@inlined
def read_node(node: int) -> tuple[int, int, int, bool]:
    """The address of its entry, its bytes without and with the space before it, and if unknown."""
    lengths, status = _word_at(node + _LENGTHS), _word_at(node + _ATTRIBUTES) >> 56
    entry = _word_at(node + _FEATURE)
    return entry, lengths >> 32 & 0xFFFF, lengths >> 48 & 0xFFFF, status == _UNKNOWN_NODE


@inlined
def node_costs(node: int) -> tuple[int, int, int]:
    """Its left id, its right id and its own cost."""
    attributes = _word_at(node + _ATTRIBUTES)
    return attributes >> 16 & 0xFFFF, attributes & 0xFFFF, _short(_word_at(node + _WORD_COST))


# A node's entry, its bytes without and with the space before it, and its ids and cost.
Node = tuple[int, int, int, int, int, int]
_NODE = struct.Struct("=8xq8xq24xq4xHHHH3xB16xh")  # the second word links nodes of one start
_node_at = (ctypes.c_char * _NODE.size).from_address


def best_path(text: bytes) -> list[Node]:
    mecab, nodes = tagger(), []
    node = _function_at(mecab.to_nodes, 2)(mecab.handle, _address_of(text))
    if not node:
        raise MemoryError("MeCab could not analyse an utterance")
    while node:
        node, _, entry, length, spaced, right, left, _, cost = _NODE.unpack(_node_at(node))
        nodes.append((entry, length, spaced, left, right, cost))
    return nodes[1:-1]


def known_prefixes(text: bytes) -> list[Node]:
    """Each word in the dictionary that this UTF-8 starts with."""
    library, model, start = _library(), tagger().model, _address_of(text)
    lattice, nodes = library.mecab_model_new_lattice(model), []
    try:
        node = library.mecab_model_lookup(model, start, start + len(text), lattice)
        while node:
            _, node, entry, length, spaced, right, left, status, cost = _NODE.unpack(_node_at(node))
            if status != _UNKNOWN_NODE:
                nodes.append((entry, length, spaced, left, right, cost))
    finally:
        library.mecab_lattice_destroy(lattice)
    return nodes


def _address_of(text: bytes) -> int:
    return ctypes.c_void_p.from_buffer(ctypes.c_char_p(text)).value or 0


def entry_at(address: int) -> str:
    return (ctypes.c_char_p(address).value or b"").decode()
