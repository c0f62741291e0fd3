"""The thread that fetches machine code, from the cache or else from the compiler's process.

All importing and loading happens in this thread, where Ctrl-C cannot leave it half done. It lives
only while it has work. Callers poll instead of blocking on it, so that an interrupt or a fork at
any moment leaves nothing to repair.
"""

import atexit
import logging  # noqa: F401 (see the fork hooks)
import os
import threading
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ruledsl.jit import cache
from ruledsl.jit.fingerprints import kernel_fingerprint
from ruledsl.jit.signatures import Signature

if TYPE_CHECKING:
    from ruledsl.jit.process import CompilerProcess

_THREAD_NAME = "ruledsl kernels"
_POLL_SECONDS = 0.001  # the delay after each kernel, against the cost of waking up
_IDLE_SECONDS = 3  # the compiler's memory, against starting it anew for the next kernel


@dataclass(eq=False)
class Variant:
    """A kernel, for one signature."""

    kernel: Any
    signature: Signature
    entry: Callable[..., Any] | None = None
    failure: str | None = None  # emptied once it has been reported
    is_settled: bool = False


_wanted: dict[Variant, None] = {}  # in order
_working = threading.Lock()  # held by the thread, so that there is only one
_uninterrupted = threading.RLock()  # held while a fork or an exit would do harm
_compiler: "CompilerProcess | None" = None
_idle_until = 0.0
_is_exiting = False


def fetch(variant: Variant, wait: bool) -> Callable[..., Any] | None:
    """None while the machine code is on its way, or if there can be none."""
    while not variant.is_settled and not _is_exiting:
        _wanted[variant] = None
        if not _working.locked():
            try:
                threading.Thread(target=_work, name=_THREAD_NAME, daemon=True).start()
            except RuntimeError:  # the system allows no more threads
                break
        if not wait:
            break
        time.sleep(_POLL_SECONDS)
    if failure := variant.failure:
        variant.failure = None
        message = f"ruledsl cannot compile {variant.kernel.__name__}, so it runs slowly: {failure}"
        warnings.warn(message, RuntimeWarning, stacklevel=1)
    return variant.entry


def finish() -> None:
    """Returns once the thread and the compiler have ended, as a server that forks will want."""
    global _idle_until
    for thread in threading.enumerate():
        while thread.name == _THREAD_NAME and thread.is_alive() and not _is_exiting:
            _idle_until = 0.0
            thread.join(_POLL_SECONDS)


def _work() -> None:
    global _idle_until
    if not _working.acquire(blocking=False):
        return
    try:
        while _wanted or (_compiler and time.monotonic() < _idle_until):
            for variant in _wanted.copy():
                if not variant.is_settled:
                    _settle(variant)
                del _wanted[variant]
                _idle_until = time.monotonic() + _IDLE_SECONDS
            if _compiler:
                time.sleep(10 * _POLL_SECONDS)
        _stop_compiler()
    finally:
        _working.release()


def _settle(variant: Variant) -> None:
    kernel, signature = variant.kernel, variant.signature
    try:
        with _uninterrupted:
            from ruledsl.jit import machine

            fingerprint = kernel_fingerprint(kernel, signature, machine.description())
            code = cache.read_kernel(fingerprint)
        code = code or _compile(kernel, signature, fingerprint)
        with _uninterrupted:
            variant.entry = machine.load(code, signature)
    except Exception as error:  # plain Python gives the same results
        variant.failure = f"{type(error).__name__}: {error}"
    variant.is_settled = True


def _compile(kernel: Any, signature: Signature, fingerprint: str) -> bytes:
    global _compiler
    with _uninterrupted, suppress(OSError):
        from ruledsl.jit import process

        _compiler = _compiler or process.CompilerProcess()
    if (compiler := _compiler) and (code := compiler.compile(kernel, signature, fingerprint)):
        return code
    _stop_compiler()
    with _uninterrupted:  # here numba competes with the user's threads, so it is the last resort
        return process.compile_here(kernel, signature, fingerprint)


def _stop_compiler() -> None:
    global _compiler
    with _uninterrupted:
        if _compiler:
            _compiler.close()
        _compiler = None


@atexit.register
def _stop_for_good() -> None:
    global _is_exiting
    _is_exiting = True
    _uninterrupted.acquire()  # never released: the thread must not be in LLVM when it is unloaded
    _stop_compiler()


def _reset_after_fork() -> None:
    global _working, _compiler
    if _compiler:
        _compiler.disown()
    _working, _compiler = threading.Lock(), None
    _uninterrupted.release()


# The hooks before a fork run from the last registered to the first, and each takes a lock. A caller
# holds MeCab's while it waits for this thread, which may need that of `logging`. So `logging` must
# register first, then this module, and then MeCab, which imports it.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_uninterrupted.acquire,
        after_in_parent=_uninterrupted.release,
        after_in_child=_reset_after_fork,
    )
