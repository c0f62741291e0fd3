"""Topics and slots that never show in a result, because earlier ones always win."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from ruledsl.analysis.lint.shadowing import find_hiders, shadowed
from ruledsl.analysis.prover.formulas import FormulaBuilder
from ruledsl.analysis.prover.logic import Formula
from ruledsl.analysis.prover.rule_index import RuleIndex
from ruledsl.analysis.prover.search import Budget, OverBudget
from ruledsl.analysis.prover.solver import Solver
from ruledsl.analysis.queries import by_label, statements_of
from ruledsl.core.diagnostics import Diagnostic
from ruledsl.ir import nodes as ir

STEPS = 1_000  # for one statement; more finds more, and makes a large file slower to check


def hidden_topics(builder: FormulaBuilder, live: Sequence[ir.Annotation]) -> Iterator[Diagnostic]:
    """Topics that only ever hold with an earlier one. One that `tagged` names still has a use."""
    groups = by_label(builder.file.annotations, "topic").values()
    ranked = [each for group in groups for each in group]
    nodes = ir.walk(statements_of(builder.file), into_shipped=False) if ranked else ()
    named = {each for node in nodes if isinstance(node, ir.Tagged) for each in node.statements}
    earlier, entered, alive = RuleIndex([*map(builder.statement, ranked)]), 0, set(live)
    for group in groups:
        cores = {each: _core(builder.statement(each), earlier) for each in group if each in alive}
        if all(cores.values()) and named.isdisjoint(group):
            for each, core in cores.items():
                yield shadowed(each, [ranked[number] for number in core])
        for number in range(entered, entered := entered + len(group)):
            earlier.enter(number)


def hidden_slots(builder: FormulaBuilder, live: Sequence[ir.Annotation]) -> Iterator[Diagnostic]:
    """Slots of which each alternative is also one of an earlier slot, whose clauses then hold."""
    having: dict[object, list[ir.Annotation]] = {}

    def clauses(slot: ir.Annotation) -> Formula:
        return builder.item_and_clauses(slot)[1]

    def hiders_among(slot: ir.Annotation, others: tuple[ir.Annotation, ...]) -> list[ir.Annotation]:
        earlier = RuleIndex.of(list(map(clauses, others)))
        return [others[number] for number in _core(clauses(slot), earlier)]

    for slot in (each for each in live if each.kind == "slot"):
        alternatives = builder.item(slot.condition.patterns[0])
        if all(each in having for each in alternatives):
            hiders = [hiders_among(slot, s) for s in {tuple(having[a]) for a in alternatives}]
            if all(hiders):
                yield shadowed(slot, sorted(set().union(*hiders), key=live.index))
                continue
        for each in alternatives:
            having.setdefault(each, []).append(slot)


def _core(formula: Formula, earlier: RuleIndex) -> list[int]:
    """The numbers of entries that between them hold wherever the formula does. May be empty."""
    with suppress(OverBudget):
        hiders = find_hiders(formula, earlier, [Solver()], Budget(STEPS))
        return sorted(map(earlier.number_of.__getitem__, hiders or ()))
    return []
