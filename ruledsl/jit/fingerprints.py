"""Digests that change with the code, so that nothing stale is taken from the cache."""

import sys
from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any
from zlib import crc32

import numpy as np

from ruledsl.jit import marks
from ruledsl.jit.signatures import Signature

_CODE_GENERATORS = ("ruledsl.jit.codegen", "ruledsl.jit.entry", "ruledsl.jit.machine")


@cache
def engine_fingerprint() -> int:
    """Changes with the code that compiled rule files depend on."""
    package = Path(__file__).parents[1]
    fingerprint = 0
    for folder in ("core", "features", "ir", "compiler", "runtime/kernels"):
        for path in sorted((package / folder).glob("*.py")):
            fingerprint = crc32(path.read_bytes(), fingerprint)
    return fingerprint


def kernel_fingerprint(kernel: Any, signature: Signature, machine: object) -> str:
    """It covers every helper and constant that the kernel can reach.

    They are read from memory and not from their files, which an upgrade may have replaced since.
    """
    versions = sys.version, np.__version__, machine, _generator_fingerprint()
    return _digest(versions, signature.layout(), *_describe(kernel, set()))


@cache
def _generator_fingerprint() -> str:
    specs: list[Any] = [*map(find_spec, _CODE_GENERATORS)]  # importing them would import numba
    return _digest(*([*_describe_code(spec.loader.get_code(spec.name))] for spec in specs))


def _describe(value: Any, seen: set[Any]) -> Iterator[object]:
    if isinstance(value, np.ndarray):
        yield value.dtype.str, value.shape, value.tobytes()
    elif isinstance(value, int | float | str | bytes | tuple | np.generic):
        yield value
    elif callable(value):
        yield getattr(value, "__qualname__", ""), getattr(value, "_fields", ())
        if value not in seen:
            seen.add(value)
            if helper := marks.helpers.get(value):
                yield helper[1:]
                yield from _describe_function(helper.function, seen)
            elif emit := marks.primitives.get(value):
                yield from _describe_function(emit, seen)


def _describe_function(function: Any, seen: set[Any]) -> Iterator[object]:
    yield from _describe_code(function.__code__)
    names = [*_names(function.__code__)]
    values = [function.__globals__.get(name) for name in names]
    for module in dict.fromkeys(value for value in values if isinstance(value, ModuleType)):
        values += map(vars(module).get, names)
    values += [cell.cell_contents for cell in function.__closure__ or ()]
    for value in (*values, function.__defaults__):
        yield from _describe(value, seen)


def _describe_code(code: CodeType) -> Iterator[object]:
    yield code.co_code, code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _describe_code(constant)
        else:  # the order of a set of strings differs from one process to the next
            yield sorted(map(repr, constant)) if isinstance(constant, frozenset) else constant


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _digest(*parts: object) -> str:
    return sha256(ascii(parts).encode()).hexdigest()[:32]
