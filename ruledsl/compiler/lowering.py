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
from ruledsl.syntax.tree import Value


class Lowered(NamedTuple):
    symbol: int
    node: int = 0  # 0 where no name takes part


class Lowering:
    def __init__(self, over_features: bool) -> None:
        self.symbols = Symbols()
        self.literals = LiteralSymbols(self.symbols)
        self.classes: dict[ir.Class, Lowered] = {}
        self.part_names: dict[str, int] = {}
        self.constants: dict[tuple[type, Value], int] = {}  # by type too, as 1 is not 1.0
        self.regexes: dict[tuple[str, bool], int] = {}
        self._valued: set[int] = set()  # the nodes that hold a value class or an `as`
        self._over_features = over_features
        self._nodes: dict[tuple[int, int, tuple[Lowered, ...]], int] = {
            (p.FIRST_FIT, p.UNNAMED, ()): 0
        }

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
                named = tuple([child for child in each if child.node])
                return Lowered(
                    reduce(symbols.guard, rarest_first), self._node(p.EVERY, named) if named else 0
                )
            case ir.Except():
                return self._guarded(item.item, item.excluded, p.GUARD_NEGATED)
            case ir.Lookaround():
                side = p.GUARD_BEHIND if item.behind else p.GUARD_AHEAD
                return self._guarded(item.item, item.context, side | p.GUARD_NEGATED * item.negated)
            case ir.Optional():
                alone, other = self.item(item.item), self.item(item.optional)
                both = self._pair(other, alone) if item.leading else self._pair(alone, other)
                return self._union([both, alone])
            case ir.Many():
                once = self.item(item.item)
                repeated = Lowered(symbols.repetition(once.symbol))
                return repeated._replace(
                    node=once.node and self._node(p.REPETITION, (once, repeated))
                )
            case ir.Regex():
                if (key := (item.pattern, item.within_words)) not in self.regexes:
                    self.regexes[key] = symbols.found_elsewhere()
                return Lowered(self.regexes[key])
            case ir.As():
                number = self.constants.setdefault(
                    (type(item.value), item.value), len(self.constants)
                )
                return self._union(list(map(self.item, item.items)), ~number, True)
            case ir.Invalid():
                raise AssertionError("a file with errors is not compiled")
        assert_never(item)

    def any_of(self, items: Iterable[ir.Item]) -> Lowered:
        return self._union(list(map(self.item, items)))

    def _union(
        self, members: list[Lowered], name: int = p.UNNAMED, gives_value: bool = False
    ) -> Lowered:
        symbol = self.symbols.union([member.symbol for member in members])
        named = [member for member in members if member.node]
        if not named and name == p.UNNAMED:
            return Lowered(symbol)
        named.sort(key=lambda member: member.node not in self._valued)  # so that no value is lost
        return Lowered(symbol, self._node(p.FIRST_FIT, tuple(named), name, gives_value))

    def whole(self, item: ir.Item) -> int:
        """An utterance made of nothing but these, and punctuation."""
        symbols, parts = self.symbols, self.item(item).symbol
        if self._over_features:
            return symbols.pair(self._feature(START), symbols.run_into(parts, self._feature(END)))
        rest = symbols.run_into(symbols.union([parts, self._filler()]), symbols.tag(UTTERANCE_END))
        return symbols.pair(symbols.tag(UTTERANCE_START), rest)

    def _class(self, definition: ir.Class) -> Lowered:
        if definition not in self.classes:
            self.classes[definition] = self._union(
                list(map(self.item, definition.items)),
                self._name(definition.name),
                definition.gives_value,
            )
        return self.classes[definition]

    def _pair(self, left: Lowered, right: Lowered) -> Lowered:
        node = self._node(p.PAIR, (left, right)) if left.node or right.node else 0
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
        return Lowered(symbol, self._node(p.FIRST_FIT, (), self._name(name)))

    def _name(self, name: str) -> int:
        return self.part_names.setdefault(name, len(self.part_names))

    def _node(
        self,
        kind: int,
        children: tuple[Lowered, ...],
        name: int = p.UNNAMED,
        gives_value: bool = False,
    ) -> int:
        node = self._nodes.setdefault((kind, name, children), len(self._nodes))
        if gives_value or any(child.node in self._valued for child in children):
            self._valued.add(node)
        return node

    def for_slot(self, item: Lowered) -> Lowered:
        """Keeps the spans that its value is read from. Without a value, it needs no parts."""
        if item.node not in self._valued:
            return Lowered(item.symbol)
        keys, waiting, seen = list(self._nodes), [item], {item}
        while waiting:
            symbol, node = waiting.pop()
            self.symbols.keep(symbol)
            waiting += (fresh := set(keys[node][2]) - seen)
            seen |= fresh
        return item

    def pack_parts(self) -> p.Parts:
        nodes, children = [], list[Lowered]()
        for kind, name, each in self._nodes:
            nodes.append((len(children), len(children) + len(each), kind, name))
            children += each
        return p.Parts(int32(nodes), int32(children).reshape(-1, 2))
