"""Which form each token stands in. Brackets alone decide, so it holds in broken statements too."""

from typing import NamedTuple

from ruledsl.syntax.scanner import TokenList


class Place(NamedTuple):
    head: str  # the kind of the form's first token, such as its keyword
    ordinal: int  # how many of the form's parts come before
    nested: bool  # the form is inside a statement, rather than one itself


OUTSIDE = Place("", 0, False)


def find_places(tokens: TokenList) -> list[Place]:
    """One for each token, and a last for the end of the text."""
    places = []
    stack = [(-1, OUTSIDE)]  # each open bracket, and the place of its next part
    for at, kind in enumerate(tokens.kinds):
        opener, place = stack[-1]
        places.append(place)
        if opener >= 0:
            stack[-1] = opener, Place(place.head or kind, place.ordinal + 1, place.nested)
        if kind == "(":
            # After a bracket that is never closed, the margin shows where statements start.
            nested = opener in tokens.closers or (opener >= 0 and tokens[at].column > 1)
            stack.append((at, Place("", 0, nested)))
        elif kind == ")" and opener >= 0:
            stack.pop()
    return [*places, stack[-1][1]]
