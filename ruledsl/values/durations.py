"""Lengths of time, kept in the units in which they were said."""

import re
from collections import defaultdict
from fractions import Fraction

from dateutil.relativedelta import relativedelta

from ruledsl.values.numbers import NUMERALS, number_in, parse_numeral
from ruledsl.values.parts import AS, find_parts
from ruledsl.values.phrase import Phrase, Value

_DATE_LETTERS = {"years": "Y", "months": "M", "weeks": "W", "days": "D"}  # of ISO 8601
_TIME_LETTERS = {"hours": "H", "minutes": "M", "seconds": "S"}
# Where the fraction of a unit goes: 1年半 is a year and six months.
_SMALLER = {
    "years": ("months", 12),
    "months": ("days", 30),
    "weeks": ("days", 7),
    "days": ("hours", 24),
    "hours": ("minutes", 60),
    "minutes": ("seconds", 60),
}
_iso = re.compile(
    "P{}(?:T{})?".format(
        *(
            "".join(rf"(?:(?P<{unit}>[\d.]+){letter})?" for unit, letter in letters.items())
            for letters in (_DATE_LETTERS, _TIME_LETTERS)
        )
    )
).fullmatch


def _parse_iso(value: Value) -> dict[str, Fraction]:
    found = _iso(str(value))
    if not found:
        raise ValueError(value)
    return {unit: Fraction(count) for unit, count in found.groupdict().items() if count}


def _add_up(phrase: Phrase) -> dict[str, Fraction]:
    """Each `as` is a unit, which the numeral before it counts."""
    total: dict[str, Fraction] = defaultdict(Fraction)
    count, unit = Fraction(1), {}
    for part in find_parts(phrase, {AS, *NUMERALS, "values:と半分", "values:泊"}):
        if part.name in NUMERALS:
            count = parse_numeral(part.text)
            continue
        if part.name == "values:泊":
            return {"days": number_in(part)}
        if part.name == AS:
            unit = _parse_iso(part.value)
        else:
            count = Fraction(1, 2)
        for name, size in unit.items():
            total[name] += count * size
        count = Fraction(1)
    return total


def _lengths(phrase: Phrase) -> dict[str, Fraction]:
    """How many of each unit. Only seconds may have a fraction."""
    total = _add_up(phrase)
    if not total:
        raise ValueError(phrase.text)
    for unit, (smaller, size) in _SMALLER.items():
        if unit not in total:
            continue
        whole = int(total[unit])
        if unit == "weeks" and (len(total) > 1 or whole != total[unit]):
            whole = 0  # ISO 8601 has weeks only by themselves
        if rest := total[unit] - whole:
            total[smaller] = total.get(smaller, 0) + rest * size
            total[unit] = Fraction(whole)
    return total


def offset_in(phrase: Phrase) -> relativedelta:
    return relativedelta(**{unit: int(count) for unit, count in _lengths(phrase).items()})


def read_duration(phrase: Phrase) -> Value:
    lengths = _lengths(phrase)
    date, time = (
        "".join(f"{_plain(lengths[unit])}{letters[unit]}" for unit in letters if lengths.get(unit))
        for letters in (_DATE_LETTERS, _TIME_LETTERS)
    )
    return f"P{date}T{time}" if time else f"P{date or '0D'}"


def _plain(count: Fraction) -> str:
    return str(count) if count.denominator == 1 else f"{float(count):.9f}".rstrip("0").rstrip(".")
