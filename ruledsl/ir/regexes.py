"""`regex` and `contains`, as RE2 patterns over an utterance's plain text."""

import re
from functools import cache
from itertools import pairwise
from typing import Any

import re2

from ruledsl.core.text import fold
from ruledsl.features.plain_text import plain

_outside_ascii = re.compile(r"[^\x00-\x7f]+").sub
# Quoted text, classes and other escapes are matched only so that they are passed over.
_assertion = re.compile(
    r"\\Q.*?(?:\\E|\Z)|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]])*\]|\\[pP]\{[^}]*\}|(\\[AzbB]|[$^])|\\.",
    re.DOTALL,
).sub


@cache
def options() -> Any:
    settings = re2.Options()
    settings.longest_match = settings.never_capture = True
    settings.log_errors = False
    return settings


def regex_pattern(text: str) -> str:
    """Width folded, like the text that it matches. A full-width （ stays a plain bracket."""
    return _outside_ascii(lambda found: re2.escape(plain(found[0])), text)


def contains_pattern(text: str) -> str:
    """As in a literal, case does not count, and white space only between Latin letters."""
    characters = plain(fold(text))
    parts = [re2.escape(characters[0])]
    for left, right in pairwise(characters):
        in_latin_word = "a" <= left <= "z" and "a" <= right <= "z"
        if right != " ":
            space = r"\s" if left == " " else "" if in_latin_word else r"\s?"
            parts += space, re2.escape(right)
    return f"(?i){''.join(parts)}"


def without_assertions(pattern: str) -> str:
    """^, $ and \\b speak of a run's edges, so a search of the whole text must do without them."""
    return _assertion(lambda found: "(?:)" if found[1] else found[0], pattern)


def syntax_error(pattern: str) -> str | None:
    try:
        re2.compile(pattern.encode(), options())
    except re2.error as error:
        return str(error.args[0].decode(errors="replace"))
    return None


def matches_empty_text(pattern: str) -> bool:
    return re2.fullmatch(without_assertions(pattern).encode(), b"", options()) is not None
