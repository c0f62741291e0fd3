"""The specification of matching: slow, and as plain as it can be."""

from fractions import Fraction
from unicodedata import normalize

from ruledsl.features.morpheme import given_feature
from ruledsl.features.tokens import morphemes
from ruledsl.syntax import tree as t

from .reference_features import derive
from .reference_items import Items
from .reference_names import Names
from .reference_positions import anchor, is_anchor, is_word, lay_out, offsets_of


def folded(name):
    return normalize("NFKC", name or "").casefold().strip() or None


def condition_of(annotation):
    patterns = (t.Pattern((t.Group("or", annotation.items),)),) if annotation.items else ()
    return t.Condition(patterns, annotation.clauses)


def without_values(parts):
    return [
        each
        for name, start, end, inner in parts
        for each in (
            [(name, start, end, without_values(inner))]
            if isinstance(name, str)
            else without_values(inner)
        )
    ]


def values_in(parts):
    return [
        v
        for name, *_, inner in parts
        for v in (values_in(inner) if isinstance(name, str) else [name.value])
    ]


class Utterance:
    """`items` matches its positions, and `offsets` has the place of each in the text as typed."""

    def __init__(self, names, turn):
        over_features = names.positions == "features"
        if turn.features is not None:
            features = turn.features[:-1]
            self.offsets = [(at, at + 1) for at in range(-1, len(features) + 1)]
        else:
            positions = lay_out(morphemes(turn.text))
            self.offsets = offsets_of(positions, turn.text)
            if over_features:
                derived = derive(names, positions)
                features = [name for name, _, _ in derived]
                inner = [(self.offsets[a][0], self.offsets[b - 1][1]) for _, a, b in derived]
                self.offsets = [None, *inner, None]
        if over_features:
            positions = [anchor("文頭"), *map(given_feature, features), anchor("文末")]
        self.positions = positions
        self.items = Items(names, positions, over_features)

    def shown(self, name, start, end, parts):
        """As a result shows a stretch: nothing, if it is only an anchor with its punctuation."""
        inside = self.positions[start:end]
        if any(map(is_anchor, inside)) and not any(map(is_word, inside)):
            return []
        solid = [at for at in range(start, end) if not is_anchor(self.positions[at])]
        inner = [shown for part in parts for shown in self.shown(*part)]
        return [(name, self.offsets[solid[0]][0], self.offsets[solid[-1]][1], inner)]


class Reference:
    def __init__(self, tree, turns):
        self.rules, self.turns = tree.rules, turns
        self.annotations = [each for each in tree.statements if isinstance(each, t.Annotation)]
        names = Names(tree)
        self.utterances = [Utterance(names, turn) for turn in turns]
        self.speakers = [folded(turn.speaker) for turn in turns]

    def holds(self, node, row):
        who = self.speakers
        if self.turns[row].error:
            return False
        match node:
            case t.Condition(patterns, clauses, within):
                placed = next(self.utterances[row].items.placements(patterns, within), None)
                return placed is not None and all(self.holds(clause, row) for clause in clauses)
            case t.Scoped("not", condition):
                return not self.holds(condition, row)
            case t.Scoped(kind, condition, reach):
                return any(self.holds(condition, other) for other in self.rows(kind, reach, row))
            case t.Speaker(names):
                return who[row] in map(folded, names)
            case t.Field(name, values):
                return folded(dict(self.turns[row].fields).get(name)) in map(folded, values)
            case t.Tagged(names):
                return any(self.holding(row, ("tag", "topic"), name.text) for name in names)
            case t.NewSpeaker():
                return row > 0 and None not in who[row - 1 : row + 1] and who[row] != who[row - 1]
            case t.Repeats(items):
                return row > 0 and bool(self.terms(items, row) & self.terms(items, row - 1))
            case t.Only(items):
                return self.is_made_of(items, self.utterances[row], 1)

    def rows(self, kind, reach, row):
        """The rows in a scope, the nearest first."""
        if kind == "earlier":
            return range(row)[::-1][:reach]
        if kind == "later":
            return range(row + 1, len(self.turns))[:reach]
        if kind != "prev-turn":
            other = row + {"also": 0, "prev": -1, "next": 1}[kind]
            return [other] if 0 <= other < len(self.turns) else []
        who = self.speakers
        last = max((other for other in range(row) if who[other] != who[row]), default=None)
        if last is None or None in (who[row], who[last]):
            return []
        return [other for other in range(last, -1, -1) if len(set(who[other : last + 1])) == 1]

    def terms(self, items, row):
        here = self.utterances[row]
        if self.turns[row].error:
            return set()
        return {w.base for at, w in enumerate(here.positions) if here.items.ends_of_any(items, at)}

    def is_made_of(self, items, here, at):
        if at >= len(here.positions) - 1:
            return at == len(here.positions) - 1
        skipped = set() if is_word(here.positions[at]) else {at + 1}
        ends = here.items.ends_of_any(items, at) | skipped
        return any(self.is_made_of(items, here, end) for end in ends)

    def placed(self, condition, row, earliest):
        """For a condition that holds: each item's row, and (name, start, end, parts)."""
        if row < earliest:
            return
        here = self.utterances[row]
        placement = next(here.items.placements(condition.patterns, condition.within))
        for step, start, end in placement:
            parts = without_values(here.items.parts(step, start, end))
            name = parts[0][0] if parts and parts[0][1:3] == (start, end) else None
            yield from ((row, shown) for shown in here.shown(name, start, end, parts))
        for clause in condition.clauses:
            if isinstance(clause, t.Only):
                yield from ((row, shown) for shown in here.shown(None, 0, len(here.positions), []))
            elif isinstance(clause, t.Tagged):
                for name in clause.names:
                    for each in self.holding(row, ("tag", "topic"), name.text):
                        yield from self.placed(condition_of(each), row, earliest)
            elif isinstance(clause, t.Scoped) and clause.kind != "not":
                rows = self.rows(clause.kind, clause.reach, row)
                nearest = next(other for other in rows if self.holds(clause.condition, other))
                yield from self.placed(clause.condition, nearest, earliest)

    def holding(self, row, kinds, label=None):
        return [
            each
            for each in self.annotations
            if each.kind in kinds
            and label in (None, each.label)
            and self.holds(condition_of(each), row)
        ]

    def names(self, row, kind):
        labels = dict.fromkeys(each.label for each in self.annotations if each.kind == kind)
        return [label for label in labels if self.holding(row, [kind], label)]

    def topics(self):
        """For each row: the topic so far, and whether a segment starts."""
        current = None
        for row in range(len(self.turns)):
            own, cut = self.names(row, "topic"), row > 0 and self.label(row) == "境界"
            if cut:
                current = None
            if own and current not in own:
                current, cut = own[0], cut or current is not None
            yield current, cut

    def slots(self, row):
        """Each as (start, end, name, value), by start."""
        here, candidates = self.utterances[row], []
        for order, slot in enumerate(self.holding(row, ["slot"])):
            for ((step, start, end),) in here.items.placements(condition_of(slot).patterns, None):
                inside = list(range(start, end))
                for edge in (0, -1):
                    if is_anchor(here.positions[range(start, end)[edge]]):
                        while inside and not is_word(here.positions[inside[edge]]):
                            del inside[edge]
                if inside:
                    first, last = here.offsets[inside[0]][0], here.offsets[inside[-1]][1]
                    length = sum(len(here.positions[at].surface) for at in inside)
                    value = next(iter(values_in(here.items.parts(step, start, end))), None)
                    candidates.append(((-length, order, first), (first, last, slot.label, value)))
        chosen = []
        for _, slot in sorted(candidates, key=lambda each: each[0]):
            if all(slot[1] <= other[0] or other[1] <= slot[0] for other in chosen):
                chosen.append(slot)
        return sorted(chosen, key=lambda slot: slot[0])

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
