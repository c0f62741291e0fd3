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

CODES = """\
(use words)
(tag 苦情 "遅い")
angry: (tag 苦情 "ひどい")
(tag 料金 "料金" (field "plan" "paid"))
(slot 支払 (as card "カード") (as cash "現金"))
(slot 場所 "京都" "東京")
"""
CODED = [
    {
        "text": text,
        "plan": plan,
        "tags": tags,
        "slots": slots
        and [dict(zip(("name", "start", "end", "value"), s, strict=False)) for s in slots],
    }
    for text, plan, tags, slots in [
        ("遅いしひどい料金", "paid", ["苦情", "料金"], []),
        ("料金は現金で", "free", ["料金"], [("支払", 3, 5, "cash")]),
        ("遅い時間に京都駅", "paid", [], [("場所", 5, 8)]),
        ("😀東京でカード", "paid", ["感謝"], [("場所", 1, 3), ("支払", 4, 7, "debit")]),
        ("ひどい京都", "paid", None, None),
    ]
]


def write_files(folder):
    files = {
        "shop.rules": SHOP,
        "cuts.rules": CUTS,
        "codes.rules": CODES,
        "coded.jsonl": jsonl(CODED),
        "orders.jsonl": jsonl(ORDERS),
        "talks.jsonl": jsonl(TALKS),
    }
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf_8")
