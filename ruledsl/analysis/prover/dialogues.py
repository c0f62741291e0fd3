"""The dialogues in which a scene's utterances may stand."""

from collections.abc import Callable, Iterator
from itertools import product

from ruledsl.analysis.prover.logic import NEW_SPEAKER, SpokenBy
from ruledsl.analysis.prover.solver import Scene
from ruledsl.core.turn import Turn
from ruledsl.syntax.tree import Test

ME, OTHER = "A", "B"


def lay_out(scene: Scene, write: Callable[[Scene], Turn]) -> Iterator[Test]:
    """Each way to space the utterances out and to give them speakers, the shortest first."""
    near: list[Scene] = []  # the utterance before, the one before that, and so on
    while previous := [each for place, each in (scene, *near)[-1].others if place.reach == 1]:
        near.append(previous[0])
    others = [pair for each in (scene, *near) for pair in each.others]
    turn = [each for place, each in others if place.kind == "prev-turn"]
    after = [each for place, each in scene.others if place.kind == "next"][:1]
    far = sorted(
        (pair for pair in others if pair[0].kind == "earlier" and pair[0].reach != 1),
        key=lambda pair: pair[0].reach or float("inf"),
    )
    is_new = scene.facts.get(NEW_SPEAKER)
    me, you = _speaker(scene), None
    if turn or is_new or (scene.others and me):
        me, you = me or ME, OTHER
    blank = Scene({}, scene.names_are_positions)

    def spoken(each: Scene, speaker: str | None) -> Turn:
        return write(each)._replace(speaker=_speaker(each) or speaker)

    last_speakers = dict.fromkeys([you] if is_new else [me] if is_new is False else [you, me])
    for spacing, last in product(range(3 if scene.others else 1), last_speakers):
        before = [spoken(each, last) for each in near]
        if not before and (spacing or (turn and last == me) or (is_new and not scene.others)):
            before.append(spoken(blank, last))
        before += [spoken(each, you) for each in turn]
        if far and spacing == 2:
            before += [spoken(blank, you), spoken(blank, me)]
        before += [spoken(each, you) for _, each in far]
        turns = (*reversed(before), spoken(scene, me), *(spoken(each, you) for each in after))
        yield Test(turns, len(before))


def _speaker(scene: Scene) -> str | None:
    names = (atom.name for atom, true in scene.facts.items() if true and isinstance(atom, SpokenBy))
    return next(names, None)
