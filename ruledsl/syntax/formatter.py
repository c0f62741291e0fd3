"""Text to canonical text, for `fmt` and for editors."""

from ruledsl.core.diagnostics import Span, fault
from ruledsl.syntax.parser import parse, parse_leniently
from ruledsl.syntax.printer import format_file


def reformat(text: str, file: str = "<rules>") -> str:
    """Raises `RuledslError` on a syntax error, or if the result would not mean the same."""
    tree = parse(text, file)
    formatted = format_file(tree)
    if formatted != text and (again := parse_leniently(formatted, file)) != (tree, []):
        reason = again[1][0].message if again[1] else None
        message = "left as it is, since once formatted it would not read back the same"
        raise fault("cannot-format", message, Span(file), reason)
    return formatted
