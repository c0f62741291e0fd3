"""Kernels are written once, and run as plain Python for a few lines or compiled for many.

Starting numba takes as long as a few hundred lines do in plain Python, so a process
switches once it has met that much text. A kernel and its helpers allocate nothing: they
only index the arrays that they are given, alone or in named tuples, and never from the end.
"""

from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path
from types import FunctionType
from typing import Any, Generic, ParamSpec, TypeVar
from zlib import crc32

import numpy as np

P = ParamSpec("P")
F = TypeVar("F", bound=Callable[..., Any])

# Characters that may still be read in plain Python.
plain_budget: float = 6000

# What numba has yet to be told of, should it be needed.
_helpers: list[tuple[Callable[..., Any], bool]] = []
_primitives: list[tuple[Callable[..., Any], Callable[..., Any]]] = []


def expect(characters: int) -> None:
    global plain_budget
    plain_budget -= characters


def helper(function: F) -> F:
    """Lets kernels call this function."""
    _helpers.append((function, False))
    return function


def inlined(function: F) -> F:
    """A helper for inner loops, where passing arrays would cost more than the work."""
    _helpers.append((function, True))
    return function


def primitive(emit: Callable[..., Any]) -> Callable[[F], F]:
    """Lets kernels call a function that numba cannot compile: `emit` writes its machine code.

    It takes 64-bit integers and arrays, and returns a 64-bit integer.
    """

    def decorate(function: F) -> F:
        _primitives.append((function, emit))
        return function

    return decorate


class Kernel(Generic[P]):
    def __init__(self, function: Callable[P, int]) -> None:
        self._function: Any = function

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> int:
        result: int = (
            self._compiled(*args) if plain_budget < 0 else self._function(*map(_plain, args))
        )
        return result

    @cached_property
    def _compiled(self) -> Any:
        from ruledsl.jit import native

        while _helpers:
            native.register_helper(*_helpers.pop())
        while _primitives:
            native.register_primitive(*_primitives.pop())
        # numba's cache notices changes to the kernel's own file only, not to its helpers'.
        kernel = FunctionType(self._function.__code__, self._function.__globals__)
        kernel.__qualname__ += f"_{engine_fingerprint():x}"
        return native.compile_function(kernel, pipeline_class=native.KernelCompiler)


@cache
def engine_fingerprint() -> int:
    """Changes with the code that compiled kernels and programs depend on."""
    package = Path(__file__).parents[1]
    fingerprint = 0
    for folder in ("core", "features", "ir", "compiler", "runtime/kernels"):
        for path in sorted((package / folder).glob("*.py")):
            fingerprint = crc32(path.read_bytes(), fingerprint)
    return fingerprint


def _plain(argument: Any) -> Any:
    """Indexing a memoryview is quick, and gives ints that cannot overflow."""
    if isinstance(argument, np.ndarray):
        return argument.data
    if isinstance(argument, tuple):
        return type(argument)(*map(_plain, argument))
    return argument
