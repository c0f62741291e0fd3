"""Kernels are written once, and run as plain Python for a few lines or compiled for many.

Starting numba takes as long as a few hundred lines do in plain Python, so a process
switches once it has met that much text. A kernel and its helpers allocate nothing: they
only index the arrays that they are given, alone or in named tuples.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from types import FunctionType
from typing import Any, Generic, ParamSpec, TypeVar, cast
from zlib import crc32

import numpy as np

P = ParamSpec("P")
F = TypeVar("F", bound=Callable[..., Any])

# Characters that may still be read in plain Python.
plain_budget: float = 6000

_unregistered: list[tuple[Callable[..., Any], bool]] = []


def expect(characters: int) -> None:
    global plain_budget
    plain_budget -= characters


def helper(function: F) -> F:
    """Lets kernels call this function."""
    _unregistered.append((function, False))
    return function


def inlined(function: F) -> F:
    """A helper for inner loops, where passing arrays would cost more than the work."""
    _unregistered.append((function, True))
    return function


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
        from numba.extending import register_jitable

        while _unregistered:
            function, inline = _unregistered.pop()
            register_jitable(_nrt=False, forceinline=inline)(function)
        # numba's cache notices changes to the kernel's own file only, not to its helpers'.
        kernel = FunctionType(self._function.__code__, self._function.__globals__)
        kernel.__qualname__ += f"_{engine_fingerprint():x}"
        return compile_now(kernel)


def compile_now(function: F, **options: Any) -> F:
    """For loops that always have much work."""
    from numba import njit

    # Without numba's runtime, passing an array costs no reference counting.
    compiled = njit(_nrt=False, **options)(function)
    with suppress(RuntimeError):  # no folder is writable
        compiled.enable_caching()
    return cast(F, compiled)


@cache
def engine_fingerprint() -> int:
    """Changes with the code that compiled kernels and programs depend on."""
    package = Path(__file__).parent
    fingerprint = 0
    for folder in ("features", "compiler", "runtime/kernels"):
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
