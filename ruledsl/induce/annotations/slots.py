"""From marked slots to `slot` statements, and the classes that they name."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby

from ruledsl.induce.annotations.clauses import Product, clauses_of, find_conditions, merged
from ruledsl.induce.annotations.given_values import list_given_values
from ruledsl.induce.annotations.names import Names
from ruledsl.induce.annotations.shapes import Kind, Shapes
from ruledsl.induce.annotations.slot_search import SlotRule, SlotSearch
from ruledsl.induce.annotations.stretches import MarkedText
from ruledsl.induce.annotations.surroundings import Side, Surroundings
from ruledsl.runtime.rules import Rules
from ruledsl.syntax.tree import (
    Annotation,
    Definition,
    Group,
    Item,
    Lookahead,
    Lookbehind,
    Name,
    Pattern,
)

LONG_LIST = 8  # a list of more values becomes a class; lower gives more names to look up
_WORDS = (Kind.LISTED, Kind.RARE, Kind.GIVEN)


def learn_slots(
    text: MarkedText, names: Names, existing: Rules | None = None
) -> tuple[list[Definition], list[Annotation]]:
    """With `existing`, the statements are to stand below its own."""
    if not text.marked:
        return [], []
    task = text.task
    task.progress("Finding the slots' words and patterns", 0, None)
    shapes = Shapes(text, names)
    items, kinds = list(shapes.kinds), list(shapes.kinds.values())
    answers = [None if own is None else [slot.name for slot in own] for own in task.dataset.slots]
    around = Surroundings(text, find_conditions(task, answers), shapes.lexicons)
    search = SlotSearch(text, shapes.found, shapes.kinds, around)
    if existing:
        search.keep(text.find_slots(existing), [each.label for each in existing.annotations])
    search.run()

    definitions, statements = list(shapes.definitions), []
    for rule, exceptions in search.exceptions.items():
        if exceptions:
            search.rules[rule._replace(shape=len(items))] = search.rules.pop(rule)
            items.append(Group("except", (items[rule.shape], *exceptions)))
            kinds.append(kinds[rule.shape])
    list_given_values(text, shapes, search, items)
    rules = sorted(search.rules, key=lambda r: (r.rank, -len(search.rules[r])))
    for (_, slot), alike in groupby(rules, lambda rule: (rule.tier, rule.slot)):
        name = search.slots[slot]
        products = [_product(rule, around) for rule in alike]
        for own, after, before, *clauses in merged(products, around.columns, free=1):
            # Of two alternatives with a value the first wins, and it must not be a value class.
            body = tuple(items[s] for s in sorted(own, key=lambda s: kinds[s] != Kind.GIVEN))
            if len(body) > LONG_LIST and all(kinds[shape] in _WORDS for shape in own):
                stem = f"{name}-rare" if kinds[own[0]] == Kind.RARE else name
                definitions.append(Definition("class", Name(names.new(f"{stem}-words")), body))
                body = (definitions[-1].name,)
            left, right, *parts = (
                [around.columns[c] for c in p] for p in (after, before, *clauses)
            )
            body = _between([c.items[0] for c in left], body, [c.items[0] for c in right])
            statements.append(Annotation(None, "slot", name, body, clauses_of(parts)))
    return definitions, statements


def _product(rule: SlotRule, around: Surroundings) -> Product:
    """The shapes, the neighbours on each side, and two clauses."""
    after, before, clauses = (
        tuple(column for column in rule.conditions if around.sides[column] == side) for side in Side
    )
    return (rule.shape,), after, before, clauses[:1], clauses[1:]


def _between(
    after: Sequence[Item], body: tuple[Item, ...], before: Sequence[Item]
) -> tuple[Item, ...]:
    if not (after or before):
        return body

    def parts() -> Iterator[Item]:
        if after:
            yield Lookbehind(tuple(after))
        if len(body) > 1:
            yield Group("or", body)
        else:
            yield from body[0].items if isinstance(body[0], Pattern) else body
        if before:
            yield Lookahead(tuple(before))

    return (Pattern(tuple(parts())),)
