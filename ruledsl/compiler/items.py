"""Items to symbols: what each name and literal means, over morphemes or over features."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cached_property

from ruledsl.compiler import program as p
from ruledsl.compiler.literals import MAX_LITERAL_CHARACTERS
from ruledsl.compiler.symbols import Symbols
from ruledsl.core.diagnostics import Diagnostic, did_you_mean
from ruledsl.core.text import fold
from ruledsl.core.turn import CUES
from ruledsl.features.mecab import tag_names
from ruledsl.features.morpheme import PUNCTUATION_TAG
from ruledsl.features.vocabulary import ANCHORS
from ruledsl.ir.linker import Linked
from ruledsl.syntax.tree import Definition, Group, Item, Literal, Lookahead, Name, Node, Pattern

UTTERANCE_START, SENTENCE_START, SENTENCE_END, UTTERANCE_END = ANCHORS
NUMBER, SOME_FORM = "数", "活用形"
MAX_CLASS_WIDTH = 64  # the chart's work grows with its square
MAX_DEPTH = 128
_MAX_HINTS = 50  # each compares the name with all that are known


def builtin_names() -> frozenset[str]:
    """The names that need no definition where items match morphemes."""
    return tag_names().union(ANCHORS, CUES, (NUMBER, SOME_FORM))


class Items(ABC):
    """A fault is added to `faults`, and its item becomes symbol 0."""

    def __init__(self, linked: Linked, symbols: Symbols, faults: list[Diagnostic]) -> None:
        self.linked, self.symbols, self.faults = linked, symbols, faults
        self.compiled: dict[int, int] = {}  # by id of the definition
        self._open: list[Definition] = []
        self._depth = 0

    def refuse(self, code: str, message: str, node: Node, hint: str | None = None) -> int:
        self.faults.append(Diagnostic(code, message, node.span, hint))
        return 0

    def unknown(self, name: Name, what: str, known: Iterable[str]) -> int:
        if self.linked.lost_a_file or name.text in self.linked.broken_names:
            return 0
        hint = did_you_mean(name.text, sorted(known)) if len(self.faults) < _MAX_HINTS else None
        if not hint and what == "feature or class" and isinstance(self, MorphemeItems):
            hint = f'a word is written in quotes: "{name.text}"'
        return self.refuse("unknown-name", f"no {what} is named {name.text}", name, hint)

    def any_of(self, items: Iterable[Item]) -> int:
        return self.symbols.union([self.item(item) for item in items])

    def item(self, item: Item) -> int:
        if isinstance(item, Literal):
            return self._checked_literal(item)
        if self._depth >= MAX_DEPTH:
            return self.refuse("too-deep", f"classes nest more than {MAX_DEPTH} deep here", item)
        self._depth += 1
        if isinstance(item, Name):
            symbol = self._name(item)
        elif isinstance(item, Pattern):
            symbol = self._pattern(item)
        elif isinstance(item, Group):
            symbol = self._group(item)
        else:
            symbol = self.refuse("misplaced-lookahead", "this must come after another item", item)
        self._depth -= 1
        return symbol

    def extend(self, symbol: int, item: Item) -> int:
        """The stretches of `symbol` that `item` follows."""
        if isinstance(item, Lookahead):
            flags = p.GUARD_AHEAD | p.GUARD_NEGATED * item.negated
            return self.symbols.guard(symbol, self.any_of(item.items), flags)
        return self.symbols.pair(symbol, self.item(item))

    def _pattern(self, pattern: Pattern) -> int:
        symbol = self.item(pattern.items[0])
        for item in pattern.items[1:]:
            symbol = self.extend(symbol, item)
        return symbol

    def _group(self, group: Group) -> int:
        if group.kind == "or":
            return self.any_of(group.items)
        first, *rest = [self.item(item) for item in group.items]
        if group.kind == "except":
            return self.symbols.guard(first, self.symbols.union(rest), p.GUARD_NEGATED)
        first, *rest = sorted([first, *rest], key=self.symbols.share.__getitem__)
        for other in rest:
            first = self.symbols.guard(first, other)
        return first

    def _checked_literal(self, literal: Literal) -> int:
        if len(literal.text) > MAX_LITERAL_CHARACTERS:
            message = f"a literal may have at most {MAX_LITERAL_CHARACTERS} characters"
            return self.refuse("literal-too-long", message, literal)
        if not literal.text.isalnum() and not fold(literal.text):
            return self.refuse("empty-literal", "this literal has no visible character", literal)
        return self._literal(literal)

    def definition_of(self, name: str) -> Definition | None:
        """Inside a definition, its own name means the one that it overrides."""
        if self._open and self._open[-1].name.text == name:
            return self.linked.overridden.get(id(self._open[-1]), self._open[-1])
        return self.linked.definitions.get(name)

    def members(self, definition: Definition, items: Iterable[Item] | None = None) -> int:
        """The symbol for a definition's items, or for some of them."""
        if items is None and id(definition) in self.compiled:
            return self.compiled[id(definition)]
        self._open.append(definition)
        symbol = self.any_of(definition.items if items is None else items)
        self._open.pop()
        if self.symbols.width[symbol] > MAX_CLASS_WIDTH:
            message = (
                f"{definition.name.text} expands to more than {MAX_CLASS_WIDTH} items in a row"
            )
            symbol = self.refuse("class-too-long", message, definition.name)
        if items is None:
            self.compiled[id(definition)] = symbol
        return symbol

    def _class(self, definition: Definition, name: Name) -> int:
        trail = [other.name.text for other in self._open]
        if any(other is definition for other in self._open):
            cycle = " → ".join([*trail[trail.index(name.text) :], name.text])
            return self.refuse("recursive-class", f"a class cannot hold itself: {cycle}", name)
        return self.members(definition)

    @cached_property
    def forms(self) -> list[Definition]:
        return [each for each in self.linked.definitions.values() if each.kind == "form"]

    @abstractmethod
    def whole(self, items: Iterable[Item]) -> int:
        """An utterance made of nothing but these."""

    @abstractmethod
    def _name(self, name: Name) -> int: ...

    @abstractmethod
    def _literal(self, literal: Literal) -> int: ...


class MorphemeItems(Items):
    @cached_property
    def _builtins(self) -> frozenset[str]:
        return builtin_names()

    def resolve(self, name: str) -> Definition | None:
        """None for a built-in. The paper's 普通名詞 is defined by UniDic's, so that comes first."""
        definition = self.definition_of(name)
        if definition and name in self._builtins:
            in_itself = bool(self._open) and self._open[-1] is definition
            if in_itself or definition.kind in ("feature", "form"):
                return None
        return definition

    def _name(self, name: Name) -> int:
        if definition := self.resolve(name.text):
            return self._class(definition, name)
        if name.text in ANCHORS:
            return self._anchor(name.text)
        if name.text == NUMBER:
            return p.NUMBER
        if name.text == SOME_FORM:
            return self.symbols.union([self._class(form, form.name) for form in self.forms])
        if name.text in self._builtins:
            return self.symbols.tag(name.text)
        return self.unknown(name, "feature or class", {*self._builtins, *self.linked.definitions})

    def _literal(self, literal: Literal) -> int:
        return self.symbols.literal(literal.text)

    def _anchor(self, name: str) -> int:
        symbols = self.symbols
        skipped = symbols.tag(PUNCTUATION_TAG)
        if name in (UTTERANCE_START, UTTERANCE_END):
            skipped = self._filler()
        edge = symbols.tag(name, 1.0)
        if name in (UTTERANCE_START, SENTENCE_START):
            return symbols.alias(symbols.run_into(skipped, edge, backwards=True))
        return symbols.run_into(symbols.alias(skipped, p.TIGHT), edge)

    def _filler(self) -> int:
        names = (PUNCTUATION_TAG, SENTENCE_START, SENTENCE_END)
        return self.symbols.union(map(self.symbols.tag, names))

    def whole(self, items: Iterable[Item]) -> int:
        symbols = self.symbols
        parts = symbols.union([self.any_of(items), self._filler()])
        rest = symbols.run_into(parts, symbols.tag(UTTERANCE_END))
        return symbols.pair(symbols.tag(UTTERANCE_START), rest)


class FeatureItems(Items):
    @cached_property
    def features(self) -> list[str]:
        """What a position can be. The first two are the list's edges."""
        defined = [name for name, each in self.linked.definitions.items() if each.kind != "class"]
        return [SENTENCE_START, SENTENCE_END, *(name for name in defined if name not in ANCHORS)]

    def _name(self, name: Name) -> int:
        definition = self.definition_of(name.text)
        if definition and definition.kind == "class":
            return self._class(definition, name)
        if name.text in ANCHORS:
            at_start = name.text in (UTTERANCE_START, SENTENCE_START)
            return self.symbols.feature(SENTENCE_START if at_start else SENTENCE_END, 1.0)
        if definition:
            return self.symbols.feature(name.text)
        if name.text == SOME_FORM:
            return self.symbols.union(self.symbols.feature(form.name.text) for form in self.forms)
        if name.text in builtin_names():
            return self._not_produced(name.text, name)
        return self.unknown(name, "feature or class", {*ANCHORS, *self.linked.definitions})

    def _literal(self, literal: Literal) -> int:
        if literal.text in self.features[2:]:
            return self.symbols.feature(literal.text)
        return self._not_produced(f'"{literal.text}"', literal)

    def _not_produced(self, shown: str, node: Node) -> int:
        if self.linked.lost_a_file:
            return 0
        message = f"this file's feature set never produces {shown}"
        return self.refuse("not-a-feature", message, node, "add (use words) to match words")

    def whole(self, items: Iterable[Item]) -> int:
        rest = self.symbols.run_into(self.any_of(items), self.symbols.feature(SENTENCE_END, 1.0))
        return self.symbols.pair(self.symbols.feature(SENTENCE_START, 1.0), rest)
