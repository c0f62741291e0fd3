"""Who speaks in a log, and what that says of it."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np

from ruledsl.core.arrays import Array
from ruledsl.core.diagnostics import Span, did_you_mean, fault
from ruledsl.core.dialogue import speaker_key
from ruledsl.core.turn import Turn

# Rows that name no dialogue are one conversation if they have speakers, but no more than this.
MOST_SPEAKERS = 12


def speakers_of(turns: Sequence[Turn | str]) -> list[str]:
    """Empty where the speaker is unknown."""
    return ["" if isinstance(turn, str) else turn.speaker or "" for turn in turns]


def is_conversation(speakers: Iterable[str]) -> bool:
    """Whether rows that mark no dialogues are one, rather than a list such as a survey's."""
    return 2 <= len(set(speakers) - {""}) <= MOST_SPEAKERS


def spoken_by(speakers: list[str], wanted: Collection[str]) -> Array:
    """By row. With nobody wanted, every row counts."""
    if not wanted:
        return np.ones(len(speakers), bool)
    keys = set(map(speaker_key, wanted))
    names = {name for name in set(speakers) if speaker_key(name) in keys}
    return np.array([name in names for name in speakers], bool)


def require_speakers(wanted: Iterable[str], speakers: Iterable[str], place: Span) -> None:
    heard = sorted(set(speakers) - {""})
    for name in wanted:
        if speaker_key(name) not in map(speaker_key, heard):
            listed = f"the speakers are: {', '.join(heard[:MOST_SPEAKERS])}"
            hint = (did_you_mean(name, heard) or listed) if heard else "the log names no speakers"
            raise fault("unknown-speaker", f"nobody named {name} speaks", place, hint)
