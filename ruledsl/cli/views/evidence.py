"""The words that made a rule fire, as a person reads them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ruledsl.cli.terminal import safe
from ruledsl.cli.views.screen import Screen

if TYPE_CHECKING:
    from ruledsl.runtime.result import Match


def highlight(text: str, matches: Sequence[Match], screen: Screen) -> str:
    """The text with its matched stretches in colour or, where there is none, in 【】."""
    pieces = []
    done = 0
    for start, end in sorted((match.start, match.end) for match in matches):
        start = max(start, done)
        if start < end:
            stretch = safe(text[start:end])
            marked = screen.paint(stretch, "match") if screen.colour else f"【{stretch}】"
            pieces += [safe(text[done:start]), marked]
            done = end
    return "".join([*pieces, safe(text[done:])])


def name_matches(matches: Sequence[Match], screen: Screen) -> str:
    """Each stretch after its class, as in 支払手段「現金」."""
    named = []
    for match in matches:
        name = match.class_name if match.class_name != match.text else None
        words = f"「{safe(match.text)}」" if match.text else ""
        named.append((screen.paint(safe(name), "name") if name else "") + words)
    return " ".join(filter(None, named))


def name_neighbour(offset: int) -> str:
    if abs(offset) == 1:
        return "previous" if offset < 0 else "next"
    return f"{abs(offset)} {'before' if offset < 0 else 'after'}"
