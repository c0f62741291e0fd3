"""Running the command in this process, as a child on pipes, and as a child on a terminal."""

import json
import os
import pty
import re
import select
import subprocess
import sys
import termios
from contextlib import contextmanager

from click.testing import CliRunner

from ruledsl.cli.main import cli

COMMAND = [sys.executable, "-m", "ruledsl"]
PATIENCE = 120  # seconds before a test calls it a hang

SHOP = """\
(use words)
(class 支払手段 "現金" "カード")
payment: (((支払手段)) 支払)
((("予約")) 予約)
"""
LOOKS_BACK = """\
(use words)
agreed: ((("はい")) 同意 (prev ("か" 文末)) (speaker "user"))
again: ((("予約")) 境界 (earlier ("現金")))
"""
LOOKS_AHEAD = """\
(use words)
accepted: ((("予約")) 境界 (next ("はい")))
"""
WEIGHTED = """\
(use words)
opener: ((("では")) (weights 境界 2.5))
bias: (((文末)) (weights 継続 1))
"""


def ruledsl(*arguments, input=None):
    return CliRunner().invoke(cli, arguments, input=input, catch_exceptions=False)


def rows_of(output):
    return [json.loads(line) for line in output.splitlines()]


def jsonl(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


@contextmanager
def child(*arguments, **settings):
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(
        [*COMMAND, *arguments], bufsize=0, start_new_session=True, **streams | settings
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def read_until(stream, *wanted):
    """Reads until these have come, in order."""
    seen = b""
    while not re.search(".*".join(map(re.escape, wanted)).encode(), seen, re.DOTALL):
        assert select.select([stream], [], [], PATIENCE)[0], f"no {wanted} in {seen.decode()}"
        more = os.read(stream.fileno(), 4096)
        assert more, f"no {wanted} in {seen.decode()}"
        seen += more
    return seen.decode(errors="replace")


@contextmanager
def on_terminal(*arguments, streams=("stdin", "stdout", "stderr"), columns=80, **settings):
    """The child, and the user's side of its terminal."""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, columns))
    environment = os.environ | {"TERM": "xterm", "COLUMNS": str(columns), "NO_COLOR": ""}
    settings = dict.fromkeys(streams, theirs) | {"env": environment} | settings
    with (
        os.fdopen(ours, "r+b", 0) as terminal,
        os.fdopen(theirs, "wb", 0),
        child(*arguments, **settings) as process,
    ):
        yield process, terminal
