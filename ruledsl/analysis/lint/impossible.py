"""Rules that match nothing, wherever they stand."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import islice, pairwise, product

from ruledsl.analysis.naming import rule_name
from ruledsl.analysis.prover.derivable import Derivations, Features
from ruledsl.analysis.prover.logic import (
    ANCHORS,
    CACHED_SLOTS,
    UTTERANCE_END,
    UTTERANCE_START,
    All,
    Elsewhere,
    Formula,
    Not,
    Occurs,
    Opaque,
    Run,
    Slot,
    SpokenBy,
    Symbol,
    choices,
    conjuncts,
    openings,
    symbols,
)
from ruledsl.analysis.prover.meaning import Meaning
from ruledsl.analysis.prover.rulebook import needed_patterns
from ruledsl.analysis.prover.search import Budget, OverBudget
from ruledsl.analysis.prover.solver import Scene, Solver
from ruledsl.core.diagnostics import Diagnostic
from ruledsl.core.turn import END, START
from ruledsl.syntax.printer import format_node
from ruledsl.syntax.tree import Condition, Rule

STEPS = 5_000  # for one rule
MOST_COMBINATIONS = 64  # of the members of adjacent classes


class Impossibilities:
    def __init__(self, meaning: Meaning) -> None:
        self._meaning = meaning
        self._solver = Solver(meaning.of_features)

    @cached_property
    def _derivations(self) -> Derivations:
        return Derivations(self._meaning)

    def contradiction(self, rule: Rule, formula: Formula) -> Diagnostic | None:
        """Why no utterance at all matches the rule."""
        for occurs in needed_patterns(formula):
            if reason := _misplaced_anchor(occurs, self._meaning.of_features):
                hint = "patterns in separate brackets, or in (also …), may lie anywhere"
                return _never_matches(rule, reason, None if self._meaning.of_features else hint)
        if not _may_clash(formula) or self._is_possible(formula):
            return None
        # Blame the first clause that leaves nothing.
        patterns, clauses, within = (
            rule.condition.patterns,
            rule.condition.clauses,
            rule.condition.within,
        )
        for count, clause in enumerate(clauses, 1):
            if not self._is_possible(
                self._meaning.formula(Condition(patterns, clauses[:count], within))
            ):
                alone = self._is_possible(self._meaning.formula(Condition((), (clause,))))
                reason = "contradicts the rest of it" if alone else "is never true"
                found = _never_matches(rule, f"{format_node(clause)} {reason}")
                return found._replace(related=((clause.span, "this is the clause"),))
        return None

    def _is_possible(self, formula: Formula) -> bool:
        with suppress(OverBudget):
            return isinstance(self._solver.solve([formula], Budget(STEPS)), Scene)
        return True

    def underivable(self, rule: Rule, formula: Formula) -> Diagnostic | None:
        """Why no text matches the rule. A row that gives its own features still may."""
        if not self._meaning.of_features:
            return None
        if any(turn.features is not None for test in rule.tests for turn in test.turns):
            return None
        for occurs in needed_patterns(formula):
            for run in occurs.runs:
                if features := self._first_underivable(run):
                    return self._explain(rule, features)
        return None

    def _first_underivable(self, run: Run) -> Features | None:
        for length in range(1, min(len(run), self._derivations.window) + 1):
            for start in range(len(run) - length + 1):
                members = [_plain_features(slot) for slot in run[start : start + length]]
                tried = list(islice(product(*members), MOST_COMBINATIONS + 1))
                if 0 < len(tried) <= MOST_COMBINATIONS and not any(
                    map(self._derivations.can_derive, tried)
                ):
                    return tried[0]
        return None

    def _explain(self, rule: Rule, features: Features) -> Diagnostic:
        *before, last = features
        reason = f"no text gives the features ({' '.join(features)})"
        if last in self._meaning.forms:
            return _never_matches(rule, reason, "a form only follows a feature that inflects")
        rewrite = self._derivations.taker(tuple(before), last)
        if rewrite is None:
            return _never_matches(rule, reason, "`ruledsl run --trace` shows what a text gives")
        result = " ".join(name.text for name in rewrite.result)
        hint = f"write ({result}), which is what they become" if result else None
        found = _never_matches(rule, reason, hint)
        return found._replace(related=((rewrite.span, "this rewrite always replaces them"),))


def _never_matches(rule: Rule, reason: str, hint: str | None = None) -> Diagnostic:
    message = f"{rule_name(rule)} can never match: {reason}"
    return Diagnostic("never-matches", message, rule.span, hint, "warning")


def _may_clash(formula: Formula) -> bool:
    if isinstance(formula, All):
        speakers = sum(isinstance(part, SpokenBy) for part in formula.formulas)
        return speakers > 1 or any(map(_may_clash, conjuncts(formula)))
    return isinstance(formula, Not) or (
        isinstance(formula, Elsewhere) and _may_clash(formula.formula)
    )


@lru_cache(CACHED_SLOTS)
def _plain_features(slot: Slot) -> Features:
    """The slot's members, if each is one feature of a word."""
    names = tuple(x for x in choices(slot) if isinstance(x, str) and x not in ANCHORS)
    return names if len(names) == len(slot) else ()


def _misplaced_anchor(occurs: Occurs, of_features: bool) -> str | None:
    if not any(map(_touches_anchor, occurs.slots)):
        return None
    firsts, lasts = ({START}, {END}) if of_features else ({UTTERANCE_START}, {UTTERANCE_END})
    for left, right in pairwise(occurs.slots):
        if _closings(left) <= lasts and _takes_a_position(right):
            return f"nothing comes after {min(lasts)}"
        if openings(right).keys() <= firsts:
            return f"nothing comes before {min(firsts)}"
    for left, right in (pair for run in occurs.runs for pair in pairwise(run)):
        if not (_takes_a_position(left) and _takes_a_position(right)):
            continue
        if left == {END} and ANCHORS.isdisjoint(openings(right)):
            return f"only {START} or {UTTERANCE_END} can directly follow {END}"
        if right == {START} and ANCHORS.isdisjoint(_closings(left)):
            return f"only {END} or {UTTERANCE_START} can stand directly before {START}"
    return None


@lru_cache(CACHED_SLOTS)
def _touches_anchor(slot: Slot) -> bool:
    return not ANCHORS.isdisjoint(symbols(slot))


@lru_cache(CACHED_SLOTS)
def _takes_a_position(slot: Slot) -> bool:
    """False where an edge of the slot is an item that the proofs do not look into."""
    return not any(isinstance(edge, Opaque) for edge in (*openings(slot), *_closings(slot)))


@lru_cache(CACHED_SLOTS)
def _closings(slot: Slot) -> frozenset[Symbol]:
    ends = (_closings(choice[-1]) if isinstance(choice, tuple) else {choice} for choice in slot)
    return frozenset[Symbol]().union(*ends)


def find_impossible(meaning: Meaning) -> Iterator[tuple[int, Diagnostic, bool]]:
    """Each rule's number, the warning, and whether it holds of given feature lists too."""
    judge = Impossibilities(meaning)
    for number, (rule, formula) in enumerate(zip(meaning.rules, meaning.formulas, strict=True)):
        if found := judge.contradiction(rule, formula):
            yield number, found, True
        elif found := judge.underivable(rule, formula):
            yield number, found, False
