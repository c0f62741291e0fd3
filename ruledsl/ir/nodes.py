"""The typed IR. No node holds a name that is still to be looked up.

Each node keeps the `syntax` that it came from, for messages. Nodes compare by identity.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from functools import cache
from typing import Literal as OneOf

from ruledsl.core.dialogue import Scope
from ruledsl.syntax import tree


@dataclass(slots=True, eq=False)
class Node:
    syntax: tree.Node


# Items: each covers stretches of positions.


@dataclass(slots=True, eq=False)
class Literal(Node):
    """Words, matched over morphemes."""

    text: str


@dataclass(slots=True, eq=False)
class Attribute(Node):
    """A built-in name that a morpheme carries, such as a part of speech."""

    name: str


@dataclass(slots=True, eq=False)
class Number(Node):
    """数: a whole number, however many morphemes it has."""


@dataclass(slots=True, eq=False)
class Anchor(Node):
    """An edge of a sentence or an utterance, with the punctuation beside it."""

    name: str


@dataclass(slots=True, eq=False)
class Feature(Node):
    """One position of a derived feature list. Its edges are the features 文頭 and 文末."""

    name: str


@dataclass(slots=True, eq=False)
class Class(Node):
    """A definition's items. All references to it share this node."""

    syntax: tree.Definition
    name: str
    items: tuple[Item, ...]
    shipped: bool
    width: int  # of its longest sequence, in items
    depth: int  # of the brackets and classes in it
    gives_value: bool  # one of the classes of `(use values)`


@dataclass(slots=True, eq=False)
class Reference(Node):
    target: Class


@dataclass(slots=True, eq=False)
class Sequence(Node):
    """Adjacent items."""

    items: tuple[Item, ...]


@dataclass(slots=True, eq=False)
class AnyOf(Node):
    items: tuple[Item, ...]


@dataclass(slots=True, eq=False)
class AllOf(Node):
    items: tuple[Item, ...]


@dataclass(slots=True, eq=False)
class Wrapper(Node):
    """An item that is built around one other, and always takes in a stretch of it."""

    item: Item


@dataclass(slots=True, eq=False)
class Except(Wrapper):
    excluded: Item


@dataclass(slots=True, eq=False)
class Lookaround(Wrapper):
    """The stretches of `item` that `context` follows or, if `behind`, comes just before."""

    context: Item
    negated: bool
    behind: bool


@dataclass(slots=True, eq=False)
class Optional(Wrapper):
    """`item`, alone or with `optional` beside it. So no item matches an empty stretch."""

    optional: Item
    leading: bool


@dataclass(slots=True, eq=False)
class Many(Wrapper):
    """One or more, side by side."""


@dataclass(slots=True, eq=False)
class Regex(Node):
    """RE2's pattern for a whole run of morphemes or, for `contains`, for any part of one."""

    pattern: str
    within_words: bool


@dataclass(slots=True, eq=False)
class As(Node):
    value: tree.Value
    items: tuple[Item, ...]


@dataclass(slots=True, eq=False)
class Invalid(Node):
    """Stands for an item or a clause with an error, so that the other errors are found too."""


Item = (
    Literal | Attribute | Number | Anchor | Feature | Reference
    | Sequence | AnyOf | AllOf | Except | Lookaround | Optional | Many | Regex | As | Invalid
)  # fmt: skip


# Clauses: each is true or false of an utterance.


@dataclass(slots=True, eq=False)
class Condition(Node):
    """Patterns in order, and clauses. With neither, it is always true. `also` is one too."""

    patterns: tuple[Sequence, ...] = ()
    clauses: tuple[Clause, ...] = ()
    within: int | None = None


@dataclass(slots=True, eq=False)
class Not(Node):
    condition: Condition


@dataclass(slots=True, eq=False)
class InScope(Node):
    """The condition holds of some utterance in that scope, at most `reach` rows away."""

    scope: Scope
    condition: Condition
    reach: int | None = None


@dataclass(slots=True, eq=False)
class Speaker(Node):
    syntax: tree.Speaker
    keys: tuple[str, ...]  # the folded names


@dataclass(slots=True, eq=False)
class Field(Node):
    column: str
    values: frozenset[str]  # folded


@dataclass(slots=True, eq=False)
class Tagged(Node):
    """One of these statements holds."""

    statements: tuple[Annotation, ...]


@dataclass(slots=True, eq=False)
class NewSpeaker(Node):
    pass


@dataclass(slots=True, eq=False)
class Only(Node):
    item: Item


@dataclass(slots=True, eq=False)
class Repeats(Node):
    item: Item


@dataclass(slots=True, eq=False)
class Measure(Node):
    """A `holds` clause, with the settings of the measure that it names."""

    terms: Item
    method: OneOf["block-comparison", "vocabulary-introduction"]
    block: int
    smooth: int
    c: float


Clause = (
    Condition
    | Not
    | InScope
    | Speaker
    | Field
    | Tagged
    | NewSpeaker
    | Only
    | Repeats
    | Measure
    | Invalid
)


# Statements.


@dataclass(slots=True, eq=False)
class Rule(Node):
    syntax: tree.Rule
    name: str  # as results show it
    condition: Condition


@dataclass(slots=True, eq=False)
class Annotation(Node):
    """A tag, topic or slot. Its items, if it has any, are the one item of its one pattern."""

    syntax: tree.Annotation
    name: str  # as results show it
    kind: OneOf["tag", "topic", "slot"]
    label: str
    condition: Condition


@dataclass(slots=True, eq=False)
class FeatureDefinition(Node):
    """A derived feature, and the morphemes that give it."""

    syntax: tree.Definition
    members: Class
    inflected: bool


@dataclass(slots=True, eq=False)
class Rewrite(Node):
    previous: tuple[str, ...]
    item: Item
    result: tuple[str, ...]
    # With nothing before it, a shipped rewrite is an entry that a user's own word may replace.
    yields_to_users: bool


@cache
def _child_fields(kind: type[Node]) -> list[str]:
    return [each.name for each in reversed(fields(kind)[1:])]


def walk(roots: Iterable[Node], into_shipped: bool = True) -> Iterator[Node]:
    """The roots and all that they reach, in written order. A shared node comes once."""
    waiting: list[object] = [tuple(roots)]
    seen: set[Node] = set()
    while waiting:
        match each := waiting.pop():
            case tuple():
                waiting += reversed(each)
            case Class(shipped=True) if not into_shipped:
                pass
            case Node() if each not in seen:
                if isinstance(each, Class | Annotation):
                    seen.add(each)
                yield each
                kind: type = type(each)
                waiting += [getattr(each, name) for name in _child_fields(kind)]
