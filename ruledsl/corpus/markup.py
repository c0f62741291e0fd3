"""The marks inside a transcribed utterance: the words stay, and cue tags become spans."""

import re

from ruledsl.core.turn import CONNECTIVE, DISCOURSE_MARKER, FILLER, UNCLEAR, Cue

TAGS = {"C": CONNECTIVE, "D": DISCOURSE_MARKER, "F": FILLER}

_MARK = re.compile(
    r"""(?P<open> \{ (?: (?P<tag>[A-Z]) (?: \s+ | (?![\x00-\x7f]) ) )? )
    | (?P<close> \} )
    | (?P<unclear> \[[?？]\] )
    | \\?\*             # an overlap
    | <[^<>\s]{1,20}>   # a pause or a noise
    | [()]              # around sounds that were swallowed
    """,
    re.VERBOSE,
)


def strip_marks(source: str) -> tuple[str, tuple[Cue, ...]]:
    """Raises ValueError where braces do not pair."""
    text = ""
    cues: list[Cue] = []
    groups: list[tuple[int, list[str]]] = []  # each open brace's start and features
    done = 0
    for mark in _MARK.finditer(source):
        text += source[done : mark.start()]
        done = mark.end()
        if mark["open"]:
            groups.append((len(text), [TAGS[mark["tag"]]] if mark["tag"] in TAGS else []))
        elif mark["unclear"] and groups:
            groups[-1][1].append(UNCLEAR)
        elif mark["close"]:
            if not groups:
                raise ValueError("a } closes no {")
            start, features = groups.pop()
            cues += (Cue(feature, start, len(text)) for feature in dict.fromkeys(features))
    if groups:
        raise ValueError("a { is never closed")
    return _trimmed(text + source[done:], cues)


def _trimmed(text: str, cues: list[Cue]) -> tuple[str, tuple[Cue, ...]]:
    margin = len(text) - len(text.lstrip())
    text = text.strip()
    moved = (
        Cue(feature, max(start - margin, 0), min(end - margin, len(text)))
        for feature, start, end in cues
    )
    kept = (cue for cue in moved if cue.start < cue.end)
    return text, tuple(sorted(kept, key=lambda cue: (cue.start, -cue.end)))
