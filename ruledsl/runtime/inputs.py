"""The ways in which a caller may give an utterance."""

from collections.abc import Iterable, Mapping
from typing import Any

from ruledsl.core.turn import Turn

TurnLike = str | Turn | tuple[str | None, str] | Mapping[str, Any]


def as_turn(given: TurnLike) -> Turn | str:
    """Text, a `(speaker, text)` pair, or a mapping with `text` or `features` and `speaker`."""
    if isinstance(given, (str, Turn)):
        return given
    speaker = text = features = None
    if isinstance(given, (tuple, list)) and len(given) == 2:
        speaker, text = given
    elif isinstance(given, Mapping):
        speaker, text, features = given.get("speaker"), given.get("text"), given.get("features")
    name = _name(speaker)
    if isinstance(text, str) and (text or features is None):
        return Turn(text, name)
    if features is not None:
        return Turn("", name, tuple(features.split() if isinstance(features, str) else features))
    raise TypeError(
        "an utterance is a string, a (speaker, text) pair or a mapping with 'text' or "
        f"'features', not {given!r:.80}"
    )


def as_turns(given: Iterable[TurnLike]) -> list[Turn | str]:
    return [turn if type(turn) is str else as_turn(turn) for turn in as_list(given)]


def as_list(given: Iterable[TurnLike]) -> list[TurnLike]:
    if isinstance(given, str | Mapping) or hasattr(given, "columns"):
        hint = "for a data frame, pass a column or frame.to_dict('records')"
        raise TypeError(f"expected a list of utterances, not one {type(given).__name__}; {hint}")
    return list(given)


def dialogue_rows(given: Iterable[TurnLike]) -> list[list[int]]:
    """The rows of each dialogue that mappings name. Turns that name none form one more."""
    dialogues: dict[str, list[int]] = {}
    for row, turn in enumerate(given):
        name = _name(turn.get("dialogue")) if isinstance(turn, Mapping) else None
        dialogues.setdefault(name or "", []).append(row)
    return list(dialogues.values())


def _name(value: object) -> str | None:
    if type(value) is str:
        return value
    # A missing value in a data frame is a NaN or an NA.
    return None if value is None or repr(value) in ("nan", "<NA>") else str(value)
