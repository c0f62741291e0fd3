"""The endpoints, as an ASGI application. It keeps nothing between requests but the rules."""

import gc
import os
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from http import HTTPStatus
from importlib.resources import files

import msgspec
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from ruledsl.batch.records import Field
from ruledsl.core.diagnostics import RuledslError
from ruledsl.core.version import __version__
from ruledsl.corpus.batch import Record
from ruledsl.corpus.writers import kept_names
from ruledsl.runtime.result import Result
from ruledsl.runtime.warmup import warm_up
from ruledsl.servers.http.batching import Batcher, now_for
from ruledsl.servers.http.live_rules import LiveRules
from ruledsl.servers.http.rasa import parse_result
from ruledsl.servers.http.requests import invalid, read_body, turns_of

RULES_VARIABLE = "RULEDSL_RULES"


def from_environment() -> Starlette:
    """For worker processes, which uvicorn starts by name."""
    return create_app(os.environ[RULES_VARIABLE])


def create_app(rules: str) -> Starlette:
    """Raises `RuledslError` unless the file compiles and passes its tests."""
    live, batcher = LiveRules(rules), Batcher()

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        warm_up()
        gc.freeze()  # or a full collection of all that was imported would stall some request
        with live.watching():
            yield

    # The handlers are `async` so that they run on the event loop: a thread would cost more.
    async def classify(request: Request) -> Response:
        turns, (rules, _, _, fields) = turns_of(await read_body(request)), live.current
        if turns[1:]:
            last = rules.classify_dialogue(turns, now=now_for(rules))[-1]
        else:
            last = await batcher.classify(rules, turns[0])
        return _json(_record(turns[-1], last, fields[False, _wants_trace(request)]))

    async def segment(request: Request) -> Response:
        turns, (rules, _, _, fields) = turns_of(await read_body(request)), live.current
        results, added = (
            rules.segment(turns, now=now_for(rules)),
            fields[True, _wants_trace(request)],
        )
        return _json([_record(*each, added) for each in zip(turns, results, strict=True)])

    async def parse(request: Request) -> Response:
        body, rules = await read_body(request), live.current.rules
        if request.scope["query_string"] and "emulation_mode" in request.query_params:
            raise HTTPException(400, "emulation_mode is not supported")
        if not isinstance(text := body.get("text"), str):
            raise HTTPException(400, "text must be given, as a string")
        (turn,) = turns_of({key: value for key, value in body.items() if key != "turns"})
        return _json(parse_result(text, await batcher.classify(rules, turn)))

    async def health(_: Request) -> Response:
        current, refusal = live.current, live.refusal
        return _json(
            {
                "status": "ok",
                "ruledsl": __version__,
                "rules": live.name,
                "version": current.version,
                "loaded_at": current.loaded_at,
                "refused": refusal and refusal._asdict(),
            }
        )

    async def openapi(_: Request) -> Response:
        description = msgspec.yaml.decode((files(__package__) / "openapi.yaml").read_bytes())
        description["info"]["version"] = __version__
        return _json(description)

    return Starlette(
        routes=[
            Route("/classify", classify, methods=["POST"]),
            Route("/model/parse", parse, methods=["POST"]),
            Route("/segment", segment, methods=["POST"]),
            Route("/health", health),
            Route("/openapi.json", openapi),
        ],
        exception_handlers=dict.fromkeys((HTTPException, RuledslError, ClientDisconnect), _refuse),
        lifespan=lifespan,
    )


def _wants_trace(request: Request) -> bool:
    trace = request.query_params.get("trace", "false") if request.scope["query_string"] else "false"
    if trace not in ("true", "false"):
        raise invalid("trace must be true or false")
    return trace == "true"


def _record(turn: Record, result: Result, fields: dict[str, Field]) -> Record:
    if not fields.keys().isdisjoint(turn):
        turn = dict(zip(kept_names(turn, fields), turn.values(), strict=True))
    return turn | {name: field(result) for name, field in fields.items()}


def _json(content: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(msgspec.json.encode(content), status, headers, "application/json")


async def _refuse(_: Request, error: Exception) -> Response:
    """Every error has the shape that Rasa's have."""
    if isinstance(error, RuledslError):
        error = invalid(str(error))
    if not isinstance(error, HTTPException):
        error = HTTPException(400, "the client hung up")
    content = {
        "version": __version__,
        "status": "failure",
        "reason": HTTPStatus(error.status_code).phrase,
        "message": error.detail,
        "code": error.status_code,
    }
    return _json(content, error.status_code, error.headers)
