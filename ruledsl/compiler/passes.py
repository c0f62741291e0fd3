"""The compiler: a short list of passes from a linked file to a program."""

from collections.abc import Sequence

import numpy as np

from ruledsl.compiler import program as p
from ruledsl.compiler.conditions import Conditions
from ruledsl.compiler.items import SENTENCE_END, FeatureItems, Items, MorphemeItems
from ruledsl.compiler.lexicon import Action, list_actions
from ruledsl.compiler.symbols import Symbols
from ruledsl.core.arrays import int32, ragged
from ruledsl.core.collector import collector_paused
from ruledsl.core.diagnostics import RuledslError
from ruledsl.ir.linker import Linked
from ruledsl.syntax.tree import Item, Name, Rule, Test


class _Build:
    def __init__(self, linked: Linked) -> None:
        self.linked = linked
        self.rules = linked.tree.rules
        self.faults = list(linked.diagnostics)
        self.symbols = Symbols()
        self.morphemes = MorphemeItems(linked, self.symbols, self.faults)
        self.features = FeatureItems(linked, self.symbols, self.faults)
        self.derives = linked.positions == "features"
        self.items: Items = self.features if self.derives else self.morphemes
        self.conditions = Conditions(self.items)
        self.actions: list[Action] = []
        self.labels: dict[str, int] = {}


def number_labels(build: _Build) -> None:
    refuse, rules = build.items.refuse, build.rules
    for rule in rules:
        if bool(rule.weights) != bool(rules[0].weights):
            first = "weights" if rules[0].weights else "a label"
            message = "a file is first-match or weighted, never both"
            refuse("mixed-weights", message, rule, f"its first rule has {first}")
        for label in [rule.label] if rule.label is not None else [w.label for w in rule.weights]:
            build.labels.setdefault(label, len(build.labels))
    if rules and rules[0].weights and len(build.labels) == 1 and build.linked.complete:
        message = "a weighted file needs two labels, or its one label would always win"
        hint = "weigh the other too, as in (((文末)) (weights 継続 0))"
        refuse("one-weighted-label", message, rules[0], hint)


def build_lexicon(build: _Build) -> None:
    if build.derives:
        build.actions = list_actions(build.linked, build.morphemes, build.features)


def build_conditions(build: _Build) -> None:
    for rule in build.rules:
        build.conditions.add_rule(rule.condition)


def check_unused_definitions(build: _Build) -> None:
    """Their faults count too, but their symbols stay out of the program."""
    linked = build.linked
    scratch = MorphemeItems(linked, Symbols(), build.faults)
    used = build.morphemes.compiled | build.features.compiled
    for definition in linked.definitions.values():
        if id(definition) not in used and not linked.is_shipped(definition):
            scratch.members(definition)
    for measure in linked.measures.values():
        if not linked.is_shipped(measure):
            scratch.any_of(measure.terms)


def check_tests(build: _Build) -> None:
    tests = [node for node in build.linked.tree.statements if isinstance(node, Test)]
    known = build.features.features[1:]
    for test in tests + [test for rule in build.rules for test in rule.tests]:
        for name in (name for turn in test.turns for name in turn.features or ()):
            if build.derives and name not in known:
                build.items.unknown(Name(name, span=test.span), "feature", known)


PASSES = (number_labels, build_lexicon, build_conditions, check_unused_definitions, check_tests)


def compile_linked(linked: Linked) -> p.Program:
    return compile_items(linked, ())[0]


@collector_paused()
def compile_items(linked: Linked, items: Sequence[Item]) -> tuple[p.Program, list[int]]:
    """A program that also keeps the spans of these items, and their symbols."""
    build = _Build(linked)
    symbols = [build.items.item(item) for item in items]
    for symbol in symbols:
        build.symbols.keep(symbol)
    for run_pass in PASSES:
        run_pass(build)
    if build.faults:
        faults = sorted(dict.fromkeys(build.faults), key=lambda fault: fault.span)
        raise RuledslError(faults, linked.sources)
    return _assemble(build), symbols


def _name_in_results(rule: Rule, file: str) -> str:
    return f"{file}:{rule.span.line}" if rule.name is None else rule.name


def _assemble(build: _Build) -> p.Program:
    linked, symbols, conditions = build.linked, build.symbols, build.conditions
    summaries = [conditions.summary(rule) for rule in conditions.rules]
    levels = max((summary.level for summary in summaries), default=1)
    conjunctions = (*conditions.rules, *conditions.conjunctions.values())
    requirements = [needed for each in conjunctions for needed in each]
    needs_whole = any(measure[1] != p.REPEATS for measure in conditions.measures.values())
    spellings: dict[str, list[tuple[str, str, int]]] = {}
    for (lemma, form, kanji), symbol in symbols.spellings.items():
        spellings.setdefault(lemma, []).append((form, kanji, symbol))
    named = {
        name: build.morphemes.compiled[id(definition)]
        for name, definition in linked.definitions.items()
        if id(definition) in build.morphemes.compiled and not linked.is_private(definition)
    }
    words = [name for name, each in linked.definitions.items() if each.kind == "word"]
    return p.Program(
        patterns=_pack_patterns(build),
        logic=conditions.pack_logic(levels),
        weights=_pack_weights(build),
        sources=linked.sources,
        labels=list(build.labels),
        rule_names=[_name_in_results(rule, linked.source.name) for rule in build.rules],
        rule_labels=[-1 if r.label is None else build.labels[r.label] for r in build.rules],
        rule_spans=[rule.span for rule in build.rules],
        weighted=any(rule.weights for rule in build.rules),
        features=build.features.features if build.derives else [],
        forms=[form.name.text for form in build.features.forms],
        semantic_words=[*words, SENTENCE_END],
        tags=symbols.tags,
        feature_symbols=symbols.features if build.derives else named,
        prefixes=symbols.prefixes,
        spellings=spellings,
        facts=len(conditions.facts),
        levels=levels,
        speakers=list(conditions.speakers.values()),
        measures=[(fact, *measure) for fact, measure in conditions.measures.items()],
        uses_context=bool(conditions.measures)
        or any(needed.scope not in (p.HERE, p.SPEAKER) for needed in requirements),
        lookback=max((r.reach for r in requirements if r.reach < p.UNBOUNDED), default=0),
        lookahead=None if needs_whole else max((s.lookahead for s in summaries), default=0),
        plans=conditions.plans,
    )


def _pack_patterns(build: _Build) -> p.Patterns:
    lists: list[int] = []
    actions = []
    for number, (symbol, previous, result, is_form) in enumerate(build.actions):
        build.symbols.use(symbol, number)
        middle = len(lists) + len(previous)
        actions.append((len(lists), middle, middle + len(result), is_form))
        lists += previous + result
    sequences = build.conditions.pack_sequences(lists)
    symbols, edges = build.symbols.pack(lists)
    return p.Patterns(symbols, edges, int32(lists), sequences, int32(actions).reshape(-1, 4))


def _pack_weights(build: _Build) -> p.Weights:
    labels = ragged([[build.labels[each.label] for each in rule.weights] for rule in build.rules])
    values = np.array([each.value for rule in build.rules for each in rule.weights], float)
    return p.Weights(*labels, np.rint(values / p.WEIGHT_UNIT))
