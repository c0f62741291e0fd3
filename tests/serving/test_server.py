"""A real server on loopback. Every answer is checked against its own OpenAPI description."""

import asyncio
import http.client
import json
import re
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import date, timedelta

import jsonschema
import pytest
from openapi_spec_validator import validate

from ruledsl import Rules
from ruledsl.servers.http.batching import FEW_TURNS, Batcher
from tests.cli.support import PATIENCE, child, read_until, rows_of, ruledsl

RULES = """\
(use values)
(include manners)
(slot 日付 日付)
(slot 人数 人数)
(topic 予約 "予約")
(topic 料金 "料金")
yes: ((("はい")) 同意 (prev-turn ("か" 文末)) (field "state" "ask"))
book: ((("予約")) 予約 (test "予約したい"))
"""
MANNERS = '(tag 挨拶 "こんにちは")'


class Server:
    def __init__(self, process, port):
        self.process, self.port = process, port
        self.description = self.send("GET", "/openapi.json", None)[1]

    def send(self, method, path, body):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        connection.request(method, path, body)
        response = connection.getresponse()
        content = json.loads(response.read())
        connection.close()
        return response.status, content

    def call(self, path, body=None):
        method, route = "get" if body is None else "post", path.partition("?")[0]
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        status, content = self.send(method.upper(), path, data)
        responses = self.description["paths"][route][method]["responses"]
        described = (
            responses["200"]
            if status == 200
            else self.description["components"]["responses"]["refused"]
        )
        schema = described["content"]["application/json"]["schema"]
        jsonschema.validate(content, schema | {"components": self.description["components"]})
        return status, content

    def health_once(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition(health := self.call("/health")[1]):
            assert time.monotonic() < deadline, health
            time.sleep(0.05)
        return health


@contextmanager
def serving(folder, *arguments):
    (folder / "main.rules").write_text(RULES, "utf-8")
    (folder / "manners.rules").write_text(MANNERS, "utf-8")
    with child("serve", "--port", "0", *arguments, cwd=folder) as process:
        log = read_until(process.stderr, "http://127.0.0.1:", "quit")
        if "--workers" in arguments:
            read_until(process.stderr, "startup complete", "startup complete")
        try:
            yield Server(process, int(re.search(r"127\.0\.0\.1:(\d+)", log)[1]))
        finally:
            process.terminate()
            process.wait(PATIENCE)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("served")


@pytest.fixture(scope="module")
def server(folder):
    with serving(folder) as running:
        yield running


def test_the_description_is_valid_openapi(server):
    validate(server.description)


@pytest.mark.parametrize("trace", [False, True])
def test_the_records_are_those_of_the_commands(server, folder, monkeypatch, trace):
    monkeypatch.chdir(folder)
    turns = [
        {
            "speaker": "店",
            "text": "こんにちは。予約は明日2名ですか",
            "state": "",
            "now": "2024-04-01",
        },
        {"speaker": "客", "text": "はい。料金は", "state": "ask", "now": "2024-04-01", "tags": 1},
    ]
    lines, query = "\n".join(map(json.dumps, turns)), f"?trace={str(trace).lower()}"
    run, segment = (
        rows_of(ruledsl(name, "--format", "jsonl", *["--trace"] * trace, input=lines).stdout)
        for name in ("run", "segment")
    )
    assert (run[0]["slots"][0]["value"], run[1]["predicted"]) == ("2024-04-02", "同意")
    assert server.call(f"/classify{query}", turns[0]) == (200, run[0])
    assert server.call(f"/classify{query}", {"turns": turns}) == (200, run[1])
    assert server.call(f"/segment{query}", {"turns": turns}) == (200, segment)


def test_a_turn_may_be_a_pair(server):
    _, record = server.call(
        "/classify", {"turns": [["店", "予約ですか"], ["客", "はい"]], "state": "ask"}
    )
    assert (record["speaker"], record["predicted"]) == ("客", "同意")


def test_requests_that_arrive_together_keep_their_own_answers_and_faults():
    rules, batcher = Rules.from_text(RULES.replace("(include manners)", "")), Batcher()
    good = [{"text": "予約ですか"}, {"text": "はい", "state": "ask"}, {"text": "2名"}] * FEW_TURNS

    async def answers(records):
        calls = (batcher.classify(rules, record) for record in records)
        return await asyncio.gather(*calls, return_exceptions=True)

    alone = [repr(rules.classify(record)) for record in good]
    assert [*map(repr, asyncio.run(answers(good)))] == alone
    bad = {"text": "明日", "now": "soon"}
    first, *rest, last = asyncio.run(answers([bad, *good, bad]))
    assert "bad-now" in str(first) and "bad-now" in str(last) and [*map(repr, rest)] == alone


def test_a_head_with_no_body_is_sent_and_nothing_is_lost_on_closing(server):
    with socket.create_connection(("127.0.0.1", server.port), PATIENCE) as connection:
        connection.sendall(b"HEAD /health HTTP/1.1\r\nHost: a\r\n\r\n")
        read_until(connection, "200 OK", "\r\n\r\n")
        body = '{"text": "予約"}'.encode()
        head = b"POST /classify HTTP/1.1\r\nHost: a\r\nContent-Length: %d\r\n" % len(body)
        connection.sendall(head + b"Expect: 100-continue\r\n\r\n")
        read_until(connection, "100 Continue")
        connection.sendall(body + head + b"Connection: close\r\n\r\n" + body)
        read_until(connection, '"book"', '"book"')


def test_keys_beside_turns_hold_for_each_and_the_clock_is_the_last_resort(server):
    def tomorrow(**keys):
        return server.call("/classify", {"turns": ["はい", "明日"], **keys})[1]["slots"][0]["value"]

    assert tomorrow(now="2024-02-28") == "2024-02-29"
    before, value, after = date.today(), tomorrow(), date.today()
    assert date.fromisoformat(value) - timedelta(1) in (before, after)


def test_rasa_s_protocol(server):
    _, parsed = server.call("/model/parse", {"text": "２名で予約", "message_id": "a1"})
    assert parsed["intent"] == parsed["intent_ranking"][0] == {"name": "予約", "confidence": 1.0}
    (entity,) = parsed["entities"]
    assert [entity[key] for key in ("entity", "start", "end", "value")] == ["人数", 0, 2, "2"]
    assert server.call("/model/parse", {"text": ""})[1]["intent"]["name"] == "nlu_fallback"


@pytest.mark.parametrize(
    ("path", "body", "status", "said"),
    [
        ("/classify", b"{", 400, "JSON"),
        ("/classify", b"[]", 400, "object"),
        ("/classify", '{"text": "あ"}'.encode("cp932"), 400, "UTF-8"),
        ("/classify", b'{"text": "\\ud800"}', 400, "JSON"),
        ("/classify", b'{"a":' * 100_000, 400, "JSON"),
        ("/classify", {}, 422, "text"),
        ("/classify", {"text": "", "turns": ["a"]}, 422, "not both"),
        ("/classify", {"turns": ["a", 1]}, 422, "turns[1].text"),
        ("/classify", {"turns": []}, 422, "at least one"),
        ("/classify", {"text": "あ" * 16_001}, 422, "16,000"),
        ("/classify", {"text": "明日", "now": "soon"}, 422, "now"),
        ("/classify?trace=1", {"text": ""}, 422, "trace"),
        ("/segment", {"turns": [""] * 2001}, 413, "2,000"),
        ("/segment", {"turns": [""] * 2000, "note": "a" * 100_000}, 413, "beside turns"),
        ("/segment", b" " * (1 << 20) + b" ", 413, "bytes"),
        ("/model/parse", {"q": "a"}, 400, "text"),
        ("/model/parse?emulation_mode=WIT", {"text": "a"}, 400, "emulation_mode"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_request_is_refused_with_its_cause(server, path, body, status, said):
    found, error = server.call(path, body)
    assert found == error["code"] == status
    assert said in error["message"]


@pytest.mark.parametrize(
    ("method", "path", "status", "said"),
    [
        ("GET", "/classify", 405, "POST"),
        ("PUT", "/health", 405, "GET"),
        ("GET", "/", 404, "/health"),
    ],
)
def test_a_wrong_path_or_method_is_refused(server, method, path, status, said):
    found, error = server.send(method, path, None)
    assert found == error["code"] == status
    assert said in error["message"]


def test_edits_are_taken_up_only_if_sound_and_no_request_fails(tmp_path):
    with serving(tmp_path) as server, ThreadPoolExecutor(1) as pool:
        seen, editing = set(), True

        def ask():
            while editing:
                status, record = server.call("/classify", {"text": "こんにちは、予約です"})
                seen.add((status, record["predicted"], *record["tags"]))

        asking, first = pool.submit(ask), server.call("/health")[1]["version"]
        try:
            for text, said in [
                (RULES + "(((", "main.rules:9"),
                (RULES.replace('"予約したい"', '"はい"'), "test-failed"),
                ("", "no-rules"),
                (RULES + "(use missing)", "missing.rules"),
            ]:
                (tmp_path / "main.rules").write_text(text, "utf-8")
                assert (
                    server.health_once(lambda h, said=said: said in str(h["refused"]))["version"]
                    == first
                )
            (tmp_path / "missing.rules").write_text('(class 札 "現金")', "utf-8")
            second = server.health_once(lambda health: not health["refused"])["version"]
            (tmp_path / "manners.rules").write_text(MANNERS.replace("挨拶", "礼儀"), "utf-8")
            server.health_once(lambda health: health["version"] not in (first, second))
        finally:
            editing = False
        asking.result()
        assert server.call("/classify", {"text": "こんにちは"})[1]["tags"] == ["礼儀"]
        assert seen - {(200, "予約", "礼儀")} == {(200, "予約", "挨拶")}


@pytest.mark.parametrize("arguments", [[], ["--workers", "2"]])
def test_sigterm_lets_a_request_finish_and_the_log_has_no_utterance(tmp_path, arguments):
    body = json.dumps({"text": "secret 予約"}).encode()
    head = "POST /classify?secret HTTP/1.1\r\nHost: a\r\nExpect: 100-continue\r\n"
    head += f"Content-Length: {len(body)}\r\n\r\n"
    with (
        serving(tmp_path, *arguments) as server,
        socket.create_connection(("127.0.0.1", server.port)) as client,
    ):
        server.call("/classify", {"text": "secret" * 3000})
        client.sendall(head.encode())
        read_until(client, "100 Continue")
        server.process.send_signal(signal.SIGTERM)
        log = read_until(server.process.stderr, "Waiting for connections")
        client.sendall(body)
        read_until(client, "200 OK", '"predicted":"予約"')
        assert "secret" not in log + b"".join(server.process.communicate(timeout=PATIENCE)).decode()


def test_a_file_whose_tests_fail_is_not_served(tmp_path):
    (tmp_path / "bad.rules").write_text('(use words)((("猫")) cat (test "犬"))', "utf-8")
    result = ruledsl("serve", "-r", str(tmp_path / "bad.rules"), "--port", "0")
    assert (result.exit_code, "test-failed" in result.stderr) == (1, True)
