"""Warnings, and how messages refer to rules and utterances."""

from collections.abc import Sequence

from ruledsl.core.diagnostics import Diagnostic, Span
from ruledsl.core.turn import Turn
from ruledsl.syntax.tree import Rule

SHOWN = 5
LONGEST_QUOTE = 60


def warning(
    code: str, message: str, span: Span, hint: str | None = None, *related: tuple[Span, str]
) -> Diagnostic:
    return Diagnostic(code, message, span, hint, "warning", related)


def rule_name(rule: Rule) -> str:
    return f"`{rule.name}`" if rule.name is not None else f"the rule on line {rule.span.line}"


def listed(things: Sequence[str], conjunction: str = "and") -> str:
    """`a, b and c`, cut short if there are many."""
    if len(things) > SHOWN + 1:
        things = [*things[:SHOWN], f"{len(things) - SHOWN:,} more"]
    return f"{', '.join(things[:-1])} {conjunction} {things[-1]}" if things[1:] else things[0]


def shown(turn: Turn) -> str:
    return turn.text if turn.text or turn.features is None else f"({' '.join(turn.features)})"


def quoted(turn: Turn) -> str:
    """An utterance inside a message."""
    text = shown(turn)
    text = text if len(text) <= LONGEST_QUOTE else text[: LONGEST_QUOTE - 1] + "…"
    return f"「{text}」" if turn.text or turn.features is None else text
