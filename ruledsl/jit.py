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

# Each tells numba of one function, once numba is needed.
_registrations: list[Callable[[], object]] = []


def expect(characters: int) -> None:
    global plain_budget
    plain_budget -= characters


def helper(function: F, inline: bool = False) -> F:
    """Lets kernels call this function."""

    def register() -> None:
        from numba.extending import register_jitable

        register_jitable(_nrt=False, forceinline=inline)(function)

    _registrations.append(register)
    return function


def inlined(function: F) -> F:
    """A helper for inner loops, where passing arrays would cost more than the work."""
    return helper(function, inline=True)


def primitive(emit: Callable[..., Any]) -> Callable[[F], F]:
    """Lets kernels call a function that numba cannot compile: `emit` writes its machine code.

    It takes 64-bit integers and arrays, and returns a 64-bit integer.
    """

    def decorate(function: F) -> F:
        def register() -> None:
            from numba import types
            from numba.core.typing.templates import AbstractTemplate, infer_global
            from numba.extending import lower_builtin

            @infer_global(function)
            class Typing(AbstractTemplate):  # type: ignore[misc]
                def generic(self, arguments: Any, keywords: Any) -> Any:
                    kinds = (a if isinstance(a, types.Array) else types.int64 for a in arguments)
                    return types.int64(*kinds)

            lower_builtin(function, types.VarArg(types.Any))(emit)

        _registrations.append(register)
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
        while _registrations:
            _registrations.pop()()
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
        # Nor is a full disk a reason to stop.
        compiled._cache.save_overload = _ignoring_os_errors(compiled._cache.save_overload)
    return cast(F, compiled)


def _ignoring_os_errors(action: Callable[..., None]) -> Callable[..., None]:
    def attempt(*arguments: Any) -> None:
        with suppress(OSError):
            action(*arguments)

    return attempt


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
