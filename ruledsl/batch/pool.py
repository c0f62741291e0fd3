"""An ordered, bounded `map` over the standard library's process pool.

Tasks and results travel in temporary files, and the pool carries only their names. A message that
short is written atomically. With a longer one, the pool would wait for ever for the rest of a
result whose worker was killed while sending it.
"""

import gc
import multiprocessing
import os
import pickle
import shutil
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import lru_cache
from multiprocessing.connection import Connection, wait
from pathlib import Path
from queue import SimpleQueue
from tempfile import mkdtemp, mkstemp
from threading import Lock, Semaphore, Thread
from typing import Any

from ruledsl.core.diagnostics import fault


class Pool:
    def __init__(self, workers: int) -> None:
        self._folder = mkdtemp(prefix="ruledsl-")
        self._room = Semaphore(2 * workers + 2)  # tasks in flight: enough that no worker idles
        self._submitting = Lock()
        # Forking is unsafe beside threads, and the reader and the progress bar each have one.
        context = multiprocessing.get_context("spawn")
        watched, self._keep_alive = context.Pipe(duplex=False)
        settings = (watched, self._folder, gc.get_threshold())
        self._executor = ProcessPoolExecutor(workers, context, _start_worker, settings)

    def map(self, function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
        """A thread draws the items, so that a pause in a pipe holds back no finished result."""
        futures: SimpleQueue[Future[Path] | Exception | None] = SimpleQueue()
        Thread(
            target=self._submit, args=(self._save(function), items, futures), daemon=True
        ).start()
        try:
            while future := futures.get():
                if isinstance(future, Exception):
                    raise future
                result = pickle.loads(future.result().read_bytes())
                future.result().unlink()
                self._room.release()
                yield result
        except BrokenProcessPool:
            message = "a worker process died, so the output stops early"
            raise fault("worker-died", message, hint="if memory ran out, lower --jobs") from None

    def close(self) -> None:
        """Stops the workers without waiting for their tasks."""
        with self._submitting:
            self._keep_alive.close()
            self._executor.shutdown()
            shutil.rmtree(self._folder, ignore_errors=True)
        self._room.release()  # lets a waiting `_submit` fail, and so end

    def _submit(self, function: Path, items: Iterable[Any], futures: SimpleQueue[Any]) -> None:
        if sys.platform != "win32":
            # Workers start from this thread and inherit its mask: Ctrl-C is the parent's alone.
            signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            for item in items:
                self._room.acquire()
                with self._submitting:
                    futures.put(self._executor.submit(_call, function, self._save(item)))
        except Exception as error:
            futures.put(error)
        futures.put(None)

    def _save(self, value: object) -> Path:
        descriptor, name = mkstemp(dir=self._folder)
        with os.fdopen(descriptor, "wb") as file:
            pickle.dump(value, file)
        return Path(name)


def _start_worker(parent: Connection, folder: str, gc_threshold: tuple[int, ...]) -> None:
    def exit_with_parent() -> None:
        wait([parent])  # until the parent closes its end, or is killed and cannot clean up
        shutil.rmtree(folder, ignore_errors=True)
        os._exit(1)

    gc.set_threshold(*gc_threshold)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=exit_with_parent, daemon=True).start()


@lru_cache(maxsize=1)
def _load_function(path: Path) -> Any:
    """Once in each worker, since it may carry megabytes of rules."""
    return pickle.loads(path.read_bytes())


def _call(function: Path, task: Path) -> Path:
    """The result overwrites its task, so that no file appears while the folder is removed."""
    with task.open("r+b") as file:
        result = _load_function(function)(pickle.load(file))
        file.seek(0)
        pickle.dump(result, file)
    return task
