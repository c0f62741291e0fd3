"""What a slot's stretch may be: a value that the data has, or a pattern that generalises some."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import groupby
from math import isfinite
from unicodedata import normalize

import numpy as np

from ruledsl.core.arrays import Array
from ruledsl.core.text import fold
from ruledsl.induce.annotations.lexicons import Lexicons, Role
from ruledsl.induce.annotations.names import Names
from ruledsl.induce.annotations.stretches import Marked, MarkedText, Stretches
from ruledsl.syntax.tree import (
    As,
    Definition,
    Group,
    Item,
    Literal,
    Many,
    Name,
    Pattern,
    Regex,
)
from ruledsl.values.readers import READERS

MIN_VALUES = 2  # different ones behind a pattern; fewer let in patterns that fit by chance
MAX_PARTS = 4  # of a pattern; longer ones are too rare to repay looking for them
MAX_LISTED = 60  # characters in a listed value; longer ones are free text, and never recur
# A word is common if it occurs this often, and this seldom in values that occur only once or
# twice. More common words make a longer class, and stop more runs from overshooting.
COMMON_COUNT, COMMON_SHARE, RARE_VALUE_COUNT = 5, 0.15, 2

_NAME_CLASSES = ("数", "人名", "地名", "固有名詞", "接尾辞")  # the narrowest first
_FUNCTION_CLASSES = (
    "句読点",
    "助詞",
    "助動詞",
    "動詞",
    "形容詞",
    "副詞",
    "代名詞",
    "連体詞",
    "感動詞",
    "副詞可能",
)
_is_code = re.compile("(?=.*[0-9])[A-Za-z0-9-]{4,}").fullmatch
_is_measure = re.compile("[1-9][0-9]*[A-Za-z]+").fullmatch  # 500ml, which looks like a code
_is_date = re.compile("[0-9]{4}-[0-9]{2}").match
_code_parts = re.compile("([0-9]+)|([A-Z]+)|([a-z]+)|-").finditer


class Kind(IntEnum):
    LISTED = 0  # a value that the data marks more than once
    VALUE = 1  # a value class, alone or with words beside it
    PATTERN = 2  # of classes and words
    RARE = 3  # a value that it marks once
    SHARED = 4  # the class of the values of several slots, which only context tells apart
    GIVEN = 5  # a word with the value that the data gives it


class Shapes:
    """`kinds` has the items to choose from, `found` their stretches, and `definitions` the classes
    that they name. `given` has the marks of each slot's words that the data gives a value."""

    def __init__(self, text: MarkedText, names: Names) -> None:
        self._text = text
        noun, rare, common = (Name(names.new(f"{n}-word")) for n in ("noun", "rare", "common"))
        nouns = Group("except", (Name("任意"), *map(Name, _FUNCTION_CLASSES)))
        self.definitions = [Definition("class", noun, (nouns,))]

        classes = [noun, *map(Name, _NAME_CLASSES)]
        found = text.find(classes, self.definitions)
        has = np.zeros((len(classes), text.size), bool)
        has[found.item, found.first] = True
        words, is_common = self._common_words(has[0])
        if words:
            self.definitions.append(Definition("class", common, words))
            self.definitions.append(Definition("class", rare, (Group("except", (noun, common)),)))
        else:
            rare = noun

        # Ways to read each morpheme as a class. None keeps the word itself.
        by_name: list[Item | None] = [None] * text.size
        for name, members in reversed(list(zip(classes[1:], has[1:], strict=True))):
            item = name if name.text in ("数", "接尾辞") else Many(name)
            members &= text.task.private.words | (name.text != "接尾辞")  # such as 師 in 玄師
            for place in np.flatnonzero(members).tolist():
                by_name[place] = item
        # Runs of any nouns would add little, and make the file a third slower to run.
        by_rarity: list[Item | None] = [
            Many(rare) if each else None for each in (has[0] & ~is_common).tolist()
        ]
        self._readings = [by_name, by_rarity]

        values = [Name(name) for name in READERS if name in names]
        self._values: dict[tuple[int, int], Name] = {}
        if values:
            places = zip(*(each.tolist() for each in text.find(values)), strict=True)
            self._values = {(first, stop): values[n] for n, first, stop in places}
        listed = self._listed_values()
        self.given = self._given_values()
        self.kinds = self._collect(listed) | {item: Kind.GIVEN for _, item in self.given}
        self.found = text.find(list(self.kinds), self.definitions)
        self.lexicons = Lexicons(text, listed, names)
        self._add_pooled(noun, rare)

    def has_value_class(self, marked: Marked) -> bool:
        """Whether one finds the stretch, or a part of it."""
        return any(self._with_values([None] * (marked.stop - marked.first), marked.first))

    def _add_pooled(self, noun: Name, rare: Name) -> None:
        """The shapes that are built on the lexicons."""
        lexicons = self.lexicons
        patterns: list[Item] = [*map(Many, lexicons.named(Role.PARTS))]
        for heads in lexicons.named(Role.HEADS):
            patterns += Pattern((Many(rare), heads)), Pattern((noun, heads))
        pooled = dict.fromkeys(patterns, Kind.PATTERN)
        pooled |= dict.fromkeys(lexicons.named(Role.VALUES), Kind.SHARED)
        item, first, stop = lexicons.find(list(pooled), self.definitions)
        self.found = Stretches.joined([self.found, (item + len(self.kinds), first, stop)])
        self.kinds |= pooled
        self.definitions += lexicons.definitions

    def _common_words(self, is_noun: Array) -> tuple[tuple[Item, ...], Array]:
        """The nouns that seldom stand in a rare value, and which morphemes they are."""
        text = self._text
        counts = Counter((slot.name, fold(slot.text)) for _, _, slot in text.marked)
        in_rare_value = np.zeros(text.size, bool)
        for first, stop, slot in text.marked:
            in_rare_value[first:stop] = counts[slot.name, fold(slot.text)] <= RARE_VALUE_COUNT
        word = text.words
        uses = np.bincount(word, is_noun & text.is_answered[text.row_of])
        is_common = (uses >= COMMON_COUNT) & (np.bincount(word, text.task.private.words) == 0)
        is_common &= np.bincount(word, in_rare_value & is_noun) < COMMON_SHARE * uses
        return text.literals(uses * is_common), is_common[word]

    def _listed_values(self) -> list[Item | None]:
        """For each marked slot. Spellings that differ only in width or case share an item."""
        first_spellings: dict[str, Item] = {}
        items = ((self._listed(marked), fold(marked.slot.text)) for marked in self._text.marked)
        return [first_spellings.setdefault(key, item) if item else None for item, key in items]

    def _collect(self, listed: Sequence[Item | None]) -> dict[Item, Kind]:
        behind: dict[Item, set[str]] = defaultdict(set)
        kinds: dict[Item, Kind] = {}
        for marked, item in zip(self._text.marked, listed, strict=True):
            if item:
                kinds[item] = Kind.LISTED if item in kinds else Kind.RARE
            if whole := self._values.get((marked.first, marked.stop)):
                kinds[whole] = Kind.VALUE
            else:
                if valued := self._value_with_words(marked):
                    kinds[valued] = Kind.VALUE
                for pattern in self._patterns(marked):
                    behind[pattern].add(marked.slot.text)
        common = (pattern for pattern, values in behind.items() if len(values) >= MIN_VALUES)
        return dict.fromkeys(common, Kind.PATTERN) | kinds

    def _given_values(self) -> dict[tuple[str, As], list[Marked]]:
        """A word that has several values in one slot gets the commonest."""
        words: dict[tuple[str, str], list[Marked]] = defaultdict(list)
        for marked in self._text.marked:
            if self._has_lasting_value(marked) and not self._is_private(marked):
                words[marked.slot.name, fold(marked.slot.text)].append(marked)
        given = {}
        for (name, _), marks in words.items():
            ((value, _),) = Counter(each.slot.value for each in marks).most_common(1)
            given[name, As(value, (Literal(marks[0].slot.text),))] = marks
        return given

    def _has_lasting_value(self, marked: Marked) -> bool:
        """One that `as` can give. The date of 明日 holds only for the day on which it was said."""
        if type(value := marked.slot.value) is str:
            return bool(value) and not (_is_date(value) and self.has_value_class(marked))
        return type(value) is int or (type(value) is float and isfinite(value))

    def _is_private(self, marked: Marked) -> bool:
        text, (first, stop, slot) = self._text, marked
        return slot.name in text.private_slots or bool(text.task.private.words[first:stop].any())

    def _listed(self, marked: Marked) -> Item | None:
        first, stop, slot = marked
        if self._is_private(marked) or len(slot.text) > MAX_LISTED:
            return None
        literal = Literal(slot.text)
        if whole := self._values.get((first, stop)):
            # The class gives the value, and already has every number.
            has_number = Name("数") in self._readings[0][first:stop]
            return None if has_number else Group("and", (whole, literal))
        return literal

    def _value_with_words(self, marked: Marked) -> Item | None:
        """Such as `(数値 "個")`. The digits of a code are no number."""
        first, stop, slot = marked
        if _is_code(code := normalize("NFKC", slot.text)) and not _is_measure(code):
            return None
        classes = self._with_values([None] * (stop - first), first)
        return self._pattern(classes, first) if any(classes) else None

    def _patterns(self, marked: Marked) -> Iterator[Item]:
        first, stop, slot = marked
        if _is_code(code := normalize("NFKC", slot.text)):
            yield Regex("".join(map(_code_expression, _code_parts(code))))
        for reading in self._readings:
            classes = reading[first:stop]
            variants = [classes, [*classes[:-1], None], [None, *classes[1:]]]
            if reading is self._readings[0]:
                variants = [self._with_values(classes, first)]
            for variant in variants:
                if any(variant) and (pattern := self._pattern(variant, first)):
                    yield pattern

    def _with_values(self, classes: list[Item | None], first: int) -> list[Item | None]:
        """With the longest value from each place as its class."""
        place = 0
        while place < len(classes):
            for stop in range(len(classes), place, -1):
                if name := self._values.get((first + place, first + stop)):
                    classes[place:stop] = [name] * (stop - place)
                    place = stop - 1
                    break
            place += 1
        return classes

    def _pattern(self, classes: Sequence[Item | None], first: int) -> Item | None:
        parts: list[Item] = []
        for item, run in groupby(classes):
            stop = first + len(list(run))
            if item is None and self._text.task.private.words[first:stop].any():
                return None
            parts.append(item or Literal(self._text.spelling(first, stop)))
            first = stop
        if len(parts) > MAX_PARTS:
            return None
        return parts[0] if len(parts) == 1 else Pattern(tuple(parts))


def _code_expression(run: re.Match[str]) -> str:
    if run.lastindex is None:
        return run[0]
    return f"[{('0-9', 'A-Z', 'a-z')[run.lastindex - 1]}]{{{len(run[0])}}}"
