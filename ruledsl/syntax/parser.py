"""Text to tree, a statement at a time, so that every error in a file is found."""

from lark import UnexpectedToken

from ruledsl.core.collector import collector_paused
from ruledsl.core.diagnostics import Diagnostic, RuledslError, Span
from ruledsl.syntax.comments import ParsedStatement, attach_comments
from ruledsl.syntax.grammar import grammar
from ruledsl.syntax.recovery import Recovery, nesting_error
from ruledsl.syntax.scalars import SURROGATE
from ruledsl.syntax.scanner import TokenList
from ruledsl.syntax.spelling import DEFINITION_KEYWORDS, plain_lines
from ruledsl.syntax.tree import Definition, RuleFile

MAX_CHARACTERS = 16_000_000
MAX_ERRORS = 1000


def parse(text: str, file: str = "<rules>", defined: frozenset[str] = frozenset()) -> RuleFile:
    """Raises `RuledslError` with every error in the text."""
    tree, errors = parse_leniently(text, file, defined)
    if errors:
        raise RuledslError(errors, {file: text})
    return tree


def parse_leniently(
    text: str, file: str = "<rules>", defined: frozenset[str] = frozenset()
) -> tuple[RuleFile, list[Diagnostic]]:
    """The statements that have no error, and the errors of the others.

    A word of `OVERRIDABLE` is no keyword if it is in `defined`, or if this text defines it.
    """
    if refusal := _refusal(text, file):
        return RuleFile((), span=Span(file)), [refusal]
    with collector_paused():
        return _parse_tokens(TokenList(text, file, defined))


def _refusal(text: str, file: str) -> Diagnostic | None:
    if len(text) > MAX_CHARACTERS:
        message = f"this file has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}"
        return Diagnostic("file-too-large", message, Span(file), "is it data rather than rules?")
    if half := SURROGATE.search(text):
        lines = plain_lines(text[: half.end()]).split("\n")
        span = Span(file, len(lines), len(lines[-1]), len(lines), len(lines[-1]) + 1)
        message = "this is half of a character (a lone surrogate)"
        return Diagnostic("encoding", message, span, "type the character again")
    return None


def _parse_tokens(tokens: TokenList) -> tuple[RuleFile, list[Diagnostic]]:
    recovery, kinds = Recovery(tokens), tokens.kinds
    errors: list[Diagnostic] = []
    parsed: list[ParsedStatement] = []
    broken: set[str] = set()
    first = 0
    while first < len(kinds) and len(errors) <= MAX_ERRORS:
        last = tokens.end_of_statement(first)
        try:
            statements, faults = grammar().parse(tokens[first : last + 1], tokens.file)
        except UnexpectedToken:
            error, last = recovery.explain(first)
            faults = [error]
        else:
            if too_deep := nesting_error(tokens, first, last):
                faults = [too_deep]
        errors += faults
        if not faults:
            parsed.append((statements[0], first, last))
        elif first + 2 <= last and kinds[first + 1] in DEFINITION_KEYWORDS:
            broken.add(tokens[first + 2].value)
        first = last + 1
    errors.sort(key=lambda error: error.span)
    if len(errors) > MAX_ERRORS:
        message, span = f"stopped after {MAX_ERRORS:,} errors", errors[MAX_ERRORS].span
        errors[MAX_ERRORS:] = [Diagnostic("too-many-errors", message, span, "is this a rule file?")]
    statements = [statement for statement, _, _ in parsed]
    if keywords := tokens.overridden_keywords:  # recovery may have passed over their definitions
        broken |= keywords - {each.name.text for each in statements if type(each) is Definition}
    tree = RuleFile(tuple(statements), frozenset(broken), span=Span(tokens.file))
    attach_comments(tree, parsed, tokens)
    return tree, errors
