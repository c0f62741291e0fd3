"""Where two first-match files could disagree, worked out from their rules alone.

Each search yields scenes, which only running the files can confirm. A search that ends
without yielding has proved that there is no such utterance.
"""

from collections.abc import Container, Iterator
from functools import partial
from itertools import chain, islice

from ruledsl.analysis.prover.logic import ALWAYS, Formula, Not, Occurs
from ruledsl.analysis.prover.meaning import Meaning
from ruledsl.analysis.prover.rulebook import Rulebook
from ruledsl.analysis.prover.search import Budget
from ruledsl.analysis.prover.solver import Scene, Solver

RETRIES = 6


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

    def solve(before: int, *required: Formula) -> Scene | set[Formula]:
        def rivals(scene: Scene) -> Iterator[Formula]:
            return chain(mine.book.matching(scene, number), theirs.book.matching(scene, before))

        return solver.solve([formula, *required], budget, rivals)

    plainest = solver.solve([formula], budget, partial(mine.book.matching, before=number))
    if not isinstance(plainest, Scene):
        return
    first = theirs.book.number_of[next(theirs.book.matching(plainest))]
    # The rules that between them take every such utterance leave nothing for any after them.
    takers = solve(len(theirs.formulas))
    assert not isinstance(takers, Scene)
    numbers = [theirs.book.number_of[f] for f in takers if not mine.has_before(f, number)]
    last = max(numbers, default=-1)
    for other in dict.fromkeys([first, *range(last + 1)]):
        rival, label = theirs.formulas[other], theirs.labels[other]
        if label == mine.labels[number] or label in settled or mine.has_before(rival, number):
            continue
        if isinstance(scene := solve(other, rival), Scene):
            yield scene
            # Real words are related in ways that the solver cannot see. Others may do better.
            for shunned in islice(_other_words(scene), RETRIES):
                if label not in settled and isinstance(
                    again := solve(other, rival, shunned), Scene
                ):
                    yield again


def _other_words(scene: Scene) -> Iterator[Formula]:
    for symbol in dict.fromkeys(chain(*scene.words)) if not scene.names_are_positions else ():
        if isinstance(symbol, str):
            yield Not(Occurs(((frozenset({symbol}),),)))
