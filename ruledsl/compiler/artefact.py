"""Compiled programs on disk. An artefact is only a cache: any doubt about it means compiling.

It is a SHA-256 digest of the rest, and then MessagePack. Nothing in it runs.
"""

from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from msgspec import MsgspecError, msgpack

from ruledsl.compiler.program import Program
from ruledsl.core.arrays import Array
from ruledsl.core.collector import collector_paused
from ruledsl.core.diagnostics import RuledslError
from ruledsl.core.files import write_atomically
from ruledsl.core.version import __version__
from ruledsl.features.mecab import DICTIONARY_VERSION
from ruledsl.ir.sources import Source, find_used
from ruledsl.jit import engine_fingerprint
from ruledsl.jit.cache import cache_folder

_DIGEST_BYTES = sha256().digest_size


class _Use(NamedTuple):
    """A `use`, to be looked for again: a file of that name may since have been put nearer."""

    user: str
    folder: str | None
    shipped: bool
    name: str
    key: str

    def is_current(self) -> bool:
        user = Source(self.user, "", Path(self.folder) if self.folder else None, self.shipped)
        return _key(find_used(self.name, user)) == self.key


def artefact_path(source: Source) -> Path:
    """One for each rule file, so that edits do not make the cache grow."""
    return cache_folder() / f"{_digest(source.path, source.name)[:32]}.program"


def save(program: Program, source: Source, uses: list[tuple[Source, str, Source]]) -> None:
    used = [
        _Use(user.name, str(user.folder) if user.folder else None, user.shipped, name, _key(found))
        for user, name, found in uses
    ]
    with suppress(UnicodeEncodeError):  # a path that is not Unicode goes uncached
        body = msgpack.encode((_key(source), used, program), enc_hook=_from_array)
        path = artefact_path(source)
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds the rules' text
        write_atomically(path, sha256(body).digest() + body)


@collector_paused()
def restore(source: Source) -> Program | None:
    """None unless the artefact is whole, and made from the files as they are now."""
    with suppress(OSError, RuledslError, MsgspecError):
        data = artefact_path(source).read_bytes()
        digest, body = data[:_DIGEST_BYTES], data[_DIGEST_BYTES:]
        if digest == sha256(body).digest():
            layout = tuple[str, list[_Use], Program]
            key, uses, program = msgpack.decode(body, type=layout, dec_hook=_to_array)
            if key == _key(source) and all(map(_Use.is_current, uses)):
                return program
    return None


def _from_array(array: Array) -> tuple[str, tuple[int, ...], bytes]:
    return array.dtype.str, array.shape, array.tobytes()


def _to_array(_: type, stored: Any) -> Array:
    dtype, shape, data = stored
    return np.ndarray(shape, dtype, data).copy()


def _key(source: Source) -> str:
    return _digest(__version__, engine_fingerprint(), DICTIONARY_VERSION, source.path, source.text)


def _digest(*parts: object) -> str:
    return sha256("\0".join(map(str, parts)).encode(errors="surrogatepass")).hexdigest()
