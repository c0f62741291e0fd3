"""Classes that pool the evidence for a slot: its values, their words, and the words around it.

A class that is built from the examples fits them too well. So the matches that the search sees are
cross-fitted: those of each row come from classes that were built without that row.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from enum import StrEnum

import numpy as np
from scipy.sparse.csgraph import connected_components

from ruledsl.core.arrays import Array
from ruledsl.features.morpheme import Morpheme
from ruledsl.induce.annotations.names import Names
from ruledsl.induce.annotations.stretches import Marked, MarkedText, Stretches
from ruledsl.induce.candidates.bonds import is_content_word
from ruledsl.syntax.tree import Definition, Group, Item, Literal, Name

FOLDS = 5  # more leave less out of each class, and read the text more often
# A word joins a class if it has that role in this share of its uses. Lower gives longer classes.
MIN_SHARE = 0.3
MIN_CUE_USES = 2  # fewer let in the words that are near a slot by chance
# Two slots share a class if this share of one's values are also the other's. Lower joins more.
SHARED_SHARE = 0.5
CHANCE_OVERLAP = 2  # values that two slots may have in common and still stay apart; the same trade

_NOTHING = (Group("except", (Name("任意"), Name("任意"))),)  # since no class may be empty


class Role(StrEnum):
    VALUES = "values"
    HEADS = "heads"  # the last words of values
    PARTS = "parts"  # any of their words
    CUES = "cues"  # the other words of utterances that have the slot


class Lexicons:
    """`listed` has the item for each of `text.marked`, or None where it may not be quoted."""

    def __init__(self, text: MarkedText, listed: Sequence[Item | None], names: Names) -> None:
        self._text = text
        self._may_join = text.where(_is_meaningful) & ~text.task.private.words
        self._places: dict[Name, Array] = {}  # the morphemes that have a class's role
        self._values: dict[Name, list[tuple[int, Item]]] = {}  # each with its first morpheme
        self._roles: dict[Name, Role] = {}

        def new_class(slot: str, role: Role) -> Name:
            self._roles[name := Name(names.new(f"{slot}-{role}"))] = role
            return name

        quotable = [(m, item) for m, item in zip(text.marked, listed, strict=True) if item]
        for slot, group in _sharing_values(text.slot_names[::-1], quotable).items():
            own = [(marked, item) for marked, item in quotable if marked.slot.name in group]
            if len(group) > 1:
                self._values[new_class(slot, Role.VALUES)] = [(m.first, item) for m, item in own]
            is_head, is_part = np.zeros((2, text.size), bool)
            for (first, stop, _), item in own:
                # Other items give a value, which a pattern of their words would lose.
                is_head[stop - 1] = is_part[first:stop] = isinstance(item, Literal)
            self._places[new_class(slot, Role.HEADS)] = is_head
            self._places[new_class(slot, Role.PARTS)] = is_part
        for slot in text.slot_names:
            is_inside = text.inside({slot})
            is_near = np.isin(text.row_of, text.row_of[is_inside]) & ~is_inside
            self._places[new_class(slot, Role.CUES)] = is_near

        self._members = self._fit(np.ones(text.size, bool))
        self.definitions = [Definition("class", *each) for each in self._members.items() if each[1]]
        self._folds = text.row_of % FOLDS

    def named(self, role: Role) -> list[Name]:
        return [name for name, own in self._roles.items() if own == role and self._members[name]]

    def find(self, items: Sequence[Item], others: Sequence[Definition] = ()) -> Stretches:
        """As `MarkedText.find`, but cross-fitted. The items may also name the `others`."""
        parts: list[Stretches] = []
        for fold in range(FOLDS):
            members = self._fit(self._folds != fold)
            classes = [Definition("class", name, own or _NOTHING) for name, own in members.items()]
            found = self._text.find(items, [*others, *classes])
            parts.append(found.where(self._folds[found.first] == fold))
        return Stretches.joined(parts)

    def _fit(self, is_used: Array) -> dict[Name, tuple[Item, ...]]:
        """Each class's members as these morphemes give them, the commonest first."""
        text = self._text
        members = {
            name: tuple(dict(Counter(item for at, item in own if is_used[at]).most_common()))
            for name, own in self._values.items()
        }
        is_used = is_used & self._may_join & text.is_answered[text.row_of]
        uses = np.bincount(text.words, is_used)
        for name, places in self._places.items():
            counts = np.bincount(text.words, is_used & places)
            least = MIN_CUE_USES if self._roles[name] == Role.CUES else 1
            members[name] = text.literals(counts * (counts >= (MIN_SHARE * (uses + 1)).clip(least)))
        return members


def _is_meaningful(word: Morpheme) -> bool:
    return is_content_word(word) or "接尾辞" in word.tags


def _sharing_values(slots: list[str], values: list[tuple[Marked, Item]]) -> dict[str, set[str]]:
    """The slots in groups, such as where from and where to, each under the name of its first."""
    own: dict[str, set[Item]] = {slot: set() for slot in slots}
    for marked, item in values:
        own[marked.slot.name].add(item)
    is_shared = np.array(
        [
            [len(a & b) > max(SHARED_SHARE * len(a), CHANCE_OVERLAP) for b in own.values()]
            for a in own.values()
        ]
    )
    groups: dict[int, list[str]] = {}
    for slot, group in zip(slots, connected_components(is_shared)[1].tolist(), strict=True):
        groups.setdefault(group, []).append(slot)
    return {group[0]: set(group) for group in groups.values()}
