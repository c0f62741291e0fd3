"""Reads a request's body, or refuses it with the cause."""

from http import HTTPStatus
from typing import Any

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request

from ruledsl.corpus.batch import Record

# A request holds its worker until it is answered. At these limits that is about 0.2 s.
MAX_BODY_BYTES = 1 << 20
MAX_TURNS = 2000

_decode = msgspec.json.Decoder(dict[str, Any]).decode


async def read_body(request: Request) -> Record:
    body, has_more = b"", True
    while has_more:  # `request.stream` would cost as much as a short utterance's rules
        message = await request.receive()
        if message["type"] == "http.disconnect":
            raise ClientDisconnect
        body, has_more = body + message.get("body", b""), message.get("more_body", False)
        if len(body) > MAX_BODY_BYTES:
            cause = f"a request may have at most {MAX_BODY_BYTES:,} bytes"
            raise HTTPException(413, cause, {"Connection": "close"})
    try:
        return _decode(body)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        cause = f"the body must be a JSON object in UTF-8: {error}"
        raise HTTPException(HTTPStatus.BAD_REQUEST, cause) from None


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
        raise HTTPException(413, f"a request may have at most {MAX_TURNS:,} turns")
    if len(body) * len(turns) + len(msgspec.json.encode(body)) * len(turns) > 4 * MAX_BODY_BYTES:
        raise HTTPException(413, "the keys beside turns are too large to repeat for each turn")
    return [_checked(body | _as_record(turn), f"turns[{n}].") for n, turn in enumerate(turns)]


def _as_record(turn: object) -> Record:
    if isinstance(turn, list) and len(turn) == 2:
        return {"speaker": turn[0], "text": turn[1]}
    return turn if isinstance(turn, dict) else {"text": turn}


def _checked(turn: Record, place: str) -> Record:
    if not isinstance(turn.get("text"), str):
        raise invalid(f"{place}text must be given, as a string")
    if isinstance(turn.get("speaker"), dict | list):
        raise invalid(f"{place}speaker must be a string")
    if "features" in turn and not turn["text"]:
        raise invalid(f"{place}features cannot stand in for text here")
    return turn


def invalid(message: str) -> HTTPException:
    return HTTPException(422, message)
