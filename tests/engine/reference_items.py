"""The specification of items: which stretches of one list of positions each covers."""

from ruledsl.syntax import tree as t

from .reference_literals import ends_of_literal
from .reference_names import ANCHORS
from .reference_positions import ends_of_anchor, ends_of_number, is_anchor, is_word


class Items:
    """`inside` is the definition in which an item is written."""

    def __init__(self, names, positions, over_features=False):
        self.names, self.positions, self.over_features = names, tuple(positions), over_features
        self.known = {}

    def ends(self, item, at, inside=None):
        """Where a stretch that `item` covers can end, if it starts at `at`."""
        match item:
            case t.Name(name):
                return self.ends_of_name(name, at, inside)
            case t.Literal(text):
                return ends_of_literal(text, self.positions, at)
            case t.Group(kind, items):
                combine = {"or": set.union, "and": set.intersection, "except": set.difference}
                return combine[kind](*(self.ends(each, at, inside) for each in items))
            case t.Pattern((only,)):
                return self.ends(only, at, inside)
            case t.Pattern((*head, t.Lookahead(items, negated))):
                ends = self.ends(t.Pattern(tuple(head)), at, inside)
                return {
                    end for end in ends if bool(self.ends_of_any(items, end, inside)) != negated
                }
            case t.Pattern((*head, last)):
                ends = self.ends(t.Pattern(tuple(head)), at, inside)
                return {
                    e for end in ends for s in self.skips(end) for e in self.ends(last, s, inside)
                }

    def ends_of_any(self, items, at, inside=None):
        return self.ends(t.Group("or", tuple(items)), at, inside)

    def ends_of_name(self, name, at, inside):
        if defined := self.names.look_up(name, inside, self.over_features):
            if (id(defined), at) not in self.known:
                self.known[id(defined), at] = self.ends_of_any(defined.items, at, defined)
            return self.known[id(defined), at]
        if name in ANCHORS:
            return ends_of_anchor(name, self.positions, at)
        if name == "数":
            return ends_of_number(self.positions, at)
        if name == "活用形":
            return self.ends_of_any(map(t.Name, self.names.forms), at)
        return {at + 1 for position in self.positions[at : at + 1] if name in position.tags}

    def skips(self, at):
        """Where the next item of a sequence may start."""
        following = [w.tags if is_anchor(w) else w.text for w in self.positions[at : at + 2]]
        if following[:1] in (["、"], ["，"]):
            return [at, at + 1]
        return [at, at + 2] if following == [("文末",), ("文頭",)] else [at]

    def placements(self, patterns, within):
        """Each step with its stretch. Step by step, the leftmost comes first, then the longest."""
        steps = [(step, n == 0) for pattern in patterns for n, step in enumerate(steps_of(pattern))]
        return self.place(steps, within, None)

    def place(self, steps, within, after):
        if not steps:
            yield []
            return
        step, after_gap = steps[0]
        for start in range(after or 0, len(self.positions)) if after_gap else self.skips(after):
            gap = sum(map(is_word, self.positions[after:start]))
            if after is None or within is None or gap <= within:
                for end in sorted(self.ends(step, start), reverse=True):
                    for rest in self.place(steps[1:], within, end):
                        yield [(step, start, end), *rest]

    def split(self, items, start, end, inside=None):
        """The stretch of each item of a sequence. Earlier items take all that they can."""
        *head, last = items
        if isinstance(last, t.Lookahead):
            return self.split(head, start, end, inside)
        if not head:
            return [(last, start, end)]
        middle, resumed = next(
            (middle, resumed)
            for middle in sorted(self.ends(t.Pattern(tuple(head)), start, inside), reverse=True)
            for resumed in self.skips(middle)
            if end in self.ends(last, resumed, inside)
        )
        return [*self.split(head, start, middle, inside), (last, resumed, end)]

    def parts(self, item, start, end, inside=None):
        """The names that took part in this stretch, each as (name, start, end, its own parts)."""
        match item:
            case t.Name("活用形"):
                taken = [(t.Group("or", tuple(map(t.Name, self.names.forms))), start, end)]
            case t.Name(name):
                name = name.replace("発話", "文") if self.over_features else name
                defined = self.names.look_up(name, inside, self.over_features)
                inner = (
                    self.parts(t.Group("or", defined.items), start, end, defined) if defined else []
                )
                return [(name, start, end, inner)]
            case t.Pattern(items):
                taken = self.split(items, start, end, inside)
            case t.Group("or", items):
                fit = [e for e in items if has_names(e) and end in self.ends(e, start, inside)]
                taken = [(each, start, end) for each in fit[:1]]
            case t.Group(kind, items):
                taken = [(each, start, end) for each in (items if kind == "and" else items[:1])]
            case _:
                taken = []
        return [part for each in taken for part in self.parts(*each, inside)]


def steps_of(pattern):
    """Each item, with the lookaheads that go with it."""
    steps = []
    for item in pattern.items:
        steps += [(*steps.pop(), item) if isinstance(item, t.Lookahead) else (item,)]
    return list(map(t.Pattern, steps))


def has_names(item):
    if isinstance(item, t.Group | t.Pattern):
        is_except = isinstance(item, t.Group) and item.kind == "except"
        return any(map(has_names, item.items[:1] if is_except else item.items))
    return isinstance(item, t.Name)
