"""Resolves items: what each name and literal means, over morphemes or over derived features."""

from collections.abc import Iterable
from functools import cache, cached_property, partial, reduce

from ruledsl.core.diagnostics import Diagnostic, Span, did_you_mean
from ruledsl.core.text import fold
from ruledsl.core.turn import ANCHORS, CUES, END, START, UTTERANCE_START
from ruledsl.features.mecab import tag_names
from ruledsl.ir import nodes as ir
from ruledsl.ir.linker import Linked
from ruledsl.syntax import tree
from ruledsl.syntax.slips import place_hint
from ruledsl.syntax.spelling import ANNOTATION_KEYWORDS, OVERRIDABLE
from ruledsl.values.readers import READERS

NUMBER, SOME_FORM = "数", "活用形"
MAX_LITERAL_CHARACTERS = 500
MAX_CLASS_WIDTH = 64  # the chart's work grows with its square
_VALUE_CLASS_WIDTH = 4
MAX_DEPTH = 128  # every pass over the IR recurses this deep
_MAX_HINTS = 50  # each compares the name with all that are known

_Modifier = tree.Lookahead | tree.Lookbehind | tree.Optional


@cache
def builtin_names(over_features: bool = False) -> frozenset[str]:
    """The names that need no definition."""
    if over_features:
        return frozenset((*ANCHORS, SOME_FORM))
    return tag_names().union(ANCHORS, CUES, (NUMBER, SOME_FORM))


class ItemResolver:
    """Adds each error to `errors`, and what each defined name stands for to `bindings`."""

    def __init__(
        self,
        linked: Linked,
        over_features: bool,
        errors: list[Diagnostic],
        bindings: dict[Span, tree.Definition | tree.Measure],
    ) -> None:
        self._linked, self._errors, self._bindings = linked, errors, bindings
        self._over_features = over_features
        self.classes: dict[int, ir.Class] = {}  # by id of the definition
        self._open: list[tree.Definition] = []
        self._depth = self._deepest = 0

    def refuse(self, code: str, message: str, at: tree.Node, hint: str | None = None) -> ir.Invalid:
        self._errors.append(Diagnostic(code, message, at.span, hint))
        return ir.Invalid(at)

    def unknown(
        self, name: tree.Name, what: str, known: Iterable[str], hint: str | None = None
    ) -> ir.Invalid:
        if self._linked.lost_a_file or name.text in self._linked.broken_names:
            return ir.Invalid(name)
        if len(self._errors) < _MAX_HINTS:
            hint = did_you_mean(name.text, sorted(known)) or hint
        return self.refuse("unknown-name", f"no {what} is named {name.text}", name, hint)

    def any_of(self, at: tree.Node, items: Iterable[tree.Item]) -> ir.AnyOf:
        return ir.AnyOf(at, tuple(map(self.item, items)))

    def item(self, item: tree.Item) -> ir.Item:
        if isinstance(item, tree.Literal):
            return self._literal(item)
        if self._depth >= MAX_DEPTH:
            return self._too_deep(item)
        self._depth += 1
        self._deepest = max(self._deepest, self._depth)
        resolved = self._nested(item)
        self._depth -= 1
        return resolved

    def _too_deep(self, at: tree.Node) -> ir.Invalid:
        return self.refuse("too-deep", f"classes nest more than {MAX_DEPTH} deep here", at)

    def _nested(self, item: tree.Item) -> ir.Item:
        match item:
            case tree.Name():
                return self._name(item)
            case tree.Pattern():
                return self.sequence(item)
            case tree.Group("or", items):
                return self.any_of(item, items)
            case tree.Group("and", items):
                return ir.AllOf(item, tuple(map(self.item, items)))
            case tree.Group("except", (first, *rest)):
                return ir.Except(item, self.item(first), self.any_of(item, rest))
            case tree.Many():
                return ir.Many(item, self.item(item.item))
            case tree.As():
                return ir.As(item, item.value, tuple(map(self.item, item.items)))
            case tree.Regex() | tree.Contains():
                return self._regex(item)
        return self._misplaced(item)

    def _misplaced(self, item: tree.Item) -> ir.Invalid:
        if isinstance(item, tree.Optional):
            message = "this could match an empty stretch"
            hint = "optional stands in a sequence beside an item that is not optional"
            return self.refuse("empty-match", message, item, hint)
        if isinstance(item, tree.Lookbehind):
            message = "this must come before an item that is not optional"
            hint = 'it stands in a sequence, ahead of what is matched: ((after "大人") 数)'
            return self.refuse("misplaced-lookbehind", message, item, hint)
        message = "this must come after an item that is not optional"
        return self.refuse("misplaced-lookahead", message, item)

    def sequence(self, pattern: tree.Pattern) -> ir.Sequence:
        """What takes no position, or may take none, is wrapped around a neighbour that does."""
        wraps = sum(isinstance(item, _Modifier) for item in pattern.items)
        self._depth += wraps
        steps: list[ir.Item] = []
        leading: list[_Modifier] = []
        for item in pattern.items:
            if not isinstance(item, _Modifier):
                steps.append(reduce(partial(self._wrap, True), reversed(leading), self.item(item)))
                leading = []
            elif steps and not leading and not isinstance(item, tree.Lookbehind):
                steps[-1] = self._wrap(False, steps[-1], item)
            elif isinstance(item, tree.Lookahead):
                steps.append(self._misplaced(item))
            else:
                leading.append(item)
        self._depth -= wraps
        return ir.Sequence(pattern, (*steps, *map(self._misplaced, leading[:1])))

    def _wrap(self, leading: bool, item: ir.Item, modifier: _Modifier) -> ir.Item:
        if self._depth >= MAX_DEPTH:
            return self._too_deep(modifier)
        if isinstance(modifier, tree.Optional):
            return ir.Optional(modifier, item, self.item(modifier.item), leading)
        context = self.any_of(modifier, modifier.items)
        return ir.Lookaround(modifier, item, context, modifier.negated, leading)

    def _regex(self, item: tree.Regex | tree.Contains) -> ir.Item:
        from ruledsl.ir import regexes  # most files need no RE2

        is_contains = isinstance(item, tree.Contains)
        if self._over_features:
            return self._not_a_feature("text for a regex or contains to match", item)
        if error := self._check_text(item, is_contains):
            return error
        if is_contains:
            return ir.Regex(item, regexes.contains_pattern(item.text), True)
        pattern = regexes.regex_pattern(item.text)
        if reason := regexes.syntax_error(pattern):
            hint = "the syntax is RE2's, which has no backreferences and no lookaround"
            return self.refuse("bad-regex", f"this regex is not valid: {reason}", item, hint)
        if regexes.matches_empty_text(pattern):
            hint = "write + for *, or make the whole item optional"
            return self.refuse("empty-match", "this regex could match an empty stretch", item, hint)
        return ir.Regex(item, pattern, False)

    def _check_text(
        self, item: tree.Literal | tree.Regex | tree.Contains, is_words: bool = True
    ) -> ir.Invalid | None:
        if len(item.text) > MAX_LITERAL_CHARACTERS:
            what = "literal" if is_words else "regex"
            message = f"a {what} may have at most {MAX_LITERAL_CHARACTERS} characters"
            return self.refuse("literal-too-long", message, item)
        if is_words and not item.text.isalnum() and not fold(item.text):
            return self.refuse("empty-literal", "this literal has no visible character", item)
        return None

    def _literal(self, literal: tree.Literal) -> ir.Item:
        text = literal.text
        if error := self._check_text(literal):
            return error
        if not self._over_features:
            return ir.Literal(literal, text)
        if text in self._linked.features:
            return ir.Feature(literal, text)
        return self._not_a_feature(f'"{text}"', literal)

    def _not_a_feature(self, shown: str, at: tree.Node) -> ir.Invalid:
        if self._linked.lost_a_file:
            return ir.Invalid(at)
        message = f"this file's feature set never produces {shown}"
        return self.refuse("not-a-feature", message, at, "add (use words) to match words")

    def _name(self, name: tree.Name) -> ir.Item:
        text, definition = name.text, self._look_up(name.text)
        if definition:
            self._bindings[name.span] = definition
            if definition.kind == "class" or not self._over_features:
                return self._reference(name, definition)
        if text in ANCHORS:
            edge = START if text in (START, UTTERANCE_START) else END
            return ir.Feature(name, edge) if self._over_features else ir.Anchor(name, text)
        if definition:
            return ir.Feature(name, text)
        if text == SOME_FORM:
            forms = [each for each in self._linked.features.values() if each.kind == "form"]
            if self._over_features:
                return ir.AnyOf(name, tuple(ir.Feature(name, form.name.text) for form in forms))
            return ir.AnyOf(name, tuple(self._reference(form.name, form) for form in forms))
        if text not in builtin_names():
            if hint := self._other_meaning(text):
                return self.unknown(name, "feature or class", (), hint)
            known = {*builtin_names(self._over_features), *self._linked.definitions}
            hint = None if self._over_features else f'a word is written in quotes: "{text}"'
            return self.unknown(name, "feature or class", known, hint)
        if self._over_features:
            return self._not_a_feature(text, name)
        return ir.Number(name) if text == NUMBER else ir.Attribute(name, text)

    def _other_meaning(self, word: str) -> str | None:
        """A hint, where a word that is no class means something else."""
        if word in OVERRIDABLE or word in ANNOTATION_KEYWORDS:
            return place_hint(word)
        if word in READERS and not self._linked.uses_values:
            return f'for the value class, add (use values); for the word, write "{word}"'
        if word in self._tag_names:
            return f'for the tag, write the clause (tagged {word}); for the word, write "{word}"'
        return None

    @cached_property
    def _tag_names(self) -> set[str]:
        annotations = (each for each in self._linked.statements if type(each) is tree.Annotation)
        return {each.label for each in annotations if each.kind != "slot"}

    def _look_up(self, name: str) -> tree.Definition | None:
        """Inside a definition, its own name means the one that it overrides, or the built-in."""
        inside = self._open[-1] if self._open else None
        definition = self._linked.definitions.get(name)
        if inside and inside.name.text == name:
            definition = self._linked.overridden.get(id(inside), inside)
        # The paper's 普通名詞 is defined by UniDic's, so over morphemes that comes first.
        yields = definition and (definition is inside or definition.kind in ("feature", "form"))
        return (
            None if yields and not self._over_features and name in builtin_names() else definition
        )

    def _reference(self, name: tree.Name, definition: tree.Definition) -> ir.Item:
        if any(other is definition for other in self._open):
            trail = [other.name.text for other in self._open]
            cycle = " → ".join([*trail[trail.index(name.text) :], name.text])
            return self.refuse("recursive-class", f"a class cannot hold itself: {cycle}", name)
        target = self.members(definition)
        if self._depth + target.depth > MAX_DEPTH:
            return self._too_deep(name)
        self._deepest = max(self._deepest, self._depth + target.depth)
        return ir.Reference(name, target)

    def members(self, definition: tree.Definition) -> ir.Class:
        if id(definition) not in self.classes:
            self._open.append(definition)
            deepest, self._deepest = self._deepest, self._depth
            items = tuple(map(self.item, definition.items))
            depth, self._deepest = self._deepest - self._depth, deepest
            self._open.pop()
            name, width = definition.name.text, max(map(_width, items))
            if width > MAX_CLASS_WIDTH:
                message = f"{name} expands to more than {MAX_CLASS_WIDTH} items in a row"
                items, width = (self.refuse("class-too-long", message, definition.name),), 0
            shipped = self._linked.is_shipped(definition)
            if shipped and name in READERS:  # long, but few of its stretches start at one place
                width = min(width, _VALUE_CLASS_WIDTH)
            self.classes[id(definition)] = ir.Class(
                definition,
                name,
                items,
                shipped,
                width,
                depth,
                name in READERS and self._linked.uses_values,
            )
        return self.classes[id(definition)]


def _width(item: ir.Item) -> int:
    match item:
        case ir.Reference():
            return item.target.width
        case ir.Sequence():
            return sum(map(_width, item.items))
        case ir.Optional():
            return _width(item.item) + _width(item.optional)
        case ir.AnyOf() | ir.As():
            return max(map(_width, item.items), default=1)
        case ir.AllOf():
            return min(map(_width, item.items))
        case ir.Wrapper():
            return _width(item.item)
    return 1
