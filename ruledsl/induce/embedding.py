"""Sentence vectors from a sentence-transformers model, kept in the cache folder."""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing, suppress
from functools import lru_cache
from hashlib import sha256
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from ruledsl.core.arrays import Array
from ruledsl.core.diagnostics import fault
from ruledsl.core.extras import require_extra
from ruledsl.induce.task import Progress, quietly
from ruledsl.jit.cache import cache_folder

CHUNK = 512  # texts between reports of progress and writes to the cache; fewer lose less to Ctrl-C
BATCH = 64  # texts that the model reads at once; more are quicker, and take more memory
_is_hub_name = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*", re.ASCII).fullmatch


def embed(texts: Sequence[str], model: str | Path, progress: Progress = quietly) -> Array:
    """A row of unit length for each text.

    `model` is a folder, or a name on the Hugging Face Hub, which is downloaded if it is not here
    yet. Code that comes with a model is never run. If all vectors are cached, it is not loaded.
    """
    source, version = _fetch(model, progress)
    keys = {text: sha256(text.encode()).digest()[:16] for text in texts}
    vectors = _read_cache(version, keys.values())
    # Texts of like length need little padding.
    missing = sorted((text for text, key in keys.items() if key not in vectors), key=len)
    for done in range(0, len(missing), CHUNK):
        progress("Reading the text with the teacher", done, len(missing))
        chunk = missing[done : done + CHUNK]
        found = _load(source, version).encode(
            chunk, batch_size=BATCH, normalize_embeddings=True, show_progress_bar=False
        )
        rows = zip(chunk, np.asarray(found, np.float16), strict=True)
        new = {keys[text]: row.tobytes() for text, row in rows}
        _write_cache(version, new)
        vectors |= new
    joined = np.frombuffer(b"".join(vectors[keys[text]] for text in texts), np.float16)
    return joined.reshape(len(texts), -1 if texts else 0).astype(np.float32)


def _fetch(model: str | Path, progress: Progress) -> tuple[Path | str, str]:
    """The model's source, and its version."""
    source = require_model(model)
    if not _folder_of(source):
        progress(f"Downloading {source}", 0, None)
        _load(source, None)
    return source, _version_of(source)


def require_model(model: str | Path) -> Path | str:
    """The folder, or the name. A mistyped path is refused here, and never sent to the Hub."""
    require_extra("teacher", "sentence_transformers")
    path = Path(model).expanduser()
    if str(model) and path.is_dir():
        return path.resolve()
    in_a_folder = len(path.parts) > 1 and path.parent.is_dir()
    if isinstance(model, Path) or in_a_folder or not _is_hub_name(model):
        hint = "give a model's folder, or its name on the Hugging Face Hub"
        raise fault("bad-teacher", f"there is no folder {str(model)!r}", hint=hint)
    return model


def _folder_of(source: Path | str) -> Path | None:
    """Where the model is on this machine."""
    if isinstance(source, Path):
        return source
    find = import_module("huggingface_hub").try_to_load_from_cache
    names = [source] if "/" in source else [f"sentence-transformers/{source}", source]
    files = (find(name, file) for name in names for file in ("modules.json", "config.json"))
    return next((Path(file).parent for file in files if isinstance(file, str)), None)


def _version_of(source: Path | str) -> str:
    """It changes when any file of the model does, as after more training."""
    folder = _folder_of(source)
    files = sorted(path for path in folder.rglob("*") if path.is_file()) if folder else []
    stamps = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in files]
    return sha256(repr((str(source), stamps)).encode()).hexdigest()[:32]


@lru_cache(maxsize=1)
def _load(source: Path | str, version: str | None) -> Any:
    """`version` is None for a model that is not here yet."""
    library = import_module("sentence_transformers")
    logging = import_module("transformers.utils.logging")

    def read(*, local: bool) -> Any:
        return library.SentenceTransformer(
            str(source), trust_remote_code=False, local_files_only=local
        )

    had_bars = logging.is_progress_bar_enabled()
    if version:  # only a download is long enough to need the library's own bars
        logging.disable_progress_bar()
    try:
        if version and isinstance(source, str):
            with suppress(OSError, ValueError):  # a download that was cut short is finished below
                return read(local=True)
        return read(local=isinstance(source, Path))
    except Exception as error:  # each library under it has errors of its own
        cause = str(error).strip().partition("\n")[0]
        hint = "it must be a sentence-transformers model that needs no code of its own"
        raise fault("bad-teacher", f"{source} cannot be loaded: {cause}", hint=hint) from error
    finally:
        if had_bars:
            logging.enable_progress_bar()


def _cache_file(version: str) -> Path:
    return cache_folder() / "vectors" / f"{version}.sqlite"


def _read_cache(version: str, keys: Iterable[bytes]) -> dict[bytes, bytes]:
    """A damaged file is deleted, which only costs time."""
    path, query = _cache_file(version), "SELECT key, vector FROM vectors WHERE key = ?"
    if not path.is_file():
        return {}
    try:
        with closing(sqlite3.connect(path)) as cache:
            return dict(row for key in keys for row in cache.execute(query, (key,)))
    except sqlite3.Error:
        with suppress(OSError):
            path.unlink()
        return {}


def _write_cache(version: str, vectors: Mapping[bytes, bytes]) -> None:
    path = _cache_file(version)
    with suppress(OSError, sqlite3.Error):
        for folder in (cache_folder(), path.parent):  # vectors tell much about their texts
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with closing(sqlite3.connect(path)) as cache, cache:
            cache.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
            cache.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", vectors.items())
