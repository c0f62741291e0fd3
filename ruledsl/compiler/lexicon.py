"""Feature definitions and rewrites, to the actions that turn morphemes into features."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ruledsl.compiler import program as p
from ruledsl.compiler.items import SOME_FORM, FeatureItems, MorphemeItems
from ruledsl.ir.linker import Linked
from ruledsl.syntax.tree import Definition, Group, Item, Literal, Name, Pattern, Rewrite


class Action(NamedTuple):
    """Where `symbol` matches and the features so far end in `previous`, those become `result`."""

    symbol: int
    previous: list[int]
    result: list[int]
    is_form: bool = False


def list_actions(linked: Linked, morphemes: MorphemeItems, features: FeatureItems) -> list[Action]:
    """All actions, with the one that wins a tie in length first."""
    index = {name: number for number, name in enumerate(features.features) if number > 1}
    index[SOME_FORM] = p.SOME_FORM

    def numbers(names: tuple[Name, ...]) -> list[int]:
        return [index.get(name.text) or features.unknown(name, "feature", index) for name in names]

    numbers(tuple(linked.inflected.values()))
    ranked: list[tuple[tuple[Any, ...], Action]] = []
    for order, rewrite in enumerate(linked.rewrites):
        symbol = morphemes.item(rewrite.item)
        action = Action(symbol, numbers(rewrite.previous), numbers(rewrite.result))
        ranked.append(((yields_to_users(linked, rewrite), 0, order), action))
    entries = _Entries(linked)
    for name in features.features[2:]:
        result = [index[name], p.SOME_FORM] if name in linked.inflected else [index[name]]
        is_form = linked.definitions[name].kind == "form"
        for definition, items, spelt in entries.parts(linked.definitions[name]):
            size = sum(entries.count(item, definition) for item in items)
            rank = (linked.is_shipped(definition), 1, not spelt, size, name)
            ranked.append((rank, Action(morphemes.members(definition, items), [], result, is_form)))
    return [action for _, action in sorted(ranked)]


def yields_to_users(linked: Linked, rewrite: Rewrite) -> bool:
    """With nothing before it, a shipped rewrite is an entry that a user's own word may replace."""
    return not rewrite.previous and linked.is_shipped(rewrite)


class _Entries:
    """How specific a definition's items are. Recursive classes count as one entry."""

    def __init__(self, linked: Linked) -> None:
        self._linked = linked
        self._known: dict[int, tuple[int, bool]] = {}

    def parts(self, definition: Definition) -> Iterator[tuple[Definition, list[Item], bool]]:
        """Its items with a literal, and those without. What it extends keeps its own rank."""
        items = list(definition.items)
        earlier = self._linked.overridden.get(id(definition))
        if earlier and definition.name in items:
            items = [item for item in items if item != definition.name]
            yield from self.parts(earlier)
        for spelt in (True, False):
            if part := [item for item in items if self._measure(item, definition, 0)[1] == spelt]:
                yield definition, part, spelt

    def count(self, item: Item, inside: Definition) -> int:
        return self._measure(item, inside, 0)[0]

    def _measure(self, item: Item, inside: Definition, depth: int) -> tuple[int, bool]:
        """The number of entries, and whether any is a literal."""
        if isinstance(item, Name):
            definition = self._linked.definitions.get(item.text)
            if definition is inside:
                definition = self._linked.overridden.get(id(inside))
            if not definition or definition.kind in ("feature", "form") or depth > 100:
                return 1, False
            if id(definition) not in self._known:
                self._known[id(definition)] = (1, False)
                members = Group("or", definition.items)
                self._known[id(definition)] = self._measure(members, definition, depth + 1)
            return self._known[id(definition)]
        if not isinstance(item, Pattern | Group):
            return 1, isinstance(item, Literal)
        kind = item.kind if isinstance(item, Group) else "and"
        items = item.items[:1] if kind == "except" else item.items
        counts, spelt = zip(*(self._measure(i, inside, depth + 1) for i in items), strict=True)
        return sum(counts) if kind == "or" else max(counts), any(spelt)
