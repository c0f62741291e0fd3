"""Rules that can never fire, because earlier rules take all that they match."""

from collections.abc import Container, Iterator
from contextlib import suppress
from functools import partial

from ruledsl.analysis.naming import SHOWN, listed, rule_name, warning
from ruledsl.analysis.prover.formulas import FormulaBuilder
from ruledsl.analysis.prover.logic import ALWAYS, Formula, Occurs
from ruledsl.analysis.prover.rule_index import RuleIndex
from ruledsl.analysis.prover.search import Antichain, Budget, OverBudget, find_feature_list
from ruledsl.analysis.prover.solver import Model, Solver, solver_for
from ruledsl.core.diagnostics import Diagnostic
from ruledsl.syntax.tree import Rule

# Larger budgets find more shadowed rules, and make a large file slower to check.
LEAST_STEPS, STEPS = 180, 20_000  # for one rule
RESERVE = 50_000  # steps beyond the least, shared by the file's rules
# For each rule, while the file keeps to plain patterns of features.
TRIAL_STEPS, EXACT_STEPS = 5_000, 2_000_000
MOST_TO_MINIMISE = 12  # hiding rules, of which those not needed are left out


def find_shadowed(builder: FormulaBuilder, dead: Container[int]) -> Iterator[Diagnostic]:
    """`dead` has the rules that match nothing even alone."""
    rules = builder.rules
    earlier = RuleIndex(builder.formulas)
    # The first solver is the quicker, and finds any one rule that hides another unaided.
    exact = builder.file.over_features
    solvers = [Solver(), solver_for(builder)] if exact else [Solver()]
    reserve = RESERVE
    for number, formula in enumerate(builder.formulas):
        exact = exact and _is_plain(formula)
        if number in dead:
            continue
        hiders = None
        if exact:
            try:
                hiders = _exact_hiders(formula, earlier, solvers, [*builder.file.features])
            except OverBudget:
                name = rule_name(rules[number])
                message = f"the search for whether {name} is shadowed ran out of steps"
                hint = "from here on, a shadowed rule may go unreported"
                yield warning("shadowing-undecided", message, rules[number].span, hint)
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
    return formula.within is None and formula.is_transparent and set(map(len, formula.items)) == {1}


def _hiders(
    formula: Formula, earlier: RuleIndex, solvers: list[Solver], budget: Budget
) -> set[Formula] | None:
    for whole in (formula, ALWAYS):
        if whole in earlier.number_of:
            return {whole}
    for solver in solvers:
        outcome = solver.solve([formula], budget, earlier.matching)
        if not isinstance(outcome, Model):
            if 1 < len(outcome) <= MOST_TO_MINIMISE:
                return _minimise(formula, outcome, earlier, solver, budget)
            return outcome
    return None


def _exact_hiders(
    formula: Formula, earlier: RuleIndex, solvers: list[Solver], features: list[str]
) -> set[Formula] | None:
    """Meeting the earlier rules one by one is mostly quicker, but not where all are in the way."""

    def all_at_once(steps: int) -> set[Formula] | None:
        antichain = Antichain(earlier.automaton, Budget(steps))
        wanted = [formula] if isinstance(formula, Occurs) else []
        return None if find_feature_list(wanted, antichain, features) else {*antichain.met}

    try:
        return _hiders(formula, earlier, solvers, Budget(TRIAL_STEPS))
    except OverBudget:
        with suppress(OverBudget):
            return all_at_once(EXACT_STEPS // 40)
    with suppress(OverBudget):
        return _hiders(formula, earlier, solvers, Budget(EXACT_STEPS))
    return all_at_once(EXACT_STEPS)


def _minimise(
    formula: Formula, hiders: set[Formula], earlier: RuleIndex, solver: Solver, budget: Budget
) -> set[Formula]:
    """Without those that the others make needless."""
    with suppress(OverBudget):
        for spare in sorted(hiders, key=earlier.number_of.__getitem__, reverse=True):
            if spare in hiders:
                others = partial(earlier.matching, among=hiders - {spare})
                if not isinstance(outcome := solver.solve([formula], budget, others), Model):
                    hiders = outcome
    return hiders


def _shadowed(rule: Rule, hiders: list[Rule], by_catch_all: bool) -> Diagnostic:
    names = listed([rule_name(hider) for hider in hiders])
    if hiders[1:]:
        cause = f"between them, {names} come first and match all that it matches"
    else:
        reach = "everything" if by_catch_all else "all that it matches"
        cause = f"{names} comes first and matches {reach}"
    others = [rule_name(hider) for hider in hiders if hider.label != rule.label]
    hint = (
        f"move it above {others[0]}, or delete it" if others else "delete it: the label is the same"
    )
    related = [(hider.span, f"hidden by {rule_name(hider)}") for hider in hiders[: SHOWN + 1]]
    return warning(
        "shadowed", f"{rule_name(rule)} can never fire: {cause}", rule.span, hint, *related
    )
