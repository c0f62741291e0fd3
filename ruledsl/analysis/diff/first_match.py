"""Where two first-match files could disagree, worked out from their rules alone.

The search yields models, which only running the files can confirm. A search that ends without
yielding has proved that there is no such utterance.
"""

from collections.abc import Container, Iterator, Sequence
from functools import partial
from itertools import chain

from ruledsl.analysis.prover.formulas import FormulaBuilder
from ruledsl.analysis.prover.logic import ALWAYS, Formula, Not, Occurs, is_feature
from ruledsl.analysis.prover.rule_index import RuleIndex
from ruledsl.analysis.prover.search import Budget
from ruledsl.analysis.prover.solver import Competitors, Model, Solver

RETRIES = 6  # of a model whose text shows no change; more find more witnesses, and take longer


class DecisionList(RuleIndex):
    """A first-match list that ends in a rule for "no label"."""

    def __init__(self, builder: FormulaBuilder) -> None:
        super().__init__([*builder.formulas, ALWAYS])
        self.labels = [*(rule.label for rule in builder.rules), None]
        for number in range(len(self.formulas)):
            self.enter(number)

    def has_before(self, formula: Formula, number: int) -> bool:
        return self.number_of.get(formula, number) < number


def disagreements(
    mine: DecisionList,
    number: int,
    theirs: DecisionList,
    settled: Container[str | None],
    solver: Solver,
    budget: Budget,
) -> Iterator[Model]:
    """Models in which this rule fires, and the other file gives a label not yet `settled`.

    Any difference has an edited rule as one of its two winners, so only those need asking.
    """
    formula = mine.formulas[number]

    def competitors(before: int, model: Model) -> Iterator[Formula]:
        return chain(mine.matching(model, number), theirs.matching(model, before))

    if not (plainest := solver.find([formula], budget, partial(mine.matching, before=number))):
        return
    first = theirs.number_of[next(theirs.matching(plainest))]
    # The rules that between them take every such utterance leave nothing for any after them.
    core = solver.solve([formula], budget, partial(competitors, len(theirs.formulas)))
    assert not isinstance(core, Model)
    last = max((theirs.number_of[f] for f in core if not mine.has_before(f, number)), default=-1)
    for other in dict.fromkeys([first, *range(last + 1)]):
        theirs_too, label = theirs.formulas[other], theirs.labels[other]
        if label == mine.labels[number] or label in settled or mine.has_before(theirs_too, number):
            continue
        for model in models_of([formula, theirs_too], solver, budget, partial(competitors, other)):
            yield model
            if label in settled:
                break


def models_of(
    required: Sequence[Formula],
    solver: Solver,
    budget: Budget,
    competitors: Competitors = lambda _: (),
) -> Iterator[Model]:
    """A model, and then some with other words: words are related in ways the solver cannot see."""
    if model := solver.find(required, budget, competitors):
        yield model
        symbols = dict.fromkeys(chain(*model.strings))
        for word in [s for s in symbols if isinstance(s, str) and not is_feature(s)][:RETRIES]:
            without = Not(Occurs(((frozenset({word}),),)))
            if again := solver.find([*required, without], budget, competitors):
                yield again
