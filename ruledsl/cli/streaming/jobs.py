"""Deciding when an input is worth more than one process."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from ruledsl.cli.streaming.workers import Workers

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

BYTES_PER_WORKER = 2_000_000  # about a second's work, which is what starting one costs
MOST_WORKERS = 8  # unless more are asked for: each has its own dictionary and kernels
POOL_LIMIT = 61  # the most that a process pool takes on every system


class Jobs:
    """`map` in this process, or in workers once `input_size()` has grown enough."""

    def __init__(self, wanted: int | None, input_size: Callable[[], int], growing: bool) -> None:
        self._wanted = wanted
        self._input_size = input_size
        self._growing = growing
        self._workers: Workers | None = None

    def map(self, function: Callable[[Item], Outcome], items: Iterable[Item]) -> Iterator[Outcome]:
        items = iter(items)
        while not (workers := self._workers or self._start_workers()):
            if not (following := list(islice(items, 1))):
                return
            yield function(*following)
        yield from workers.map(function, items)

    def close(self) -> None:
        if self._workers:
            self._workers.close()

    def _start_workers(self) -> Workers | None:
        if self._wanted is None and (shares := self._input_size() // BYTES_PER_WORKER) > 1:
            from joblib import cpu_count

            self._wanted = min(cpu_count(), MOST_WORKERS, MOST_WORKERS if self._growing else shares)
        if self._wanted and self._wanted > 1:
            from ruledsl.cli.streaming.workers import Workers

            self._workers = Workers(min(self._wanted, POOL_LIMIT))
        return self._workers
