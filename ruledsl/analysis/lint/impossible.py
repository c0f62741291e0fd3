"""Rules, tags, topics and slots that match nothing, wherever they stand."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import islice, pairwise, product

from ruledsl.analysis.naming import rule_name, warning
from ruledsl.analysis.prover import logic
from ruledsl.analysis.prover.derivable import Derivations, Features
from ruledsl.analysis.prover.formulas import FormulaBuilder
from ruledsl.analysis.prover.logic import CACHE_SIZE, Alternatives, Formula, Occurs, Run, openings
from ruledsl.analysis.prover.search import Budget, OverBudget
from ruledsl.analysis.prover.solver import Solver
from ruledsl.analysis.queries import Statement, statements_of
from ruledsl.core.diagnostics import Diagnostic, Span
from ruledsl.core.turn import ANCHORS, END, START, UTTERANCE_END, UTTERANCE_START
from ruledsl.syntax.printer import format_node

# Larger limits find more dead rules, and make a large file slower to check.
STEPS = 5_000  # for one rule
MOST_COMBINATIONS = 64  # of the members of adjacent classes


def find_impossible(builder: FormulaBuilder) -> Iterator[tuple[Statement, Diagnostic, bool]]:
    """Each statement, the warning, and whether it holds of given feature lists too."""
    derivations = Derivations(builder) if builder.file.over_features else None
    for rule in statements_of(builder.file):
        formula = builder.statement(rule)
        if found := _contradiction(builder, rule, formula):
            yield rule, found, True
        elif derivations and (found := _underivable(derivations, rule, formula)):
            yield rule, found, False


def _never_matches(
    rule: Statement, reason: str, hint: str | None, *related: tuple[Span, str]
) -> Diagnostic:
    message = f"{rule_name(rule.syntax)} can never match: {reason}"
    return warning("never-matches", message, rule.syntax.span, hint, *related)


def _contradiction(builder: FormulaBuilder, rule: Statement, formula: Formula) -> Diagnostic | None:
    """Why no utterance at all matches the rule."""
    over_features, condition = builder.file.over_features, rule.condition
    for occurs in logic.needed_patterns(formula):
        if reason := _misplaced_anchor(occurs, over_features):
            hint = "patterns in separate brackets, or in (also …), may lie anywhere"
            return _never_matches(rule, reason, None if over_features else hint)
    if not condition.clauses or _is_satisfiable(formula):
        return None
    # Blame the first clause that leaves nothing.
    for count, clause in enumerate(condition.clauses, 1):
        if not _is_satisfiable(
            builder.formula(replace(condition, clauses=condition.clauses[:count]))
        ):
            alone = _is_satisfiable(builder.formula(clause))
            fault = "contradicts the rest of it" if alone else "is never true"
            place = clause.syntax.span, "this is the clause"
            return _never_matches(rule, f"{format_node(clause.syntax)} {fault}", None, place)
    return None


def _is_satisfiable(formula: Formula) -> bool:
    if _may_clash(formula):
        with suppress(OverBudget):
            return bool(Solver().find([formula], Budget(STEPS)))
    return True


def _may_clash(formula: Formula) -> bool:
    """A quick test that spares most rules the solver."""
    if isinstance(formula, logic.All):
        return logic.have_two_values(formula.formulas) or any(map(_may_clash, formula.formulas))
    if isinstance(formula, logic.Exists):
        return _may_clash(formula.formula)
    return isinstance(formula, logic.Not)


def _underivable(derivations: Derivations, rule: Statement, formula: Formula) -> Diagnostic | None:
    """Why no text matches the rule. A row that gives its own features still may."""
    if any(turn.features is not None for test in rule.syntax.tests for turn in test.turns):
        return None
    runs = (run for occurs in logic.needed_patterns(formula) for run in occurs.runs)
    features = next((found for run in runs for found in _underivable_parts(derivations, run)), None)
    if features is None:
        return None
    reason = f"no text gives the features ({' '.join(features)})"
    if features[-1] in derivations.forms:
        return _never_matches(rule, reason, "a form only follows a feature that inflects")
    if not (rewrite := derivations.overriding_rewrite(features[:-1], features[-1])):
        return _never_matches(rule, reason, "`ruledsl run --trace` shows what a text gives")
    result = " ".join(rewrite.result)
    hint = f"write ({result}), which is what they become" if result else None
    place = rewrite.syntax.span, "this rewrite always replaces them"
    return _never_matches(rule, reason, hint, place)


def _underivable_parts(derivations: Derivations, run: Run) -> Iterator[Features]:
    for length in range(1, min(len(run), derivations.window) + 1):
        for start in range(len(run) - length + 1):
            members = map(_plain_features, run[start : start + length])
            tried = list(islice(product(*members), MOST_COMBINATIONS + 1))
            if 0 < len(tried) <= MOST_COMBINATIONS and not any(map(derivations.can_derive, tried)):
                yield tried[0]


@lru_cache(CACHE_SIZE)
def _plain_features(item: Alternatives) -> Features:
    """The item's members, if each is one feature of a word."""
    return tuple(map(str, logic.choices(item))) if all(map(logic.is_feature, item)) else ()


def _misplaced_anchor(occurs: Occurs, over_features: bool) -> str | None:
    if all(logic.symbols(item).isdisjoint(ANCHORS) for item in occurs.items):
        return None
    first, last = (START, END) if over_features else (UTTERANCE_START, UTTERANCE_END)
    occurs = logic.widen(occurs)
    for left, right in filter(_take_positions, pairwise(occurs.items)):
        if _closings(left) == {last}:
            return f"nothing comes after {last}"
        if openings(right).keys() == {first}:
            return f"nothing comes before {first}"
    for left, right in (
        pair for run in occurs.runs for pair in filter(_take_positions, pairwise(run))
    ):
        if left == {END} and openings(right).keys().isdisjoint(ANCHORS):
            return f"only {START} or {UTTERANCE_END} can directly follow {END}"
        if right == {START} and _closings(left).isdisjoint(ANCHORS):
            return f"only {END} or {UTTERANCE_START} can stand directly before {START}"
    return None


@lru_cache(CACHE_SIZE)
def _take_positions(items: Run) -> bool:
    """False where an item's edge is opaque: that may cover nothing, or be an anchor."""
    edges = (edge for item in items for edge in (*openings(item), *_closings(item)))
    return not any(isinstance(edge, logic.Opaque) for edge in edges)


@lru_cache(CACHE_SIZE)
def _closings(item: Alternatives) -> frozenset[logic.Symbol]:
    ends = (_closings(choice[-1]) if isinstance(choice, tuple) else {choice} for choice in item)
    return frozenset[logic.Symbol]().union(*ends)
