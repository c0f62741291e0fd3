"""The process that runs numba, so that the user's own neither imports it nor waits on it.

It is a new interpreter that imports nothing of the user's. It answers requests on a pipe, and ends
when the pipe closes. Each message is a length and then that many bytes.
"""

import os
import pickle
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, Any

from ruledsl.jit import cache, machine
from ruledsl.jit.fingerprints import kernel_fingerprint
from ruledsl.jit.signatures import Signature

_MAIN = "import sys; sys.path[:] = sys.argv[1:]; from ruledsl.jit.process import serve; serve()"
_SETTINGS = {
    "NUMBA_DISABLE_JIT": "0",  # whatever a `.numba_config.yaml` says
    "NUMBA_DISABLE_INTEL_SVML": "1",  # a library that only numba would load
    "OPENBLAS_NUM_THREADS": "1",
}
_LENGTH_BYTES = 4
_LOCK_SECONDS = 30  # to wait for another compiler, which may have been suspended


class CompilerProcess:
    def __init__(self) -> None:
        """Raises OSError if there is no interpreter to start."""
        # In a frozen or embedded program, `sys.executable` would start that program again.
        name = Path(sys.executable or "").name.lower()
        if getattr(sys, "frozen", False) or not name.startswith("python"):
            raise OSError("Python is not running as a program of its own")
        optimise = ["-O"] * sys.flags.optimize  # it changes the code, and so the fingerprints
        # numba's settings are meant for the user's own functions.
        environment = {k: v for k, v in os.environ.items() if not k.startswith("NUMBA_")}
        self._process = subprocess.Popen(
            [sys.executable, *optimise, "-c", _MAIN, *map(str, sys.path)],
            bufsize=0,  # a buffer has a lock, which a fork could leave held
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=environment | _SETTINGS,
            # Ctrl-C is not meant for it, and on Windows it must open no console.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self._requests: Any = self._process.stdin
        self._answers: Any = self._process.stdout

    def compile(self, kernel: Any, signature: Signature, fingerprint: str) -> bytes:
        """Empty if the process has failed, or finds other code on disk than is running here."""
        with suppress(OSError, ValueError, pickle.PicklingError):  # ValueError once it is closed
            if self._process.poll() is None:
                _send(self._requests, pickle.dumps((kernel, signature, fingerprint)))
                return _receive(self._answers)
        return b""

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self.disown()

    def disown(self) -> None:
        """Leaves the process alone, as a forked copy of its parent must."""
        self._process.returncode = 0
        self._requests.close()
        self._answers.close()


def serve() -> None:
    requests, answers = os.fdopen(0, "rb", 0), os.fdopen(os.dup(1), "wb", 0)
    os.dup2(2, 1)  # whatever a library prints is no answer
    while request := _receive(requests):
        kernel, signature, fingerprint = pickle.loads(request)
        if fingerprint != kernel_fingerprint(kernel, signature, machine.description()):
            return
        _send(answers, _compile_once(kernel, signature, fingerprint))


def _compile_once(kernel: Any, signature: Signature, fingerprint: str) -> bytes:
    """Workers that start together take turns, and all but the first find the code in the cache."""
    from filelock import FileLock

    with ExitStack() as stack:
        with suppress(OSError, NotImplementedError):  # the lock only saves work
            stack.enter_context(FileLock(cache.make_kernel_folder() / "lock", _LOCK_SECONDS))
        return cache.read_kernel(fingerprint) or compile_here(kernel, signature, fingerprint)


def compile_here(kernel: Any, signature: Signature, fingerprint: str) -> bytes:
    from ruledsl.jit.codegen import compile_kernel

    code = compile_kernel(kernel, signature)
    cache.write_kernel(fingerprint, code)
    return code


def _send(pipe: IO[bytes], message: bytes) -> None:
    rest = len(message).to_bytes(_LENGTH_BYTES) + message
    while rest:
        rest = rest[pipe.write(rest) :]


def _receive(pipe: IO[bytes]) -> bytes:
    """Empty if the pipe closes before the message ends."""
    header = _read(pipe, _LENGTH_BYTES)
    return _read(pipe, int.from_bytes(header))


def _read(pipe: IO[bytes], size: int) -> bytes:
    data = b""
    while len(data) < size:
        if not (more := pipe.read(size - len(data))):
            return b""
        data += more
    return data
