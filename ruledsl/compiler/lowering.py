"""IR items to symbols, and to the part nodes by which a stretch is taken apart again."""

from collections.abc import Iterable
from functools import reduce
from typing import NamedTuple, assert_never

from ruledsl.compiler import program as p
from ruledsl.compiler.literal_symbols import LiteralSymbols
from ruledsl.compiler.symbols import Symbols
from ruledsl.core.arrays import int32
from ruledsl.core.turn import END, START, UTTERANCE_END, UTTERANCE_START
from ruledsl.features.morpheme import PUNCTUATION_TAG
from ruledsl.ir import nodes as ir
from ruledsl.ir.items import NUMBER


class Lowered(NamedTuple):
    symbol: int
    node: int = 0  # 0 where no name takes part


class Lowering:
    def __init__(self, over_features: bool) -> None:
        self.symbols = Symbols()
        self.literals = LiteralSymbols(self.symbols)
        self.classes: dict[ir.Class, Lowered] = {}
        self.part_names: dict[str, int] = {}
        self._over_features = over_features
        self._nodes: dict[tuple[int, int, tuple[Lowered, ...]], int] = {(p.FIRST_FIT, -1, ()): 0}

    def item(self, item: ir.Item) -> Lowered:
        symbols = self.symbols
        match item:
            case ir.Literal():
                return Lowered(self.literals.symbol(item.text))
            case ir.Attribute():
                return self._named(item.name, symbols.tag(item.name))
            case ir.Number():
                return self._named(NUMBER, p.NUMBER)
            case ir.Anchor():
                return self._named(item.name, self._anchor(item.name))
            case ir.Feature():
                return self._named(item.name, self._feature(item.name))
            case ir.Reference():
                return self._class(item.target)
            case ir.Sequence():
                return reduce(self._pair, map(self.item, item.items))
            case ir.AnyOf():
                return self.any_of(item.items)
            case ir.AllOf():
                each = list(map(self.item, item.items))
                rarest_first = sorted((symbol for symbol, _ in each), key=symbols.share.__getitem__)
                return self._with_parts(reduce(symbols.guard, rarest_first), p.EVERY, each)
            case ir.Except():
                return self._guarded(item.item, item.excluded, p.GUARD_NEGATED)
            case ir.Lookaround():
                flags = p.GUARD_AHEAD | p.GUARD_NEGATED * item.negated
                return self._guarded(item.item, item.context, flags)
            case ir.Invalid():
                raise AssertionError("a file with errors is not compiled")
        assert_never(item)

    def any_of(self, items: Iterable[ir.Item], name: str | None = None) -> Lowered:
        members = list(map(self.item, items))
        union = self.symbols.union([symbol for symbol, _ in members])
        return self._with_parts(union, p.FIRST_FIT, members, name)

    def whole(self, item: ir.Item) -> int:
        """An utterance made of nothing but these, and punctuation."""
        symbols, parts = self.symbols, self.item(item).symbol
        if self._over_features:
            return symbols.pair(self._feature(START), symbols.run_into(parts, self._feature(END)))
        rest = symbols.run_into(symbols.union([parts, self._filler()]), symbols.tag(UTTERANCE_END))
        return symbols.pair(symbols.tag(UTTERANCE_START), rest)

    def _class(self, definition: ir.Class) -> Lowered:
        if definition not in self.classes:
            self.classes[definition] = self.any_of(definition.items, definition.name)
        return self.classes[definition]

    def _pair(self, left: Lowered, right: Lowered) -> Lowered:
        node = self._node(p.PAIR, None, (left, right)) if left.node or right.node else 0
        return Lowered(self.symbols.pair(left.symbol, right.symbol), node)

    def _guarded(self, item: ir.Item, other: ir.Item, flags: int) -> Lowered:
        symbol, node = self.item(item)
        return Lowered(self.symbols.guard(symbol, self.item(other).symbol, flags), node)

    def _feature(self, name: str) -> int:
        return (
            self.symbols.feature(name, 1.0) if name in (START, END) else self.symbols.feature(name)
        )

    def _anchor(self, name: str) -> int:
        symbols = self.symbols
        skipped = symbols.tag(PUNCTUATION_TAG) if name in (START, END) else self._filler()
        edge = symbols.tag(name, 1.0)
        if name in (UTTERANCE_START, START):
            return symbols.alias(symbols.run_into(skipped, edge, backwards=True))
        return symbols.run_into(symbols.alias(skipped, p.TIGHT), edge)

    def _filler(self) -> int:
        return self.symbols.union(map(self.symbols.tag, (PUNCTUATION_TAG, START, END)))

    def _named(self, name: str, symbol: int) -> Lowered:
        return Lowered(symbol, self._node(p.FIRST_FIT, name, ()))

    def _with_parts(
        self, symbol: int, kind: int, children: list[Lowered], name: str | None = None
    ) -> Lowered:
        named = tuple([child for child in children if child.node])
        return Lowered(symbol, self._node(kind, name, named) if named or name is not None else 0)

    def _node(self, kind: int, name: str | None, children: tuple[Lowered, ...]) -> int:
        number = -1 if name is None else self.part_names.setdefault(name, len(self.part_names))
        return self._nodes.setdefault((kind, number, children), len(self._nodes))

    def pack_parts(self) -> p.Parts:
        nodes, children = [], list[Lowered]()
        for kind, name, each in self._nodes:
            nodes.append((len(children), len(children) + len(each), kind, name))
            children += each
        return p.Parts(int32(nodes), int32(children).reshape(-1, 2))
