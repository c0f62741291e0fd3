"""Finds the words of a large batch on a second core, a few chunks ahead of the other work."""

import os
import sys
import threading
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial

from ruledsl.core.turn import Turn
from ruledsl.features.lattice import new_lattice
from ruledsl.features.nodes import Analysis, analyse_lines, blank_analysis
from ruledsl.features.tokens import plain_lines

_CHUNKS_AHEAD = 3  # more rides out uneven chunks, and takes about 2 MB for each
# After each chunk the thread may wait 5 ms for the GIL, so longer ones keep it busier. But the
# caller is idle during the first, so they start short and double.
_FIRST_ROWS, _MOST_ROWS = 512, 4096


def has_spare_core() -> bool:
    """Not in a worker thread or process, whose pool is taken to fill the cores already."""
    processes = sys.modules.get("multiprocessing")
    affinity = getattr(os, "sched_getaffinity", None)
    return (
        (len(affinity(0)) if affinity else os.cpu_count() or 1) > 1
        and os.environ.get("OMP_NUM_THREADS") != "1"
        and threading.current_thread() is threading.main_thread()
        and not (processes and processes.parent_process())
    )


def analyses(turns: Sequence[Turn | str]) -> Generator[tuple[int, Analysis | None], None, None]:
    """Each chunk's number of rows, and its analysis for `encode`. Close it, to end its thread."""
    analyse = partial(analyse_lines, lattice=new_lattice(), in_thread=True)
    waiting: deque[tuple[int, Future[Analysis] | None]] = deque()
    pool, start = ThreadPoolExecutor(1, "ruledsl-mecab"), 0
    try:
        while start < len(turns) or waiting:
            while start < len(turns) and len(waiting) <= _CHUNKS_AHEAD:
                chunk = turns[start : start + min(max(start, _FIRST_ROWS), _MOST_ROWS)]
                blank = _blank_analysis(plain_lines(chunk))
                if not start:  # any wait for machine code is here, where Ctrl-C can end it
                    analyse(blank_analysis([]))
                waiting.append((len(chunk), blank and pool.submit(analyse, blank)))
                start += len(chunk)
            rows, task = waiting.popleft()
            yield rows, task.result() if task else None
    finally:
        pool.shutdown(cancel_futures=True)


def _blank_analysis(lines: list[str] | None) -> Analysis | None:
    try:
        return None if lines is None else blank_analysis(lines)
    except UnicodeEncodeError:  # `encode` says which row it is
        return None
