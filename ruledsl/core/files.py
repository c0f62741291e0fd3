"""Bytes to text, and writing that leaves no half file."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from ruledsl.core.diagnostics import Span, fault

ENCODINGS = ["utf_8", "utf_16", "cp932", "euc_jp", "iso2022_jp", "cp1252"]
NOT_TEXT = "not text in UTF-8, UTF-16, Shift_JIS (cp932), EUC-JP, ISO-2022-JP or cp1252"
ISO_2022_ESCAPE = b"\x1b$"  # starts Japanese in an encoding that is otherwise ASCII


def encoding_of(data: bytes) -> str | None:
    # Valid UTF-8 is no accident, yet the library reads a short line such as … or ＰＣ as another.
    with suppress(UnicodeDecodeError):
        if ISO_2022_ESCAPE not in data:
            data.decode()
            return "utf_8"
    from charset_normalizer import from_bytes

    # A lower threshold refuses half-width kana beside ① and ㈱. A much higher one reads damaged
    # EUC-JP as cp1252.
    match = from_bytes(data, threshold=1.5, cp_isolation=ENCODINGS).best()
    return None if match is None else match.encoding


def decode(data: bytes, file: str) -> str:
    if (encoding := encoding_of(data)) is None:
        raise fault("encoding", NOT_TEXT, Span(file), "the file is damaged or binary")
    return data.decode(encoding).removeprefix("\ufeff")


def write_atomically(path: Path, data: bytes) -> None:
    target = path.resolve()  # replace what a link points to, not the link
    draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}.tmp")
    try:
        draft.write_bytes(data)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)
