"""Runs MeCab on a second core, a few chunks ahead of the rest of the work."""

import os
import sys
import threading
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np

from ruledsl.core.turn import Turn
from ruledsl.features.libmecab import another_tagger, destroy_tagger
from ruledsl.features.mecab import LOCK
from ruledsl.features.nodes import NODE_COLUMNS, Analysis, analyse_in_thread, as_bytes
from ruledsl.features.tokens import plain_lines

_CHUNKS_AHEAD = 8  # more rides out uneven chunks, and takes about 1 MB for each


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


def analyses(turns: Sequence[Turn | str], size: int) -> Generator[Analysis | None, None, None]:
    """For `encode`, of each `size` rows. Close it, so that its thread ends."""
    with LOCK:
        mecab = another_tagger()
    waiting: deque[tuple[Analysis, Future[bool]] | None] = deque()
    pool = ThreadPoolExecutor(1, "ruledsl-mecab")
    try:
        for start in range(0, len(turns), size):
            analysis = _blank_analysis(plain_lines(turns[start : start + size]))
            if not start:  # any wait for machine code is here, where Ctrl-C can end it
                analyse_in_thread(mecab, _room_for([]))
            waiting.append(analysis and (analysis, pool.submit(analyse_in_thread, mecab, analysis)))
            if len(waiting) > _CHUNKS_AHEAD:
                yield _finished(waiting.popleft())
        while waiting:
            yield _finished(waiting.popleft())
    finally:
        pool.shutdown(cancel_futures=True)
        destroy_tagger(mecab)  # not reached if that wait is interrupted, when it may be in use


def _blank_analysis(lines: list[str] | None) -> Analysis | None:
    try:
        return None if lines is None else _room_for(lines)
    except UnicodeEncodeError:  # `encode` says which row it is
        return None


def _room_for(lines: list[str]) -> Analysis:
    nodes = np.empty((sum(map(len, lines)) + 1, NODE_COLUMNS), np.int64)
    return Analysis(as_bytes(lines), np.empty(len(lines) + 1, np.int32), nodes)


def _finished(task: tuple[Analysis, Future[bool]] | None) -> Analysis | None:
    return task[0] if task and task[1].result() else None
