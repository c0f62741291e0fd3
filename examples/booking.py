"""A booking bot that asks until its form is full. Type a guest's turns, or pipe them in.

Usage: python examples/booking.py [NOW]. NOW is a date such as 2025-02-01, and today unless given.
"""

import sys
from datetime import date
from pathlib import Path

import ruledsl

QUESTIONS = {
    "日付": "ご宿泊はいつからですか？",
    "泊数": "何泊なさいますか？",
    "大人": "大人は何名様ですか？",
    "名前": "お名前をお願いします。",
    "電話": "お電話番号をお願いします。",
}
TAKEN_AS_SAID = ("名前", "予約番号")  # these slots have no value, only their text


def fill(form, result):
    """A later answer replaces an earlier one. An impossible date has no value, and clears it."""
    for slot in result.slots:
        form[slot.name] = slot.text if slot.name in TAKEN_AS_SAID else slot.value
    form.update({wish: "希望" for wish in ("朝食", "禁煙") if wish in result.tags})


def next_question(form):
    for name, question in QUESTIONS.items():
        if form.get(name) is None:
            return name, question
    summary = "、".join(f"{name} {value}" for name, value in form.items())
    return "確認", f"{summary}。こちらでよろしいですか？"


def converse(lines, now):
    """Yields what the bot says to each of the guest's lines."""
    rules = ruledsl.load(Path(__file__).with_name("booking.rules"))
    form, state, turns = {}, "", []
    for line in lines:
        turns.append({"speaker": "客", "text": line.strip(), "state": state})
        # A DialogueStream would wait for the dialogue's end, since one tag looks at later turns.
        result = rules.classify_dialogue(turns, now=now)[-1]
        fill(form, result)
        if result.label == "取消":
            yield "ご予約を取りやめました。"
            return
        if result.label == "確定" and not result.slots:
            yield "ご予約を承りました。"
            return
        state, question = next_question(form)
        reply = f"申し訳ありません。{question}" if "苦情" in result.tags else question
        turns.append({"speaker": "宿", "text": reply})
        yield reply


if __name__ == "__main__":
    for reply in converse(sys.stdin, sys.argv[1] if sys.argv[1:] else date.today()):
        print(reply, flush=True)
