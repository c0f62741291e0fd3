"""Text to tree, a statement at a time, so that every error in a file is found."""

from ruledsl.core.collector import collector_paused
from ruledsl.core.diagnostics import Diagnostic, RuledslError, Span
from ruledsl.syntax.automaton import RejectedError, automaton
from ruledsl.syntax.builder import SURROGATE, Builder
from ruledsl.syntax.comments import Placed, attach_comments
from ruledsl.syntax.recovery import MAX_NESTING, Recovery, nesting_error
from ruledsl.syntax.scanner import Tokens
from ruledsl.syntax.spelling import DEFINITION_KEYWORDS, plain_lines
from ruledsl.syntax.tree import RuleFile

MAX_CHARACTERS = 16_000_000
MAX_ERRORS = 1000


def parse(text: str, file: str = "<rules>") -> RuleFile:
    """Raises `RuledslError` with every error in the text."""
    tree, errors = parse_leniently(text, file)
    if errors:
        raise RuledslError(errors, {file: text})
    return tree


def parse_leniently(text: str, file: str = "<rules>") -> tuple[RuleFile, list[Diagnostic]]:
    """The statements that have no error, and the errors of the others."""
    if refusal := _refusal(text, file):
        return RuleFile((), span=Span(file)), [refusal]
    with collector_paused():
        return _parse_tokens(Tokens(text, file))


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


def _parse_tokens(tokens: Tokens) -> tuple[RuleFile, list[Diagnostic]]:
    builder, recovery, run = Builder(tokens), Recovery(tokens), automaton().run
    kinds, errors = tokens.kinds, builder.errors
    placed: list[Placed] = []
    broken: set[str] = set()
    first = 0
    while first < len(kinds) and len(errors) <= MAX_ERRORS:
        known = len(errors)
        last = tokens.end_of_statement(first)
        try:
            (statement,) = run(kinds[first : last + 1], first, builder.actions)
        except RejectedError:
            error, last = recovery.explain(first)
            errors[known:] = [error]
        else:
            if tokens.depth > MAX_NESTING and (too_deep := nesting_error(tokens, first, last)):
                errors[known:] = [too_deep]
        if len(errors) == known:
            placed.append((statement, first, last))
        elif first + 2 <= last and kinds[first + 1] in DEFINITION_KEYWORDS:
            broken.add(tokens.words[first + 2])
        first = last + 1
    errors.sort(key=lambda error: error.span)
    if len(errors) > MAX_ERRORS:
        message, span = f"stopped after {MAX_ERRORS:,} errors", errors[MAX_ERRORS].span
        errors[MAX_ERRORS:] = [Diagnostic("too-many-errors", message, span, "is this a rule file?")]
    statements = tuple([statement for statement, _, _ in placed])
    tree = RuleFile(statements, frozenset(broken), span=Span(tokens.file))
    attach_comments(tree, placed, tokens)
    return tree, errors
