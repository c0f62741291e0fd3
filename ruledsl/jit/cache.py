"""The cache folder, and the machine code that is kept in it. Any file there may be deleted."""

import os
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

# Files of about 10 kB, and some 30 to a release. More would spare a recompilation to someone who
# switches between many releases, versions of Python or processors.
MAX_KERNEL_FILES = 256

_DIGEST_BYTES = sha256().digest_size


def cache_folder() -> Path:
    folder = os.environ.get("RULEDSL_CACHE")
    if not folder:
        from platformdirs import user_cache_dir

        folder = user_cache_dir("ruledsl")
    return Path(folder)


def kernel_folder() -> Path:
    return cache_folder() / "kernels"


def make_kernel_folder() -> Path:
    folder = kernel_folder()
    for level in (folder.parent, folder):
        level.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def read_kernel(fingerprint: str) -> bytes | None:
    """None unless the file is whole, has its own name, and was written by this user or by root."""
    path = kernel_folder() / f"{fingerprint}.kernel"
    with suppress(OSError), path.open("rb") as file:
        if hasattr(os, "geteuid") and os.fstat(file.fileno()).st_uid not in (0, os.geteuid()):
            return None
        digest, code = file.read(_DIGEST_BYTES), file.read()
        if digest == _checksum(fingerprint, code):
            with suppress(OSError):
                os.utime(path)  # files in use are the last to be deleted
            return code
    return None


def write_kernel(fingerprint: str, code: bytes) -> None:
    """A failure only costs time. A half-written file fails its checksum, and is replaced."""
    with suppress(OSError):
        folder = make_kernel_folder()
        path = folder / f"{fingerprint}.kernel"
        path.unlink(missing_ok=True)
        with path.open("xb") as file:
            file.write(_checksum(fingerprint, code) + code)
        by_last_use = sorted(folder.glob("*.kernel"), key=lambda kept: kept.lstat().st_mtime)
        for old in by_last_use[:-MAX_KERNEL_FILES]:
            old.unlink()


def _checksum(fingerprint: str, code: bytes) -> bytes:
    return sha256(fingerprint.encode() + code).digest()
