"""Text as typed, to the text that MeCab reads and literals compare with, and back."""

import re
from functools import lru_cache
from unicodedata import combining, normalize

MAX_CHARACTERS = 16_000  # MeCab counts bytes in 16 bits, and crashes or drops text past that

_INVISIBLE = (
    "\x00-\x08\r\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u200b-\u200f\u202a-\u202e"
    "\u2060-\u2069\ufe00-\ufe0f\ufeff\U000e0100-\U000e01ef"
)
_REPLACEMENTS = {
    **dict.fromkeys("\t\u1680", " "),
    **dict.fromkeys("\v\f\x85\u2028\u2029", "\n"),
    # UniDic has these in full width only. MeCab would glue them to the symbols around them.
    **{mark: chr(ord(mark) + 0xFEE0) for mark in ",-:;'"},
    '"': "”",
    # Keyboards differ in which of these they type.
    "~": "〜",
    "’": "＇",
    **dict.fromkeys("‐−", "－"),
}
_special = re.compile(f"[{_INVISIBLE}{re.escape(''.join(_REPLACEMENTS))}]").sub
_idle_space = re.compile("(?<![a-z]) | (?![a-z])").sub
_surrogate = re.compile("[\ud800-\udfff]").search


def _replace(found: re.Match[str]) -> str:
    return _REPLACEMENTS.get(found[0], "")


def prepare(text: str) -> str:
    """One width for each character, with spaces and line breaks as the only white space."""
    # With ？ and ！ out of the way, most lines pass NFKC's quick check.
    return _special(_replace, normalize("NFKC", text.replace("？", "?").replace("！", "!")))


def fold(text: str) -> str:
    """The text without width, case or white space, but for one space between Latin words."""
    return _idle_space("", " ".join(prepare(text).casefold().split()))


def unreadable(text: str) -> str | None:
    """Why this utterance would be refused."""
    if found := _surrogate(text):
        return (
            f"the text has half of a surrogate pair (\\u{ord(found[0]):x}), which is no character"
        )
    # NFKC makes at most 18 characters of one.
    if len(text) * 18 > MAX_CHARACTERS and (length := len(prepare(text))) > MAX_CHARACTERS:
        return f"the utterance has {length:,} characters, and the limit is {MAX_CHARACTERS:,}"
    return None


def typed_extents(text: str) -> list[tuple[int, int]]:
    """For each character of `prepare(text)`, the stretch of `text` that it came from."""
    pieces = list(map(_prepare_character, text))
    if "".join(pieces) == prepare(text):
        return [(start, start + 1) for start, piece in enumerate(pieces) for _ in piece]
    extents: list[tuple[int, int]] = []
    start = 0
    for end in range(1, len(text) + 1):
        # ｶ and ﾞ make one character, so they stay in one piece.
        if end < len(text) and pieces[end] and combining(pieces[end][0]):
            continue
        piece, following = prepare(text[start:end]), text[end : end + 1]
        if prepare(text[start : end + 1]) == piece + prepare(following):
            extents += [(start, end)] * len(piece)
            start = end
    return extents


_prepare_character = lru_cache(maxsize=8192)(prepare)
