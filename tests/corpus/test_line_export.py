import pytest

from ruledsl.core.turn import Turn
from ruledsl.corpus.notices import DataWarning


def test_from_a_phone(read):
    batch = read(
        "\ufeff[LINE] 駅前店とのトーク履歴\r\n保存日時：2025/01/07 12:00\r\n\r\n2025/1/5(日)\r\n"
        '8:05\t結衣\t"傘を\n\n2025/01/04(土)\nに""忘れ""ました"\r\n'
        "8:06\t\t結衣がメッセージの送信を取り消しました\r\n\r\n"
        '2025/01/06(月)\r\n午後1:00\t駅前 店\t"はい"\r\n'
    )
    assert batch.turns == [
        Turn('傘を\n\n2025/01/04(土)\nに"忘れ"ました', "結衣"),
        Turn("結衣がメッセージの送信を取り消しました"),
        Turn('"はい"', "駅前 店"),
    ]
    assert [row["date"] for row in batch.records] == ["2025-01-05", "2025-01-05", "2025-01-06"]
    assert (batch.lines, batch.records[2]["time"], set(batch.dialogues)) == (
        [5, 9, 12],
        "午後1:00",
        {""},
    )


def test_in_english(read):
    head = "[LINE] Chat history with Min\nSaved on: 01/07/2025, 12:00\n\n"
    record = {"date": "01/05/2025", "time": "8:05 AM", "speaker": "Min", "text": "Hi"}
    assert read(f"{head}Sun, 01/05/2025\n8:05 AM\tMin\tHi\n  \n").records == [record]
    assert len(read(head)) == 0


def test_from_the_desktop(read):
    batch = read(
        "2025.01.05 日曜日\n8:05 佐藤 結衣 傘を\n忘れた\n"
        "8:06 店 はい どうぞ\n08:07 佐藤 結衣 では\n"
    )
    assert batch.turns == [
        Turn("傘を\n忘れた", "佐藤 結衣"),
        Turn("はい どうぞ", "店"),
        Turn("では", "佐藤 結衣"),
    ]


def test_a_quoted_message_may_hold_dates_and_times_but_stray_quotes_join_nothing(read):
    batch = read(
        '2024/01/01(月)\n10:00\t佐藤\t"予定です\n2024/01/05(金)\n11:00\t集合\t駅\n\n以上"\n'
        '10:01\t私\t"了解\n10:02\t佐藤\t12"\n10:03\t私\tはい\n'
    )
    plan = "予定です\n2024/01/05(金)\n11:00\t集合\t駅\n\n以上"
    assert batch.texts == [plan, '"了解', '12"', "はい"]
    assert {row["date"] for row in batch.records} == {"2024-01-01"}


def test_quotes_that_could_be_either_are_warned_of(read):
    with pytest.warns(DataWarning, match="lines 2 to 3"):
        assert len(read('2024/01/01(月)\n10:00\t佐藤\t"予定\n11:00\t集合\t駅"\n')) == 1
