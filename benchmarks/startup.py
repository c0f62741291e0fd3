"""The first calls of a fresh process, with an empty kernel cache and with a full one.

python -m benchmarks.startup DATA

A stall is time spent waiting, so these are wall times: run it on an idle machine. The peer is the
same calls in plain Python, in a process that never fetches machine code.
"""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import ruledsl
from benchmarks.common import chat_lines
from ruledsl import jit

CALLS = 10_000


def time_each(work, texts):
    times = []
    for text in texts:
        start = time.perf_counter()
        work(text)
        times.append(time.perf_counter() - start)
    return times


def calls(texts):
    return time_each(ruledsl.load("fig2").classify, texts)


def plain(texts):
    jit.plain_budget = math.inf
    return calls(texts)


def batch(texts):
    return time_each(ruledsl.load("fig2").classify_many, [texts])


def pipe(texts):
    command = [sys.executable, "-m", "ruledsl", "run", "--format", "jsonl"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:

        def ask(text):
            process.stdin.write(f"{text}\n".encode())
            process.stdin.flush()
            if not process.stdout.readline():
                raise EOFError("the command ended early")

        ask("はい")  # its answer waits for the interpreter to start
        return time_each(ask, texts)


PARTS = {part.__name__: part for part in (plain, calls, pipe, batch)}


def in_fresh_process(data, part, cache):
    command = [sys.executable, "-m", "benchmarks.startup", data, "--part", part]
    environment = os.environ | {"RULEDSL_CACHE": cache}
    return json.loads(subprocess.check_output(command, env=environment))


def show(name, times, peer):
    print(
        f"{name:<20}slowest {max(times) * 1e3:8.1f} ms {max(times) / max(peer):7.1f}×"
        f"   median {median(times) * 1e3:8.3f} ms   all {sum(times):6.2f} s",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--part", choices=PARTS, help="only this, here, as JSON")
    arguments = parser.parse_args()
    if arguments.part:
        texts = [*islice(cycle(filter(str.strip, chat_lines(arguments.data))), CALLS)]
        print(json.dumps(PARTS[arguments.part](texts)))
        return
    with tempfile.TemporaryDirectory() as full:
        peer = in_fresh_process(arguments.data, "plain", full)
        show("plain Python", peer, peer)
        for part in ("calls", "pipe"):
            with tempfile.TemporaryDirectory() as empty:
                show(f"{part}, empty cache", in_fresh_process(arguments.data, part, empty), peer)
        show("batch, empty cache", in_fresh_process(arguments.data, "batch", full), [sum(peer)])
        for part in ("calls", "pipe"):
            show(f"{part}, full cache", in_fresh_process(arguments.data, part, full), peer)
        show("batch, full cache", in_fresh_process(arguments.data, "batch", full), [sum(peer)])


if __name__ == "__main__":
    main()
