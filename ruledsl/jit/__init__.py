"""Kernels are written once, and run as plain Python for a few lines or as machine code for many.

A kernel takes numbers, arrays and named tuples of them, and returns a number, a tuple of numbers
or nothing. It and its helpers allocate nothing and raise nothing: they only index the arrays that
they are given, and never from the end. Each mix of argument types is compiled separately.

Once a process has read some text, machine code is fetched in the background. Small calls go on
in plain Python until it is there, and large calls wait for it.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import update_wrapper
from typing import Any, Generic, TypeVar, TypeVarTuple

import numpy as np

from ruledsl.jit import background, marks
from ruledsl.jit.fingerprints import engine_fingerprint
from ruledsl.jit.marks import helper, inlined, prefetch, stands_in_for, trailing_zeros
from ruledsl.jit.signatures import Signature, signature_of

__all__ = [
    "LARGE_CALL",
    "EagerKernel",
    "Kernel",
    "ThreadKernel",
    "engine_fingerprint",
    "expect",
    "helper",
    "inlined",
    "prefetch",
    "stands_in_for",
    "trailing_zeros",
    "waiting_for_kernels",
]

Arguments = TypeVarTuple("Arguments")
Returned = TypeVar("Returned")

# Characters to read before machine code is fetched. Loading it takes about as long as reading
# these in plain Python, and 40 MB. Tests set infinity for plain Python, or -1 for machine code.
plain_budget: float = 1500

# A call with more characters waits for machine code. With a lower limit, one long utterance could
# wait seconds for the compiler. With a higher one, a batch of short lines would start slowly.
LARGE_CALL = 6000

_latest_calls = (0, 0)  # their sizes. Two are kept, since a large batch may end in a small chunk
_always_waits = ContextVar("always_waits", default=False)


def expect(characters: int) -> None:
    """Says how much text the next kernels will work on."""
    global plain_budget, _latest_calls
    _latest_calls = _latest_calls[1], characters
    if plain_budget > 0:
        plain_budget = max(plain_budget - characters, 0)


@contextmanager
def waiting_for_kernels() -> Iterator[None]:
    """Within it, every call of this thread waits for machine code, however small it is.

    It leaves no thread or process behind.
    """
    expect(LARGE_CALL)  # uses up the budget
    token = _always_waits.set(True)
    try:
        yield
    finally:
        _always_waits.reset(token)
    background.finish()


class Kernel(Generic[*Arguments, Returned]):
    _is_eager = _releases_gil = False

    def __init__(self, function: Callable[[*Arguments], Returned]) -> None:
        update_wrapper(self, function)
        self._function = function
        self._variants: dict[Signature, background.Variant] = {}
        self._entries: list[Callable[[tuple[Any, ...]], Returned]] = []
        marks.helpers[self] = marks.Helper(
            function, fastmath=self._is_eager, releases_gil=self._releases_gil
        )

    def __reduce__(self) -> str:
        return self._function.__qualname__

    def __call__(self, *arguments: *Arguments) -> Returned:
        if plain_budget <= 0 or self._is_eager:
            for entry in self._entries:  # each refuses arguments of other types than its own
                if (result := entry(arguments)) is not NotImplemented:
                    return result
            if new_entry := self._fetch(signature_of(arguments)):
                self._entries.append(new_entry)
                return new_entry(arguments)  # type: ignore[no-any-return]
        function: Callable[..., Returned] = self._function
        return function(*(arguments if self._is_eager else map(_plain, arguments)))

    def bind(self, *arguments: *Arguments) -> Callable[[], Returned]:
        """For a call that is often repeated. It finds its machine code only once."""
        found: Callable[[tuple[Any, ...]], Returned] | None = None

        def call() -> Returned:
            nonlocal found
            if found:
                return found(arguments)
            for entry in self._entries if plain_budget <= 0 else ():
                if (result := entry(arguments)) is not NotImplemented:
                    found = entry
                    return result
            return self(*arguments)

        return call

    def _fetch(self, signature: Signature) -> Callable[..., Any] | None:
        variant = self._variants.setdefault(signature, background.Variant(self, signature))
        must_wait = self._is_eager or _always_waits.get() or plain_budget < 0
        return background.fetch(variant, wait=must_wait or max(_latest_calls) > LARGE_CALL)


class EagerKernel(Kernel[*Arguments, Returned]):
    """For the learners, to which even a small corpus gives much work. It always waits for its
    machine code, may take rows and slices of arrays, and may reorder floating-point sums.
    """

    _is_eager = True


class ThreadKernel(Kernel[*Arguments, Returned]):
    """Its machine code releases the GIL. Getting that back can take 5 ms, so give it much to do."""

    _releases_gil = True


def _plain(argument: Any) -> Any:
    """Indexing a memoryview is quick, and gives ints that cannot overflow."""
    if isinstance(argument, np.ndarray):
        return argument.data
    if isinstance(argument, tuple):
        return type(argument)(*map(_plain, argument))
    return argument
