"""Python's cycle collector rescans the whole heap again and again while many objects are made."""

import ctypes
import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager
from threading import get_ident

_pausing_threads: set[int] = set()

# Hides an object from the collector, as Python does by itself for a plain tuple of strings and
# numbers, but not for a named one. Only for objects that can never be part of a cycle.
untrack = ctypes.PYFUNCTYPE(None, ctypes.py_object)(("PyObject_GC_UnTrack", ctypes.pythonapi))


@contextmanager
def collector_paused() -> Iterator[None]:
    if not gc.isenabled():
        yield
        return
    try:
        _pausing_threads.add(get_ident())
        gc.disable()
        yield
    finally:
        gc.enable()
        _pausing_threads.discard(get_ident())


def _resume_after_fork() -> None:
    """The thread that would have ended the pause does not exist in the child."""
    if _pausing_threads:
        _pausing_threads.clear()
        gc.enable()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_resume_after_fork)
