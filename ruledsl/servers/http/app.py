"""The endpoints, as an ASGI application. It keeps nothing between requests but the rules."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files

import msgspec

from ruledsl.batch.records import Field
from ruledsl.core.version import __version__
from ruledsl.corpus.batch import Record
from ruledsl.corpus.writers import kept_names
from ruledsl.runtime.result import Result
from ruledsl.runtime.warmup import warm_up
from ruledsl.servers.http.asgi import Application, HttpError, Query, json_service
from ruledsl.servers.http.batching import Batcher, now_for
from ruledsl.servers.http.live_rules import LiveRules
from ruledsl.servers.http.rasa import parse_result
from ruledsl.servers.http.requests import read_object, turns_of, wants_trace

RULES_VARIABLE = "RULEDSL_RULES"


def from_environment() -> Application:
    """For worker processes, which uvicorn starts by name."""
    return create_app(os.environ[RULES_VARIABLE])


def create_app(rules: str) -> Application:
    """Raises `RuledslError` unless the file compiles and passes its tests."""
    live, batcher = LiveRules(rules), Batcher()

    @contextmanager
    def lifespan() -> Iterator[None]:
        warm_up()
        gc.freeze()  # or a full collection of all that was imported would stall some request
        with live.watching():
            yield

    async def classify(body: bytes, query: Query) -> Record:
        turns, (rules, _, _, fields) = turns_of(read_object(body)), live.current
        if len(turns) > 1:
            last = rules.classify_dialogue(turns, now=now_for(rules))[-1]
        else:
            last = await batcher.classify(rules, turns[0])
        return _record(turns[-1], last, fields[False, wants_trace(query)])

    async def segment(body: bytes, query: Query) -> list[Record]:
        turns, (rules, _, _, fields) = turns_of(read_object(body)), live.current
        results, added = rules.segment(turns, now=now_for(rules)), fields[True, wants_trace(query)]
        return [_record(*each, added) for each in zip(turns, results, strict=True)]

    async def parse(body: bytes, query: Query) -> Record:
        given, rules = read_object(body), live.current.rules
        if "emulation_mode" in query:
            raise HttpError(400, "emulation_mode is not supported")
        if not isinstance(text := given.get("text"), str):
            raise HttpError(400, "text must be given, as a string")
        given.pop("turns", None)
        return parse_result(text, await batcher.classify(rules, *turns_of(given)))

    async def health(body: bytes, query: Query) -> Record:
        current, refusal = live.current, live.refusal
        return {
            "status": "ok",
            "ruledsl": __version__,
            "rules": live.name,
            "version": current.version,
            "loaded_at": current.loaded_at,
            "refused": refusal and refusal._asdict(),
        }

    async def openapi(body: bytes, query: Query) -> object:
        description = msgspec.yaml.decode((files(__package__) / "openapi.yaml").read_bytes())
        description["info"]["version"] = __version__
        return description

    posts = {"/classify": classify, "/model/parse": parse, "/segment": segment}
    return json_service(posts, {"/health": health, "/openapi.json": openapi}, lifespan)


def _record(turn: Record, result: Result, fields: dict[str, Field]) -> Record:
    if not fields.keys().isdisjoint(turn):
        turn = dict(zip(kept_names(turn, fields), turn.values(), strict=True))
    for name, field in fields.items():
        turn[name] = field(result)
    return turn
