"""One version of a file in an editor: its diagnostics, and the role of each of its tokens."""

import re
from bisect import bisect_right
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ruledsl.analysis.lint.warnings import find_warnings
from ruledsl.core.diagnostics import Diagnostic, Span
from ruledsl.ir.linker import Linked
from ruledsl.ir.resolver import ResolvedFile, resolve
from ruledsl.ir.sources import Source, is_shipped
from ruledsl.servers.lsp.places import Place, find_places
from ruledsl.syntax import tree
from ruledsl.syntax.scanner import TokenList
from ruledsl.syntax.spelling import ANNOTATION_KEYWORDS, JSON_NUMBER
from ruledsl.syntax.tokens import COMMENT, OPEN_STRING, PUNCTUATION, STRING, Token
from ruledsl.syntax.usage import USAGE
from ruledsl.syntax.walk import walk

_NUMBER = re.compile(r"[-+−]?[\d.]+(e[-+]?\d+)?", re.IGNORECASE)


class Role(StrEnum):
    """The values are the protocol's semantic token types."""

    KEYWORD = "keyword"
    COMMENT = "comment"
    STRING = "string"
    NUMBER = "number"
    RULE = "function"
    LABEL = "enumMember"
    ANNOTATION = "enum"  # the name of a tag, topic or slot
    CLASS = "class"
    FEATURE = "property"
    FILE = "namespace"


class SemanticToken(NamedTuple):
    span: Span
    role: Role
    text: str
    node: tree.Node | None  # the innermost that starts here, unless the statement is broken
    place: Place


def role_of(definition: tree.Definition | tree.Measure | None) -> Role:
    is_class = isinstance(definition, tree.Definition) and definition.kind == "class"
    return Role.CLASS if is_class else Role.FEATURE


def names_annotation(place: Place) -> bool:
    defines = place.head in ANNOTATION_KEYWORDS and place.ordinal == 1 and not place.nested
    return defines or place.head == "tagged"


def is_value(place: Place) -> bool:
    """In `as`, or what a slot's test expects."""
    expected = place.head == "test" and place.nested and place.ordinal > 1
    return expected or (place.head, place.ordinal) == ("as", 1)


class Document:
    """Everything is worked out when it is first asked for, and once."""

    def __init__(self, uri: str, text: str, path: Path | None) -> None:
        self.uri = uri
        # Spans do not count a byte order mark, but an editor that sends one does.
        text = text.replace("\ufeff", " ", text.startswith("\ufeff"))
        shipped = path is not None and is_shipped(path)
        self.source = Source(str(path or uri), text, path and path.parent, shipped)
        self._lines: dict[str, list[str]] = {}

    @cached_property
    def resolved(self) -> ResolvedFile:
        return resolve(self.source)

    @property
    def linked(self) -> Linked:
        return self.resolved.linked

    @cached_property
    def tokens(self) -> TokenList:
        return TokenList(self.source.text, self.source.name, self.linked.overridden_keywords)

    @cached_property
    def places(self) -> list[Place]:
        return find_places(self.tokens)

    def annotations(self, *kinds: str) -> list[tree.Annotation]:
        """The statements of these kinds, with those of included files."""
        statements = self.linked.statements
        return [each for each in statements if type(each) is tree.Annotation and each.kind in kinds]

    def lines(self, file: str) -> list[str]:
        """Of this file or one that it uses, each ending in a line feed, even the last."""
        if file not in self._lines:
            source = self.source if file == self.source.name else self.linked.files[file]
            self._lines[file] = [f"{line}\n" for line in re.split("\r\n?|\n", source.text)]
        return self._lines[file]

    def path_of(self, file: str) -> Path:
        return self.linked.files[file].path or Path(file)

    def diagnostics(self) -> list[Diagnostic]:
        """As `check` finds them, each placed in this file."""
        return list(map(self._placed_here, self.resolved.errors or find_warnings(self.resolved)))

    def _placed_here(self, fault: Diagnostic) -> Diagnostic:
        """A fault in another file shows at the `use` or `include` that leads to it."""
        if fault.span.file == self.source.name:
            return fault
        reached, names = {fault.span.file}, set()
        for user, name, used in reversed(self.linked.uses):
            if used.name in reached:
                reached.add(user.name)
                names |= {name} if user is self.source else set()
        statements = self.linked.tree.statements
        uses = [node for node in statements if isinstance(node, tree.Use | tree.Include)]
        span = next((use.span for use in uses if use.name in names), Span(self.source.name))
        related = ((fault.span, fault.message), *fault.related)
        return fault._replace(span=span, message=f"{fault.span}: {fault.message}", related=related)

    def definition(self, span: Span, text: str) -> tree.Definition | tree.Measure | None:
        """What the IR binds there. Without a binding, as in a broken statement, by its text."""
        bound = self.resolved.bindings.get(span)
        return bound or self.linked.definitions.get(text) or self.linked.measures.get(text)

    @cached_property
    def words(self) -> list[SemanticToken]:
        """Every token but brackets and colons, in order, in broken statements too."""
        nodes = {node.span[1:3]: node for node in walk(self.linked.tree)}
        words = []
        for token in [*self.tokens, *self.tokens.comments]:
            if token.value not in PUNCTUATION:
                span, node = self.tokens.span(token), nodes.get((token.line, token.column))
                place = self.places[token.start_pos]
                role = self._role(token, node, place)
                words.append(SemanticToken(span, role, token.value, node, place))
        return sorted(words, key=lambda word: word.span)

    def _role(self, token: Token, node: tree.Node | None, place: Place) -> Role:
        if token.type == COMMENT:
            return Role.COMMENT
        if names_annotation(place):
            return Role.ANNOTATION
        if is_value(place):
            return Role.NUMBER if JSON_NUMBER.fullmatch(token) else Role.STRING
        as_name = role_of(self.definition(self.tokens.span(token), token.value))
        if isinstance(node, tree.Name):
            return as_name
        if isinstance(node, tree.Literal | tree.Weight):
            return Role.LABEL if isinstance(node, tree.Weight) else Role.STRING
        # The others are no nodes of their own, so the tokens around them decide.
        kinds, at, text = self.tokens.kinds, token.start_pos, token.value
        before = ["", "", *kinds[max(at - 2, 0) : at]][-2:]
        if kinds[at + 1 : at + 2] == [":"]:
            return Role.RULE
        if before in (["(", "use"], ["(", "include"]):
            return Role.FILE
        if before[1] == "(" and kinds[at] in USAGE:
            return Role.KEYWORD
        if place.head in ("(", "test") and (before[1] == ")" or before == ["test", STRING]):
            return Role.LABEL
        if kinds[at] in (STRING, OPEN_STRING):
            return Role.STRING
        if _NUMBER.fullmatch(text):
            return Role.NUMBER
        return Role.KEYWORD if {"measure", "positions"} & {*before} else as_name

    def word_at(self, line: int, column: int) -> SemanticToken | None:
        """The word under a cursor, or just before it."""
        at = bisect_right(self.words, (line, column), key=lambda word: word.span[1:3]) - 1
        if at >= 0 and self.words[at].span[3:] >= (line, column):
            return self.words[at]
        return None
