"""Naming the sets of words that several rules share, and the forms of an English word."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import combinations, count

from ruledsl.induce import english
from ruledsl.induce.naming import as_name
from ruledsl.syntax.tree import Definition, Group, Item, Literal, Name

# A part of several sets is named from this size. Smaller parts save little, and hide their words.
MIN_SHARED = 3


def name_sets(
    sets: Sequence[Sequence[Item]], taken: Collection[str]
) -> tuple[list[Definition], list[list[Item]]]:
    """The classes, and the same sets written with them. The names in `taken` are avoided."""
    classes: dict[str, Definition] = {}

    def define(members: Sequence[Item], suffix: str = "") -> Name:
        first = next((each.text for each in members if isinstance(each, Literal | Name)), "set")
        first = as_name(first.removesuffix("-forms"))
        stem = first + (suffix or ("-words" if english.is_english(first) else "類"))
        names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
        name = Name(next(each for each in names if each not in classes and each not in taken))
        classes[name.text] = Definition("class", name, tuple(members))
        return name

    groups = dict.fromkeys(item for each in sets for item in each if isinstance(item, Group))
    forms: dict[Item, Item] = {group: define(group.items, "-forms") for group in groups}
    written = [[forms.get(item, item) for item in each] for each in sets]
    members = list(map(frozenset, written))  # kept, since hashing an item is slow
    for shared in _recurring(members):
        users = [number for number, each in enumerate(members) if shared <= each]
        if len(shared) < MIN_SHARED:
            users = [number for number in users if members[number] == shared]
        if len(users) > 1:
            name = define([item for item in written[users[0]] if item in shared])
            for number in users:
                renamed = (name if item in shared else item for item in written[number])
                written[number] = list(dict.fromkeys(renamed))
                members[number] = frozenset(written[number])
    return [classes[name] for name in sorted(classes)], written


def _recurring(sets: Iterable[frozenset[Item]]) -> list[frozenset[Item]]:
    """What two sets have in common, the largest first, and then the commonest."""
    having: dict[Item, list[frozenset[Item]]] = {}
    for each in sets:
        for item in each:
            having.setdefault(item, []).append(each)
    shared = Counter(a & b for others in having.values() for a, b in combinations(others, 2))
    # Ties are broken by the text, since the order within a set differs from run to run.
    return sorted(
        (each for each in shared if len(each) > 1),
        key=lambda each: (-len(each), -shared[each], sorted(map(repr, each))),
    )
