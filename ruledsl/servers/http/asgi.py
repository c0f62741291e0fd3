"""The little of ASGI that a JSON service needs. A framework's layers cost as much as the rules."""

from collections.abc import Awaitable, Callable, Mapping
from contextlib import AbstractContextManager
from http import HTTPStatus
from typing import Any
from urllib.parse import parse_qsl

import msgspec

from ruledsl.core.diagnostics import RuledslError
from ruledsl.core.version import __version__

# A request holds its worker until it is answered. At this limit that is about 0.2 s.
MAX_BODY_BYTES = 1 << 20

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
Application = Callable[[Message, Receive, Send], Awaitable[None]]
Header = tuple[bytes, bytes]
Query = Mapping[str, str]
Handler = Callable[[bytes, Query], Awaitable[object]]  # from a body, to what is sent as JSON

_JSON = b"content-type", b"application/json"
_encode = msgspec.json.Encoder().encode


class HttpError(Exception):
    def __init__(self, status: int, message: str, *headers: Header) -> None:
        self.status, self.message, self.headers = status, message, headers


def json_service(
    posts: Mapping[str, Handler],
    gets: Mapping[str, Handler],
    lifespan: Callable[[], AbstractContextManager[None]],
) -> Application:
    """Handlers are given by their paths. They run on the event loop: a thread would cost more."""
    methods = {"POST": posts, "GET": gets, "HEAD": gets}

    def find_handler(method: str, path: str) -> Handler:
        path = path.rstrip("/")
        if handler := methods.get(method, {}).get(path):
            return handler
        if allowed := ", ".join(name for name, paths in methods.items() if path in paths):
            raise HttpError(405, f"{path} takes {allowed}", (b"allow", allowed.encode()))
        raise HttpError(404, f"the endpoints are {', '.join([*posts, *gets])}")

    async def application(scope: Message, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await _live(lifespan(), receive, send)
        status, headers = 200, [_JSON]
        try:
            handler, body = find_handler(scope["method"], scope["path"]), b""
            while True:
                message = await receive()
                if message["type"] == "http.disconnect":
                    return None
                body += message.get("body", b"")
                if len(body) > MAX_BODY_BYTES:
                    cause = f"a request may have at most {MAX_BODY_BYTES:,} bytes"
                    raise HttpError(413, cause, (b"connection", b"close"))
                if not message.get("more_body"):
                    break
            query = scope["query_string"].decode("latin-1")
            content = await handler(body, dict(parse_qsl(query, True)) if query else {})
        except RuledslError as error:
            status, content = 422, _failure(422, str(error))
        except HttpError as error:
            status, content = error.status, _failure(error.status, error.message)
            headers += error.headers
        body = _encode(content)
        headers.append((b"content-length", b"%d" % len(body)))
        await send({"type": "http.response.start", "status": status, "headers": headers})
        return await send({"type": "http.response.body", "body": body})

    return application


async def _live(lifespan: AbstractContextManager[None], receive: Receive, send: Send) -> None:
    await receive()
    with lifespan:
        await send({"type": "lifespan.startup.complete"})
        await receive()
    await send({"type": "lifespan.shutdown.complete"})


def _failure(status: int, message: str) -> dict[str, object]:
    """Every error has the shape that Rasa's have."""
    return {
        "version": __version__,
        "status": "failure",
        "reason": HTTPStatus(status).phrase,
        "message": message,
        "code": status,
    }
