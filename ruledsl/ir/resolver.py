"""Resolves a linked file's statements and clauses, and finds all errors of meaning."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache

from ruledsl.core.collector import collector_paused
from ruledsl.core.diagnostics import Diagnostic, Span
from ruledsl.core.dialogue import speaker_key
from ruledsl.core.text import fold
from ruledsl.core.turn import END, START
from ruledsl.ir import nodes as ir
from ruledsl.ir.items import SOME_FORM, ItemResolver
from ruledsl.ir.linker import Linked, link
from ruledsl.ir.sources import Source
from ruledsl.syntax import tree

MAX_TAG_DEPTH = 64


@dataclass
class ResolvedFile:
    """What the compiler, the prover and the editor read. With `errors`, it does not compile."""

    linked: Linked
    errors: list[Diagnostic]
    rules: list[ir.Rule] = field(default_factory=list)
    annotations: list[ir.Annotation] = field(default_factory=list)
    # The feature set, where positions are derived features.
    features: dict[str, ir.FeatureDefinition] = field(default_factory=dict)
    rewrites: list[ir.Rewrite] = field(default_factory=list)  # by priority
    unused: list[ir.Class] = field(default_factory=list)  # the user's, that nothing above reaches
    # The definition that each name stands for, by where the name is written.
    bindings: dict[Span, tree.Definition | tree.Measure] = field(default_factory=dict)
    extra_items: list[ir.Item] = field(default_factory=list)

    @property
    def over_features(self) -> bool:
        return self.linked.positions == "features"


@collector_paused()
def resolve(
    source: Source, syntax: tree.RuleFile | None = None, extra_items: Sequence[tree.Item] = ()
) -> ResolvedFile:
    """Never raises. `syntax` stands in for the source's text. `extra_items` stand in no rule."""
    resolver = _Resolver(link(source, syntax))
    file = resolver.file
    file.extra_items = list(map(resolver.items.item, extra_items))
    for run_pass in _PASSES:
        run_pass(resolver)
    file.errors = sorted(dict.fromkeys(file.errors), key=lambda error: error.span)
    return file


class _Resolver:
    def __init__(self, linked: Linked) -> None:
        self.linked = linked
        self.file = file = ResolvedFile(linked, list(linked.diagnostics))
        self._annotations: dict[int, ir.Annotation] = {}  # by id of the statement
        self._open_tags: list[tree.Annotation] = []
        # Of conditions, through the tags that they name. Each level is a pass over the rows.
        self._depth = self._deepest = 0
        self._tag_depths: dict[ir.Annotation, int] = {}
        self._tags: dict[str, list[tree.Annotation]] = {}
        for each in linked.statements:
            if isinstance(each, tree.Annotation) and each.kind != "slot":
                self._tags.setdefault(each.label, []).append(each)
        self.items = self.morphemes = ItemResolver(linked, False, file.errors, file.bindings)
        if file.over_features:
            self.items = ItemResolver(linked, True, file.errors, file.bindings)

    def check_labels(self) -> None:
        rules = self.linked.rules
        for rule in rules:
            if bool(rule.weights) != bool(rules[0].weights):
                hint = f"its first rule has {'weights' if rules[0].weights else 'a label'}"
                message = "a file is first-match or weighted, never both"
                self.items.refuse("mixed-weights", message, rule, hint)
        labels = {label for rule in rules for label in labels_of(rule)}
        if len(labels) == 1 and rules[0].weights and not self.linked.diagnostics:
            message = "a weighted file needs two labels, or its one label would always win"
            hint = "weigh the other too, as in (((文末)) (weights 継続 0))"
            self.items.refuse("one-weighted-label", message, rules[0], hint)

    def resolve_feature_set(self) -> None:
        linked = self.linked
        if not self.file.over_features:
            return
        self._features(list(linked.inflected.values()))
        for rewrite in linked.rewrites:
            previous, result = self._features(rewrite.previous), self._features(rewrite.result)
            yields = not previous and linked.is_shipped(rewrite)
            item = self.morphemes.item(rewrite.item)
            self.file.rewrites.append(ir.Rewrite(rewrite, previous, item, result, yields))
        self.file.features = {
            name: ir.FeatureDefinition(each, self.morphemes.members(each), name in linked.inflected)
            for name, each in linked.features.items()
        }

    def _features(self, names: Sequence[tree.Name], built_in: str = SOME_FORM) -> tuple[str, ...]:
        for name in names:
            if definition := self.linked.features.get(name.text):
                self.file.bindings[name.span] = definition
            elif name.text != built_in:
                self.items.unknown(name, "feature", [*self.linked.features, built_in])
        return tuple(name.text for name in names)

    def resolve_rules(self) -> None:
        for rule in self.linked.rules:
            self.file.rules.append(ir.Rule(rule, self._name(rule), self.condition(rule.condition)))

    def _name(self, statement: tree.Rule | tree.Annotation) -> str:
        file = (
            statement.span.file
            if statement.span.file in self.linked.files
            else self.linked.source.name
        )
        return f"{file}:{statement.span.line}" if statement.name is None else statement.name

    def resolve_annotations(self) -> None:
        statements = [each for each in self.linked.statements if isinstance(each, tree.Annotation)]
        self.file.annotations = list(map(self._annotation, statements))
        only_anchors = cache(lambda node: _may_be_only_anchors(node, only_anchors))
        for each in self.file.annotations:
            if each.kind == "slot" and only_anchors(each.condition.patterns[0]):
                message = "this slot could match an empty stretch: an anchor is no text"
                self.items.refuse("empty-match", message, each.syntax)

    def _annotation(self, statement: tree.Annotation) -> ir.Annotation:
        if id(statement) not in self._annotations:
            self._open_tags.append(statement)
            deepest, self._deepest = self._deepest, self._depth
            patterns = [ir.Sequence(statement, (self.items.any_of(statement, statement.items),))]
            condition = ir.Condition(
                statement, tuple(patterns * bool(statement.items)), self._clauses(statement.clauses)
            )
            self._open_tags.pop()
            name, kind, label = self._name(statement), statement.kind, statement.label
            self._annotations[id(statement)] = ir.Annotation(
                statement, name, kind, label, condition
            )
            self._tag_depths[self._annotations[id(statement)]] = self._deepest - self._depth
            self._deepest = deepest
        return self._annotations[id(statement)]

    def _tag(self, name: tree.Name) -> list[ir.Annotation]:
        trail = [each.label for each in self._open_tags if each.kind != "slot"]
        if name.text in trail:
            cycle = " → ".join([*trail[trail.index(name.text) :], name.text])
            self.items.refuse("tag-cycle", f"a tag cannot depend on itself: {cycle}", name)
        elif name.text in self._tags:
            return self._within_depth(name, self._tags[name.text])
        elif not self.linked.diagnostics:  # an error may have lost the statement
            self.items.unknown(name, "tag or topic", self._tags)
        return []

    def _within_depth(self, name: tree.Name, tags: list[tree.Annotation]) -> list[ir.Annotation]:
        resolved = list(map(self._annotation, tags)) if self._depth < MAX_TAG_DEPTH else []
        depth = self._depth + max(map(self._tag_depths.__getitem__, resolved), default=1)
        if depth > MAX_TAG_DEPTH:
            message = f"tags and their clauses nest more than {MAX_TAG_DEPTH} deep here"
            self.items.refuse("too-deep", message, name)
            return []
        self._deepest = max(self._deepest, depth)
        return resolved

    def condition(self, condition: tree.Condition) -> ir.Condition:
        patterns = condition.patterns
        if patterns == tree.CATCH_ALL_BODY and END not in self.linked.definitions:
            patterns = ()
        sequences = tuple(map(self.items.sequence, patterns))
        clauses = self._clauses(condition.clauses)
        return ir.Condition(condition, sequences, clauses, condition.within)

    def _clauses(self, clauses: tuple[tree.Clause, ...]) -> tuple[ir.Clause, ...]:
        self._depth += 1
        self._deepest = max(self._deepest, self._depth)
        resolved = tuple(map(self._clause, clauses))
        self._depth -= 1
        return resolved

    def _clause(self, clause: tree.Clause) -> ir.Clause:
        match clause:
            case tree.Scoped(kind, condition, reach):
                inner = self.condition(condition)
                if kind == "also":
                    return ir.Condition(clause, inner.patterns, inner.clauses, inner.within)
                return (
                    ir.Not(clause, inner)
                    if kind == "not"
                    else ir.InScope(clause, kind, inner, reach)
                )
            case tree.Speaker(names):
                return ir.Speaker(clause, tuple(map(speaker_key, names)))
            case tree.Field(name, values):
                return ir.Field(clause, name, frozenset(map(fold, values)))
            case tree.Tagged(names):
                return ir.Tagged(clause, tuple(each for name in names for each in self._tag(name)))
            case tree.NewSpeaker():
                return ir.NewSpeaker(clause)
            case tree.Only(items):
                return ir.Only(clause, self.items.any_of(clause, items))
            case tree.Repeats(items):
                return ir.Repeats(clause, self.items.any_of(clause, items))
            case tree.Holds(name):
                if not (measure := self.linked.measures.get(name.text)):
                    return self.items.unknown(name, "measure", self.linked.measures)
                self.file.bindings[name.span] = measure
                terms = self.items.any_of(measure, measure.terms)
                return ir.Measure(
                    clause, terms, measure.method, measure.block, measure.smooth, measure.c
                )

    def resolve_unused_definitions(self) -> None:
        """Their errors count too."""
        linked = self.linked
        for measure in linked.measures.values():
            if not linked.is_shipped(measure):
                self.morphemes.any_of(measure, measure.terms)
        used = self.morphemes.classes.keys() | self.items.classes.keys()
        self.file.unused = [
            self.morphemes.members(definition)
            for definition in linked.definitions.values()
            if id(definition) not in used and not linked.is_shipped(definition)
        ]

    def check_tests(self) -> None:
        if not self.file.over_features:
            return
        for statement in self.linked.statements:
            tests = (
                statement.tests
                if isinstance(statement, tree.Rule | tree.Annotation)
                else (statement,)
            )
            for test in (each for each in tests if isinstance(each, tree.Test)):
                names = [name for turn in test.turns for name in turn.features or ()]
                self._features([tree.Name(name, span=test.span) for name in names], END)


_PASSES = (
    _Resolver.check_labels,
    _Resolver.resolve_feature_set,
    _Resolver.resolve_rules,
    _Resolver.resolve_annotations,
    _Resolver.resolve_unused_definitions,
    _Resolver.check_tests,
)


def _may_be_only_anchors(node: ir.Node, recurse: Callable[[ir.Node], bool]) -> bool:
    match node:
        case ir.Reference():
            return recurse(node.target)
        case ir.Class() | ir.AnyOf() | ir.As():
            return any(map(recurse, node.items))
        case ir.Sequence() | ir.AllOf():
            return all(map(recurse, node.items))
        case ir.Wrapper():
            return recurse(node.item)
    return isinstance(node, ir.Anchor) or (
        isinstance(node, ir.Feature) and node.name in (START, END)
    )


def labels_of(rule: tree.Rule) -> list[str]:
    return [weight.label for weight in rule.weights] if rule.label is None else [rule.label]
