"""How words are written: keywords, atoms and strings."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress

DEFINITION_KEYWORDS = ("class", "word", "feature", "form", "measure")
ANNOTATION_KEYWORDS = ("tag", "topic", "slot")
# No class can have these names. The grammar's other keywords are special only in their own place.
# Never add to this set: a stored file may have a class of any other name.
RESERVED = frozenset(
    {"or", "and", "except", "before", "not-before", "test", "weights", "use", "class"}
    | {"within", "also", "not", "prev", "next", "prev-turn", "earlier"}
    | {"speaker", "new-speaker", "only", "repeats", "holds"}
)
# The other keywords of items and clauses. Each is a plain name wherever a class or feature has it.
OVERRIDABLE = frozenset(
    {"optional", "many", "regex", "contains", "after", "not-after", "as"}
    | {"later", "field", "tagged"}
)

JSON_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?")
_NEEDS_QUOTES = re.compile(r'[ ()";（）：“”＂]|^[:；]|:$')
# What other languages put between words and around them. No name looks like these.
SEPARATORS = frozenset([",", "，", "、", "|", "｜", "||"])
OTHER_QUOTES = re.compile("[「『'‘’](.*)[」』'’][,，、]?")


def is_atom(text: str) -> bool:
    """Whether `text` reads back the same without quotes, and shows all its characters."""
    return bool(text) and text.isprintable() and not _NEEDS_QUOTES.search(text)


def visible(text: str) -> str:
    """With JSON's escapes for characters that a reader would miss or a terminal would act on."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c == "\u3000" else json.dumps(c)[1:-1] for c in text)


def quote(text: str) -> str:
    return visible(json.encoder.encode_basestring(text))


def spell(text: str) -> str:
    """A label or a rule's name, quoted only if it must be."""
    return text if is_atom(text) else quote(text)


def spell_value(value: str | int | float) -> str:
    """A slot's value. Text that looks like a number is quoted, so that it stays text."""
    if not isinstance(value, str):
        return repr(value)
    return quote(value) if JSON_NUMBER.fullmatch(value) else spell(value)


def unquote(word: str) -> str:
    """The text of an atom or a string. A bad escape raises `JSONDecodeError`."""
    if word[0] != '"':
        return word
    return str(json.loads(word, strict=False)) if "\\" in word else word[1:-1]


def occurrence_keys(words: Iterable[str]) -> list[tuple[str, int]]:
    """A key for each word that outlasts respelling: its meaning, and how often that came before."""
    seen: Counter[str] = Counter()
    keys = []
    for word in words:
        meaning = unquote(word)
        with suppress(ValueError):
            meaning = repr(float(meaning))
        keys.append((meaning, seen[meaning]))
        seen[meaning] += 1
    return keys


def plain_lines(text: str) -> str:
    """The text that spans count in: no byte order mark, and every line break a line feed."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
