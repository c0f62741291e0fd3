"""The dialogues in which a model's utterances may stand."""

from collections.abc import Callable, Iterator
from itertools import product

from ruledsl.analysis.prover.logic import NEW_SPEAKER, Equals
from ruledsl.analysis.prover.solver import Model
from ruledsl.core.turn import Turn
from ruledsl.syntax.tree import Test

ME, OTHER = "A", "B"


def lay_out(model: Model, write: Callable[[Model], Turn]) -> Iterator[Test]:
    """Each way to space the utterances out and to give them speakers, the shortest first."""
    near, after = _adjacent(model, "earlier"), _adjacent(model, "later")
    turn = [
        other
        for each in (model, *near)
        for place, other in each.others
        if place.scope == "prev-turn"
    ]
    far, far_after = _distant([model, *near], "earlier"), _distant([model, *after], "later")
    is_new = model.facts.get(NEW_SPEAKER)
    me, you = _values(model).get(None), None
    if turn or is_new or (model.others and me):
        me, you = me or ME, OTHER
    blank = Model({})

    def spoken(each: Model, speaker: str | None) -> Turn:
        values = _values(each)
        speaker = values.pop(None, speaker)
        fields = tuple((str(column), value) for column, value in values.items())
        return write(each)._replace(speaker=speaker, fields=fields)

    last_speakers = dict.fromkeys([you] if is_new else [me] if is_new is False else [you, me])
    for spacing, last in product(range(3 if model.others else 1), last_speakers):
        before = [spoken(each, last) for each in near]
        if not before and (spacing or (turn and last == me) or (is_new and not model.others)):
            before.append(spoken(blank, last))
        before += [spoken(each, you) for each in turn]
        if far and spacing == 2:
            before += [spoken(blank, you), spoken(blank, me)]
        before += [spoken(each, you) for each in far]
        later = [*after, *[blank] * (spacing if far_after else 0), *far_after]
        turns = (*reversed(before), spoken(model, me), *(spoken(each, you) for each in later))
        yield Test(turns, len(before))


def _adjacent(model: Model, scope: str) -> list[Model]:
    """The nearest utterance on that side, the one beyond it, and so on."""
    for place, other in model.others:
        if (place.scope, place.reach) == (scope, 1):
            return [other, *_adjacent(other, scope)]
    return []


def _distant(models: list[Model], scope: str) -> list[Model]:
    """The utterances on that side that may lie further off, the nearest first."""
    pairs = [pair for model in models for pair in model.others if pair[0].scope == scope]
    pairs.sort(key=lambda pair: pair[0].reach or float("inf"))
    found = []
    for other in (other for place, other in pairs if place.reach != 1):
        near = [other, *_adjacent(other, scope)]
        found += near + _distant(near, scope)
    return found


def _values(model: Model) -> dict[str | None, str]:
    true = (atom for atom, value in model.facts.items() if value)
    return {atom.column: atom.value for atom in true if isinstance(atom, Equals)}
