"""Cutting a first-match draft down to --max-rules, for methods that do not stop there."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from ruledsl.induce.finishing.tally import Tally
from ruledsl.syntax.tree import Rule


def trim(tally: Tally, limit: int) -> list[Rule]:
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
    affected: list[set[int]] = [set() for _ in tally.rules]

    def count_loss(example: int, sign: int) -> None:
        if len(stacks[example]) > 1:
            second, first = stacks[example][-2:]
            loss[first] += sign * (
                (gives[first] == gold[example]) - (gives[second] == gold[example])
            )
            affected[first].add(example)
            affected[second].add(example)

    for example in range(len(stacks)):
        count_loss(example, 1)
    for _ in range(len(tally.kept) - limit):
        dropped = int(np.where(alive, loss, np.inf)[:-1].argmin())
        alive[dropped] = False
        for example in list(affected[dropped]):
            count_loss(example, -1)
            stacks[example] = [rule for rule in stacks[example] if alive[rule]]
            count_loss(example, 1)

    *rules, catch_all = (tally.rules[index] for index in np.flatnonzero(alive).tolist())
    left = [label for label, stack in zip(gold, stacks, strict=True) if len(stack) == 1]
    if left and tally.task.fallback is None:
        catch_all = replace(catch_all, label=tally.labels[int(np.bincount(left).argmax())])
    return [*rules, catch_all]
