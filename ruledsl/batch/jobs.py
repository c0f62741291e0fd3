"""Deciding when an input is worth more than one process."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from typing import Any

from ruledsl.corpus.reader import Input, Map

BYTES_PER_WORKER = 2_000_000  # about a second's work, which is what starting one costs
MOST_WORKERS = 8  # unless more are asked for: each has its own dictionary and kernels
POOL_LIMIT = 61  # the most that a process pool takes on every system


class Jobs(ExitStack):
    """`map` in this process, or in workers once the input has proved large enough."""

    def __init__(
        self, wanted: int | None, source: Input, on_start: Callable[[], object] = lambda: None
    ) -> None:
        super().__init__()
        self._wanted = wanted
        self._source = source
        self._on_start = on_start
        self._pool_map: Map | None = None

    def map(self, function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
        items = iter(items)
        while not (pool_map := self._pool_map or self._start_pool()):
            if (item := next(items, None)) is None:
                return
            yield function(item)
        yield from pool_map(function, items)

    def _start_pool(self) -> Map | None:
        size = self._source.size
        shares = (size or self._source.position) // BYTES_PER_WORKER
        if self._wanted is None and shares > 1:
            from joblib import cpu_count

            self._wanted = min(cpu_count(), MOST_WORKERS, shares if size else MOST_WORKERS)
        if self._wanted and self._wanted > 1:
            from ruledsl.batch.pool import Pool  # slow to import

            try:
                pool = Pool(min(self._wanted, POOL_LIMIT))
            except OSError:  # nowhere to write temporary files, which only costs time
                self._wanted = 1
                return None
            self._pool_map = self.enter_context(closing(pool)).map
            self._on_start()
        return self._pool_map
