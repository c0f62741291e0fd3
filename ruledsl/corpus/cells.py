"""One cell's value as text, a boundary or a feature list. A wrong one raises ValueError."""

import re
import unicodedata
from decimal import Decimal

TRUE = ("true", "1", "yes", "y", "t", "境界", "はい", "○", "〇", "◯")
FALSE = ("false", "0", "no", "n", "f", "継続", "いいえ", "×")
DITTO_MARKS = frozenset(("〃", "″", "々", "仝", "同上", '"', "”", "ditto"))
_FEATURE_SEPARATOR = re.compile(r"""[\s,、\[\]()"']+""")
_KINDS = {list: "an array", dict: "an object", bool: "true or false", type(None): "null"}


def describe(value: object) -> str:
    if isinstance(value, str):
        return f'"{value[:40]}"'
    numeric = isinstance(value, int | float | Decimal)
    return _KINDS.get(type(value), "a number" if numeric else f"a {type(value).__name__}")


def as_name(value: object) -> str | None:
    """A label, speaker or dialogue: always text, with no space around it. None if empty."""
    if isinstance(value, str):
        if not value.isprintable() and re.search("[\ud800-\udfff]", value):
            raise ValueError("has a lone surrogate, which is not a character")
        return value.strip() or None
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, list | tuple | dict | set):
        raise ValueError(f"is {describe(value)}, not one value")
    return None if value is None else str(value)


def without_dittos(names: list[str | None], above: str | None = None) -> list[str | None]:
    """A ditto mark stands for the cell above it. `above` is the one before the first."""
    if DITTO_MARKS.isdisjoint(names):
        return names
    filled = [above]
    for name in names:
        filled.append(filled[-1] if name in DITTO_MARKS else name)
    return filled[1:]


def as_boundary(value: object) -> bool | None:
    if value is None or isinstance(value, bool):
        return value
    word = unicodedata.normalize("NFKC", as_name(value) or "").casefold().removesuffix(".0")
    if word and word not in TRUE + FALSE:
        raise ValueError(f"is {describe(str(value))}, not true, false, 1, 0 or empty")
    return word in TRUE if word else None


def as_features(value: object) -> tuple[str, ...] | None:
    """An array of names. A spreadsheet's cell may have it as JSON or separated by spaces."""
    if isinstance(value, str):
        if "\\u" in value:
            value = re.sub(r"\\u([0-9a-fA-F]{4})", lambda code: chr(int(code[1], 16)), value)
        names = tuple(filter(None, _FEATURE_SEPARATOR.split(as_name(value) or "")))
        return names if value.strip() else None
    if isinstance(value, list | tuple) and all(isinstance(name, str) for name in value):
        return tuple(value)
    if value is None:
        return None
    raise ValueError("is not an array of feature names")


def from_spreadsheet(value: object) -> object:
    """A typed cell as it was entered: 7 is stored as 7.0, and NaN stands for an empty cell."""
    if isinstance(value, float):
        if value != value:
            return None
        return int(value) if value.is_integer() and abs(value) < 1e16 else value
    return value
