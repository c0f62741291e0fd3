"""Cutting a draft down to --max-rules, for methods that do not stop there by themselves."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from ruledsl.induce.finishing.tally import Tally
from ruledsl.induce.task import ALWAYS
from ruledsl.syntax.tree import Rule


def trim(tally: Tally, limit: int) -> list[Rule]:
    return _keep_heaviest(tally, limit) if tally.weighted else _drop_least_missed(tally, limit)


def _keep_heaviest(tally: Tally, limit: int) -> list[Rule]:
    def influence(index: int) -> float:
        rule = tally.rules[index]
        if rule.condition == ALWAYS:
            return np.inf
        return len(tally.covered[index]) * sum(weight.value**2 for weight in rule.weights)

    heaviest = sorted(tally.kept, key=influence, reverse=True)[:limit]
    return [tally.rules[index] for index in sorted(heaviest)]


def _drop_least_missed(tally: Tally, limit: int) -> list[Rule]:
    """One at a time, drop the rule whose examples lose least by falling through to the next."""
    alive = np.zeros(len(tally.rules), bool)
    alive[tally.kept] = True
    # For each example, the rules that match it, with the winner last.
    stacks = [
        [rule for rule in tally.hits.indices[start:end][::-1].tolist() if alive[rule]]
        for start, end in pairwise(tally.hits.indptr.tolist())
    ]
    gold, gives = tally.gold.tolist(), tally.favoured.tolist()
    loss = np.zeros(len(tally.rules))
    concerns: list[set[int]] = [set() for _ in tally.rules]

    def book(example: int, sign: int) -> None:
        if len(stacks[example]) > 1:
            second, first = stacks[example][-2:]
            loss[first] += sign * (
                (gives[first] == gold[example]) - (gives[second] == gold[example])
            )
            concerns[first].add(example)
            concerns[second].add(example)

    for example in range(len(stacks)):
        book(example, 1)
    for _ in range(len(tally.kept) - limit):
        dropped = int(np.where(alive, loss, np.inf)[:-1].argmin())
        alive[dropped] = False
        for example in list(concerns[dropped]):
            book(example, -1)
            stacks[example] = [rule for rule in stacks[example] if alive[rule]]
            book(example, 1)

    *rules, catch_all = (tally.rules[index] for index in np.flatnonzero(alive).tolist())
    left = [label for label, stack in zip(gold, stacks, strict=True) if len(stack) == 1]
    if left:
        catch_all = replace(catch_all, label=tally.labels[int(np.bincount(left).argmax())])
    return [*rules, catch_all]
