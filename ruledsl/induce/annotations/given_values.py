"""Rules for the words to which the data gives a value. The search looks only at stretches."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from ruledsl.core.text import fold
from ruledsl.induce.annotations.shapes import Shapes
from ruledsl.induce.annotations.slot_search import SlotRule, SlotSearch
from ruledsl.induce.annotations.stretches import MarkedText
from ruledsl.runtime.rules import Rules
from ruledsl.syntax.tree import Annotation, Item, Literal


def list_given_values(
    text: MarkedText, shapes: Shapes, search: SlotSearch, items: Sequence[Item]
) -> None:
    """Each word is listed above all other rules. Where only its surroundings tell whether it fills
    the slot, it joins the rules that find it instead. `items` has the rules' shapes by number."""
    if not shapes.given:
        return

    @cache
    def alone(shape: int) -> Rules:
        slot = Annotation(None, "slot", "item", (items[shape],))
        return text.task.compile([*shapes.definitions, slot])

    # Not the search's own matches, since those come from classes that lack some of their words.
    rules = list(search.rules)
    found = text.find([items[rule.shape] for rule in rules], shapes.definitions)
    finders: dict[tuple[int, int], list[SlotRule]] = defaultdict(list)
    for number, first, stop in zip(*(each.tolist() for each in found), strict=True):
        finders[first, stop].append(rules[number])

    numbers = {item: number for number, item in enumerate(shapes.kinds)}
    for (name, item), marks in shapes.given.items():
        slot, shape, word = search.slots.index(name), numbers[item], marks[0].slot.text
        rivals = dict.fromkeys(rule for first, stop, _ in marks for rule in finders[first, stop])
        own = [rule for rule in rivals if rule.slot == slot]
        lacking = [
            rule
            for rule in own
            if not shapes.has_value_class(marks[0])
            or [each.value for each in alone(rule.shape).classify(word).slots] != [item.value]
        ]
        is_found = all(search.filling.has_right(first) for first, _, _ in marks)
        if is_found and not lacking:
            continue
        needs_context = is_found and any(r.slot != slot and r.conditions for r in rivals)
        is_on_top = not needs_context and search.add_if_harmless(shape, slot)
        for rule in lacking:
            if not is_on_top:
                search.rules[rule._replace(shape=shape)] = []
            if isinstance(plain := items[rule.shape], Literal) and fold(plain.text) == fold(word):
                search.rules.pop(rule, None)
