"""Dialogue measures. Row `i` has the terms `terms[offsets[i]:offsets[i + 1]]`.

Each kernel writes `out[i]` for the gap before row `i`. `counts` is scratch, by term, and
starts as zeros.
"""

from math import sqrt

from ruledsl.core.arrays import Array
from ruledsl.jit import Kernel, helper


@Kernel
def find_repeats(bounds: Array, offsets: Array, terms: Array, counts: Array, out: Array) -> int:
    for dialogue in range(len(bounds) - 1):
        for row in range(bounds[dialogue] + 1, bounds[dialogue + 1]):
            for index in range(offsets[row - 1], offsets[row]):
                counts[0, terms[index]] = row
            for index in range(offsets[row], offsets[row + 1]):
                if counts[0, terms[index]] == row:
                    out[row] = True
    return 0


@helper
def _cosine(terms: Array, counts: Array, first: int, middle: int, last: int) -> float:
    for index in range(first, last):
        counts[int(index >= middle), terms[index]] += 1
    product = left = right = 0.0
    for index in range(first, last):
        before, after = counts[0, terms[index]], counts[1, terms[index]]
        product += before * after
        left += before * before
        right += after * after
        counts[0, terms[index]] = counts[1, terms[index]] = 0
    return product / sqrt(left * right) if product else 0.0


@helper
def _share_of_new(terms: Array, counts: Array, first: int, last: int) -> float:
    """`counts[0]` has, for each term, one more than the index where the dialogue first has it."""
    new = 0
    for index in range(first, last):
        new += counts[0, terms[index]] == index + 1
    return new / (last - first) if new else 0.0


@Kernel
def tile(
    bounds: Array,
    offsets: Array,
    terms: Array,
    counts: Array,
    out: Array,
    scores: Array,
    compares: bool,
    block: int,
    smooth: int,
    c: float,
) -> int:
    """TextTiling: low similarity of the blocks around a gap, or many new terms in them."""
    for dialogue in range(len(bounds) - 1):
        start, stop = bounds[dialogue], bounds[dialogue + 1]
        if not compares:
            for index in range(offsets[stop] - 1, offsets[start] - 1, -1):
                counts[0, terms[index]] = index + 1
        first_gap, end_gap = start + block, stop - block + 1
        for gap in range(first_gap, end_gap):
            first, last = offsets[gap - block], offsets[gap + block]
            if compares:
                scores[0, gap] = -_cosine(terms, counts, first, offsets[gap], last)
            else:
                scores[0, gap] = _share_of_new(terms, counts, first, last)
        mean = variance = 0.0
        for gap in range(first_gap, end_gap):
            low, high = max(first_gap, gap - smooth // 2), min(end_gap, gap + smooth // 2 + 1)
            total = 0.0
            for other in range(low, high):
                total += scores[0, other]
            scores[1, gap] = total / (high - low)
            mean += scores[1, gap] / (end_gap - first_gap)
        for gap in range(first_gap, end_gap):
            variance += (scores[1, gap] - mean) ** 2 / (end_gap - first_gap)
        for gap in range(first_gap, end_gap):
            # The margin keeps rounding from making a boundary of a score on the threshold.
            out[gap] = scores[1, gap] > mean + c * sqrt(variance) + 1e-9
    return 0
