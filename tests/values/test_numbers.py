import pytest
from hypothesis import given
from hypothesis import strategies as st

from ruledsl.values.numbers import parse_numeral

# fmt: off
NUMBERS = {
    "1,500": 1500, "１，５００": 1500, "1万5千": 15000, "三十二": 32, "0.5": 0.5, "007": 7,
    "1.5万": 15000, "2億3,000万": 230_000_000, "二〇二四": 2024, "千五": 1005, "一万零八": 10008,
    "壱万": 10000, "12 万 3,000": 123_000, "三 百 二 十": 320, "三点一四": 3.14, "〇・五": 0.5,
    "マイナス5": -5, "-2.5": -2.5, "四分の三": 0.75, "2と2分の1": 2.5, "2ダース": 24, "30k": 30000,
    "千零十": 1010, "十二・五": 12.5, "2、980": 2980,
    "ゼロ": 0, "はちじゅう": 80, "にひゃくごじゅうさん": 253, "に": 2,
}
AMOUNTS = {
    "1万5千円": 15000, "¥980": 980, "￥1,200": 1200, "3.5万円": 35000, "百円": 100, "$9.99": 9.99,
    "1万 5000円": 15000, "ごひゃくえん": 500,
    "20ドル": 20, "0円": 0, "マイナス300円": -300,
}
PEOPLE = {"4名": 4, "４名様": 4, "ふたり": 2, "ひとり": 1, "二人": 2, "十二人": 12, "1,200人": 1200}
# fmt: on


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        (name, *case)
        for name, cases in {"数値": NUMBERS, "金額": AMOUNTS, "人数": PEOPLE}.items()
        for case in cases.items()
    ],
)
def test_a_number_is_read_whole(slots, name, text, value):
    found = slots(name, f"{text}です")
    assert found == [(text, value)]
    assert type(found[0][1]) is type(value)


@pytest.mark.parametrize(
    ("name", "text", "values"),
    [
        ("数値", "2-3個", [2, 3]),
        ("数値", "3 4", [3, 4]),
        ("数値", "一、四、七", [1, 4, 7]),
        ("数値", "家にひとつあります", [1]),
        ("数値", "1/2カップ", [0.5]),
        ("数値", "4Kのテレビ", [4]),
        ("数値", "0分の1", [None]),
        ("数値", "9" * 5000, [None]),
        ("金額", "1000-2000円", [1000, 2000]),
        ("金額", "2/11、500円", [500]),
        ("金額", "1 5 0 0 円と1 500円と1, 500円", [1500, 1500, 1500]),
        ("金額", "1 5 万 円", [150_000]),
        ("数値", "金利は.5%", [0.5]),
        ("期間", "来週で．4泊です", ["P4D"]),
        ("数値", "2万 2泊", [20000, 2]),
        ("人数", "1 2 人", [12]),
        ("人数", "13:50 100人", [100]),
        ("人数", "二、三人", [3]),
        ("日付", "二、三日です", []),
        ("期間", "駅から十分です", ["PT10M"]),
        ("電話番号", "0120 123 456 番", ["0120123456"]),
        ("人数", "13：50,4人で", [4]),
        ("人数", "お一人様ですか", [1]),
        ("人数", "3名で、一人5000円まで", [3]),
        ("人数", "1名につき1枚", []),
        ("人数", "二人前と3人目", []),
    ],
    ids=lambda value: str(value)[:20],
)
def test_the_words_around_a_number_count(slots, name, text, values):
    assert [value for _, value in slots(name, text)] == values


NO_VALUES = """
一緒に 十分です 一日中 一年中 一番好き 一人暮らし 一人旅 一時停止 一時期 一時はどうなるかと
もう一度 二度と 二日酔い 三日坊主 万が一 100均 九州 六本木 千葉 世界一 数百円 何十人
十数人 二三日 田中さんに 一石二鳥 一軒家 七五三
百人一首 おなか一杯 ひとつひとつ 日曜大工 万年筆 見れば十分かも 〇〇さん こんばんワ
"""


@pytest.mark.parametrize("text", NO_VALUES.split())
def test_set_phrases_names_and_vague_numbers_are_no_values(slots, text):
    assert slots("日付 時刻 期間 金額 人数 数値", text) == []


def in_kanji(number):
    for unit, size in zip("兆億万千百十", (10**12, 10**8, 10**4, 1000, 100, 10), strict=True):
        if number >= size:
            count, rest = divmod(number, size)
            return (in_kanji(count) if count > 1 or size > 1000 else "") + unit + in_kanji(rest)
    return "一二三四五六七八九"[number - 1] if number else ""


@given(st.integers(1, 10**16 - 1))
def test_any_number_is_read_back(number):
    mixed = f"{number // 10000:,}万{number % 10000}"
    assert parse_numeral(in_kanji(number)) == parse_numeral(mixed) == number


@pytest.mark.parametrize("text", ["", "万万", "十百", "1万20000", "1.2.3", "数百"])
def test_a_malformed_numeral_is_refused(text):
    with pytest.raises(ValueError):
        parse_numeral(text)


def test_a_long_run_of_numerals_is_not_refused(slots):
    assert slots("人数 数値", "に" * 15_000 + "。4名") == [("4名", 4)]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("一箱です", 1),
        ("段ボール三箱を送りたい", 3),
        ("十箱", 10),
        ("三ケースです", 3),
    ],
)
def test_a_kanji_numeral_counts_containers(slots, text, value):
    assert [each for _, each in slots("数値", text)] == [value]
