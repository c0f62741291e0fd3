"""The words of many lines, in an array. It needs no vocabulary, and so no lock."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ruledsl.core.arrays import Array
from ruledsl.features.dictionary import Dictionary, dictionary, token_of
from ruledsl.features.lattice import NO_ROOM, PATH_COLUMNS, Lattice, find_path, new_lattice
from ruledsl.features.libmecab import best_path, read_record
from ruledsl.jit import Kernel, ThreadKernel, helper, stands_in_for


class Analysis(NamedTuple):
    data: Array  # the lines in UTF-8, each ending in NUL
    offsets: Array  # of each line's words
    path: Array


def blank_analysis(lines: list[str]) -> Analysis:
    text = "\0".join(lines) + "\0"
    return Analysis(
        np.frombuffer(text.encode(), np.uint8),
        np.empty(len(lines) + 1, np.int32),
        np.empty((len(text), PATH_COLUMNS), np.int32),
    )


@lru_cache(maxsize=8192)
def _token_and_lengths(record: str) -> tuple[int, int, int]:
    space, surface, costs, _ = read_record(record)
    return token_of(surface.encode(), costs), len(space.encode()), len(surface.encode())


@stands_in_for(find_path)
def _find_path(
    words: Dictionary, data: Array, first: int, stop: int, lattice: Lattice, path: Array, row: int
) -> int:
    """In plain Python, the search would take a hundred times as long as MeCab does."""
    for record in best_path(bytes(data[first:stop]).decode()):
        token, space, length = _token_and_lengths(record)
        for column, value in enumerate((token, first, first + space, first + space + length)):
            path[row, column] = value
        first, row = first + space + length, row + 1
    return row


@helper
def write_paths(words: Dictionary, lattice: Lattice, analysis: Analysis) -> bool:
    """Whether the lattice had room."""
    data, offsets, path = analysis
    row = first = offsets[0] = 0
    for line in range(1, len(offsets)):
        stop = first
        while data[stop]:
            stop += 1
        row = _find_path(words, data, first, stop, lattice, path, row)
        if row == NO_ROOM:
            return False
        offsets[line], first = row, stop + 1
    return True


@Kernel
def find_paths(words: Dictionary, lattice: Lattice, analysis: Analysis) -> bool:
    return write_paths(words, lattice, analysis)


@ThreadKernel
def _analyse_in_thread(words: Dictionary, lattice: Lattice, analysis: Analysis) -> bool:
    return write_paths(words, lattice, analysis)


def analyse_lines(analysis: Analysis, lattice: Lattice, in_thread: bool = False) -> Analysis:
    """Fills in a blank analysis."""
    kernel = _analyse_in_thread if in_thread else find_paths
    while not kernel(dictionary(), lattice, analysis):
        lattice = new_lattice(8 * len(lattice.nodes))  # for this call alone
    return analysis
