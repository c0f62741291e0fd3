"""Dates: by the calendar, or counted from today."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date, datetime

from dateutil.relativedelta import relativedelta, weekdays

from ruledsl.values.durations import offset_in
from ruledsl.values.numbers import integer_in
from ruledsl.values.parts import AS, find_parts
from ruledsl.values.phrase import Phrase, Value

LAST = -1  # as a day of the month, or as the ordinal of a weekday
CENTURY_PIVOT = 69  # a year of two digits is 19xx from here on, as in POSIX
# Further back, a weekday that does not fit its date is more likely a slip than a past day.
_DAYS_TO_LOOK_BACK = 14
_LEAP_YEAR = 2000
_YEARS_TO_SEARCH = 40  # the longest wait for a fifth Monday in February

Said = dict[str, int]

# The parts that are one whole number, and what each says.
_ROLES = {
    "元号": "era",
    "values:年": "year",
    "values:元年": "year",
    "values:月": "month",
    "values:日": "day",
    "values:ついたち": "day",
    "values:末日": "day",
    "values:月末": "day",
    "曜日": "weekday",
    "values:曜日の略": "weekday",
    "values:第": "ordinal",
    "values:何回先": "occurrence",  # of a weekday, counted from today
    "相対年": "years",
    "相対月": "months",
    "相対週": "weeks",
    "相対日": "days",
}
_SIGNS = {"values:日後": 1, "values:日数": 1, "values:日前": -1}
_PARTS = {AS, "values:数字の日付", *_ROLES, *_SIGNS}
_iso = re.compile(r"(?:(?P<year>\d{4})|XXXX)-(?:(?P<month>\d\d)|XX)-(?P<day>\d\d)").fullmatch


def read_date(phrase: Phrase, now: datetime | None) -> Value:
    said: Said = {}
    offset = None
    for part in find_parts(phrase, _PARTS):
        if part.name in _ROLES:
            said[_ROLES[part.name]] = integer_in(part)
        elif part.name in _SIGNS:
            offset = offset_in(part) * _SIGNS[part.name]
        elif part.name != AS:
            said |= _order_numbers(re.findall(r"\d+", part.text))
        elif found := _iso(str(part.value)):
            said |= {role: int(text) for role, text in found.groupdict().items() if text}
        else:
            return part.value
    if not 1 <= said.get("weekday", 1) <= 7 or not (said or offset is not None):
        return None
    if "day" in said or "ordinal" in said:
        return _by_calendar(said, now.date() if now else None)
    return _from_now(said, offset, now).date().isoformat() if now else None


def _order_numbers(numbers: list[str]) -> Said:
    """The year comes first and the day last, unless the numbers' sizes rule that out."""
    orders: list[tuple[str, ...]] = [("month", "day"), ("day", "month")]
    if len(numbers) == 3:
        orders = [(*order, "year") for order in orders]
        if len(numbers[0]) > 1:
            orders.insert(0, ("year", "month", "day"))
    if len(numbers[-1]) == 1:
        orders.pop()  # those who put the day first pad the month
    readings = [dict(zip(order, map(int, numbers), strict=True)) for order in orders]
    return next((it for it in readings if it["month"] <= 12 and it["day"] <= 31), readings[0])


def _from_now(said: Said, offset: relativedelta | None, now: datetime) -> datetime:
    steps = {unit: said[unit] for unit in ("years", "months", "weeks", "days") if unit in said}
    day: datetime = now + relativedelta(**steps) + (offset or relativedelta())
    if "weekday" not in said or ("days" in said and offset is None):
        return day
    if steps or offset is not None:  # in that week, which starts on Monday
        day += relativedelta(days=said["weekday"] - day.isoweekday())
    else:
        count = said.get("occurrence", 0)
        past_today = (count > 0) - (count < 0)
        day += relativedelta(days=past_today, weekday=weekdays[said["weekday"] - 1](count or 1))
    return day


def _by_calendar(said: Said, today: date | None) -> str | None:
    year, month = _full_year(said), said.get("month")
    if "years" in said or "months" in said:
        if not today:
            return None
        moved = today + relativedelta(years=said.get("years", 0), months=said.get("months", 0))
        year, month = year or moved.year, moved.month if month is None else month
    if year is not None and month is not None:
        return _day_of(year, month, said).isoformat()
    if today:
        return _next_such_day(said, today).isoformat()
    if "ordinal" in said or (said["day"] == LAST and month in (None, 2)):
        return None  # it depends on the year
    day = _day_of(_LEAP_YEAR, 1 if month is None else month, said)
    return f"XXXX-{day:%m-%d}" if month else f"XXXX-XX-{day:%d}"


def _full_year(said: Said) -> int | None:
    year = said.get("year")
    if year is None:
        return None
    if "era" in said:
        if year < 1:
            raise ValueError(year)
        return said["era"] + year - 1
    return year if year >= 100 else year + (1900 if year >= CENTURY_PIVOT else 2000)


def _day_of(year: int, month: int, said: Said) -> date:
    """Raises ValueError if that month has no such day."""
    first = date(year, month, 1)
    ordinal = said.get("ordinal")
    start = first + relativedelta(day=31) if LAST in (ordinal, said.get("day")) else first
    if ordinal is None:
        return start if said["day"] == LAST else first.replace(day=said["day"])
    day: date = start + relativedelta(weekday=weekdays[said["weekday"] - 1](ordinal))
    if (day.year, day.month) != (year, month):
        raise ValueError(ordinal)
    return day


def _next_such_day(said: Said, today: date) -> date:
    """From today on. But 15日の金曜日 is a 15th just past, if only that one is a Friday."""
    coming = _first(day for day in _such_days(said, today, 1) if day >= today)
    weekday = said.get("weekday", coming.isoweekday())
    if weekday == coming.isoweekday():
        return coming
    past = _first(day for day in _such_days(said, today, -1) if day < today)
    is_recent = (today - past).days <= _DAYS_TO_LOOK_BACK
    return past if is_recent and weekday == past.isoweekday() else coming


def _such_days(said: Said, today: date, direction: int) -> Iterator[date]:
    step = 12 if "month" in said else 1
    start = today.year * 12 + said.get("month", today.month) - 1
    if not 1 <= said.get("month", 1) <= 12:
        return
    for count in range(_YEARS_TO_SEARCH + 1):
        year, month = divmod(start + count * step * direction, 12)
        with suppress(ValueError):
            yield _day_of(year, month + 1, said)


def _first(days: Iterable[date]) -> date:
    for day in days:
        return day
    raise ValueError("no such day")
