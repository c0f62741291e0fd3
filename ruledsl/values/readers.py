"""The reader of each value class."""

import re
from collections.abc import Callable
from datetime import datetime

from ruledsl.values.dates import read_date
from ruledsl.values.durations import read_duration
from ruledsl.values.numbers import read_number
from ruledsl.values.parts import AS, find_parts
from ruledsl.values.phrase import Phrase, Value
from ruledsl.values.times import read_time

Reader = Callable[[Phrase, datetime | None], Value]


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)


def _read_phone(phrase: Phrase) -> Value:
    return _digits(re.sub(r"^\+81\D*0?", "0", phrase.text)) or None


def _read_postcode(phrase: Phrase) -> Value:
    digits = _digits(phrase.text)
    return digits if len(digits) == 7 else None


def _or_null(read: Reader) -> Reader:
    """2月30日, 0分の1 and a user's pattern that lacks a part have no value."""

    def reader(phrase: Phrase, now: datetime | None) -> Value:
        try:
            return read(phrase, now)
        except (ValueError, ArithmeticError):
            return None

    return reader


def _unless_given(read: Callable[[Phrase], Value]) -> Reader:
    """A user's `as` gives the value, if there is one."""
    return lambda phrase, _: next((p.value for p in find_parts(phrase, {AS})), None) or read(phrase)


_number = _or_null(lambda phrase, _: read_number(phrase))

READERS: dict[str, Reader] = {
    "数値": _number,
    "金額": _number,
    "人数": _number,
    "日付": _or_null(read_date),
    "時刻": _or_null(read_time),
    "期間": _or_null(lambda phrase, _: read_duration(phrase)),
    "電話番号": _unless_given(_read_phone),
    "郵便番号": _unless_given(_read_postcode),
    "メール": _unless_given(lambda phrase: phrase.text),
}
