"""Where two first-match files could disagree, worked out from their rules alone.

Each search yields scenes, which only running the files can confirm. A search that ends
without yielding has proved that there is no such utterance.
"""

from collections.abc import Container, Iterator
from functools import partial
from itertools import chain

from ruledsl.analysis.logic import ALWAYS, Formula
from ruledsl.analysis.meaning import Meaning
from ruledsl.analysis.rulebook import Rulebook
from ruledsl.analysis.search import Budget
from ruledsl.analysis.solver import Scene, Solver


class Side:
    """A first-match list that ends in a rule for "no label"."""

    def __init__(self, meaning: Meaning) -> None:
        self.formulas = [*meaning.formulas, ALWAYS]
        self.labels = [*(rule.label for rule in meaning.rules), None]
        self.book = Rulebook(self.formulas, meaning.of_features)
        for number in range(len(self.formulas)):
            self.book.enter(number)

    def has_before(self, formula: Formula, number: int) -> bool:
        return self.book.number_of.get(formula, number) < number


def first_match_contests(
    mine: Side,
    number: int,
    theirs: Side,
    settled: Container[str | None],
    solver: Solver,
    budget: Budget,
) -> Iterator[Scene]:
    """Scenes in which this rule fires, and the other file gives a label not yet `settled`.

    Any difference has an edited rule as one of its two winners, so only those need asking.
    """
    formula = mine.formulas[number]

    def solve(rival: Formula, before: int) -> Scene | set[Formula]:
        def rivals(scene: Scene) -> Iterator[Formula]:
            return chain(mine.book.matching(scene, number), theirs.book.matching(scene, before))

        return solver.solve([formula, rival], budget, rivals)

    plainest = solver.solve([formula], budget, partial(mine.book.matching, before=number))
    if not isinstance(plainest, Scene):
        return
    first = theirs.book.number_of[next(theirs.book.matching(plainest))]
    # The rules that between them take every such utterance leave nothing for any after them.
    takers = solve(ALWAYS, len(theirs.formulas))
    assert not isinstance(takers, Scene)
    numbers = [theirs.book.number_of[f] for f in takers if not mine.has_before(f, number)]
    last = max(numbers, default=-1)
    for other in dict.fromkeys([first, *range(last + 1)]):
        rival, label = theirs.formulas[other], theirs.labels[other]
        if label == mine.labels[number] or label in settled or mine.has_before(rival, number):
            continue
        if isinstance(scene := solve(rival, other), Scene):
            yield scene
