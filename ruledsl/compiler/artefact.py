"""Compiled programs on disk. An artefact is only a cache: any doubt about it means compiling.

It is a SHA-256 digest of the rest, a line of JSON, and the arrays' bytes. Nothing in it runs.
"""

import json
import os
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np

from ruledsl.compiler.program import Logic, Patterns, Program, Weights
from ruledsl.core.collector import collector_paused
from ruledsl.core.diagnostics import RuledslError
from ruledsl.core.files import write_atomically
from ruledsl.core.version import __version__
from ruledsl.features.mecab import DICTIONARY_VERSION
from ruledsl.ir.sources import Source, find_used
from ruledsl.jit import engine_fingerprint

_TABLES: dict[str, Any] = {"patterns": Patterns, "logic": Logic, "weights": Weights}
_DIGEST_BYTES = sha256().digest_size


def artefact_path(source: Source) -> Path:
    """One for each rule file, so that edits do not make the cache grow."""
    folder = os.environ.get("RULEDSL_CACHE")
    if not folder:
        from platformdirs import user_cache_dir

        folder = user_cache_dir("ruledsl")
    return Path(folder, f"{_digest(source.path, source.name)[:32]}.program")


def save(program: Program, source: Source, uses: list[tuple[Source, str, Source]]) -> None:
    arrays = [array for name in _TABLES for array in getattr(program, name)]
    header = {
        "key": _key(source),
        "uses": [
            (user.name, user.folder and str(user.folder), user.shipped, name, _key(used))
            for user, name, used in uses
        ],
        "arrays": [(array.dtype.str, array.shape) for array in arrays],
        "fields": {name: value for name, value in vars(program).items() if name not in _TABLES},
    }
    body = b"".join(
        [
            json.dumps(header, check_circular=False, separators=(",", ":")).encode(),
            b"\n",
            *(array.tobytes() for array in arrays),
        ]
    )
    path = artefact_path(source)
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds the rules' text
    write_atomically(path, sha256(body).digest() + body)


@collector_paused()
def restore(source: Source) -> Program | None:
    """None unless the artefact is whole, and made from the files as they are now."""
    try:
        data = artefact_path(source).read_bytes()
        digest, body = data[:_DIGEST_BYTES], data[_DIGEST_BYTES:]
        if digest != sha256(body).digest():
            return None
        line, _, raw = body.partition(b"\n")
        header = json.loads(line)
        if header["key"] != _key(source):
            return None
        for user, folder, shipped, name, key in header["uses"]:
            if key != _key(find_used(name, Source(user, "", folder and Path(folder), shipped))):
                return None
    except (OSError, RuledslError, ValueError, LookupError, TypeError):
        return None
    arrays, offset = [], 0
    for kind, shape in header["arrays"]:
        arrays.append(np.ndarray(shape, kind, raw, offset).copy())
        offset += arrays[-1].nbytes
    rest = iter(arrays)
    tables = {name: kind(*(next(rest) for _ in kind._fields)) for name, kind in _TABLES.items()}
    return Program(**tables, **header["fields"])


def _key(source: Source) -> str:
    return _digest(__version__, engine_fingerprint(), DICTIONARY_VERSION, source.path, source.text)


def _digest(*parts: object) -> str:
    return sha256("\0".join(map(str, parts)).encode(errors="surrogatepass")).hexdigest()
