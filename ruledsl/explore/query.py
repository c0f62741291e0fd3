"""A pattern as a user types it, compiled into a small rule file that finds it."""

import os
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ruledsl.core.diagnostics import Diagnostic, RuledslError, Span, fault
from ruledsl.explore.arguments import AnyRules, as_rules
from ruledsl.ir.items import builtin_names
from ruledsl.ir.linker import Linked, link
from ruledsl.ir.resolver import resolve
from ruledsl.ir.sources import Source, find_source
from ruledsl.runtime.rules import Rules
from ruledsl.syntax import tree
from ruledsl.syntax.parser import parse
from ruledsl.syntax.printer import format_node
from ruledsl.syntax.spelling import quote, spell

NAME = "PATTERN"  # of the pattern in messages, and of its statements
_has_syntax = re.compile(r'["“＂]|(?:^|\s)[(（]').search
_is_whole_body = re.compile(r"\(\s*\(.*\)", re.DOTALL).fullmatch
_string = re.compile(r'"(?:[^"\\]|\\.)*"')


class Query(NamedTuple):
    """The hits are the slots of `rules` or, if it has none, the rows where its last tag holds."""

    rules: Rules
    word: str | None = None  # the pattern, if it is plain text
    read_as: str | None = None  # what it is instead, if it could have been taken for that


def compile_query(pattern: str, rules: AnyRules | None = None) -> Query:
    """`rules` is a file whose classes, tags, topics and slots the pattern may name."""
    if not (pattern := pattern.strip()):
        raise fault("empty-literal", "the pattern is empty", hint="give a word, such as 予約")
    source = Source("", "(use words)") if rules is None else _source_of(rules)
    linked = link(source)
    if linked.diagnostics:
        raise RuledslError(linked.diagnostics, linked.sources)
    if _has_syntax(pattern):
        return Query(_compile(_parse(pattern, linked), linked, pattern))
    named = [each for each in _annotations(linked) if each.label == pattern]
    if slots := [each for each in named if each.kind == "slot"]:
        return Query(_compile(slots, linked, pattern), read_as="slot")
    if named:
        tagged = tree.Annotation(None, "tag", NAME, (), (tree.Tagged((tree.Name(pattern),)),))
        return Query(_compile([tagged], linked, pattern), read_as=named[0].kind)
    if _is_class(pattern, linked):
        return Query(_compile(_parse(spell(pattern), linked), linked, pattern), read_as="class")
    # Plain text needs nothing of the user's file, whose feature set may not even have literals.
    word, linked = quote(pattern), link(Source("", "(use words)"))
    return Query(_compile(_parse(word, linked), linked, word), word=pattern)


def _source_of(rules: AnyRules) -> Source:
    if isinstance(rules, str | os.PathLike):
        return find_source(rules)
    name, text = next(iter(as_rules(rules).sources.items()))
    if not text:
        raise TypeError("these rules do not hold their text: save them, and give the file's path")
    return Source(name, text, Path(name).parent if Path(name).is_file() else None)


def _is_class(name: str, linked: Linked) -> bool:
    if name in linked.definitions or name in builtin_names(linked.positions == "features"):
        return True
    return name in _value_classes(linked)


def _value_classes(linked: Linked) -> set[str]:
    """The names that `(use values)` would add to the file."""
    if linked.positions == "features":
        return set()
    return link(Source("", "(use values)")).definitions.keys() - linked.definitions.keys()


def _annotations(linked: Linked) -> list[tree.Annotation]:
    return [each for each in linked.statements if isinstance(each, tree.Annotation)]


def _parse(pattern: str, linked: Linked) -> list[tree.Annotation]:
    """What follows the name in a `tag` statement, or else a rule's patterns, with their gaps."""

    def as_tag(opening: str, inside: str, closing: str) -> tree.Annotation:
        # On lines of its own, so that a message can quote just what was typed.
        text = f"(tag {NAME} {opening}\n{inside}\n{closing})"
        statement, *others = parse(text, NAME, linked.overridden_keywords).statements
        if others or not isinstance(statement, tree.Annotation):
            raise fault("extra-bracket", "the pattern closes a bracket too early", Span(NAME))
        return statement

    unquoted = _string.sub("", pattern).replace("（", "(").replace("）", ")")
    if surplus := unquoted.count("(") - unquoted.count(")"):
        code, kind = (
            ("unclosed-bracket", "closing") if surplus > 0 else ("extra-bracket", "opening")
        )
        hint = 'a bracket that is part of the text goes in quotes, as in "(笑)"'
        raise fault(code, f"the pattern lacks its {kind} bracket", Span(NAME), hint)
    bodies = [pattern, *([f" {pattern[1:-1]}"] if _is_whole_body(unquoted) else [])]
    for body in bodies:
        with suppress(RuledslError):
            tag = as_tag("(also", body, ")")
            if isinstance(also := tag.clauses[0], tree.Scoped) and len(also.condition.patterns) > 1:
                return [tag]
    try:
        tag = as_tag("", pattern, "")
    except RuledslError as error:
        raise _in_pattern(error, pattern) from None
    return [replace(tag, kind="slot") if tag.items else tag]


def _compile(wanted: list[tree.Annotation], linked: Linked, pattern: str) -> Rules:
    """With the file's definitions, but none of its rules and slots, which would compete."""
    statements: list[tree.Statement] = [
        tree.Use(each.name, span=each.span) if isinstance(each, tree.Include) else each
        for each in linked.tree.statements
        if not isinstance(each, tree.Rule | tree.Annotation | tree.Test)
    ]
    if any(name in pattern for name in _value_classes(linked)):
        statements.append(tree.Use("values"))
    if any("tagged" in format_node(each) for each in wanted):
        tags = (each for each in _annotations(linked) if each.kind != "slot")
        statements += [replace(each, kind="tag", tests=()) for each in tags]
    statements += [replace(each, tests=()) for each in wanted]
    try:
        return Rules.from_resolved(resolve(linked.source, tree.RuleFile(tuple(statements))))
    except RuledslError as error:
        raise _in_pattern(error, pattern) from None


def _in_pattern(error: RuledslError, pattern: str) -> RuledslError:
    """The same faults, with their lines counted from the pattern's first."""

    def moved(each: Diagnostic) -> Diagnostic:
        file, line, column, end_line, end_column = each.span
        if file != NAME:
            return each
        span = Span(NAME, line - 1, column, max(end_line - 1, 0), end_column)
        is_inside = 1 <= span.line <= pattern.count("\n") + 1
        hint = each.hint
        if each.code == "unknown-name" and "quotes" not in (hint or ""):
            hint = "; ".join(filter(None, [hint, "a word to find goes in double quotes"]))
        return each._replace(span=span if is_inside else Span(NAME), hint=hint)

    return RuledslError(map(moved, error.diagnostics), error.sources | {NAME: pattern})
