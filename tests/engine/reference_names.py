"""The specification of names: what a file and the shipped files that it uses define."""

from functools import cache
from typing import NamedTuple

from ruledsl.features.mecab import tag_names
from ruledsl.ir.sources import shipped_files
from ruledsl.syntax import tree as t
from ruledsl.syntax.parser import parse

ANCHORS = ("文頭", "文末", "発話頭", "発話末")


class Defined(NamedTuple):
    name: str
    kind: str
    items: tuple
    shipped: bool
    overridden: "Defined | None"


@cache
def shipped_statements(name):
    return with_used(parse(shipped_files()[name].read_text("utf-8")).statements)


def with_used(statements):
    used = [shipped_statements(each.name) for each in statements if isinstance(each, t.Use)]
    return (*sum(used, ()), *statements)


class Names:
    def __init__(self, tree):
        own, everything = tree.statements, with_used(tree.statements)
        if not any(isinstance(each, t.Positions) for each in everything):
            everything = (*shipped_statements("paper"), *everything)
        shipped = everything[: len(everything) - len(own)]
        self.positions = [each.kind for each in everything if isinstance(each, t.Positions)][-1]
        self.inflected = {n.text for s in everything if isinstance(s, t.Inflect) for n in s.names}
        self.rewrites = [(s, s not in own) for s in (*own, *shipped) if isinstance(s, t.Rewrite)]
        self.defined = {}
        for number, each in enumerate(everything):
            if isinstance(each, t.Definition):
                name, earlier = each.name.text, self.defined.get(each.name.text)
                kind = earlier.kind if earlier and each.kind == "class" else each.kind
                self.defined[name] = Defined(name, kind, each.items, number < len(shipped), earlier)
        self.forms = [name for name, each in self.defined.items() if each.kind == "form"]

    def look_up(self, name, inside, over_features):
        """The definition whose items the name stands for, or None where a position has the name."""
        defined = inside.overridden if inside and inside.name == name else self.defined.get(name)
        if defined and defined.kind != "class" and over_features:
            return None
        if defined and defined.kind in ("feature", "form") and name in tag_names():
            return None
        return defined
