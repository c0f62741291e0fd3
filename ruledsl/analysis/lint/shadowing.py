"""Rules that can never fire, because earlier rules take all that they match."""

from collections import Counter
from collections.abc import Container, Iterator
from contextlib import suppress
from functools import partial

from ruledsl.analysis.naming import SHOWN, listed, rule_name
from ruledsl.analysis.prover.logic import (
    ALWAYS,
    Formula,
    Occurs,
    conjuncts,
    is_transparent,
    symbols,
)
from ruledsl.analysis.prover.meaning import Meaning
from ruledsl.analysis.prover.rulebook import Rulebook
from ruledsl.analysis.prover.search import Budget, Frontier, OverBudget, find_feature_list
from ruledsl.analysis.prover.solver import Scene, Solver
from ruledsl.core.diagnostics import Diagnostic
from ruledsl.syntax.tree import Rule

LEAST_STEPS, STEPS = 180, 20_000  # for one rule
RESERVE = 50_000  # steps beyond the least, shared by the file's rules
# For each rule, while the file keeps to plain patterns of features.
TRIAL_STEPS, EXACT_STEPS = 5_000, 2_000_000
MOST_TO_TRIM = 12  # hiding rules, of which those not needed are left out


def exact_solver(*meanings: Meaning) -> Solver:
    """A solver over feature lists. It fills gaps with what the fewest rules speak of."""
    mentions = Counter(
        symbol
        for meaning in meanings
        for formula in meaning.formulas
        for part in conjuncts(formula)
        if isinstance(part, Occurs)
        for slot in part.slots
        for symbol in symbols(slot)
    )
    return Solver(True, sorted(meanings[0].features, key=mentions.__getitem__))


def find_shadowed(meaning: Meaning, dead: Container[int]) -> Iterator[Diagnostic]:
    """`dead` has the rules that match nothing even alone."""
    rules = meaning.rules
    earlier = Rulebook(meaning.formulas, meaning.of_features)
    # The first solver is the quicker, and finds any one rule that hides another unaided.
    solvers = [Solver(meaning.of_features), *[exact_solver(meaning)] * meaning.of_features]
    exact = meaning.of_features
    reserve = RESERVE
    for number, formula in enumerate(meaning.formulas):
        exact = exact and _is_plain(formula)
        if number in dead:
            continue
        hiders = None
        if exact:
            try:
                hiders = _exact_hiders(formula, earlier, solvers, meaning.features)
            except OverBudget:
                yield _undecided(rules[number])
                exact = False
        else:
            budget = Budget(steps := min(STEPS, LEAST_STEPS + max(reserve, 0)))
            with suppress(OverBudget):
                hiders = _hiders(formula, earlier, solvers, budget)
            reserve -= max(steps - budget.left - LEAST_STEPS, 0)
        if hiders:
            numbers = sorted(map(earlier.number_of.__getitem__, hiders))
            yield _shadowed(rules[number], [rules[n] for n in numbers], ALWAYS in hiders)
        else:
            earlier.enter(number)


def _is_plain(formula: Formula) -> bool:
    if not isinstance(formula, Occurs):
        return formula == ALWAYS
    return formula.within is None and all(
        len(slot) == 1 and is_transparent(slot) for slot in formula.slots
    )


def _hiders(
    formula: Formula, earlier: Rulebook, solvers: list[Solver], budget: Budget
) -> set[Formula] | None:
    for whole in (formula, ALWAYS):
        if whole in earlier.number_of:
            return {whole}
    for solver in solvers:
        outcome = solver.solve([formula], budget, earlier.matching)
        if not isinstance(outcome, Scene):
            if 1 < len(outcome) <= MOST_TO_TRIM:
                return _trim(formula, outcome, earlier, solver, budget)
            return outcome
    return None


def _exact_hiders(
    formula: Formula, earlier: Rulebook, solvers: list[Solver], features: list[str]
) -> set[Formula] | None:
    """Meeting the earlier rules one by one is mostly quicker, but not where all are in the way."""

    def all_at_once(steps: int) -> set[Formula] | None:
        frontier = Frontier(earlier.automaton, Budget(steps))
        wanted = [formula] if isinstance(formula, Occurs) else []
        return None if find_feature_list(wanted, frontier, features) else {*frontier.met}

    try:
        return _hiders(formula, earlier, solvers, Budget(TRIAL_STEPS))
    except OverBudget:
        with suppress(OverBudget):
            return all_at_once(EXACT_STEPS // 40)
    with suppress(OverBudget):
        return _hiders(formula, earlier, solvers, Budget(EXACT_STEPS))
    return all_at_once(EXACT_STEPS)


def _trim(
    formula: Formula, hiders: set[Formula], earlier: Rulebook, solver: Solver, budget: Budget
) -> set[Formula]:
    """Without those that the others make needless."""
    with suppress(OverBudget):
        for spare in sorted(hiders, key=earlier.number_of.__getitem__, reverse=True):
            if spare in hiders:
                others = partial(earlier.matching, among=hiders - {spare})
                if not isinstance(outcome := solver.solve([formula], budget, others), Scene):
                    hiders = outcome
    return hiders


def _shadowed(rule: Rule, hiders: list[Rule], by_catch_all: bool) -> Diagnostic:
    names = listed([rule_name(hider) for hider in hiders])
    if hiders[1:]:
        cause = f"between them, {names} come first and match all that it matches"
    else:
        reach = "everything" if by_catch_all else "all that it matches"
        cause = f"{names} comes first and matches {reach}"
    rivals = [hider for hider in hiders if hider.label != rule.label]
    return Diagnostic(
        "shadowed",
        f"{rule_name(rule)} can never fire: {cause}",
        rule.span,
        f"move it above {rule_name(rivals[0])}, or delete it"
        if rivals
        else "delete it: the label is the same",
        "warning",
        tuple((hider.span, f"hidden by {rule_name(hider)}") for hider in hiders[: SHOWN + 1]),
    )


def _undecided(rule: Rule) -> Diagnostic:
    message = f"the search for whether {rule_name(rule)} is shadowed ran out of steps"
    hint = "from here on, a shadowed rule may go unreported"
    return Diagnostic("shadowing-undecided", message, rule.span, hint, "warning")
