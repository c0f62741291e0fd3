"""No traceback, hang or half file, whatever happens around the command."""

import os
import resource
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from importlib.resources import files
from pathlib import Path

import pytest

from tests.cli.support import PATIENCE, child, read_until, ruledsl

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and /dev/full")

RUN = ("run", "-r", "shop.rules", "--format", "jsonl")
LINE = "現金で\n".encode()
with_and_without_workers = pytest.mark.parametrize("jobs", ["1", "2"])


def answer_one_line(process):
    process.stdin.write(LINE)
    read_until(process.stdout, "payment")


def ending(process):
    """Standard error closes only when every worker has gone too. Standard input stays open."""
    status = process.wait(PATIENCE)
    return status, process.stderr.read().decode()


def workers_of(process):
    threads = Path(f"/proc/{process.pid}/task").iterdir()
    children = [pid for thread in threads for pid in (thread / "children").read_text().split()]
    return [
        int(pid) for pid in children if "spawn_main" in Path(f"/proc/{pid}/cmdline").read_text()
    ]


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


@with_and_without_workers
def test_ctrl_c(jobs):
    with child(*RUN, "--jobs", jobs) as process:
        answer_one_line(process)
        os.killpg(process.pid, signal.SIGINT)
        assert ending(process) == (130, "")


def test_ctrl_c_while_a_worker_starts():
    with child(*RUN, "--jobs", "2") as process:
        process.stdin.write(LINE)
        wait_until(lambda: workers_of(process))
        os.killpg(process.pid, signal.SIGINT)
        assert ending(process) == (130, "")


def test_ctrl_c_while_the_reader_has_paused():
    with child(*RUN, "--trace") as process:
        process.stdin.write(LINE * 300)
        read_until(process.stdout, "payment")
        os.killpg(process.pid, signal.SIGINT)
        assert ending(process) == (130, "")


@with_and_without_workers
def test_closed_pipe(jobs):
    with child(*RUN, "--jobs", jobs) as process:
        answer_one_line(process)
        process.stdout.close()
        process.stdin.write(LINE)
        assert ending(process) == (141, "")


@with_and_without_workers
def test_full_disk(jobs):
    with Path("/dev/full").open("wb") as full, child(*RUN, "-j", jobs, stdout=full) as process:
        process.stdin.write(LINE)
        status, said = ending(process)
    assert (status, said.strip()) == (1, "error[io]: No space left on device")


def test_too_little_memory(monkeypatch):
    monkeypatch.setattr("ruledsl.load", lambda _: bytes(sys.maxsize // 2))
    result = ruledsl(*RUN, "--text", "現金")
    assert (result.exit_code, result.stdout) == (1, "") and "out-of-memory" in result.stderr


def test_help_on_a_full_disk():
    with Path("/dev/full").open("wb") as full, child("--help", stdout=full) as process:
        assert ending(process) == (1, "error[io]: No space left on device\n")


def test_closed_standard_streams():
    with child(*RUN, preexec_fn=lambda: os.closerange(0, 2)) as process:
        assert ending(process) == (0, "")


def test_dead_worker():
    with child(*RUN, "--jobs", "2") as process:
        answer_one_line(process)
        os.kill(workers_of(process)[0], signal.SIGKILL)
        process.stdin.write(LINE)
        status, said = ending(process)
    assert status == 1 and "worker-died" in said and "Traceback" not in said


HALF_AN_OUTCOME = """
import os
from contextlib import closing
from multiprocessing.connection import Connection
from ruledsl.batch.pool import Pool

def die_while_sending(item):
    def send(connection, data, *_):
        os.write(connection.fileno(), data[:512])  # POSIX never cuts a shorter write
        os._exit(1)
    Connection._send = send
    return bytes(1_000_000)

if __name__ == "__main__":
    with closing(Pool(2)) as pool:
        list(pool.map(die_while_sending, [1, 2, 3]))
"""


def test_worker_that_dies_halfway_through_an_outcome(folder):
    (folder / "half.py").write_text(HALF_AN_OUTCOME, encoding="utf_8")
    done = subprocess.run([sys.executable, "half.py"], capture_output=True, timeout=PATIENCE)
    assert b"error[worker-died]" in done.stderr.splitlines()[-1]


@pytest.mark.parametrize("ender", [signal.SIGTERM, signal.SIGKILL])
def test_workers_and_their_files_do_not_outlive_the_command(folder, ender):
    with child(*RUN, "--jobs", "2", env=os.environ | {"TMPDIR": str(folder)}) as process:
        answer_one_line(process)
        assert list(folder.glob("ruledsl-*"))
        process.send_signal(ender)
        assert b"Traceback" not in process.communicate(timeout=PATIENCE)[1]
    assert not list(folder.glob("ruledsl-*"))


def test_nothing_is_writable(folder):
    """A file stands where each folder would be made, which stops root as well."""
    package = folder / "ruledsl"
    without_caches = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(sys.modules["ruledsl"].__file__).parent, package, ignore=without_caches)
    for data in ("grammar", "rules"):
        source = files(f"ruledsl.{data}")
        shutil.copytree(source, package / data, ignore=without_caches, dirs_exist_ok=True)
    for marker in list(package.rglob("__init__.py")):
        marker.with_name("__pycache__").touch()
    blocked = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "RULEDSL_CACHE"), str(folder / "shop.rules"))
    with child("compile", "shop.rules", env=os.environ | blocked) as process:
        status, said = ending(process)
        assert status == 0 and "cache-unwritable" in said
    with child(*RUN, env=os.environ | blocked) as process:
        answer_one_line(process)


def test_a_disk_that_fills_while_compiling_keeps_no_half_file(folder):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200))

    cache = {"RULEDSL_CACHE": str(folder / "cache"), "PYTHONDONTWRITEBYTECODE": "1"}
    with child("compile", "shop.rules", env=os.environ | cache, preexec_fn=limit_file_size) as run:
        status, said = ending(run)
    assert status == 0 and "cache-unwritable" in said
    assert not [path for path in (folder / "cache").rglob("*") if path.is_file()]


def test_two_compiles_at_once(folder):
    environment = os.environ | {"RULEDSL_CACHE": str(folder / "cache")}
    with ExitStack() as stack:
        both = [stack.enter_context(child("compile", "shop.rules", env=environment)) for _ in "12"]
        assert [ending(process)[0] for process in both] == [0, 0]
    assert len([path for path in (folder / "cache").rglob("*") if path.is_file()]) == 1
    with child(*RUN, env=environment, stderr=subprocess.STDOUT) as process:
        answer_one_line(process)


def test_serving_on_a_port_in_use_is_a_fault():
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        child("serve", "-r", "fig2", "--port", str(taken.getsockname()[1])) as process,
    ):
        _, errors = process.communicate(timeout=PATIENCE)
    assert process.returncode == 1 and b"choose another with --port" in errors
