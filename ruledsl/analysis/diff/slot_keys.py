"""Keys that are equal only for slots whose items give the same stretches and the same values.

Formulas will not do for that: they forget `as`, class names and the order of alternatives.
"""

from collections.abc import Hashable
from dataclasses import fields
from functools import cache

from ruledsl.analysis.prover.formulas import FormulaBuilder
from ruledsl.ir import nodes as ir


class SlotKeys:
    """One instance numbers the items of both files."""

    def __init__(self) -> None:
        self._numbers: dict[object, int] = {}
        self._structure = cache(self._number)

    def of(self, builder: FormulaBuilder) -> dict[int, Hashable]:
        """The key of each slot, by its statement number."""
        numbered = enumerate(builder.file.annotations, len(builder.rules))
        return {n: self._key(builder, s) for n, s in numbered if s.kind == "slot"}

    def _key(self, builder: FormulaBuilder, slot: ir.Annotation) -> Hashable:
        pattern = slot.condition.patterns[0]
        nodes = list(ir.walk([pattern]))
        is_read = any(isinstance(node, ir.Class) and node.gives_value for node in nodes)
        if is_read or any(isinstance(node, ir.As) for node in nodes):
            return self._structure(builder, pattern, is_read)
        return builder.item(pattern)

    def _number(self, builder: FormulaBuilder, node: ir.Node, is_read: bool) -> int:
        """`is_read` says that a value class's reader may look at the names of classes."""

        def key(value: object) -> object:
            if isinstance(value, tuple):
                return tuple(map(key, value))
            if isinstance(value, ir.Node):
                return self._structure(builder, value, is_read)
            return repr(value)  # so that 1 is not 1.0

        parts: object
        match node:
            case ir.As() if not is_read:
                parts = key(node.value), builder.item(node)
            case ir.Class():
                parts = key(node.items), is_read and (node.name, node.gives_value)
            case _:
                parts = tuple(key(getattr(node, each.name)) for each in fields(node)[1:])
        return self._numbers.setdefault((type(node), parts), len(self._numbers))
