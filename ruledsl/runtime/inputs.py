"""The ways in which a caller may give an utterance."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime
from typing import Any

from ruledsl.core.diagnostics import fault
from ruledsl.core.fields import field_text, parse_now
from ruledsl.core.turn import Turn

TurnLike = str | Turn | tuple[str | None, str] | Mapping[str, Any]


def as_turn(given: TurnLike, fields: Sequence[str] = ()) -> Turn | str:
    """Text, a `(speaker, text)` pair, or a mapping with `text` or `features`, and `fields`."""
    if isinstance(given, (str, Turn)):
        return given
    speaker = text = features = None
    values: tuple[tuple[str, str], ...] = ()
    if isinstance(given, (tuple, list)) and len(given) == 2:
        speaker, text = given
    elif isinstance(given, Mapping):
        speaker, text, features = given.get("speaker"), given.get("text"), given.get("features")
        if fields:
            values = tuple((name, field_text(given[name])) for name in fields if name in given)
    name = field_text(speaker) or None
    if isinstance(text, str) and (text or features is None):
        return Turn(text, name, fields=values)
    if features is not None:
        features = tuple(features.split() if isinstance(features, str) else features)
        return Turn("", name, features, fields=values)
    raise TypeError(
        "an utterance is a string, a (speaker, text) pair or a mapping with 'text' or "
        f"'features', not {given!r:.80}"
    )


def as_turns(given: Iterable[TurnLike], fields: Sequence[str] = ()) -> list[Turn | str]:
    return [turn if type(turn) is str else as_turn(turn, fields) for turn in as_list(given)]


def as_now(now: date | str | None) -> datetime | None:
    try:
        return None if now is None else parse_now(str(now))
    except ValueError as error:
        raise fault("bad-now", str(error)) from None


def as_list(given: Iterable[TurnLike]) -> list[TurnLike]:
    if isinstance(given, str | Mapping) or hasattr(given, "columns"):
        hint = "for a data frame, pass a column or frame.to_dict('records')"
        raise TypeError(f"expected a list of utterances, not one {type(given).__name__}; {hint}")
    return list(given)


def dialogue_rows(given: Iterable[TurnLike]) -> dict[str, list[int]]:
    """The rows of each dialogue that mappings name. Turns that name none form one more."""
    dialogues: dict[str, list[int]] = {}
    for row, turn in enumerate(given):
        name = field_text(turn.get("dialogue")) if isinstance(turn, Mapping) else ""
        dialogues.setdefault(name, []).append(row)
    return dialogues
