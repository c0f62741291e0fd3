"""A row's other columns, as `field` clauses and relative dates read them."""

import re
from datetime import datetime, timedelta
from functools import lru_cache
from unicodedata import normalize

NOW = "now"
JAPAN_TIME = timedelta(hours=9)  # ahead of UTC, all year

_date_and_time = re.compile(
    r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?"
    r"(?:[T ]*(?<!\d)(\d\d?)[:時](\d\d)分?(?::(\d\d)(?:\.\d+)?)? ?"
    r"(?:(Z|[-+]00(?::?00)?)|[-+]\d\d(?::?\d\d)?)?)?"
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
    """The speaker's local time. UTC says nothing of where that is, so it is taken to be Japan."""
    if found := _date_and_time(normalize("NFKC", text).strip()):
        *parts, utc = found.groups()
        year, month, day, hour, minute, second = (int(part or 0) for part in parts)
        try:
            return datetime(year, month, day, hour, minute, second) + JAPAN_TIME * bool(utc)
        except (ValueError, OverflowError) as error:
            raise ValueError(f"now is {text}, but the {error}") from None
    raise ValueError(f"now must be a date such as 2024-04-01 or 2024-04-01 14:30, not {text!r:.60}")
