"""Times of day."""

from datetime import datetime

from ruledsl.values.durations import offset_in
from ruledsl.values.numbers import integer_in
from ruledsl.values.parts import AS, find_parts
from ruledsl.values.phrase import Phrase, Value

LAST_HOUR = 29  # timetables write the small hours as 25時 and so on

_PARTS = {
    AS: "given",
    "時間帯": "earliest",
    "values:英語の時間帯": "earliest",
    "values:始めの時間帯": "earliest",
    "values:始めの時": "start",  # of the range that this time ends
    "values:時": "hour",
    "values:分": "minute",
    "values:半": "minute",
    "values:分前": "minutes to",
    "values:時間後": "later",
}


def read_time(phrase: Phrase, now: datetime | None) -> Value:
    parts = {_PARTS[part.name]: part for part in find_parts(phrase, _PARTS)}
    if "given" in parts:
        return parts["given"].value
    if "later" in parts:
        return f"{now + offset_in(parts['later']):%H:%M}" if now else None
    said = {role: integer_in(part) for role, part in parts.items()}
    hour, minute, minutes_to = said.get("hour"), said.get("minute", 0), said.get("minutes to", 0)
    if hour is None or hour > LAST_HOUR or max(minute, minutes_to) > 59:
        return None
    earliest = said.get("earliest")
    if "start" in said:
        earliest = _not_before(earliest, said["start"]) if hour else None  # until 0時 is midnight
    hour = _not_before(earliest, hour)
    hour, minute = divmod(hour * 60 + minute - minutes_to, 60)
    return f"{hour % 24:02}:{minute:02}"


def _not_before(earliest: int | None, hour: int) -> int:
    """The first time from `earliest` on at which a 12-hour clock shows this hour."""
    return hour if earliest is None or hour > 12 else earliest + (hour - earliest) % 12
