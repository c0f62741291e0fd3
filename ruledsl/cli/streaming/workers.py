"""Mapping a function over a stream on several cores, in order and in bounded memory."""

from __future__ import annotations

import gc
import multiprocessing
import os
import pickle
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.process import BaseProcess
from queue import Queue
from threading import Lock, Thread
from typing import Any, TypeVar

from ruledsl.core.diagnostics import fault

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


Task = tuple[bytes | None, object]

WATCH_SECONDS = 0.2

# In a worker, the latest function that it was sent.
_pickled = b""
_function: Callable[[object], object]


class Workers:
    """A `ProcessPoolExecutor` that can be stopped at once, and outlasts any death of a worker.

    Left alone, the pool waits for ever for the rest of an outcome whose sender has died.
    """

    def __init__(self, count: int) -> None:
        self._count = count
        # Forking is unsafe beside threads, and the reader and the progress bar each have one.
        context = multiprocessing.get_context("spawn")
        self._pool = ProcessPoolExecutor(count, context, _start_worker, (gc.get_threshold(),))
        self._strangers = set(multiprocessing.active_children())
        self._processes: set[BaseProcess] = set()
        self._starting = Lock()
        self._on_terminate = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))

    def map(self, function: Callable[[Item], Outcome], items: Iterable[Item]) -> Iterator[Outcome]:
        """A thread draws the items, so that a pause in a pipe holds back no finished outcome."""
        futures: Queue[Future[tuple[int, Outcome]] | None] = Queue(2 * self._count)
        # The function may carry megabytes of rules, so it travels only until every worker has it.
        pickled, having = pickle.dumps(function), set[int]()
        tasks = ((pickled if len(having) < self._count else None, item) for item in items)
        Thread(target=self._submit, args=(tasks, futures), daemon=True).start()
        try:
            while future := futures.get():
                while not wait([future], WATCH_SECONDS).done:
                    if not all(process.is_alive() for process in self._processes):
                        raise BrokenProcessPool
                worker, outcome = future.result()
                having.add(worker)
                yield outcome
        except BrokenProcessPool:
            message = "a worker process died, so the output stops early"
            raise fault("worker-died", message, hint="if memory ran out, lower --jobs") from None

    def close(self) -> None:
        with self._starting:
            for process in self._processes:
                process.kill()
            # With no writer left, the pool sees where half an outcome ends.
            self._pool._result_queue._writer.close()  # type: ignore[attr-defined]
            self._pool.shutdown()
        signal.signal(signal.SIGTERM, self._on_terminate)

    def _submit(self, tasks: Iterable[Task], futures: Queue[Future[Any] | None]) -> None:
        if sys.platform != "win32":
            # Workers start from this thread and inherit its mask: Ctrl-C is the parent's alone.
            signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            for task in tasks:
                with self._starting:
                    future = self._pool.submit(_call, *task)
                    started = set(multiprocessing.active_children()) - self._strangers
                    self._processes = self._processes | started
                futures.put(future)
        except Exception as error:
            future = Future()
            future.set_exception(error)
            futures.put(future)
        futures.put(None)


def _start_worker(collection_threshold: tuple[int, ...]) -> None:
    gc.set_threshold(*collection_threshold)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _call(pickled: bytes | None, item: object) -> tuple[int, object]:
    global _pickled, _function
    if pickled and pickled != _pickled:
        _pickled, _function = pickled, pickle.loads(pickled)
    return os.getpid(), _function(item)
