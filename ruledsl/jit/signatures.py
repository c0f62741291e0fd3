"""The types of a kernel's arguments, described without numba."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

_KINDS: dict[str, Any] = {
    "array": np.ndarray,
    "tuple": tuple,
    "bool": (bool, np.bool_),
    "int": (int, np.integer),
    "float": (float, np.floating),
}


class Signature(NamedTuple):
    """Of one value. That of a call is the signature of its tuple of arguments."""

    cls: type
    kind: str
    items: tuple["Signature", ...] = ()
    dtype: str = ""  # numpy's one-letter code
    dimensions: int = 0
    is_contiguous: bool = False

    def walk(self) -> Iterator["Signature"]:
        yield self
        for item in self.items:
            yield from item.walk()

    def layout(self) -> list[object]:
        """All that the machine code depends on. Python's and numpy's integers are alike to it."""
        return [
            (node.kind, getattr(node.cls, "_fields", ()), len(node.items), *node[3:])
            for node in self.walk()
        ]


def signature_of(value: Any) -> Signature:
    kind = next((kind for kind, classes in _KINDS.items() if isinstance(value, classes)), None)
    if kind is None or (kind == "array" and not value.dtype.isnative):
        raise TypeError(f"a kernel cannot take {value!r:.80}")
    if kind == "array":
        return Signature(
            type(value), kind, (), value.dtype.char, value.ndim, value.flags.c_contiguous
        )
    return Signature(type(value), kind, tuple(map(signature_of, value)) if kind == "tuple" else ())
