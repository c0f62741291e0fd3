"""The compiler's entry: lowers a resolved file, and packs the result as a program."""

import numpy as np

from ruledsl.compiler import program as p
from ruledsl.compiler.conditions import Conditions
from ruledsl.compiler.lexicon import Action, list_actions
from ruledsl.compiler.lowering import Lowered, Lowering
from ruledsl.core.arrays import int32, ragged
from ruledsl.core.collector import collector_paused
from ruledsl.core.diagnostics import RuledslError
from ruledsl.core.fields import NOW
from ruledsl.core.turn import END, START
from ruledsl.ir import nodes as ir
from ruledsl.ir.resolver import ResolvedFile, labels_of
from ruledsl.syntax import tree


@collector_paused()
def compile_file(file: ResolvedFile) -> p.Program:
    linked = file.linked
    if file.errors:
        raise RuledslError(file.errors, linked.sources)
    lowering = Lowering(file.over_features)
    symbols, conditions = lowering.symbols, Conditions(lowering)
    extra_symbols = [symbols.keep(lowering.item(item).symbol) for item in file.extra_items]
    actions = list_actions(file, lowering)
    plans = [conditions.add_rule(rule.condition) for rule in file.rules]
    annotations, slots = _add_annotations(file, lowering, conditions, plans)
    value_classes = _value_classes(file)
    rules = [rule.syntax for rule in file.rules]
    labels = dict.fromkeys(label for rule in rules for label in labels_of(rule))
    label_numbers = {label: number for number, label in enumerate(labels)}
    classes = {
        each.name: symbol
        for each, (symbol, _) in lowering.classes.items()
        if linked.definitions[each.name] is each.syntax and not linked.is_private(each.syntax)
    }
    definitions = linked.definitions.items()
    return p.Program(
        patterns=_pack_patterns(lowering, actions, conditions),
        logic=conditions.pack_logic(),
        weights=(weights := _pack_weights(rules, label_numbers)),
        dense_weights=_dense_weights(weights, len(labels)),
        parts=lowering.pack_parts(),
        slots=_pack_slots(slots, len(symbols.flags)),
        sources=linked.sources,
        labels=list(labels),
        rule_names=[rule.name for rule in file.rules],
        rule_labels=[-1 if rule.label is None else label_numbers[rule.label] for rule in rules],
        annotations=annotations,
        catch_alls=[
            number
            for number, rule in enumerate(file.rules)
            if not (rule.condition.patterns or rule.condition.clauses)
        ],
        weighted=any(rule.weights for rule in rules),
        features=[START, END, *file.features] if file.over_features else [],
        forms=[name for name, each in definitions if each.kind == "form"],
        semantic_words=[*(name for name, each in definitions if each.kind == "word"), END],
        tags=symbols.tags,
        feature_symbols=symbols.features
        if file.over_features
        else {name: classes[name] for name in linked.definitions if name in classes},
        literals=lowering.literals.table,
        regexes=[p.Regex(symbol, *key) for key, symbol in lowering.regexes.items()],
        extra_symbols=extra_symbols,
        facts=len(conditions.facts),
        speakers=list(conditions.speakers.values()),
        fields=({NOW: {}} if value_classes else {}) | conditions.fields,
        measures=conditions.measures,
        context=conditions.context(),
        spans=[each.syntax.span for each in (*file.rules, *file.annotations)],
        plans=plans,
        part_names=list(lowering.part_names),
        constants=[value for _, value in lowering.constants],
        value_classes=value_classes,
    )


def _add_annotations(
    file: ResolvedFile, lowering: Lowering, conditions: Conditions, plans: list[p.Plan]
) -> tuple[list[p.Annotation], list[tuple[int, ...]]]:
    """The annotations, and each slot's symbol and row. Their plans are added to `plans`."""
    annotations, slots = [], list[tuple[int, ...]]()
    ranks: dict[tuple[str, str], int] = {}
    for each in file.annotations:
        fact, plan = conditions.add_annotation(each)
        rank = ranks.setdefault((each.kind, each.label), len(ranks))
        annotations.append(p.Annotation(each.name, each.kind, each.label, rank, fact))
        if each.kind == "slot":
            symbol, node = lowering.for_slot(Lowered(*plan.steps[0][:2]))
            slots.append((symbol, len(plans), fact, node))
        plans.append(plan)
    return annotations, slots


def _value_classes(file: ResolvedFile) -> list[str]:
    patterns = [each.condition.patterns[0] for each in file.annotations if each.kind == "slot"]
    return sorted({n.name for n in ir.walk(patterns) if isinstance(n, ir.Class) and n.gives_value})


def _pack_slots(slots: list[tuple[int, ...]], symbols: int) -> p.Slots:
    table = int32(sorted(slots)).reshape(-1, 4)
    return p.Slots(int32(table[:, 0].searchsorted(np.arange(symbols + 1))), table[:, 1:].copy())


def _pack_patterns(lowering: Lowering, actions: list[Action], conditions: Conditions) -> p.Patterns:
    lists: list[int] = []
    rows = []
    for number, (symbol, previous, result, is_form) in enumerate(actions):
        lowering.symbols.use(symbol, number)
        middle = len(lists) + len(previous)
        rows.append((len(lists), middle, middle + len(result), is_form))
        lists += previous + result
    sequences = conditions.pack_sequences(lists)
    symbols, edges, rights = lowering.symbols.pack(lists)
    return p.Patterns(symbols, edges, int32(lists), sequences, int32(rows).reshape(-1, 4), rights)


def _pack_weights(rules: list[tree.Rule], label_numbers: dict[str, int]) -> p.Weights:
    labels = ragged([[label_numbers[each.label] for each in rule.weights] for rule in rules])
    values = np.array([each.value for rule in rules for each in rule.weights], float)
    return p.Weights(*labels, np.rint(values / p.WEIGHT_UNIT))


def _dense_weights(weights: p.Weights, labels: int) -> p.DenseWeights:
    counts = np.diff(weights.offsets)
    is_dense = counts > labels // 8  # so that the table stays within eight times the weights
    rows, table = np.where(is_dense, is_dense.cumsum() - 1, -1), np.zeros((is_dense.sum(), labels))
    owners = rows.repeat(counts)
    table[owners[owners >= 0], weights.labels[owners >= 0]] = weights.values[owners >= 0]
    return p.DenseWeights(int32(rows), table)
