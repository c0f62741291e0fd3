"""Whether rules are general or made for one example: Table 6 of Kumamoto and Ito (1999)."""

from collections.abc import Sequence
from math import inf
from typing import NamedTuple

BANDS = {"10 or more": (10, inf), "2 to 9": (2, 9), "1": (1, 1), "0": (0, 0)}


class Band(NamedTuple):
    """The rules that decide this many examples each."""

    frequency: str
    rules: int
    occupancy: float  # their share of all rules
    examples: int
    application: float  # their examples' share of all examples


def occupancy(frequencies: Sequence[int], examples: int) -> list[Band]:
    """`frequencies` says how many of the `examples` each rule decides."""
    bands = []
    for name, (low, high) in BANDS.items():
        inside = [frequency for frequency in frequencies if low <= frequency <= high]
        share = len(inside) / max(len(frequencies), 1)
        bands.append(Band(name, len(inside), share, sum(inside), sum(inside) / examples))
    return bands
