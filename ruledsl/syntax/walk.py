"""Visits every node of a tree."""

from collections.abc import Iterator
from dataclasses import fields
from functools import cache

from ruledsl.syntax.tree import Node


@cache
def _fields_backwards(kind: type[Node]) -> list[str]:
    return [each.name for each in reversed(fields(kind)) if each.compare and each.type != "str"]


def walk(node: Node) -> Iterator[Node]:
    """`node`, then all that it holds, depth first in the order of its fields."""
    stack = [node]
    while stack:
        node = stack.pop()
        yield node
        kind: type = type(node)
        for name in _fields_backwards(kind):
            value = getattr(node, name)
            if isinstance(value, Node):
                stack.append(value)
            elif type(value) is tuple and value and isinstance(value[0], Node):
                stack += reversed(value)
