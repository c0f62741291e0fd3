"""Finds the parts that values.rules names in a phrase."""

from collections.abc import Container, Iterator

from ruledsl.values.phrase import Phrase

AS = ""  # the name of an `as`


def find_parts(phrase: Phrase, names: Container[str]) -> Iterator[Phrase]:
    """The outermost parts that have one of these names, from left to right."""
    for part in phrase.parts:
        if part.name in names:
            yield part
        elif part.parts:
            yield from find_parts(part, names)


def first_part(phrase: Phrase, *names: str) -> Phrase:
    """Raises ValueError where a user's pattern has none."""
    for part in find_parts(phrase, names):
        return part
    raise ValueError(phrase.text)
