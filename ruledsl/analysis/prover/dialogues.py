"""The dialogues in which a model's utterances may stand."""

from collections.abc import Callable, Iterator
from itertools import product

from ruledsl.analysis.prover.logic import NEW_SPEAKER, SpokenBy
from ruledsl.analysis.prover.solver import Model
from ruledsl.core.turn import Turn
from ruledsl.syntax.tree import Test

ME, OTHER = "A", "B"


def lay_out(model: Model, write: Callable[[Model], Turn]) -> Iterator[Test]:
    """Each way to space the utterances out and to give them speakers, the shortest first."""
    near: list[Model] = []  # the utterance before, the one before that, and so on
    while previous := [each for place, each in (model, *near)[-1].others if place.reach == 1]:
        near.append(previous[0])
    others = [pair for each in (model, *near) for pair in each.others]
    turn = [each for place, each in others if place.scope == "prev-turn"]
    after = [each for place, each in model.others if place.scope == "next"][:1]
    far = sorted(
        (pair for pair in others if pair[0].scope == "earlier" and pair[0].reach != 1),
        key=lambda pair: pair[0].reach or float("inf"),
    )
    is_new = model.facts.get(NEW_SPEAKER)
    me, you = _speaker(model), None
    if turn or is_new or (model.others and me):
        me, you = me or ME, OTHER
    blank = Model({})

    def spoken(each: Model, speaker: str | None) -> Turn:
        return write(each)._replace(speaker=_speaker(each) or speaker)

    last_speakers = dict.fromkeys([you] if is_new else [me] if is_new is False else [you, me])
    for spacing, last in product(range(3 if model.others else 1), last_speakers):
        before = [spoken(each, last) for each in near]
        if not before and (spacing or (turn and last == me) or (is_new and not model.others)):
            before.append(spoken(blank, last))
        before += [spoken(each, you) for each in turn]
        if far and spacing == 2:
            before += [spoken(blank, you), spoken(blank, me)]
        before += [spoken(each, you) for _, each in far]
        turns = (*reversed(before), spoken(model, me), *(spoken(each, you) for each in after))
        yield Test(turns, len(before))


def _speaker(model: Model) -> str | None:
    names = (atom.name for atom, true in model.facts.items() if true and isinstance(atom, SpokenBy))
    return next(names, None)
