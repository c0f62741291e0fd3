"""`ruledsl serve` against an echo handler on the same stack, and a soak with reloads, on loopback.

python -m benchmarks.serving DATA [--requests N] [--connections N] [--soak SECONDS]
"""

import argparse
import json
import re
import select
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from itertools import cycle, islice
from pathlib import Path

import msgspec
import psutil
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route

import ruledsl
from benchmarks.common import chat_lines
from benchmarks.engine import show
from ruledsl.core.collector import collector_paused

REQUESTS = 10_000
CONNECTIONS = 8
HEAD = b"POST /%s HTTP/1.1\r\nHost: a\r\nContent-Length: %d\r\n\r\n"
LENGTH = re.compile(rb"content-length: (\d+)").search
BOOKING = Path(__file__).parents[1] / "examples" / "booking.rules"
SOAKED = '(use words)((("です")) {0}:です)(((文末)) {0}:他)(slot 名詞 (many 名詞))'


async def _echo(request):
    body = msgspec.json.decode(await request.body())
    return Response(msgspec.json.encode(body), media_type="application/json")


echo = Starlette(
    routes=[Route(path, _echo, methods=["POST"]) for path in ("/classify", "/segment")]
)
ECHO = ["uvicorn", "benchmarks.serving:echo", "--no-access-log", "--no-proxy-headers"]
ECHO += ["--no-server-header"]


@contextmanager
def server(*command):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    arguments = [sys.executable, "-m", *map(str, command), "--port", str(port)]
    with subprocess.Popen(arguments, stderr=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.1)
            yield psutil.Process(process.pid), port
        finally:
            process.terminate()


def _request(text):
    """A list of texts is a dialogue to segment."""
    path, key = (b"classify", "text") if isinstance(text, str) else (b"segment", "turns")
    body = msgspec.json.encode({key: text})
    return HEAD % (path, len(body)) + body


@collector_paused()  # or a collection in this process would look like a stall of the server
def send(port, texts, connections):
    """Each answer, with the seconds that it took. Each connection sends on as soon as it can.

    It uses bare sockets, since a client on asyncio is slower than the servers and leaves them idle.
    """
    requests, answers = iter([*map(_request, texts)]), []
    pending = {}  # by connection: when its request was sent, and what has come back

    def ask(connection):
        if request := next(requests, None):
            pending[connection] = time.perf_counter(), b""
            connection.sendall(request)
        else:
            pending.pop(connection, None)
            connection.close()

    for _ in range(connections):
        ask(socket.create_connection(("127.0.0.1", port)))
    while pending:
        for connection in select.select(pending, (), ())[0]:
            start, received = pending[connection]
            received += (more := connection.recv(1 << 16))
            assert more, "the server hung up"
            head, _, answer = received.partition(b"\r\n\r\n")
            if answer and len(answer) == int(LENGTH(head)[1]):
                assert head.startswith(b"HTTP/1.1 200"), head
                answers.append((answer, time.perf_counter() - start))
                ask(connection)
            else:
                pending[connection] = start, received
    return answers


def processor_time(process, port, texts, connections):
    """Of the server alone. Its inverse is the requests that one core answers in a second."""
    before = sum(process.cpu_times()[:2])
    send(port, texts, connections)
    return sum(process.cpu_times()[:2]) - before


def throughput(texts, requests, connections):
    with server(*ECHO) as peer:
        for rules in ("fig2", BOOKING):
            with server("ruledsl", "serve", "-r", rules) as ours:
                name = Path(rules).stem
                slowest = [
                    max(seconds for _, seconds in send(port, texts[:requests], 1))
                    for _, port in (ours, peer)
                ]
                note = f"{slowest[0] * 1000:.1f} ms"
                show(
                    f"{name}: slowest of the first requests / echo's", slowest[0] / slowest[1], note
                )
                rounds = [texts[n * requests : (n + 1) * requests] for n in (1, 2, 3)]
                pairs = [
                    [processor_time(*one, each, connections) for one in (ours, peer)]
                    for each in rounds
                ]
                mine, theirs = map(min, zip(*pairs, strict=True))
                show(
                    f"{name}: requests a second / echo's",
                    theirs / mine,
                    f"{requests / mine:,.0f} a second, against {requests / theirs:,.0f}",
                )


def soak(texts, seconds):
    """Every answer must be that of one of two versions, which are swapped as fast as they load."""
    texts = texts[:20_000]
    results = ruledsl.Rules.from_text(SOAKED.format("v0")).classify_many(texts)
    expected = {r.turn.text: (r.label[3:], [slot.text for slot in r.slots]) for r in results}
    with tempfile.TemporaryDirectory() as folder:
        path, lines = Path(folder, "soak.rules"), cycle(texts)
        path.write_text(SOAKED.format("v0"), "utf-8")
        with server("ruledsl", "serve", "-r", path) as (process, port):
            version, total, memory, end = 0, 0, [], time.monotonic() + seconds
            while time.monotonic() < end:
                for answer, _ in send(port, islice(lines, 1000), CONNECTIONS):
                    record = json.loads(answer)
                    running, _, label = record["predicted"].partition(":")
                    assert running in (f"v{version}", f"v{version - 1}"), record
                    assert (label, [s["text"] for s in record["slots"]]) == expected[record["text"]]
                total += 1000
                memory.append(process.memory_info().rss)
                if running == f"v{version}":
                    version += 1
                    path.write_text(SOAKED.format(f"v{version}"), "utf-8")
    note = f"{total:,} right answers, {version} reloads, {memory[-1] >> 20} MB"
    show("soak: memory at the end / halfway", memory[-1] / memory[len(memory) // 2], note)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--soak", type=float, metavar="SECONDS")
    parser.add_argument("--requests", type=int, default=REQUESTS, help="in each of four rounds")
    parser.add_argument("--connections", type=int, default=CONNECTIONS)
    arguments = parser.parse_args()
    if arguments.soak:
        soak(chat_lines(arguments.data), arguments.soak)
    else:
        throughput(chat_lines(arguments.data), arguments.requests, arguments.connections)
