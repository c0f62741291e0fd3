"""Where the matcher finds given items: the learners' and the checks' view of a corpus."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ruledsl.compiler.assembler import compile_file
from ruledsl.core.arrays import Array, Ragged, int32, ragged, stack
from ruledsl.core.turn import Turn
from ruledsl.features.mecab import LOCK
from ruledsl.features.tokens import TokenBatch, encode
from ruledsl.ir.resolver import resolve
from ruledsl.ir.sources import Source
from ruledsl.runtime.kernels import buffers as b
from ruledsl.runtime.scanner import PatternScanner
from ruledsl.syntax.tree import Item, RuleFile, Statement


class Occurrences(NamedTuple):
    """Row `i` has the occurrences `offsets[i]` to `offsets[i + 1]`, ordered by start.

    `start` and `end` count the row's positions, anchors included. `position_ids` has their
    vocabulary ids or, where features are derived, their indexes in the program's features.
    """

    offsets: Array
    item: Array
    start: Array
    end: Array
    position_offsets: Array
    position_ids: Array


def find_items(
    items: Sequence[Item],
    definitions: Sequence[Statement],
    turns: Sequence[Turn | str],
    tokens: TokenBatch | None = None,
    folder: Path | None = None,
) -> Occurrences:
    source = Source("<items>", "", folder)
    program = compile_file(resolve(source, RuleFile(tuple(definitions)), items))
    sharing: list[list[int]] = [[] for _ in program.patterns.symbols]
    for number, symbol in enumerate(program.extra_symbols):
        sharing[symbol].append(number)
    by_symbol = ragged(sharing)
    counts = np.diff(by_symbol.offsets)
    found, positions = [Ragged(int32([0]), np.empty((0, 3), np.int32))], []
    with LOCK:
        for scan in PatternScanner(program).scan(tokens or encode(turns)):
            places, spans = scan.places, scan.spans
            repeats = counts[spans.values[:, b.SYMBOL]]
            firsts = int32(np.append(0, np.cumsum(repeats)))
            span = np.repeat(np.arange(len(repeats)), repeats)
            rows = spans.values[span, : b.LINK]
            nth = np.arange(len(span)) - firsts[span]
            rows[:, b.SYMBOL] = by_symbol.values[by_symbol.offsets[rows[:, b.SYMBOL]] + nth]
            rows[:, b.START :] -= places.offsets[spans.owners()[span], None]
            found.append(Ragged(firsts[spans.offsets], rows))
            positions.append(Ragged(places.offsets, places.values[:, b.ENTRY].copy()))
    offsets, rows = stack(found)
    item, start, end = np.ascontiguousarray(rows.T)
    return Occurrences(offsets, item, start, end, *stack(positions))
