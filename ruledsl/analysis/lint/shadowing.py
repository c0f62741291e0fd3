"""Rules that can never fire, because earlier rules take all that they match."""

from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from functools import partial

from ruledsl.analysis.naming import SHOWN, listed, rule_name, warning
from ruledsl.analysis.prover.formulas import FormulaBuilder
from ruledsl.analysis.prover.logic import ALWAYS, Formula, Occurs
from ruledsl.analysis.prover.rule_index import RuleIndex
from ruledsl.analysis.prover.search import Antichain, Budget, OverBudget, find_feature_list
from ruledsl.analysis.prover.solver import Model, Solver, solver_for
from ruledsl.analysis.queries import Statement
from ruledsl.core.diagnostics import Diagnostic
from ruledsl.ir import nodes as ir

# Larger budgets find more shadowed rules, and make a large file slower to check.
LEAST_STEPS, STEPS = 180, 20_000  # for one rule
RESERVE = 50_000  # steps beyond the least, shared by the file's rules
# For each rule, while the file keeps to plain patterns of features.
TRIAL_STEPS, EXACT_STEPS = 5_000, 2_000_000
MOST_TO_MINIMISE = 12  # hiding rules, of which those not needed are left out


def find_shadowed(builder: FormulaBuilder, dead: Container[Statement]) -> Iterator[Diagnostic]:
    """`dead` has the rules that match nothing even alone."""
    rules = builder.file.rules
    earlier = RuleIndex(builder.formulas)
    # The first solver is the quicker, and finds any one rule that hides another unaided.
    exact = builder.file.over_features
    solvers = [Solver(), solver_for(builder)] if exact else [Solver()]
    reserve = RESERVE
    for number, formula in enumerate(builder.formulas):
        exact = exact and _is_plain(formula)
        if rules[number] in dead:
            continue
        hiders = None
        if exact:
            try:
                hiders = _exact_hiders(formula, earlier, solvers, [*builder.file.features])
            except OverBudget:
                name = rule_name(rules[number].syntax)
                message = f"the search for whether {name} is shadowed ran out of steps"
                hint = "from here on, a shadowed rule may go unreported"
                yield warning("shadowing-undecided", message, rules[number].syntax.span, hint)
                exact = False
        else:
            budget = Budget(steps := min(STEPS, LEAST_STEPS + max(reserve, 0)))
            with suppress(OverBudget):
                hiders = find_hiders(formula, earlier, solvers, budget)
            reserve -= max(steps - budget.left - LEAST_STEPS, 0)
        if hiders:
            numbers = sorted(map(earlier.number_of.__getitem__, hiders))
            yield shadowed(rules[number], [rules[n] for n in numbers], ALWAYS in hiders)
        else:
            earlier.enter(number)


def _is_plain(formula: Formula) -> bool:
    if not isinstance(formula, Occurs):
        return formula == ALWAYS
    return formula.within is None and formula.is_transparent and set(map(len, formula.items)) == {1}


def find_hiders(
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
        return find_hiders(formula, earlier, solvers, Budget(TRIAL_STEPS))
    except OverBudget:
        with suppress(OverBudget):
            return all_at_once(EXACT_STEPS // 40)
    with suppress(OverBudget):
        return find_hiders(formula, earlier, solvers, Budget(EXACT_STEPS))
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


def shadowed(
    hidden: Statement, hiders: Sequence[Statement], by_catch_all: bool = False
) -> Diagnostic:
    span, label = hidden.syntax.span, hidden.syntax.label
    names = [rule_name(each.syntax, span.file) for each in hiders]
    if hiders[1:]:
        cause = f"between them, {listed(names)} come first and match all that it matches"
    else:
        reach = "everything" if by_catch_all else "all that it matches"
        cause = f"{names[0]} comes first and matches {reach}"
    named = list(zip(hiders, names, strict=True))
    other = next((name for each, name in named if each.syntax.label != label), None)
    same = "label" if isinstance(hidden, ir.Rule) else "name"
    hint = f"move it above {other}, or delete it" if other else f"delete it: the {same} is the same"
    related = [(each.syntax.span, f"hidden by {name}") for each, name in named[: SHOWN + 1]]
    message = f"{rule_name(hidden.syntax)} can never fire: {cause}"
    return warning("shadowed", message, span, hint, *related)
