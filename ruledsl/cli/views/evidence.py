"""The words that made a rule fire, as a person reads them."""

from collections.abc import Mapping, Sequence

from ruledsl.cli.terminal import safe
from ruledsl.cli.views.screen import Screen
from ruledsl.runtime.explain import Match
from ruledsl.runtime.result import Result
from ruledsl.runtime.slots import Slot


def highlight(text: str, matches: Sequence[Match | Slot], screen: Screen) -> str:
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


def name_words(evidence: Mapping[int, Sequence[Match]], screen: Screen) -> str:
    """As in 支払手段「現金」: this utterance's stretches, then its neighbours'."""
    parts = []
    for distance in sorted(evidence, key=lambda distance: (distance != 0, distance)):
        words = " ".join(_name_match(match, screen) for match in evidence[distance])
        if distance:
            parts.append(name_neighbour(distance, screen) + (words or "…"))
        elif words:
            parts.append(words)
    return "  ".join(parts)


def name_slot(slot: Slot, screen: Screen) -> str:
    """As in 人数「3名」= 3."""
    value = "" if slot.value is None else f"= {screen.paint(safe(str(slot.value)), 'label')}"
    return f"{screen.paint(safe(slot.name), 'name')}「{safe(slot.text)}」{value}"


def slot_lines(result: Result, screen: Screen, margin: str) -> list[str]:
    """To stand under the utterance."""
    slots = "  ".join(name_slot(slot, screen) for slot in result.slots)
    return [screen.hang(margin, slots, keep_words=True)] if slots else []


def name_neighbour(distance: int, screen: Screen) -> str:
    far = f"{abs(distance)} {'before' if distance < 0 else 'after'}"
    return screen.paint({-1: "previous", 1: "next"}.get(distance, far) + ":", "quiet") + " "


def _name_match(match: Match, screen: Screen) -> str:
    if match.class_name == match.text:  # the row gave its own features
        return screen.paint(safe(match.text), "name")
    return f"{screen.paint(safe(match.class_name or ''), 'name')}「{safe(match.text)}」"
