"""Text to tree, a statement at a time, so that every error in a file is found."""

from ruledsl.diagnostics import Diagnostic, RuledslError, Span
from ruledsl.syntax.automaton import RejectedError, automaton
from ruledsl.syntax.builder import Builder
from ruledsl.syntax.comments import attach_comments
from ruledsl.syntax.scanner import Tokens
from ruledsl.syntax.tree import RuleFile


def parse(text: str, file: str = "<rules>") -> RuleFile:
    tree, errors = parse_leniently(text, file)
    if errors:
        raise RuledslError(errors, {file: text})
    return tree


def parse_leniently(text: str, file: str = "<rules>") -> tuple[RuleFile, list[Diagnostic]]:
    tokens = Tokens(text, file)
    builder = Builder(tokens)
    placed = []
    first = 0
    while first < len(tokens.kinds):
        last = tokens.partners.get(first if tokens.kinds[first] == "(" else first + 2, first)
        known = len(builder.errors)
        try:
            (statement,) = automaton().run(tokens.kinds[first : last + 1], first, builder.actions)
            if len(builder.errors) == known:
                placed.append((statement, first, last))
        except RejectedError as error:
            at = min(error.place, last)
            builder.errors.append(
                Diagnostic("syntax", f"expected {sorted(error.expected)}", tokens.span(at, at))
            )
        first = last + 1
    tree = RuleFile(tuple(statement for statement, _, _ in placed), span=Span(file))
    attach_comments(tree, placed, tokens)
    return tree, builder.errors
