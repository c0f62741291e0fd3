"""The specification of items: which stretches of one list of positions each covers."""

import re
from functools import cache, reduce
from typing import NamedTuple

from ruledsl.features.morpheme import AFTER_LINE_BREAK, AFTER_SPACE
from ruledsl.features.plain_text import plain
from ruledsl.syntax import tree as t

from .reference_literals import ends_of_literal
from .reference_names import ANCHORS
from .reference_positions import ends_of_anchor, ends_of_number, is_anchor, is_counted, is_piece


class Pair(NamedTuple):
    left: object
    right: object


class Checked(NamedTuple):
    item: object
    lookaround: object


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
            case t.Regex(pattern):
                return {end for end, text in self.texts(at) if re.fullmatch(pattern, text, re.A)}
            case t.Contains(wanted):
                return {end for end, _ in self.texts(at) if self.just_holds(at, end, wanted)}
            case t.Group(kind, items):
                combine = {"or": set.union, "and": set.intersection, "except": set.difference}
                return combine[kind](*(self.ends(each, at, inside) for each in items))
            case t.As(_, items):
                return self.ends_of_any(items, at, inside)
            case t.Many(once):
                ends = self.ends(once, at, inside)
                return ends.union(*(self.ends(item, end, inside) for end in ends))
            case t.Pattern():
                return self.ends(reduce(Pair, steps_of(item)), at, inside)
            case Pair(left, right):
                starts = {start for end in self.ends(left, at, inside) for start in self.skips(end)}
                return {end for start in starts for end in self.ends(right, start, inside)}
            case Checked(inner, t.Lookahead(items, negated)):
                ends = self.ends(inner, at, inside)
                return {e for e in ends if bool(self.ends_of_any(items, e, inside)) != negated}
            case Checked(inner, t.Lookbehind(items, negated)):
                found = any(at in self.ends_of_any(items, start, inside) for start in range(at))
                return self.ends(inner, at, inside) if found != negated else set()

    def texts(self, at):
        """The end and the text of each run that starts and ends with a morpheme."""
        text = ""
        for end, word in enumerate(self.positions[at:], at + 1):
            if is_piece(word) and not text:
                return
            if not is_anchor(word):
                space = (
                    "\n" if word.flags & AFTER_LINE_BREAK else " " * bool(word.flags & AFTER_SPACE)
                )
                text += space * bool(text) + plain(word.surface)
                if not any(map(is_piece, self.positions[end : end + 1])):
                    yield end, text
            elif not text:
                return

    def just_holds(self, at, end, wanted):
        """Whether the text has `wanted` from within the first morpheme to within the last."""
        words = []
        for word in self.positions[at:end]:
            if not is_anchor(word):
                words.append(
                    (words.pop() if is_piece(word) else "") + plain(word.surface).casefold()
                )
        text = "".join(words)
        found = (n for n in range(len(words[0])) if text.startswith(wanted.casefold(), n))
        return any(n + len(wanted) > len(text) - len(words[-1]) for n in found)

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
        return {
            at + position.pieces
            for position in self.positions[at : at + 1]
            if name in position.tags
        }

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
            gap = sum(map(is_counted, self.positions[after:start]))
            if after is None or within is None or gap <= within:
                for end in sorted(self.ends(step, start), reverse=True):
                    for rest in self.place(steps[1:], within, end):
                        yield [(step, start, end), *rest]

    def parts(self, item, start, end, inside=None):
        """The names that took part in this stretch, each as (name, start, end, its own parts).

        An `as` stands as itself in place of a name. The left of a pair takes all that it can.
        """
        taken = []
        match item:
            case t.Name("活用形"):
                taken = [(t.Group("or", tuple(map(t.Name, self.names.forms))), start, end)]
            case t.Name(name):
                name = name.replace("発話", "文") if self.over_features else name
                defined = self.names.look_up(name, inside, self.over_features)
                members = t.Group("or", defined.items if defined else ())
                return [(name, start, end, self.parts(members, start, end, defined))]
            case t.As(_, items):
                return [(item, start, end, self.parts(t.Group("or", items), start, end, inside))]
            case t.Pattern():
                taken = [(reduce(Pair, steps_of(item)), start, end)]
            case t.Many(once) if end in self.ends(once, start, inside):
                taken = [(once, start, end)]
            case t.Many(once):
                taken = self.split(once, item, start, end, inside, lambda middle: [middle])
            case Pair(left, right):
                taken = self.split(left, right, start, end, inside, self.skips)
            case t.Group("or", items):
                fit = [
                    e
                    for e in items
                    if self.has(e, inside, (t.Name, t.As)) and end in self.ends(e, start, inside)
                ]
                fit.sort(key=lambda each: not self.has(each, inside, t.As))
                taken = [(each, start, end) for each in fit[:1]]
            case _:
                taken = [(each, start, end) for each in consumed(item)]
        return [part for each in taken for part in self.parts(*each, inside)]

    def split(self, left, right, start, end, inside, skips):
        return next(
            [(left, start, middle), (right, resumed, end)]
            for middle in sorted(self.ends(left, start, inside), reverse=True)
            for resumed in skips(middle)
            if end in self.ends(right, resumed, inside)
        )

    def has(self, item, inside, kind):
        """Whether an item of this kind could take part in a stretch of `item`."""
        if isinstance(item, kind):
            return True
        if isinstance(item, t.Name):
            defined = self.names.look_up(item.text, inside, self.over_features)
            return bool(defined) and any(self.has(each, defined, kind) for each in defined.items)
        return any(self.has(each, inside, kind) for each in consumed(item))


def consumed(item):
    """The items directly in this one that take positions."""
    match item:
        case t.Group("except", (first, *_)) | Checked(first, _) | t.Many(first):
            return [first]
        case t.Group(_, items) | t.As(_, items):
            return items
        case t.Pattern():
            return steps_of(item)
    return item if isinstance(item, Pair) else []


@cache
def steps_of(pattern):
    """Each item that must be there, with the optional items and lookarounds that go with it."""
    steps, leading = [], []
    for item in pattern.items:
        if not isinstance(item, t.Optional | t.Lookahead | t.Lookbehind):
            for each in reversed(leading):
                is_optional = isinstance(each, t.Optional)
                item = (
                    t.Group("or", (Pair(each.item, item), item))
                    if is_optional
                    else Checked(item, each)
                )
            steps, leading = [*steps, item], []
        elif leading or not steps or isinstance(item, t.Lookbehind):
            leading.append(item)
        elif isinstance(item, t.Optional):
            steps[-1] = t.Group("or", (Pair(steps[-1], item.item), steps[-1]))
        else:
            steps[-1] = Checked(steps[-1], item)
    return steps
