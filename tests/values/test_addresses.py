import pytest

from ruledsl import Rules

KINDS = "電話番号 郵便番号 メール"


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("03-1234-5678", "0312345678"),
        ("０９０－１２３４－５６７８", "09012345678"),
        ("090ー1234ー5678", "09012345678"),
        ("09012345678", "09012345678"),
        ("090 1234 5678", "09012345678"),
        ("03(1234)5678", "0312345678"),
        ("(03) 1234-5678", "0312345678"),
        ("0120-123-456", "0120123456"),
        ("+81 90-1234-5678", "09012345678"),
        ("100-0001", "1000001"),
        ("〒060-0042", "0600042"),
        ("〒1000001", "1000001"),
        ("Taro.Yamada+shop@example.co.jp", "Taro.Yamada+shop@example.co.jp"),
        ("ｔａｒｏ＠ｅｘａｍｐｌｅ．ｃｏｍ", "taro@example.com"),
    ],
)
def test_an_address(slots, text, value):
    assert slots(KINDS, f"連絡先は{text}です") == [(text, value)]


@pytest.mark.parametrize(
    "text", ["090-1234-567", "1234-567-8901", "100-2000円", "1000001", "2024-04-01", "a@b", "@taro"]
)
def test_what_is_no_address(slots, text):
    assert slots(KINDS, text) == []


def test_a_postcode_is_no_part_of_a_phone_number(slots):
    assert slots("郵便番号", "090-1234-5678か045-123-4567") == []


def test_a_bare_postcode_needs_its_name(slots):
    assert slots(KINDS, "郵便番号は1000001です") == [("1000001", "1000001")]


def test_a_phone_number_ends_with_its_last_digit(slots):
    assert slots(KINDS, "03-1234-5678 2名") == [("03-1234-5678", "0312345678")]


def test_each_row_of_a_batch_is_searched_by_itself():
    texts = ["はい", "", "03-1234", "-5678", "", "番号は 03-1234-5678", *["いいえ"] * 17] * 3
    results = Rules.from_text("(use values) (slot 電話 電話番号)").classify_many(texts)
    assert [row for row, result in enumerate(results) if result.slots] == [5, 28, 51]
