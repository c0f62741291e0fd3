"""What an editor shows at the cursor: completions, hover text and where a name is defined."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from ruledsl.analysis.explain.literals import describe_literal
from ruledsl.core.diagnostics import RuledslError, Span
from ruledsl.ir.items import MAX_LITERAL_CHARACTERS, builtin_names
from ruledsl.ir.sources import SUFFIX, find_used, shipped_files
from ruledsl.servers.lsp.document import (
    Document,
    Role,
    SemanticToken,
    is_value,
    names_annotation,
    role_of,
)
from ruledsl.servers.lsp.places import Place
from ruledsl.syntax import tree
from ruledsl.syntax.grammar import grammar
from ruledsl.syntax.printer import format_file
from ruledsl.syntax.scanner import TokenList
from ruledsl.syntax.spelling import DEFINITION_KEYWORDS, spell, unquote
from ruledsl.syntax.tokens import ATOM, END, STRING
from ruledsl.syntax.usage import USAGE

_HOVER_LINES = 15


class Completion(NamedTuple):
    text: str
    role: Role
    detail: str


def completions(document: Document, line: int, column: int) -> tuple[Span, list[Completion]]:
    """The part of a word that has been typed, and what could stand in its place."""
    word = document.word_at(line, column)
    start = word.span.column if word else column
    typed = Span(document.source.name, line, start, line, column)
    last = document.word_at(line, len(document.lines(document.source.name)[line - 1].rstrip()))
    in_comment = last is not None and last.role is Role.COMMENT and last.span.column < column
    if in_comment or (word and word.text.startswith('"') and start < column):
        return typed, []
    position = bisect_left(
        document.tokens, (line, start), key=lambda token: (token.line, token.column)
    )
    return typed, list(_candidates(document, position))


def _candidates(document: Document, position: int) -> Iterator[Completion]:
    kinds = document.tokens.kinds
    *_, opener, previous = ["", "", *kinds[max(position - 2, 0) : position]]
    head = previous if opener == "(" else ""
    expected = _expected(document.tokens, position)
    linked, place = document.linked, document.places[position]
    for keyword in sorted(expected.intersection(USAGE) - linked.overridden_keywords):
        yield Completion(keyword, Role.KEYWORD, USAGE[keyword].form)
    if ATOM not in expected or END in expected or head in DEFINITION_KEYWORDS:
        return
    if is_value(place) or place.head == "speaker":
        return
    if names_annotation(place):
        known = {each.label: each.kind for each in _annotations_at(document, place)}
        yield from (Completion(spell(name), Role.ANNOTATION, kind) for name, kind in known.items())
    elif head in ("use", "include"):
        folder, own = document.source.folder, document.source.path
        beside = (
            [path for path in folder.glob(f"*{SUFFIX}") if path.resolve() != own] if folder else []
        )
        files = dict.fromkeys(shipped_files(), "shipped") | {p.stem: p.name for p in beside}
        yield from (Completion(spell(name), Role.FILE, where) for name, where in files.items())
    elif head == "holds":
        yield from (Completion(name, Role.FEATURE, "measure") for name in linked.measures)
    elif head == "weights" or (previous in (")", STRING) and ")" not in expected):
        labels = [word.text for word in document.words if word.role is Role.LABEL]
        yield from (Completion(label, Role.LABEL, "label") for label in dict.fromkeys(labels))
    elif STRING in expected or head in ("features", "inflect", ""):
        for name, definition in linked.definitions.items():
            if not linked.is_private(definition):
                yield Completion(name, role_of(definition), definition.kind)
        for name in sorted(linked.tree.broken_names.difference(linked.definitions)):
            yield Completion(name, Role.CLASS, "class")
        built_in = builtin_names(document.resolved.over_features)
        for name in sorted(built_in.difference(linked.definitions)):
            yield Completion(name, Role.FEATURE, "built in")


def _annotations_at(document: Document, place: Place) -> list[tree.Annotation]:
    """Those whose name could stand here."""
    return document.annotations(*(("tag", "topic") if place.head == "tagged" else [place.head]))


def _statements_named(document: Document, word: SemanticToken) -> list[tree.Annotation]:
    with suppress(ValueError):  # a bad escape, which the diagnostics report
        name = unquote(word.text)
        return [each for each in _annotations_at(document, word.place) if each.label == name]
    return []


def _expected(tokens: TokenList, position: int) -> set[str]:
    """What the grammar allows here, reading from the last line that starts at the margin."""
    starts = (at for at in range(position - 1, -1, -1) if tokens[at].column == 1)
    prefix = tokens[next(starts, 0) : position]
    rejected, expected = grammar().rejection(prefix) or (position, {END})
    if rejected == position:
        return expected
    after_bracket = tokens.kinds[position - 1] == "("
    return {ATOM, STRING, ")", *(USAGE if after_bracket else ())}


def hover_text(document: Document, word: SemanticToken) -> str | None:
    if word.role is Role.KEYWORD and word.text in USAGE:
        return "\n".join(USAGE[word.text])
    if isinstance(word.node, tree.Literal) and len(word.node.text) <= MAX_LITERAL_CHARACTERS:
        return describe_literal(word.node.text)
    if word.role is Role.FILE and (span := definition_of(document, word)):
        return str(document.path_of(span.file))
    if word.role is Role.ANNOTATION and (statements := _statements_named(document, word)):
        return _quoted(statements[:_HOVER_LINES])
    if word.role not in (Role.CLASS, Role.FEATURE):
        return None
    if node := document.definition(word.span, word.text):
        return _quoted([node])
    return f"{word.text} is built in" if word.text in builtin_names() else None


def _quoted(statements: Sequence[tree.Statement]) -> str:
    bare = tuple(replace(node, trivia=tree.Trivia()) for node in statements)
    lines, span = format_file(tree.RuleFile(bare)).splitlines(), statements[0].span
    lines[_HOVER_LINES:] = ["…"] * (len(lines) > _HOVER_LINES)
    return "\n".join([*lines, "", f"Defined in {span.file}, line {span.line}"])


def definition_of(document: Document, word: SemanticToken) -> Span | None:
    if word.role is Role.ANNOTATION:
        return next((each.span for each in _statements_named(document, word)), None)
    if word.role is Role.FILE:
        with suppress(RuledslError, ValueError):  # the diagnostics say what is wrong
            path = find_used(unquote(word.text), document.source).path
            files = document.linked.files
            return next((Span(name) for name, used in files.items() if used.path == path), None)
    if word.role in (Role.CLASS, Role.FEATURE) and (
        node := document.definition(word.span, word.text)
    ):
        return node.name.span
    return None
