"""A row's other columns, as `field` clauses and relative dates read them."""

import re
from datetime import datetime
from functools import lru_cache
from unicodedata import normalize

NOW = "now"

_date_and_time = re.compile(
    r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?"
    r"(?:[T ]*(?<!\d)(\d\d?)[:時](\d\d)分?(?::(\d\d)(?:\.\d+)?)? ?(?:Z|[-+]\d\d(?::?\d\d)?)?)?"
).fullmatch


def field_text(value: object) -> str:
    """As a rule file would spell the value. A missing one, also a data frame's, is empty."""
    if type(value) is str:
        return value
    if value is None or str(value) in ("nan", "<NA>", "NaT"):
        return ""
    # A column of whole numbers with a gap comes out of a data frame as floats.
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


@lru_cache(maxsize=1024)
def parse_now(text: str) -> datetime:
    """The date and time as they are written: a time zone is not applied."""
    if found := _date_and_time(normalize("NFKC", text).strip()):
        year, month, day, hour, minute, second = (int(part or 0) for part in found.groups())
        try:
            return datetime(year, month, day, hour, minute, second)
        except ValueError as error:
            raise ValueError(f"now is {text}, but the {error}") from None
    raise ValueError(f"now must be a date such as 2024-04-01 or 2024-04-01 14:30, not {text!r:.60}")
