"""MeCab's analysis of many lines, copied to an array. It needs no vocabulary, and so no lock."""

from typing import NamedTuple

import numpy as np

from ruledsl.core.arrays import Array
from ruledsl.features.libmecab import Tagger, first_node, next_node, node_costs, read_node
from ruledsl.jit import ThreadKernel, helper

# Columns of the nodes. KEY is the address of the dictionary entry, times 4, plus the index in
# `mecab.SPACES` of what comes before the word. START and END index the lines' bytes.
KEY, START, END, IS_UNKNOWN, LEFT, RIGHT, COST = range(7)
NODE_COLUMNS = 7
_LINE_BREAK = ord("\n")


class Analysis(NamedTuple):
    data: Array
    offsets: Array  # of each line's nodes
    nodes: Array


def as_bytes(lines: list[str]) -> Array:
    return np.frombuffer(("\0".join(lines) + "\0").encode(), np.uint8)


@helper
def write_nodes(mecab: Tagger, data: Array, offsets: Array, nodes: Array) -> bool:
    """Whether MeCab could analyse each line. `nodes` has a row for each character."""
    count = end = offsets[0] = 0
    for line in range(1, len(offsets)):
        node = first_node(mecab, data, end)
        if node < 0:
            return False
        while node:
            entry, length, spaced_length, unknown = read_node(node)
            start, space = end + spaced_length - length, 0
            for place in range(end, start):
                space = max(space, 1 + (data[place] == _LINE_BREAK))
            end = start + length
            nodes[count, KEY], nodes[count, IS_UNKNOWN] = 4 * entry + space, unknown
            nodes[count, START], nodes[count, END] = start, end
            nodes[count, LEFT], nodes[count, RIGHT], nodes[count, COST] = node_costs(node)
            count += 1
            node = next_node(node)
        offsets[line] = count
        while data[end]:
            end += 1
        end += 1
    return True


@ThreadKernel
def analyse_in_thread(mecab: Tagger, analysis: Analysis) -> bool:
    return write_nodes(mecab, analysis.data, analysis.offsets, analysis.nodes)
