import pytest

# fmt: off
TIMES = {
    "14:30": "14:30", "９：０５": "09:05", "8:00:24": "08:00", "7時": "07:00", "一時": "01:00",
    "午後2時半": "14:30", "午後の3時15分": "15:15", "十時十分": "10:10", "10時30": "10:30",
    "9時5分前": "08:55", "0時10分前": "23:50", "正午": "12:00", "午後12時": "12:00",
    "午後0時": "12:00", "午前12時": "00:00", "昼の1時": "13:00", "昼11時": "11:00",
    "夜8時": "20:00", "夜の12時": "00:00", "夜中の2時": "02:00", "深夜11時": "23:00",
    "夜19:30": "19:30", "今夜9時": "21:00", "7pm": "19:00", "7:30 a.m.": "07:30", "PM3:00": "15:00",
    "25時": "01:00", "30時": None, "10時75分": None, "12:60": None,
}
DURATIONS = {
    "2時間半": "PT2H30M", "三日間": "P3D", "1.5時間": "PT1H30M", "90分": "PT90M", "30秒": "PT30S",
    "0.5秒": "PT0.5S", "1時間20分": "PT1H20M", "2週間": "P2W", "1週間と3日": "P10D", "3ヶ月": "P3M",
    "3か月間": "P3M", "ひと月": "P1M", "1年半": "P1Y6M", "2年3カ月": "P2Y3M", "半年": "P6M",
    "半日": "PT12H", "1日と2時間": "P1DT2H", "0分": "P0D", "二泊": "P2D",
    "3連泊": "P3D", "2泊3日": "P2D",
}
# fmt: on


@pytest.mark.parametrize(("text", "value"), TIMES.items())
def test_a_time(slots, text, value):
    assert slots("時刻", f"明日、{text}に着きます") == [(text, value)]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("午後2〜4時", ["16:00"]),
        ("夜7-9時半", ["21:30"]),
        ("夜10〜2時", ["02:00"]),
        ("昼1時から3時まで", ["13:00", "15:00"]),
        ("昼10〜11時", ["11:00"]),
        ("午後3時から5時半まで", ["15:00", "17:30"]),
        ("午後1時〜2時", ["13:00", "14:00"]),
        ("夜の7時から9時", ["19:00", "21:00"]),
        ("午後11時から1時まで", ["23:00", "01:00"]),
        ("午後10時から朝6時まで", ["22:00", "06:00"]),
        ("9時から11時", ["09:00", "11:00"]),
    ],
)
def test_the_end_of_a_range_follows_its_start(slots, text, values):
    assert [value for _, value in slots("時刻", text)] == values


def test_a_time_from_now(slots):
    assert slots("時刻", "1時間半後に", "2024-03-13T23:00") == [("1時間半後", "00:30")]
    assert slots("時刻", "1時間半後に") == [("1時間半後", None)]


@pytest.mark.parametrize("text", ["3時間", "3:1の比", "一時的に"])
def test_what_is_no_time(slots, text):
    assert slots("時刻", text) == []


def test_a_number_after_the_hour_keeps_its_counter(slots):
    assert slots("時刻 人数", "19時 10名で") == [("19時", "19:00"), ("10名", 10)]


@pytest.mark.parametrize(("text", "value"), DURATIONS.items())
def test_a_duration(slots, text, value):
    assert slots("期間", f"{text}かかります") == [(text, value)]


NO_DURATIONS = """
12月8日です 10時30分 2016年 令和6年 24年4月 3年生 80年代 3日目 3分の1
27日に
"""


@pytest.mark.parametrize("text", NO_DURATIONS.split())
def test_parts_of_dates_and_times_are_no_durations(slots, text):
    assert slots("期間", text) == []


def test_a_duration_may_follow_a_month(slots):
    assert slots("日付 期間", "8月の3日間") == [("3日間", "P3D")]


def test_a_rate_is_two_durations(slots):
    assert slots("期間", "1日30分") == [("1日", "P1D"), ("30分", "PT30M")]
