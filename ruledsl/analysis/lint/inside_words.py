"""Literals that fail to match in the data because they are only a part of a longer word."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache

from ruledsl.analysis.coverage import Coverage
from ruledsl.analysis.explain.literals import find_longer_words
from ruledsl.analysis.naming import listed, warning
from ruledsl.analysis.queries import own_literals, own_statements, with_features
from ruledsl.core.dataset import Dataset
from ruledsl.core.diagnostics import Diagnostic
from ruledsl.core.dialogue import Scope, dialogue_table, scope_ranges
from ruledsl.features.tokens import TokenBatch
from ruledsl.ir import nodes as ir
from ruledsl.ir.resolver import ResolvedFile
from ruledsl.syntax.spelling import quote

NEARBY = 3  # rows of an unbounded scope; more finds more misses, and more that are harmless
Scopes = tuple[tuple[Scope, int], ...]  # nested context clauses, each with its reach


def inside_words(
    file: ResolvedFile, dataset: Dataset, tokens: TokenBatch, coverage: Coverage
) -> Iterator[Diagnostic]:
    statements = own_statements(file)
    literals = own_literals(statements)
    matters = _could_fix_an_error(file, dataset, coverage) if any(coverage.gold) else None
    for text, words in find_longer_words(statements, dataset.turns, tokens, matters).items():
        shares = [f"{word} ({count:,})" for word, count in words.most_common()]
        message = f"{quote(text)} does not match inside {listed(shares, 'or')}"
        hint = f"add the words that you mean or, for all of them, write (contains {quote(text)})"
        yield warning("inside-word", message, literals[text].syntax.span, hint)


def _could_fix_an_error(
    file: ResolvedFile, dataset: Dataset, coverage: Coverage
) -> Callable[[str, int], bool]:
    """A test of whether a literal's match in a row could help a rule to mend a wrong answer."""
    table, gold = dialogue_table(dataset.turns, dataset.starts), coverage.gold
    uses = defaultdict[str, set[tuple[int, Scopes, bool]]](set)
    for number, rule in enumerate(file.rules):
        for part, scopes, negated in _parts(rule.condition, (), negated=False):
            for text in own_literals(with_features(file, part)):
                uses[text].add((number, scopes, negated))

    # Labels say nothing of what a tag, topic or slot should find.
    unscored = own_literals(root for each in file.annotations for root in with_features(file, each))

    @cache
    def errors_seeing(scopes: Scopes) -> dict[int, set[int]]:
        """For each row, the wrongly labelled rows that look at it through these clauses."""
        if not scopes:
            return {
                r: {r} for r, label in enumerate(coverage.predicted) if gold[r] not in (None, label)
            }
        starts, stops = scope_ranges(table, *scopes[-1])
        found = defaultdict[int, set[int]](set)
        for row, errors in errors_seeing(scopes[:-1]).items():
            for seen in range(starts[row], stops[row]):
                found[seen] |= errors
        return found

    def helps(number: int, row: int, negated: bool) -> bool:
        rule, winner = file.rules[number].syntax, coverage.winners[row]
        if rule.weights:
            return True
        return number == winner if negated else rule.label == gold[row] and not 0 <= winner < number

    def matters(literal: str, row: int) -> bool:
        if literal in unscored:
            return True
        if literal not in uses:  # it is in a rewrite or the like, and may affect any rule
            return row in errors_seeing(())
        return any(
            helps(number, error, negated)
            for number, scopes, negated in uses[literal]
            for error in errors_seeing(scopes).get(row, ())
        )

    return matters


def _parts(node: ir.Node, scopes: Scopes, negated: bool) -> Iterator[tuple[ir.Node, Scopes, bool]]:
    """Each pattern and plain clause, where it is sought, and whether a match is bad."""
    match node:
        case ir.Condition():
            for part in (*node.patterns, *node.clauses):
                yield from _parts(part, scopes, negated)
        case ir.Not():
            yield from _parts(node.condition, scopes, not negated)
        case ir.InScope():
            scope = node.scope, min(node.reach or NEARBY, NEARBY)
            yield from _parts(node.condition, (*scopes, scope), negated)
        case _:
            yield node, scopes, negated
