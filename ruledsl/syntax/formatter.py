"""Text to canonical text, for `fmt` and for editors."""

import re

from ruledsl.core.diagnostics import RuledslError, Span, fault
from ruledsl.syntax.parser import parse_leniently
from ruledsl.syntax.printer import format_file
from ruledsl.syntax.spelling import OVERRIDABLE
from ruledsl.syntax.tree import Annotation, Include, RuleFile

_OVERRIDABLE_WORD = re.compile(rf"\b(?:{'|'.join(sorted(OVERRIDABLE))})\b")


def may_depend_on_definitions(text: str) -> bool:
    """False if the text reads the same whatever other files define."""
    return bool(_OVERRIDABLE_WORD.search(text))


def reformat(text: str, file: str = "<rules>", defined: frozenset[str] = frozenset()) -> str:
    """Raises `RuledslError` on a syntax error, or if the result would not mean the same.

    `defined` has the keywords that the files used by this one override. A file that uses this one
    may override others. So where the text can also be read with all of them as names, that reading
    is kept too.
    """
    readings = [defined, OVERRIDABLE] if may_depend_on_definitions(text) else [defined]
    parsed = {names: parse_leniently(text, file, names) for names in readings}
    valid = {names: result for names, result in parsed.items() if not result[1]}
    if defined not in valid and not any(_is_version_1(tree) for tree, _ in valid.values()):
        raise RuledslError(parsed[defined][1], {file: text})
    reason = None
    for tree, _ in valid.values():
        formatted = format_file(tree).replace("\n", _line_end(text))
        if formatted == text:
            return text
        again = {names: parse_leniently(formatted, file, names) for names in valid}
        if again == valid:
            return formatted
        reason = next((errors[0].message for _, errors in again.values() if errors), None)
    message = "left as it is, since once formatted it would not read back the same"
    raise fault("cannot-format", message, Span(file), reason)


def _is_version_1(tree: RuleFile) -> bool:
    """Elsewhere, a keyword's form that does not parse is a slip rather than a sequence."""
    return not any(isinstance(node, Annotation | Include) for node in tree.statements)


def _line_end(text: str) -> str:
    """The one that most lines have."""
    return "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"
