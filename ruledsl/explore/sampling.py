"""A log's utterances in memory: all of a small log, and a fair sample of a large one."""

from collections import Counter
from collections.abc import Iterable
from itertools import accumulate, chain, groupby
from random import Random
from typing import NamedTuple

from ruledsl.core.turn import Turn
from ruledsl.corpus.batch import Batch

PASSAGE = 100  # rows of a dialogue that are kept or left together; fewer is fairer, and cuts more


class Sample(NamedTuple):
    """Each dialogue's rows are together. Bad rows are left out."""

    turns: list[Turn | str]
    starts: list[int]
    total: int  # the rows of the whole log


def good_turns(batch: Batch) -> tuple[list[Turn | str], list[str]]:
    """With their dialogues."""
    if batch.problems:
        batch = batch.take([row for row, error in enumerate(batch.errors) if not error])
    return batch.turns, batch.dialogues


def sample_log(parts: Iterable[tuple[list[Turn | str], list[str]]], most: int) -> Sample:
    """Each passage draws a lot, and those with the lowest lots are kept."""
    draw, seen = Random(0).random, Counter[str]()
    passages: dict[tuple[str, int], tuple[float, list[Turn | str]]] = {}
    size, limit = 0, 1.0
    for turns, dialogues in parts:
        at = 0
        for dialogue, run in groupby(dialogues):
            stop = at + len(list(run))
            while at < stop:
                number, place = divmod(seen[dialogue], PASSAGE)
                rows = turns[at : min(at + PASSAGE - place, stop)]
                if not place and (lot := draw()) < limit:
                    passages[dialogue, number] = lot, []
                if passage := passages.get((dialogue, number)):
                    passage[1].extend(rows)
                    size += len(rows)
                seen[dialogue] += len(rows)
                at += len(rows)
        while size > most:
            limit *= 0.9
            passages = {key: each for key, each in passages.items() if each[0] < limit}
            size = sum(len(rows) for _, rows in passages.values())
    by_dialogue: dict[str, list[Turn | str]] = {}
    for (dialogue, _), (_, rows) in passages.items():
        by_dialogue.setdefault(dialogue, []).extend(rows)
    starts = list(accumulate(map(len, by_dialogue.values()), initial=0))[:-1]
    return Sample(list(chain(*by_dialogue.values())), starts, seen.total())
