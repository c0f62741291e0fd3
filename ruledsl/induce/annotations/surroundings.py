"""What a slot may ask of the text around its stretch, as the columns of a matrix."""

from __future__ import annotations

from collections import Counter
from enum import IntEnum

import numpy as np
from scipy.sparse import csr_array, hstack

from ruledsl.core.arrays import Array
from ruledsl.core.turn import END, START
from ruledsl.induce.annotations.lexicons import Lexicons, Role
from ruledsl.induce.annotations.stretches import MarkedText, Stretches
from ruledsl.induce.candidates.columns import Candidate, Candidates
from ruledsl.induce.candidates.matrices import row_counts
from ruledsl.syntax.tree import Item, Literal, Lookahead, Lookbehind, Name, Pattern

LONGEST = 3  # morphemes in a neighbour; longer ones are too rare to repay counting them
MIN_USES = 2  # beside a slot; fewer only memorise one example
# What a condition must gain. Higher gives a shorter file, with fewer that fit by chance. Any word
# of the utterance costs most, since there are so many to choose from.
NEIGHBOUR_COST, CUES_COST, WORD_COST = 1.0, 1.0, 4.5
_CLASSES = ("助詞", "動詞", "数")


class Side(IntEnum):
    AFTER = 0
    BEFORE = 1
    CLAUSE = 2


class Surroundings:
    """Column `n` is `columns[n]`, on the side `sides[n]`."""

    def __init__(self, text: MarkedText, clauses: Candidates, lexicons: Lexicons) -> None:
        self._text = text
        after, self._after = self._neighbours(Side.AFTER)
        before, self._before = self._neighbours(Side.BEFORE)
        self._example_of = np.zeros(len(text.is_answered), int)
        self._example_of[clauses.rows] = np.arange(len(clauses.rows))

        cues = lexicons.named(Role.CUES)
        item, first, _ = lexicons.find(cues)
        entries = np.ones(len(item), bool), (self._example_of[text.row_of[first]], item)
        has_cue = csr_array(entries, (len(clauses.rows), len(cues)))
        kept = np.flatnonzero(row_counts(clauses.matrix) > MIN_USES)
        self._clauses = hstack([has_cue, clauses.matrix[:, kept]], format="csr", dtype=bool)

        words = [clauses.columns[each] for each in kept.tolist()]
        self.columns = [*after, *before, *(Candidate("self", (each,)) for each in cues), *words]
        sizes = [len(after), len(before), len(cues), len(words)]
        self.sides: Array = np.repeat([*Side, Side.CLAUSE], sizes)
        self.costs = np.repeat([NEIGHBOUR_COST, NEIGHBOUR_COST, CUES_COST, WORD_COST], sizes)

    def of(self, stretches: Stretches) -> csr_array:
        """A row for each stretch."""
        examples = self._example_of[self._text.row_of[stretches.first]]
        blocks = self._after[stretches.first], self._before[stretches.stop - 1]
        return hstack([*blocks, self._clauses[examples]], format="csr", dtype=bool)

    def _neighbours(self, side: Side) -> tuple[list[Candidate], csr_array]:
        """The neighbours on one side, and the morphemes that have each there."""
        text, is_after = self._text, side == Side.AFTER
        uses = Counter[str]()
        for length in range(1, LONGEST + 1):
            for first, stop, _ in text.marked:
                start, end = (first - length, first) if is_after else (stop, stop + length)
                if (
                    self._are_in_row(start, end - 1, first)
                    and not text.task.private.words[start:end].any()
                ):
                    uses[text.spelling(start, end)] += 1
        words = [Literal(word) for word, count in uses.items() if count >= MIN_USES]
        items: list[Item] = [*words, *map(Name, _CLASSES)]
        anchor, anything = Name(START if is_after else END), Name("任意")
        edge = (Lookbehind((anchor,)), anything) if is_after else (anything, Lookahead((anchor,)))
        item, firsts, stops = text.find([*items, Pattern(edge)])
        places = np.where(item == len(items), firsts, stops if is_after else firsts - 1)
        inside = self._are_in_row(places, places, firsts)
        entries = np.ones(inside.sum(), bool), (places[inside], item[inside])
        columns = [Candidate("self", (each,)) for each in (*items, anchor)]
        return columns, csr_array(entries, (text.size, len(columns)))

    def _are_in_row(self, low: Array | int, high: Array | int, place: Array | int) -> Array:
        offsets, row = self._text.task.tokens.offsets, self._text.row_of[place]
        inside: Array = (offsets[row] <= low) & (high < offsets[row + 1])
        return inside
