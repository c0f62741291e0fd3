"""Gathers the definitions that a file makes, and what it takes in with `use` and `include`."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Literal

from ruledsl.core.diagnostics import NOWHERE, Diagnostic, RuledslError, Span
from ruledsl.core.turn import ANCHORS
from ruledsl.ir.sources import Source, find_used
from ruledsl.syntax.parser import parse_leniently
from ruledsl.syntax.spelling import OVERRIDABLE
from ruledsl.syntax.tree import (
    Definition,
    Include,
    Inflect,
    Measure,
    Name,
    Node,
    Positions,
    Rewrite,
    Rule,
    RuleFile,
    Statement,
    Use,
)

DEFAULT_FEATURE_SET = "paper"
VALUES_FILE = "values.rules"
MAX_USE_DEPTH = 32


@dataclass
class Linked:
    source: Source
    tree: RuleFile
    files: dict[str, Source] = field(default_factory=dict)  # by the name in spans
    uses: list[tuple[Source, str, Source]] = field(default_factory=list)  # user, name, used
    statements: list[Statement] = field(default_factory=list)  # its own, and the included files'
    overridden_keywords: frozenset[str] = frozenset()  # that the user's files define as names
    positions: Literal["features", "morphemes"] = "features"
    definitions: dict[str, Definition] = field(default_factory=dict)
    overridden: dict[int, Definition] = field(default_factory=dict)  # by id of its successor
    measures: dict[str, Measure] = field(default_factory=dict)
    rewrites: list[Rewrite] = field(default_factory=list)  # by priority
    inflected: dict[str, Name] = field(default_factory=dict)
    diagnostics: list[Diagnostic] = field(default_factory=list)
    # Names that are missing because of another error are not reported again.
    broken_names: set[str] = field(default_factory=set)
    lost_a_file: bool = False

    @property
    def rules(self) -> list[Rule]:
        return [each for each in self.statements if isinstance(each, Rule)]

    @cached_property
    def uses_values(self) -> bool:
        """Whether the value classes are here, from the shipped file or a user's copy of it."""
        return any(Path(name).name == VALUES_FILE for name in self.files)

    @cached_property
    def features(self) -> dict[str, Definition]:
        """All that can stand between 文頭 and 文末 in a feature list."""
        defined = self.definitions.items()
        return {
            name: each for name, each in defined if each.kind != "class" and name not in ANCHORS
        }

    @property
    def sources(self) -> dict[str, str]:
        return {name: source.text for name, source in self.files.items()}

    def is_private(self, definition: Definition) -> bool:
        """A shipped file's own parts have names like paper:よい, and are not shown."""
        return ":" in definition.name.text and self.is_shipped(definition)

    def is_shipped(self, node: Node) -> bool:
        source = self.files.get(node.span.file)
        return source is not None and source.shipped


def link(source: Source, tree: RuleFile | None = None) -> Linked:
    """Never raises: faults are left in `diagnostics`. `tree` stands in for the source's text."""
    linked = _link(source, tree, frozenset())
    # A class named `many` makes that word a name in all the user's files, wherever it is defined.
    if overridden := OVERRIDABLE & (linked.definitions.keys() | linked.broken_names):
        return _link(source, tree, overridden)
    return linked


def _link(source: Source, tree: RuleFile | None, overridden_keywords: frozenset[str]) -> Linked:
    faults: list[Diagnostic] = []
    if tree is None:
        tree, faults = _parse(source, overridden_keywords)
    linked = Linked(source, tree, {source.name: source}, diagnostics=[*faults])
    linked.overridden_keywords = overridden_keywords
    loader = _Loader(linked)
    feature_set = loader.visit(source, tree, ()) or loader.use(
        DEFAULT_FEATURE_SET, Source("", ""), NOWHERE, ()
    )
    if feature_set:
        linked.positions = feature_set.kind
    linked.statements = list(loader.with_included(tree, set()))
    users = [tree for source, tree in loader.trees if not source.shipped]
    shipped = [tree for source, tree in loader.trees if source.shipped]
    for trees in (shipped, users):
        _define(linked, trees, once=trees is users)
    for tree in (*reversed(users), *reversed(shipped)):
        linked.rewrites += [node for node in tree.statements if isinstance(node, Rewrite)]
    return linked


def _parse(source: Source, overridden: frozenset[str]) -> tuple[RuleFile, list[Diagnostic]]:
    if source.shipped:
        return _parse_once(source.text, source.name)
    return parse_leniently(source.text, source.name, overridden)


_parse_once = lru_cache(maxsize=32)(parse_leniently)


class _Loader:
    def __init__(self, linked: Linked) -> None:
        self.linked = linked
        self.trees: list[tuple[Source, RuleFile]] = []  # each after those that it uses
        self.found: dict[tuple[Span, str], Path | None] = {}  # by the statement's place and name
        self._feature_sets: dict[Path | None, Positions | None] = {}

    def visit(self, source: Source, tree: RuleFile, trail: tuple[Source, ...]) -> Positions | None:
        """Loads what this file uses. Returns the statement that decides its feature set."""
        own = [(node, node) for node in tree.statements if isinstance(node, Positions)]
        taken = [
            (node, feature_set)
            for node in tree.statements
            if isinstance(node, Use | Include)
            and (feature_set := self.use(node.name, source, node.span, (*trail, source)))
        ]
        self.trees.append((source, tree))
        self.linked.broken_names.update(tree.broken_names)
        choices = own or taken
        for node, feature_set in choices:
            if feature_set is not choices[0][1]:
                related = ((choices[0][0].span, "the first comes from here"),)
                message = "a file has one feature set, and this brings a second"
                self._refuse(Diagnostic("two-feature-sets", message, node.span, related=related))
        return choices[0][1] if choices else None

    def use(
        self, name: str, user: Source, span: Span, trail: tuple[Source, ...]
    ) -> Positions | None:
        try:
            source = find_used(name, user, span)
        except RuledslError as error:
            self._refuse(*error.diagnostics)
            return None
        if source.path in [other.path for other in trail]:
            cycle = " → ".join(other.name for other in (*trail, source))
            self._refuse(Diagnostic("use-cycle", f"files use or include each other: {cycle}", span))
            return None
        if len(trail) > MAX_USE_DEPTH:
            message = f"use goes more than {MAX_USE_DEPTH} files deep"
            self._refuse(Diagnostic("use-too-deep", message, span))
            return None
        self.linked.uses.append((user, name, source))
        self.found[span, name] = source.path
        if source.path not in self._feature_sets:
            if source.name in self.linked.files:  # a shipped file and a user's, of one name
                source = source._replace(name=str(source.path))
            self.linked.files[source.name] = source
            tree, faults = _parse(source, self.linked.overridden_keywords)
            self.linked.diagnostics += faults
            self._feature_sets[source.path] = self.visit(source, tree, trail)
        return self._feature_sets[source.path]

    def with_included(self, tree: RuleFile, seen: set[Path | None]) -> Iterator[Statement]:
        """A file that is included again adds nothing more."""
        for node in tree.statements:
            yield node
            if (
                isinstance(node, Include)
                and (path := self.found.get((node.span, node.name)))
                and path not in seen
            ):
                seen.add(path)
                included = next(each for source, each in self.trees if source.path == path)
                yield from self.with_included(included, seen)

    def _refuse(self, *faults: Diagnostic) -> None:
        self.linked.diagnostics += faults
        self.linked.lost_a_file = True


def _define(linked: Linked, trees: list[RuleFile], once: bool) -> None:
    """Adds these files' definitions, over any that are there."""
    first: dict[str, Name] = {}
    for node in (node for tree in trees for node in tree.statements):
        if isinstance(node, Inflect):
            linked.inflected |= {name.text: name for name in node.names}
        if not isinstance(node, Definition | Measure):
            continue
        name = node.name.text
        if once and name in first:
            related = ((first[name].span, "first defined here"),)
            message = f"{name} is defined twice"
            linked.diagnostics.append(
                Diagnostic("defined-twice", message, node.name.span, related=related)
            )
            continue
        first[name] = node.name
        if isinstance(node, Measure):
            linked.measures[name] = node
            continue
        if earlier := linked.definitions.get(name):
            if node.kind == "class":
                node = replace(node, kind=earlier.kind)
            linked.overridden[id(node)] = earlier
        linked.definitions[name] = node
