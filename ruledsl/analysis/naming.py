"""Warnings, and how messages refer to rules and utterances."""

import json
from collections.abc import Sequence

from ruledsl.core.diagnostics import Diagnostic, Span
from ruledsl.core.turn import Turn
from ruledsl.syntax.tree import Annotation, Rule

SHOWN = 5
LONGEST_QUOTE = 60


def warning(
    code: str, message: str, span: Span, hint: str | None = None, *related: tuple[Span, str]
) -> Diagnostic:
    return Diagnostic(code, message, span, hint, "warning", related)


def rule_name(statement: Rule | Annotation, home: str | None = None) -> str:
    """`home` is the file that the message is about. A place in any other names its file."""
    if statement.name is not None:
        return f"`{statement.name}`"
    file, line = statement.span.file, statement.span.line
    what = "rule" if isinstance(statement, Rule) else f"{statement.kind} {statement.label}"
    return f"the {what} on line {line}" + ("" if home in (None, file) else f" of {file}")


def shown_slot(text: str, value: object) -> str:
    return f"「{text}」" + ("" if value is None else f" = {json.dumps(value, ensure_ascii=False)}")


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
