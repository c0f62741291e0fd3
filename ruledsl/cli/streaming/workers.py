"""Mapping a function over a stream on several cores, in order and in bounded memory."""

from __future__ import annotations

import gc
import multiprocessing
import os
import pickle
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import lru_cache
from queue import Queue
from threading import Thread
from typing import Any, TypeVar

from ruledsl.diagnostics import fault

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


class Workers:
    def __init__(self, count: int) -> None:
        self._count = count
        # Forking is unsafe beside threads, and the reader and the progress bar each have one.
        context = multiprocessing.get_context("spawn")
        self._pool = ProcessPoolExecutor(count, context, _start_worker, (gc.get_threshold(),))

    def map(self, function: Callable[[Item], Outcome], items: Iterable[Item]) -> Iterator[Outcome]:
        """A thread draws the items, so that a pause in a pipe holds back no finished outcome."""
        futures: Queue[Future[Outcome] | None] = Queue(2 * self._count)
        arguments = pickle.dumps(function), items, futures
        Thread(target=self._submit, args=arguments, daemon=True).start()
        try:
            while future := futures.get():
                yield future.result()
        except BrokenProcessPool:
            message = "a worker process died, so the output stops early"
            raise fault("worker-died", message, hint="if memory ran out, lower --jobs") from None

    def stop(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def _submit(
        self, function: bytes, items: Iterable[Any], futures: Queue[Future[Any] | None]
    ) -> None:
        if sys.platform != "win32":
            # Workers start from this thread and inherit its mask: Ctrl-C is the parent's alone.
            signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            for item in items:
                futures.put(self._pool.submit(_call, function, item))
        except Exception as error:
            failure: Future[Any] = Future()
            failure.set_exception(error)
            futures.put(failure)
        futures.put(None)


def _start_worker(collection_threshold: tuple[int, ...]) -> None:
    gc.set_threshold(*collection_threshold)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


# The function carries the rules, which a worker should set up only once.
_unpickle = lru_cache(maxsize=1)(pickle.loads)


def _call(function: bytes, item: object) -> object:
    return _unpickle(function)(item)
