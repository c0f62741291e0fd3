import runpy
import subprocess
import sys
from pathlib import Path

import ruledsl

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_rules_pass_their_tests_and_have_no_warnings():
    report = ruledsl.run_tests(EXAMPLES / "booking.rules")
    assert report.outcomes
    assert (report.failures, report.untested) == ([], [])
    assert ruledsl.check(EXAMPLES / "booking.rules") == []


def test_the_bot_fills_its_form():
    exchanges = {
        "こんにちは。2月30日から禁煙の部屋を": "ご宿泊はいつからですか？",
        "来週の金曜です": "何泊なさいますか？",
        "2です": "大人は何名様ですか？",
        "3で。あと子供が一人": "お名前をお願いします。",
        "山田太郎です。返事が遅いですね": "申し訳ありません。お電話番号をお願いします。",
        "090-1234-5678": "日付 2025-02-07、禁煙 希望、泊数 2、大人 3、子供 1、名前 山田太郎、"
        "電話 09012345678。こちらでよろしいですか？",
        "はい": "ご予約を承りました。",
    }
    done = subprocess.run(
        [sys.executable, "-X", "utf8", EXAMPLES / "booking.py", "2025-02-01"],
        input="\n".join(exchanges),
        capture_output=True,
        encoding="utf-8",
    )
    assert done.stdout.splitlines() == list(exchanges.values()), done.stderr


def test_a_correction_is_confirmed_again():
    converse = runpy.run_path(str(EXAMPLES / "booking.py"))["converse"]
    lines = ["3名で、2/27、二泊で。山田です。03-1234-5678", "はい、でも三泊に", "キャンセルします"]
    first, second, last = converse(lines, "2025-02-01")
    assert "泊数 2" in first
    assert "泊数 3" in second
    assert last == "ご予約を取りやめました。"
