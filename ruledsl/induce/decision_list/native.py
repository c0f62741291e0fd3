"""Compiling the learner's inner loops."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

from numba import njit

F = TypeVar("F", bound=Callable[..., Any])


def native(function: F) -> F:
    """Unlike a `jit.Kernel`, it is always compiled: even a small corpus gives it much work."""
    compiled = njit(_nrt=False, fastmath=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # no folder is writable
        compiled.enable_caching()
    return cast(F, compiled)
