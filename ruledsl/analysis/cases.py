"""Short dialogues with one utterance under test, run in one batch."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from ruledsl.core.turn import Turn
from ruledsl.syntax.tree import Test


class Cases(NamedTuple):
    turns: list[Turn]
    starts: list[int]
    subjects: list[int]  # the row under test in each dialogue

    def case_at(self, row: int) -> int:
        return bisect_right(self.starts, row) - 1


def batch_of(cases: Sequence[Test]) -> Cases:
    starts = list(accumulate((len(case.turns) for case in cases), initial=0))[:-1]
    subjects = [start + case.subject for start, case in zip(starts, cases, strict=True)]
    return Cases([turn for case in cases for turn in case.turns], starts, subjects)
