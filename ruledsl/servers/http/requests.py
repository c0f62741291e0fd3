"""Reads a request's body, or refuses it with the cause."""

from typing import Any

import msgspec

from ruledsl.corpus.batch import Record
from ruledsl.servers.http.asgi import MAX_BODY_BYTES, HttpError, Query

MAX_TURNS = 2000  # which take about as long as the largest body

_decode = msgspec.json.Decoder(dict[str, Any]).decode


def read_object(body: bytes) -> Record:
    try:
        return _decode(body)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise HttpError(400, f"the body must be a JSON object in UTF-8: {error}") from None


def wants_trace(query: Query) -> bool:
    trace = query.get("trace", "false")
    if trace not in ("true", "false"):
        raise invalid("trace must be true or false")
    return trace == "true"


def turns_of(body: Record) -> list[Record]:
    """The body is one turn, or has `turns`. Its other keys then hold for each of them."""
    if "turns" not in body:
        return [_checked(body, "")]
    turns = body.pop("turns")
    if "text" in body:
        raise invalid("give either text or turns, not both")
    if not isinstance(turns, list) or not turns:
        raise invalid("turns must be a list of at least one turn")
    if len(turns) > MAX_TURNS:
        raise HttpError(413, f"a request may have at most {MAX_TURNS:,} turns")
    if len(body) * len(turns) + len(msgspec.json.encode(body)) * len(turns) > 4 * MAX_BODY_BYTES:
        raise HttpError(413, "the keys beside turns are too large to repeat for each turn")
    return [_checked(body | _as_record(turn), f"turns[{n}].") for n, turn in enumerate(turns)]


def _as_record(turn: object) -> Record:
    if isinstance(turn, list) and len(turn) == 2:
        return {"speaker": turn[0], "text": turn[1]}
    return turn if isinstance(turn, dict) else {"text": turn}


def _checked(turn: Record, place: str) -> Record:
    if not isinstance(turn.get("text"), str):
        raise invalid(f"{place}text must be given, as a string")
    if isinstance(turn.get("speaker"), (dict, list)):
        raise invalid(f"{place}speaker must be a string")
    if "features" in turn and not turn["text"]:
        raise invalid(f"{place}features cannot stand in for text here")
    return turn


def invalid(message: str) -> HttpError:
    return HttpError(422, message)
