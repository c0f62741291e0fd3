"""A diagnostic as plain text, with its source line and a caret under the fault."""

from collections.abc import Mapping
from functools import lru_cache

from rich.cells import cell_len

from ruledsl.core.diagnostics import Diagnostic, Span
from ruledsl.syntax.spelling import plain_lines, visible

_CONTEXT = 60  # characters of a long line shown before the fault, of it, and after it


def render(diagnostic: Diagnostic, sources: Mapping[str, str]) -> str:
    spans = [diagnostic.span, *(span for span, _ in diagnostic.related)]
    gutter = " " * len(str(max(span.line for span in spans)))
    lines = [f"{diagnostic.severity}[{diagnostic.code}]: {visible(diagnostic.message)}"]
    lines += _excerpt(diagnostic.span, sources, gutter, "^")
    for span, note in diagnostic.related:
        lines += [f"{gutter} = note: {visible(note)}", *_excerpt(span, sources, gutter, "-")]
    if diagnostic.hint:
        lines.append(f"{gutter} = hint: {visible(diagnostic.hint)}")
    return "\n".join(lines)


@lru_cache(maxsize=4)
def _lines(text: str) -> list[str]:
    return plain_lines(text).split("\n")


def _excerpt(span: Span, sources: Mapping[str, str], gutter: str, mark: str) -> list[str]:
    shown = [f"{gutter}--> {visible(str(span))}"] if str(span) else []
    if span.file not in sources or not 0 < span.line <= len(_lines(sources[span.file])):
        return shown
    line = _lines(sources[span.file])[span.line - 1]
    start = max(span.column - 1, 0)
    end = span.end_column - 1 if span.end_line == span.line else len(line)
    if span.column and not span.end_line:
        end = start + 1
    end = min(max(end, start), start + 2 * _CONTEXT)
    before = "…" * (start > _CONTEXT) + line[max(start - _CONTEXT, 0) : start]
    after = line[end : end + _CONTEXT] + "…" * (len(line) > end + _CONTEXT)
    before, fault, after = (
        visible(x.replace("\t", "    ")) for x in (before, line[start:end], after)
    )
    shown.append(f"{span.line:>{len(gutter)}} | {before}{fault}{after}".rstrip())
    if span.column:
        shown.append(f"{gutter} | {' ' * cell_len(before)}{mark * max(cell_len(fault), 1)}")
    return shown
