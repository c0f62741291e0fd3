"""Text as typed, to the text that MeCab reads and literals compare with, and back."""

import re
from collections.abc import Sequence
from functools import lru_cache, partial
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
_SEPARATOR = "\uffff"  # between the texts of a batch. It is no character, and combines with none
_SPECIAL = _INVISIBLE + re.escape("".join(_REPLACEMENTS))
_invisible = re.compile(f"[{_INVISIBLE}]").sub
_DASHES = "－–—―─"
_mark = re.compile(f"[{_SPECIAL}{_DASHES}]").search
_dash_for_long_vowel = re.compile(
    f"[{_DASHES}](?:(?<=[ァ-ヴ].)(?![{_DASHES}0-9A-Za-z])|(?<=[ぁ-ゔ].)(?=[いすん]))"
).sub
_nfkc = partial(normalize, "NFKC")
_idle_space = re.compile("(?<![a-z]) | (?![a-z])").sub
_surrogate = re.compile("[\ud800-\udfff]").search


def _before_nfkc(text: str) -> str:
    # With ？ and ！ out of the way, most lines pass NFKC's quick check.
    text = text.replace("？", "?").replace("！", "!")
    return text.replace("゛", "\u3099").replace("゜", "\u309a")  # or it puts a space before these


def _replace_marks(text: str) -> str:
    text = _invisible("", text)
    for mark in filter(text.__contains__, _REPLACEMENTS):
        text = text.replace(mark, _REPLACEMENTS[mark])
    return _dash_for_long_vowel("ー", text) if any(map(text.__contains__, _DASHES)) else text


def prepare(text: str) -> str:
    """One width for each character, with spaces and line breaks as the only white space."""
    text = _nfkc(_before_nfkc(text))
    return _replace_marks(text) if _mark(text) else text


def prepare_all(texts: Sequence[str]) -> list[str]:
    """As `prepare`, at half the cost. NFKC stays by line, so that one line cannot slow the rest."""
    lines = _before_nfkc(_SEPARATOR.join(texts)).split(_SEPARATOR)
    lines = _replace_marks(_SEPARATOR.join(map(_nfkc, lines))).split(_SEPARATOR)
    return lines if len(lines) == len(texts) else list(map(prepare, texts))


def fold(text: str) -> str:
    """The text without width, case or white space, but for one space between Latin words."""
    return _idle_space("", " ".join(prepare(text).casefold().split()))


def unreadable(text: str) -> str | None:
    """Why this utterance would be refused."""
    if found := _surrogate(text):
        return (
            f"the text has half of a surrogate pair (\\u{ord(found[0]):x}), which is no character"
        )
    length = len(text)
    # NFKC makes at most 18 characters of one. It is quadratic in a run of combining marks.
    if length <= MAX_CHARACTERS < 18 * length:
        length = len(prepare(text))
    if length > MAX_CHARACTERS:
        return f"the utterance has {length:,} characters, and the limit is {MAX_CHARACTERS:,}"
    return None


def typed_extents(text: str) -> list[tuple[int, int]]:
    """For each character of `prepare(text)`, the stretch of `text` that it came from."""
    pieces = list(map(_prepare_character, text))
    if sum(map(len, pieces)) == len(prepare(text)):
        return [(start, start + 1) for start, piece in enumerate(pieces) for _ in piece]
    extents: list[tuple[int, int]] = []
    start = 0
    for end in range(1, len(text) + 1):
        # ｶ and ﾞ make one character, so they stay in one piece.
        if end < len(text) and pieces[end] and combining(pieces[end][0]):
            continue
        length, following = len(prepare(text[start:end])), text[end : end + 1]
        if len(prepare(text[start : end + 1])) == length + len(prepare(following)):
            extents += [(start, end)] * length
            start = end
    return extents


_prepare_character = lru_cache(maxsize=8192)(prepare)
