"""The specification of matching: slow, and as plain as it can be."""

from fractions import Fraction
from functools import cache
from itertools import pairwise, product

from ruledsl.compiler.literals import Spelling, read_literal
from ruledsl.core.text import fold
from ruledsl.features.morpheme import MATCHES_BY_BASE
from ruledsl.features.tokens import morphemes
from ruledsl.syntax import tree as t

from .reference_positions import ends_of_anchor, ends_of_number, is_anchor, is_word, lay_out

read = cache(read_literal)


def is_spelt(literal, run):
    words = [word for word in run if not is_anchor(word)]
    if not words or is_anchor(run[0]) or is_anchor(run[-1]):
        return False
    reading, (*head, last) = read(literal), words
    finals = [last.text] + [last.base] * bool(last.flags & MATCHES_BY_BASE)
    if any(fold(" ".join([*(w.text for w in head), final])) == reading.text for final in finals):
        return True
    spellings = reading.spellings
    return len(run) == len(spellings) and all(map(Spelling.accepts, spellings, run))


class Reference:
    def __init__(self, tree, turns):
        self.rules, self.turns = tree.rules, turns
        self.classes = {s.name.text: s for s in tree.statements if isinstance(s, t.Definition)}
        self.derived = t.Use("words") not in tree.statements
        self.lists = [lay_out(turn.features, morphemes(turn.text)) for turn in turns]

    def ends(self, item, row, at):
        """Where a stretch that `item` covers can end, if it starts at `at`."""
        here = self.lists[row]
        match item:
            case t.Name(name) if name in self.classes:
                return self.ends(t.Group("or", self.classes[name].items), row, at)
            case t.Name("文頭" | "文末" | "発話頭" | "発話末" as name):
                return ends_of_anchor(name, here, at)
            case t.Name("数"):
                return ends_of_number(here, at)
            case t.Name(name):
                return {at + 1} if at < len(here) and name in here[at].tags else set()
            case t.Literal(text):
                return {end for end in range(at + 1, len(here) + 1) if is_spelt(text, here[at:end])}
            case t.Group(kind, items):
                combine = {"or": set.union, "and": set.intersection, "except": set.difference}
                return combine[kind](*(self.ends(each, row, at) for each in items))
        ends = self.ends(item.items[0], row, at)
        for each in item.items[1:]:
            if isinstance(each, t.Lookahead):
                ahead = t.Group("or", each.items)
                ends = {end for end in ends if bool(self.ends(ahead, row, end)) != each.negated}
            else:
                ends = {
                    e for end in ends for s in self.skips(row, end) for e in self.ends(each, row, s)
                }
        return ends

    def skips(self, row, at):
        following = [
            word.tags if is_anchor(word) else word.text for word in self.lists[row][at : at + 2]
        ]
        if following[:1] in (["、"], ["，"]):
            return [at, at + 1]
        return [at, at + 2] if following == [("文末",), ("文頭",)] else [at]

    def placements(self, patterns, within, row):
        here = self.lists[row]
        spans = [[(s, e) for s in range(len(here)) for e in self.ends(p, row, s)] for p in patterns]
        for placement in product(*spans):
            gaps = [(a[1], b[0]) for a, b in pairwise(placement)]
            if all(
                a <= b and (within is None or sum(map(is_word, here[a:b])) <= within)
                for a, b in gaps
            ):
                yield placement

    def holds(self, node, row):
        who = [turn.speaker for turn in self.turns]
        match node:
            case t.Condition(patterns, clauses, within):
                placed = next(self.placements(patterns, within, row), None) is not None
                return placed and all(self.holds(clause, row) for clause in clauses)
            case t.Scoped("not", condition):
                return not self.holds(condition, row)
            case t.Scoped(kind, condition, reach):
                return any(self.holds(condition, other) for other in self.rows(kind, reach, row))
            case t.Speaker(name):
                return who[row] == name
            case t.NewSpeaker():
                return row > 0 and None not in who[row - 1 : row + 1] and who[row] != who[row - 1]
            case t.Repeats(items):
                return row > 0 and bool(self.terms(items, row) & self.terms(items, row - 1))
            case t.Only(items):
                return self.is_made_of(t.Group("or", items), row, 1)

    def rows(self, kind, reach, row):
        if kind == "earlier":
            return range(0 if reach is None else max(0, row - reach), row)
        if kind != "prev-turn":
            other = row + {"also": 0, "prev": -1, "next": 1}[kind]
            return [other] if 0 <= other < len(self.turns) else []
        who = [turn.speaker for turn in self.turns]
        last = max((other for other in range(row) if who[other] != who[row]), default=None)
        if last is None or None in (who[row], who[last]):
            return []
        return [other for other in range(last + 1) if len(set(who[other : last + 1])) == 1]

    def terms(self, items, row):
        any_of = t.Group("or", items)
        return {word.base for at, word in enumerate(self.lists[row]) if self.ends(any_of, row, at)}

    def is_made_of(self, item, row, at):
        here = self.lists[row]
        if at >= len(here) - 1:
            return at == len(here) - 1
        ends = self.ends(item, row, at) | (set() if is_word(here[at]) else {at + 1})
        return any(self.is_made_of(item, row, end) for end in ends)

    def hits(self, row):
        return [index for index, rule in enumerate(self.rules) if self.holds(rule.condition, row)]

    def label(self, row):
        hits = [self.rules[index] for index in self.hits(row)]
        if not hits or not hits[0].weights:
            return hits[0].label if hits else None
        scores = {weight.label: 0 for rule in self.rules for weight in rule.weights}
        for weight in (weight for rule in hits for weight in rule.weights):
            scores[weight.label] += Fraction(str(weight.value))
        return max(scores, key=scores.get)
