"""Exceptions to slot rules: stretches that a rule finds, and that the data marks in another way.

The longest stretch wins, so where a rule takes too much, no further rule can put that right.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from ruledsl.induce.annotations.filling import Claim, Filling
from ruledsl.induce.annotations.stretches import MarkedText
from ruledsl.syntax.tree import Item, Literal, Name, Pattern
from ruledsl.values.readers import READERS

MIN_ERRORS = 2  # of a rule, that an exception describes; fewer only memorise one example
LONGEST_WHOLE, LONGEST_EDGE = 4, 2  # in morphemes; longer ones are too rare to repay trying them
# What an exception must gain. Higher gives fewer, and fewer that fit by chance.
WHOLE_COST, EDGE_COST = 1.1, 2.0


def take_exceptions(
    text: MarkedText, filling: Filling, rules: Sequence[tuple[Item, list[Claim]]]
) -> list[list[Item]]:
    """For each rule, given as its shape and its claims, the exceptions that pay.

    Their claims leave the rule's list and the `filling`.
    """
    proposals = [_proposals(text, filling, *rule) for rule in rules]
    items = list(dict.fromkeys(item for own in proposals for item in own))
    places: dict[Item, set[tuple[int, int]]] = {item: set() for item in items}
    for number, first, stop in zip(*(each.tolist() for each in text.find(items)), strict=True):
        places[items[number]].add((first, stop))

    exceptions: list[list[Item]] = []
    for (_, claims), proposed in zip(rules, proposals, strict=True):
        exceptions.append([])
        for item in proposed:
            is_taken = {claim: (claim.first, claim.stop) in places[item] for claim in claims}
            cost = WHOLE_COST if isinstance(item, Literal) else EDGE_COST
            if filling.change((), [claim for claim in claims if is_taken[claim]], cost):
                claims[:] = [claim for claim in claims if not is_taken[claim]]
                exceptions[-1].append(item)
    return exceptions


def _proposals(
    text: MarkedText, filling: Filling, shape: Item, claims: Sequence[Claim]
) -> list[Item]:
    """What describes more of a rule's wrong slots than of its right ones, the clearest first."""
    right, wrong = Counter[Item](), Counter[Item]()
    for claim in filter(filling.wins, claims):
        (right if claim.is_right else wrong).update(_descriptions(text, shape, claim))
    return [item for item, _ in (wrong - right).most_common() if wrong[item] >= MIN_ERRORS]


def _descriptions(text: MarkedText, shape: Item, claim: Claim) -> Iterator[Item]:
    """The stretch's own words. For a value class, also a shorter value and the words beside it."""
    first, stop, private = claim.first, claim.stop, text.task.private.words
    if stop - first <= LONGEST_WHOLE and not private[first:stop].any():
        yield Literal(text.spelling(first, stop))
    if not (isinstance(shape, Name) and shape.text in READERS):
        return
    for length in range(1, min(LONGEST_EDGE + 1, stop - first)):
        if not private[first : first + length].any():
            yield Pattern((Literal(text.spelling(first, first + length)), shape))
        if not private[stop - length : stop].any():
            yield Pattern((shape, Literal(text.spelling(stop - length, stop))))
