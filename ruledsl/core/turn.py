"""One utterance, as the rules receive it."""

from typing import NamedTuple

from ruledsl.core.diagnostics import Diagnostic


class Cue(NamedTuple):
    """A transcript's tag on `text[start:end]`. Its morphemes carry `feature`."""

    feature: str
    start: int
    end: int


class TranscriptWord(NamedTuple):
    """A transcript's own morpheme: its base form, and its parts of speech as `words` names them."""

    base: str
    pos: tuple[str, ...]


class Turn(NamedTuple):
    """With `features` or `words`, the tokeniser is skipped. `text` is then the words joined."""

    text: str = ""
    speaker: str | None = None
    features: tuple[str, ...] | None = None
    words: tuple[TranscriptWord, ...] | None = None
    cues: tuple[Cue, ...] = ()
    fields: tuple[tuple[str, str], ...] = ()  # the row's other columns that the rules read
    error: str | None = None  # why the row is bad. It keeps its place, and matches nothing
    refusal: Diagnostic | None = None  # the cause of `error`, where it was the matcher that refused


# The features that a `Cue` may carry: the thesis's {C …}, {D …} and {F …}, and `{…[?]}`.
CONNECTIVE, DISCOURSE_MARKER, FILLER, UNCLEAR = CUES = (
    "接続標識",
    "談話標識",
    "フィラー標識",
    "不明瞭",
)

UTTERANCE_START, START, END, UTTERANCE_END = ANCHORS = ("発話頭", "文頭", "文末", "発話末")

BOUNDARY = "境界"
CONTINUATION = "継続"
