"""The ways in which a caller may give an utterance."""

from collections.abc import Iterable, Mapping
from typing import Any

from ruledsl.turn import Turn

TurnLike = str | Turn | tuple[str | None, str] | Mapping[str, Any]


def as_turn(given: TurnLike) -> Turn | str:
    """Text, a `(speaker, text)` pair, or a mapping with `text` or `features` and `speaker`."""
    if isinstance(given, str | Turn):
        return given
    speaker = text = features = None
    if isinstance(given, Mapping):
        speaker, text, features = map(given.get, ("speaker", "text", "features"))
    elif isinstance(given, tuple | list) and len(given) == 2:
        speaker, text = given
    # A missing value in a data frame is a NaN or an NA.
    name = None if speaker is None or repr(speaker) in ("nan", "<NA>") else str(speaker)
    if isinstance(text, str) and (text or features is None):
        return Turn(text, name)
    if features is not None:
        return Turn("", name, tuple(features.split() if isinstance(features, str) else features))
    raise TypeError(
        "an utterance is a string, a (speaker, text) pair or a mapping with 'text' or "
        f"'features', not {given!r:.80}"
    )


def as_turns(given: Iterable[TurnLike]) -> list[Turn | str]:
    if isinstance(given, str | Mapping) or hasattr(given, "columns"):
        hint = "for a data frame, pass a column or frame.to_dict('records')"
        raise TypeError(f"expected a list of utterances, not one {type(given).__name__}; {hint}")
    return [turn if type(turn) is str else as_turn(turn) for turn in given]
