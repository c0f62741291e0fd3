"""What the matcher hands to the arithmetic."""

from typing import NamedTuple

Value = str | int | float | None


class Phrase(NamedTuple):
    """A class, feature or `as` that took part in a slot, with those that took part in it."""

    name: str  # empty for an `as`
    text: str  # width folded
    value: Value  # of an `as`
    parts: list["Phrase"]
