"""Choosing an encoding from a sample that may hold a few damaged lines."""

import codecs
import re
from collections import Counter

from ruledsl.files import ENCODINGS

BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "utf_8",
    codecs.BOM_UTF32_LE: "utf_32",
    codecs.BOM_UTF32_BE: "utf_32",
    codecs.BOM_UTF16_LE: "utf_16",
    codecs.BOM_UTF16_BE: "utf_16",
}
SAMPLE_LINES = 210
VOTES = 21

_LATIN_WORDS = re.compile("[a-z] [a-z]")
# Read as cp932, the £ and é of a Western file become lone kanji and half-width kana.
_JAPANESE = re.compile(r"[^\x00-\x7f]{2}|[\u2010-\u30ff\uff01-\uff5e]")


def declared_encoding(start: bytes) -> str | None:
    """From the first bytes: a byte order mark, an escape, or the NUL in UTF-16's line break."""
    for mark, encoding in BYTE_ORDER_MARKS.items():
        if start.startswith(mark):
            return encoding
    if b"\x1b$B" in start and start.isascii():
        return "iso2022_jp"
    if start.count(0) * 2 > start.count(b"\n") > 0:
        for encoding in ("utf_16_le", "utf_16_be"):
            text = start.decode(encoding, "replace")
            if text.count("\n") * 2 > start.count(b"\n") and "\0" not in text:
                return encoding
    return None


def telling_lines(data: bytes) -> list[bytes]:
    """The lines that read differently in different encodings."""
    return [] if data.isascii() else [line for line in data.splitlines() if not line.isascii()]


def guess_encoding(lines: list[bytes]) -> str | None:
    """Parts of the sample vote, because one damaged byte rules out the right encoding."""
    sample = lines[:SAMPLE_LINES]
    parts = (b"\n".join(sample[first::VOTES]) for first in range(min(VOTES, len(sample))))
    votes = Counter(map(_encoding_of, parts))
    if votes["utf_8"] * 2 >= votes.total():
        return "utf_8"
    if whole := _encoding_of(b"\n".join(sample)):
        votes[whole] += 1  # to break a tie
    winner = max(filter(None, votes), key=votes.__getitem__, default=None)
    return winner if votes[winner] >= votes[None] else None


def _encoding_of(data: bytes) -> str | None:
    if data.decode(errors="ignore").encode() == data:
        return "utf_8"  # the usual case does not pay for the import
    from charset_normalizer import from_bytes

    match = from_bytes(data, threshold=1.0, cp_isolation=ENCODINGS).best()
    if match is None or match.encoding == "utf_16":
        return None
    western = _LATIN_WORDS.search(str(match)) and not _JAPANESE.search(str(match))
    return None if western else match.encoding
