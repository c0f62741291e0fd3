"""Small enough to score by hand."""

from tests.cli.support import jsonl

SHOP = """\
(use words)
(class 支払手段 "現金" "カード")
payment: (((支払手段)) 支払)
booking: ((("予約")) 予約)
hidden: ((("現金" "で")) 支払)
idle: ((("領収書")) 支払)
"""
ORDERS = [
    {"text": "現金で払います", "label": "支払"},
    {"text": "カードは使えますか", "label": "支払"},
    {"text": "予約したい", "label": "予約"},
    {"text": "😀𠮷田です、ｶｰﾄﾞで予約します", "label": "予約"},
    {"text": "いくらですか", "label": "支払"},
    {"text": "現金ですね", "label": None},
]

CUTS = '(use words)\nopener: (((文頭 "ところで")) 境界)\n'
TALKS = [
    {"dialogue": name, "speaker": "客", "text": text, "boundary": boundary}
    for name, text, boundary in [
        ("a", "ところで、こんにちは", True),
        ("a", "晴れですね", False),
        ("a", "ところで昼は", True),
        ("a", "ところでカレーは", False),
        ("a", "明日は会議です", True),
        ("b", "もしもし", False),
        ("b", "ところで旅行は", True),
        ("b", "京都です", False),
        ("alone", "はい", False),
    ]
]


def write_files(folder):
    files = {
        "shop.rules": SHOP,
        "cuts.rules": CUTS,
        "orders.jsonl": jsonl(ORDERS),
        "talks.jsonl": jsonl(TALKS),
    }
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf_8")
