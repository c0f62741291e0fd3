"""Feature definitions and rewrites, to the actions that turn morphemes into features."""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from ruledsl.compiler import program as p
from ruledsl.compiler.lowering import Lowering
from ruledsl.ir import nodes as ir
from ruledsl.ir.items import SOME_FORM
from ruledsl.ir.resolver import ResolvedFile
from ruledsl.syntax import tree


class Action(NamedTuple):
    """Where `symbol` matches and the features so far end in `previous`, those become `result`."""

    symbol: int
    previous: list[int]
    result: list[int]
    is_form: bool = False


def list_actions(file: ResolvedFile, lowering: Lowering) -> list[Action]:
    """All actions, with the one that wins a tie in length first."""
    numbers = {name: number for number, name in enumerate(file.features, p.END_FEATURE + 1)}
    numbers[SOME_FORM] = p.SOME_FORM

    @cache
    def size(item: ir.Item | ir.Class) -> tuple[int, bool]:
        """The number of entries, and whether any is a literal."""
        match item:
            case ir.Reference() if item.target.syntax.kind in ("class", "word"):
                return size(item.target)
            case ir.AnyOf(tree.Name()):  # 活用形 is one entry, as each form is
                return 1, False
            case ir.Wrapper():
                return size(item.item)
            case ir.Class() | ir.AnyOf() | ir.As() | ir.AllOf() | ir.Sequence():
                counts, spelt = zip(*map(size, item.items), strict=True)
                return (max if isinstance(item, ir.AllOf | ir.Sequence) else sum)(counts), any(
                    spelt
                )
        return 1, isinstance(item, ir.Literal | ir.Regex)

    ranked: list[tuple[tuple[Any, ...], Action]] = []
    for order, rewrite in enumerate(file.rewrites):
        previous, result = (
            [numbers[name] for name in each] for each in (rewrite.previous, rewrite.result)
        )
        action = Action(lowering.item(rewrite.item).symbol, previous, result)
        ranked.append(((rewrite.yields_to_users, 0, order), action))
    for name, feature in file.features.items():
        result = [numbers[name], p.SOME_FORM] if feature.inflected else [numbers[name]]
        for shipped, entries in _entries(feature.members):
            for spelt in (True, False):
                if items := [item for item in entries if size(item)[1] == spelt]:
                    rank = (shipped, 1, not spelt, sum(size(item)[0] for item in items), name)
                    symbol = lowering.any_of(items).symbol
                    ranked.append((rank, Action(symbol, [], result, feature.syntax.kind == "form")))
    return [action for _, action in sorted(ranked)]


def _entries(members: ir.Class) -> Iterator[tuple[bool, list[ir.Item]]]:
    """Whether each group of items is shipped. What a definition extends keeps its own rank."""
    own = []
    for item in members.items:
        if isinstance(item, ir.Reference) and item.target.name == members.name:
            yield from _entries(item.target)
        else:
            own.append(item)
    yield members.shipped, own
