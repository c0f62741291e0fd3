"""MeCab's C interface, from the library that fugashi has loaded, for kernels to call.

Going through fugashi means printing each line's morphemes and reading them back, which adds
nearly half to MeCab's time. Names and offsets are those of `mecab.h`, on 64-bit machines.
"""

import ctypes
import os
import sys
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import fugashi.fugashi
import numpy as np
import unidic_lite

from ruledsl.core.arrays import Array
from ruledsl.jit import inlined, primitive

OPTIONS = {"-r": Path(unidic_lite.DICDIR, "mecabrc"), "-d": Path(unidic_lite.DICDIR)}

_NEXT, _FEATURE, _LENGTHS, _STATUS = 8, 56, 64, 72  # the words of a `mecab_node_t` that we read
_UNKNOWN_NODE = 1


class Tagger(NamedTuple):
    to_nodes: int  # the address of `mecab_sparse_tonode`
    handle: int


@cache
def tagger() -> Tagger:
    module = Path(fugashi.fugashi.__file__)
    if sys.platform == "win32":  # there, a module's handle does not lead to what it links
        module = next(module.parents[1].glob("fugashi*/libmecab*.dll"))
    library = ctypes.CDLL(str(module))
    library.mecab_new.restype = ctypes.c_void_p
    words = [b"mecab", *(os.fsencode(word) for option in OPTIONS.items() for word in option)]
    handle = library.mecab_new(len(words), (ctypes.c_char_p * len(words))(*words))
    if not handle:
        raise OSError(f"MeCab cannot open its dictionary in {unidic_lite.DICDIR}")
    return Tagger(ctypes.cast(library.mecab_sparse_tonode, ctypes.c_void_p).value or 0, handle)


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
    function = ctypes.CFUNCTYPE(*[ctypes.c_int64] * 3)(address)
    return int(function(handle, np.asarray(text).ctypes.data + start))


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
    lengths, status = _word_at(node + _LENGTHS), _word_at(node + _STATUS) >> 56
    entry = _word_at(node + _FEATURE)
    return entry, lengths >> 32 & 0xFFFF, lengths >> 48 & 0xFFFF, status == _UNKNOWN_NODE


def entry_at(address: int) -> str:
    return (ctypes.c_char_p(address).value or b"").decode()
