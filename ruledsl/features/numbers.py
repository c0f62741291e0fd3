"""Makes each number one morpheme, wherever MeCab has cut it or hidden it in a word."""

import re
from functools import cache, lru_cache
from itertools import accumulate

from ruledsl.features import morpheme as m
from ruledsl.features.mecab import analyse, words_spelt
from ruledsl.features.morpheme import Costs, Morpheme
from ruledsl.features.rereading import space_before

_SPACE = m.AFTER_SPACE | m.AFTER_LINE_BREAK
LARGE_UNITS = ("万", "億", "兆")  # no number starts with one

# Two words are a time in some places and something else in others: 一時 is also "for a while",
# and 十分 "enough". These are the words beside them that tell.
_NO_TIME = {"一時": "イチジ", "十分": "ジュウブン"}
_BEFORE_TIME = re.compile(
    "午前|午後|朝|昼|夜|深夜|夜中|.*日|時|時間|あと|約|徒歩|残り|毎"
).fullmatch
_AFTER_TIME = re.compile(
    "半|頃|ごろ|[過す]ぎ|前|後|間|以[内上降]|発|着|ちょうど|ほど|程度|[くぐ]らい|おき|ごと|"
    "かかる|待つ|遅れる?|経つ|たつ|歩く|延長"
).fullmatch
_AFTER_HOUR = re.compile(
    "|に|から|より|まで|の|を|が|と|か|で|だ|だっ|です|でし|なら|って|[。?!.〜－]"
).fullmatch
_asks_about_hour = re.compile(
    "[はも](?:(?:どう|いかが)(?:です|でしょ|かな|[?。]|$)|[空あ]いて|大丈夫|無理|可能|だめ|ダメ)"
).match
_AFTER_DISTANCE = ("", "。", "、", "?", "!", "です", "でし", "だ", "で", "の")  # 駅から十分です
_SPANS = ("日間", "週間", "年間", "分間", "秒間")  # a counter and 間. 時間 counts no 時


def split_counters(words: list[Morpheme]) -> list[Morpheme]:
    """一日 and 二人 become a numeral and a counter, as 三日 and 三人 are. 一時停止 has neither."""
    mended = [_EDGE, *words, _EDGE]
    for at in reversed([at for at, word in enumerate(mended) if word.flags & m.HOLDS_NUMBER]):
        first = at
        if mended[at].text in ("時", "分"):
            first -= 1
            if mended[first].text + mended[at].text not in _NO_TIME or mended[at].flags & _SPACE:
                continue
        run, before = mended[first : at + 1], mended[first - 1]
        mended[first : at + 1] = _reread(run, before, mended[at + 1 : at + 5])
    return mended[1:-1]


_EDGE = Morpheme("", "", "", "", "", (), m.PUNCTUATION)


def _reread(run: list[Morpheme], before: Morpheme, rest: list[Morpheme]) -> list[Morpheme]:
    text, space, after = "".join(word.text for word in run), run[0].flags & _SPACE, rest[0]
    goes_on = bool(before.flags & m.NUMERAL and not space)
    if text in _SPANS:
        counter = _counter(text[0])
        counter = counter._replace(flags=counter.flags | space)
        return [counter, analyse("3か月間")[-1]] if "数詞" in before.tags else run
    if "、" in text:  # the dictionary has 二、三 as one number
        low, _, high = text.partition("、")
        return [_numeral(low, space), *analyse("、"), _numeral(high, 0)]
    if not text.strip(m.KANJI_NUMERALS):  # the 千 of 5千 is read as a name
        is_beside_numeral = goes_on or after.flags & (m.NUMERAL | _SPACE) == m.NUMERAL
        return [_numeral(text, space)] if is_beside_numeral else run
    if text == "一部":
        is_room = after.text == "屋"
        return [_numeral("一", space), _counter("部")] if is_room else run
    is_time = goes_on or after.flags & m.NUMERAL or _BEFORE_TIME(before.text)
    is_time = is_time or _AFTER_TIME(after.base)
    if text == "一時":
        is_time = is_time or _asks_about_hour("".join(word.text for word in rest))
    elif before.text in ("から", "まで") and "接続助詞" not in before.tags:
        is_time = is_time or after.text in _AFTER_DISTANCE
    if text == "一時" and not (is_time or _AFTER_HOUR(after.text) or after.flags & _SPACE):
        return [_whole(text, space)]
    if text == "十分" and len(run) > 1 and not is_time and _follows_enough(after):
        return [_whole(text, space)]
    is_name = "固有名詞" in run[0].tags or text.startswith(LARGE_UNITS)  # 千歳, 万歳
    if len(run) > 1 or (text == "十分" and not is_time) or (is_name and not goes_on):
        return run
    return [_numeral(text[:-1], space), _counter(text[-1])]


def _follows_enough(after: Morpheme) -> bool:
    return bool(after.flags & m.MATCHES_BY_BASE) or after.text in ("な", "だ", "か", "気")


@cache
def _whole(text: str, space: int) -> Morpheme:
    word = next(word for word in words_spelt(text) if word.reading == _NO_TIME[text])
    return word._replace(flags=word.flags | space)


def _spelt(model: Morpheme, text: str, lemma: str, space: int) -> Morpheme:
    flags, reading = model.flags & m.NUMERAL | space, model.reading if model.text == text else text
    tags = m.number_tags(model.tags, text) if flags & m.NUMERAL else model.tags
    return Morpheme(text, text, text, lemma, "", tags, flags, reading, model.costs)


@lru_cache(maxsize=1024)
def _numeral(text: str, space: int) -> Morpheme:
    numerals = [word for word in words_spelt(text) if word.flags & m.NUMERAL]
    model = min(numerals or analyse("三人")[:1], key=lambda word: word.costs.own)
    return _spelt(model, text, text, space)


@cache
def _counter(text: str) -> Morpheme:
    model = analyse(f"3{text}")[-1]
    return _spelt(model, text, model.lemma, 0)


# Over a picture of the words, with a character for each: a digit gives the length of a run of
# digits, n is any other numeral, and : is a colon or slash. A space stays a space.
_numbers = re.compile(
    r"""(?:
        (?<![:.]) (?<!\d,) [123] (?:,3)+ (?!,\d) (?:\.\d)?  # 1,500 but not 13:50,400 or 1,2,300
      | (?<!\d\.) \d \.\d (?!\.\d)                         # 0.5 but not 2024.10.2
      | [\dn]
    )+""",
    re.VERBOSE,
).finditer


def _picture(word: Morpheme) -> str:
    if word.flags & m.NUMERAL:
        return str(min(len(word.text), 9)) if word.text.isdecimal() else "n"
    return {"，": ",", ".": ".", "：": ":", "/": ":"}.get(word.text, "w")


def join_numbers(words: list[Morpheme]) -> list[Morpheme]:
    return _join_loose(_join_adjacent(words))


def _join_adjacent(words: list[Morpheme]) -> list[Morpheme]:
    numerals = [at for at, word in enumerate(words) if word.flags & m.NUMERAL]
    if len(numerals) < 2:
        return words
    drawn, places = "", []
    for at in range(max(numerals[0] - 1, 0), numerals[-1] + 1):
        word = words[at]
        if word.flags & _SPACE:
            drawn += " "
            places.append(at)
        drawn += _picture(word)
        places.append(at)
    mended = list(words)
    for number in reversed([*_numbers(drawn)]):
        first, stop = places[number.start()], places[number.end() - 1] + 1
        if stop - first > 1:
            mended[first:stop] = [_joined(words[first:stop])]
    return mended


# These may also be several numbers, so they are one only before a counter.
_loose_numbers = re.compile(
    r"""(?<![\d.：/－a-z第]) (?<![\d：/][ ，、]) (?<!\d[，、][ ])  # not the end of 13:50 or PS5
    (?:
        (?:(?:\d[ ]){1,4} | [\d.一二三四五六七八九十百千]{1,7}) 万[ ]  # 2万 500円, not 2万 3人
        (?:\d，?\d{3} | \d{3} | \d(?:[ ]\d){2,3} | [\d一二三四五六七八九][ ]?千) (?![ ]?年)
      | (?<![時月]) (?:[1-9]\d? | [1-9]\d\d(?=\D+0))  # 1 500円, but not 100、200円
        (?:(?:，[ ]?|[、 ])\d{3})+ (?![ ]?年)
      | \d (?:[ ]\d | [ ]，(?:[ ]\d){3} | [ ]\.[ ]\d)* (?:[ ][百千万億])* (?=[ ]\D)  # 1 2 人
      | \d (?:[ ]\d){2,}  # 1 5 0 0円, but not 2 3人
      | \.\d+ (?=[ ]?[%倍])  # .5%, but not 6/30で.4泊
    )""",
    re.VERBOSE,
).finditer
_COUNTER_TAGS = frozenset(("助数詞", "助数詞可能"))


def _join_loose(words: list[Morpheme]) -> list[Morpheme]:
    texts = [space_before(word) + word.text for word in words]
    ends = {end: at + 1 for at, end in enumerate(accumulate(map(len, texts)))}
    starts = {end - len(words[stop - 1].text): stop - 1 for end, stop in ends.items()}
    for number in reversed([*_loose_numbers("".join(texts))]):
        first, stop = starts.get(number.start()), ends.get(number.end(), len(words))
        if first is None or stop >= len(words) or not _is_counter(words[stop]):
            continue
        if stop - first > 1 and (number[0][0] != "." or _is_decimal_point(words, first)):
            words = [*words[:first], _joined(words[first:stop]), *words[stop:]]
    return words


def _is_counter(word: Morpheme) -> bool:
    is_unit = word.text in f"{m.COUNTERS}%" or not _COUNTER_TAGS.isdisjoint(word.tags)
    return is_unit and not word.flags & m.AFTER_LINE_BREAK


def _is_decimal_point(words: list[Morpheme], at: int) -> bool:
    """The dot of 金利は.5% cannot be a full stop, as that of 行きます.5人です is."""
    if not at or words[at].flags & _SPACE:
        return True
    return not {"格助詞", "係助詞", "括弧開"}.isdisjoint(words[at - 1].tags)


def _joined(parts: list[Morpheme]) -> Morpheme:
    first, last = parts[0], parts[-1]
    surface = "".join(part.surface for part in parts)
    lemma = "".join(part.lemma for part in parts if not part.flags & m.COMMA)  # 1,500 spells 1500
    reading = "".join(part.reading for part in parts)
    costs = Costs(first.costs.left, last.costs.right, max(part.costs.own for part in parts))
    flags = m.NUMERAL | first.flags & _SPACE
    tags = next(part.tags for part in parts if part.flags & m.NUMERAL)
    return Morpheme(
        surface,
        surface,
        surface,
        lemma,
        "",
        m.number_tags(tags, surface),
        flags,
        reading,
        costs,
    )
