"""The learners' former way to compile. `jit.EagerKernel` replaces it."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from ruledsl.jit import EagerKernel

F = TypeVar("F", bound=Callable[..., Any])
KernelCompiler = None


def compile_function(function: F, **options: Any) -> F:
    return cast(F, EagerKernel(function))
