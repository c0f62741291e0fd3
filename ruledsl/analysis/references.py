"""What a part of a rule file refers to."""

from collections.abc import Iterable, Mapping

from ruledsl.syntax.tree import Definition, Literal, Name, Node
from ruledsl.syntax.walk import walk


def reachable_definitions(
    roots: Iterable[Node], definitions: Mapping[str, Definition]
) -> dict[str, Definition]:
    """Those of `definitions` that the roots name, directly or through each other."""
    found: dict[str, Definition] = {}
    waiting = list(roots)[::-1]
    while waiting and len(found) < len(definitions):
        for node in walk(waiting.pop()):
            if isinstance(node, Name) and node.text in definitions and node.text not in found:
                found[node.text] = definitions[node.text]
                waiting += found[node.text].items
    return found


def literals_under(roots: Iterable[Node]) -> dict[str, Literal]:
    """The first occurrence of each."""
    found: dict[str, Literal] = {}
    for root in roots:
        for node in walk(root):
            if isinstance(node, Literal):
                found.setdefault(node.text, node)
    return found
