"""Runs of morphemes: those that the data marks as slots, and those that the matcher finds."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Container, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ruledsl.core.arrays import Array, Ragged
from ruledsl.core.dataset import GoldSlot
from ruledsl.features.morpheme import Morpheme
from ruledsl.features.offsets import typed_offsets
from ruledsl.features.plain_text import CHARACTERS, plain_texts
from ruledsl.induce.task import Task
from ruledsl.runtime.guesses import first_pieces
from ruledsl.runtime.kernels import slots as k
from ruledsl.runtime.rules import Rules
from ruledsl.syntax.tree import Annotation, Item, Literal, Statement

# A slot is private if more than this share of its values hold a private word. None of
# its values is then quoted, since the rest are likely to be names too. Lower hides more slots.
PRIVATE_SHARE = 0.5
# Words beside the number of a quantity, as in 500円分. More may show part of an address.
MAX_UNIT_WORDS = 2
_GRAMMAR = frozenset(["助詞", "助動詞", "接尾辞", "句読点"])


class Stretches(NamedTuple):
    """Sorted by `item`, then by place. `first` and `stop` count all the dataset's morphemes."""

    item: Array
    first: Array
    stop: Array

    def where(self, chosen: Array | slice) -> Stretches:
        return Stretches(self.item[chosen], self.first[chosen], self.stop[chosen])

    @staticmethod
    def joined(parts: Sequence[tuple[Array, Array, Array]]) -> Stretches:
        item, first, stop = np.concatenate(parts, axis=1)
        return Stretches(item, first, stop).where(np.lexsort((stop, first, item)))


class Marked(NamedTuple):
    """A slot of the data that starts and ends where morphemes do."""

    first: int
    stop: int
    slot: GoldSlot


class MarkedText:
    """The task's text and its slots. Only rows that have an answer count."""

    def __init__(self, task: Task) -> None:
        self.task, tokens = task, task.tokens
        self.size = len(tokens.ids)
        self.row_of = Ragged(tokens.offsets, tokens.ids).owners()
        self.is_answered = np.array([slots is not None for slots in task.dataset.slots])
        places = np.arange(self.size) - tokens.offsets[self.row_of]
        extents = typed_offsets(task.dataset.turns, tokens, self.row_of, places, places + 1)
        self._starts, self._ends = (each.tolist() for each in extents)
        sizes = plain_texts(tokens.vocabulary).sizes[tokens.ids, CHARACTERS]
        self.characters_before = np.append(0, np.cumsum(sizes))
        used, self._entry_of = np.unique(tokens.ids, return_inverse=True)
        self._entries = [tokens.vocabulary.morphemes[each] for each in used.tolist()]
        spellings = np.array([each.text for each in self._entries], object)
        numbers = np.unique(spellings, return_inverse=True)[1]
        self.words: Array = numbers[self._entry_of]  # morphemes with one text share a number
        self._first_use = np.unique(self.words, return_index=True)[1]

    @cached_property
    def marked(self) -> list[Marked]:
        rows = self.row_of.tolist()
        firsts = {place: n for n, place in enumerate(zip(rows, self._starts, strict=True))}
        stops = {place: n for n, place in enumerate(zip(rows, self._ends, strict=True), 1)}
        return [
            Marked(firsts[row, slot.start], stops[row, slot.end], slot)
            for row, slots in enumerate(self.task.dataset.slots)
            for slot in slots or ()
            if (row, slot.start) in firsts and (row, slot.end) in stops
        ]

    @cached_property
    def private_slots(self) -> set[str]:
        """The names of those that mostly hold people, addresses or long numbers."""
        found: dict[str, list[bool]] = {}
        for first, stop, slot in self.marked:
            found.setdefault(slot.name, []).append(bool(self.task.private.words[first:stop].any()))
        return {name for name, each in found.items() if np.mean(each) > PRIVATE_SHARE}

    @cached_property
    def slot_names(self) -> list[str]:
        """The rarest first."""
        counts = Counter(slot.name for _, _, slot in self.marked)
        return sorted(counts, key=lambda name: (counts[name], name))

    def inside(self, slots: Container[str]) -> Array:
        """Which morphemes are in one of these slots."""
        is_inside = np.zeros(self.size, bool)
        for first, stop, slot in self.marked:
            if slot.name in slots:
                is_inside[first:stop] = True
        return is_inside

    def where(self, holds: Callable[[Morpheme], bool]) -> Array:
        is_true: Array = np.array(list(map(holds, self._entries)), bool)[self._entry_of]
        return is_true

    def literals(self, counts: Array) -> tuple[Item, ...]:
        """The `words` that have a count, the highest first."""
        order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        return tuple(Literal(self.spelling(at, at + 1)) for at in self._first_use[order].tolist())

    def hide_private_slots(self) -> None:
        """Make the task treat their words as private too."""
        is_inside = self.inside(self.private_slots)
        shares = (np.bincount(self.words, is_inside) / np.bincount(self.words))[self.words]
        is_grammar = self.where(lambda each: not _GRAMMAR.isdisjoint(each.tags))
        words, rows = self.task.private
        words |= (is_inside | (shares > PRIVATE_SHARE)) & ~is_grammar & ~self._units()
        rows[self.row_of[words | is_inside]] = True

    def _units(self) -> Array:
        """The words that slots have with different numbers, such as グラム. They name nobody."""
        is_number = self.where(lambda each: "数詞" in each.tags)
        may_start = is_number | self.where(lambda each: "接頭辞" in each.tags)
        values: dict[tuple[int, ...], set[tuple[int, ...]]] = {}
        for first, stop, _ in self.marked:
            rest = first + np.flatnonzero(~is_number[first:stop])
            is_quantity = may_start[first] and len(rest) <= MAX_UNIT_WORDS
            if is_quantity and not self.task.private.words[rest].any():
                values.setdefault(tuple(self.words[rest]), set()).add(tuple(self.words[first:stop]))
        units = [word for unit, own in values.items() if len(own) > 1 for word in unit]
        return np.isin(self.words, units)

    def spelling(self, first: int, stop: int) -> str:
        text: str = self.task.dataset.turns[self.row_of[first]].text
        return text[self._starts[first] : self._ends[stop - 1]]

    def find(self, items: Sequence[Item], definitions: Sequence[Statement] = ()) -> Stretches:
        """Every stretch of each item, also where they overlap."""
        slots = (Annotation(None, "slot", "item", (item,)) for item in items)
        return self.find_slots(self.task.compile([*definitions, *slots]))

    def find_slots(self, rules: Rules) -> Stretches:
        """The same for a file's slots, numbered as in `rules.annotations`."""
        task, matcher = self.task, rules.matcher
        _, table, facts, charts = matcher.scan(task.dataset.turns, task.starts, task.tokens)
        facts = matcher.evaluate_rules(table, facts).facts
        parts = [Stretches(*np.empty((3, 0), np.int64))]
        for chart in charts:
            rows = facts.rows(chart.first_row, chart.first_row + len(chart.tokens.offsets) - 1)
            found = matcher.slot_filler.candidates(chart, rows)[:, [k.STATEMENT, k.FIRST, k.STOP]]
            # A guess may cut a morpheme into pieces. Stretches that end inside one are left out.
            edges = first_pieces(chart.tokens)
            found = found[np.isin(found[:, 1:], edges).all(axis=1)]
            places = edges.searchsorted(found[:, 1:]) + task.tokens.offsets[chart.first_row]
            parts.append(Stretches(found[:, 0] - len(rules.names), *places.T))
        every = Stretches.joined(parts)
        is_new = np.diff(every, prepend=-1).any(axis=0)
        return every.where(is_new & self.is_answered[self.row_of[every.first]])
