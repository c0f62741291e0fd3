"""Numerals in digits, kanji or kana, and the values that are one number."""

import re
from fractions import Fraction
from functools import lru_cache
from math import prod

from ruledsl.values.parts import AS, find_parts, first_part
from ruledsl.values.phrase import Phrase, Value

MAX_NUMERAL = 40  # characters. Anything longer is a code, not a quantity
NUMERALS = (
    "values:数",
    "values:長い数詞",
    "数",
    "算用数字",
    "漢数字",
    "仮名数字",
    "1桁",
    "2桁",
    "3桁",
    "4桁",
)

_PARTS = {AS, *NUMERALS, "values:負号", "values:整数部", "values:分母"}
_UNITS = [("兆", 10**12), ("億", 10**8), ("万", 10**4), ("千", 1000), ("百", 100), ("十", 10)]
_SPELLINGS = {
    "0": "〇 零 れい ぜろ ゼロ",
    "1": "一 壱 いち いっ ひと",
    "2": "二 弐 に ふた ふつ ふ",
    "3": "三 参 さん みっ み",
    "4": "四 よん よっ よ し",
    "5": "五 伍 ご いつ",
    "6": "六 ろく ろっ むっ むい",
    "7": "七 なな なの しち",
    "8": "八 はち はっ やっ よう",
    "9": "九 きゅう く ここの",
    "十": "拾 じゅう じゅっ じっ とお",
    "百": "ひゃく ひゃっ びゃく ぴゃく",
    "千": "せん ぜん",
    "万": "萬 まん",
    "億": "おく",
    ".": "点 ・",
}
_SYMBOLS = {each: symbol for symbol, spelt in _SPELLINGS.items() for each in spelt.split()}
_spelling = re.compile("|".join(sorted(_SYMBOLS, key=len, reverse=True)))
_decimal = re.compile(r"\d+|\d*\.\d+").fullmatch


@lru_cache(maxsize=4096)
def parse_numeral(text: str) -> Fraction:
    """1,500, 1万5千, 二〇二四 or はちじゅう. Raises ValueError if it is no number."""
    if len(text) > MAX_NUMERAL:
        raise ValueError(text)
    symbols = _spelling.sub(lambda found: _SYMBOLS[found[0]], re.sub(r"[,、\s]", "", text))
    # 零 may mark a gap, as in 千零十. It does not count the unit after it.
    return _sum_units(re.sub("(?<![0-9.])0(?=[十百千])", "", symbols), _UNITS)


def _sum_units(text: str, units: list[tuple[str, int]]) -> Fraction:
    for at, (unit, size) in enumerate(units):
        count, found, rest = text.partition(unit)
        if found:
            smaller = units[at + 1 :]
            # 万 and above are counted by smaller units, as in 三百万. 十百 is no number.
            times = _sum_units(count or "1", smaller if size >= 10**4 else [])
            remainder = _sum_units(rest or "0", smaller)
            if remainder >= size:
                raise ValueError(text)
            return times * size + remainder
    if not _decimal(text):
        raise ValueError(text)
    return Fraction(text)


def number_in(phrase: Phrase) -> Fraction:
    """The number that a part's `as` gives it, or else that its numeral spells."""
    part = first_part(phrase, AS, *NUMERALS)
    return Fraction(str(part.value)) if part.name == AS else parse_numeral(part.text)


def integer_in(phrase: Phrase) -> int:
    number = number_in(phrase)
    if number.denominator != 1:
        raise ValueError(phrase.text)
    return number.numerator


def read_number(phrase: Phrase) -> Value:
    """For 数値, 金額 and 人数, whose units do not change the number."""
    sign, whole, factors = 1, Fraction(0), []
    for part in find_parts(phrase, _PARTS):
        if part.name == "values:負号":
            sign = -1
        elif part.name == "values:整数部":
            whole = number_in(part)
        elif part.name == "values:分母":
            factors.append(1 / number_in(part))
        elif part.name == AS:
            factors.append(Fraction(str(part.value)))
        else:
            factors.append(parse_numeral(part.text))
    if not factors:
        return None
    number = sign * (whole + prod(factors))
    return number.numerator if number.denominator == 1 else float(number)
