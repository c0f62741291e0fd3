"""`(use values)`: how often it is right, and its speed against MeCab and ja-timex.

Usage: python -m benchmarks.values DATA [accuracy | speed | command | tags | sample SEED].
`sample` prints 200 values from DATA/chat, to be read for false ones. `speed` needs ja-timex.
"""

import json
import random
import re
import sys
import tempfile
from collections import Counter
from itertools import cycle
from pathlib import Path

from benchmarks.commands import MECAB, labelling, measure
from benchmarks.common import (
    LEARNED_FROM,
    bare_mecab,
    chat_lines,
    ngram_rules,
    texts_of,
    timed,
    write_input,
)
from ruledsl import Rules, warm_up
from ruledsl.syntax.spelling import quote

KINDS = ("日付", "時刻", "期間", "金額", "人数", "電話番号", "郵便番号", "メール", "数値")
SAMPLE = 200
ROUNDS = 3
COMMAND_LINES = (100_000, 1_000_000)  # past 100,000 the text repeats

BOT = """
(use values)
book: ((("予約")) 予約)
other: (((文末)) その他)
(tag 食事 "朝食" "夕食" "ランチ")
(tag 依頼 "お願い" "ください")
(tag 感謝 "ありがとう")
(slot 注文番号 (regex "[A-Z]{2}[0-9]{6}"))
(slot 日付 日付)
(slot 時刻 時刻)
(slot 人数 人数)
(slot 金額 金額)
"""


def rows_of(data, name):
    lines = (data / name / "dev.jsonl").read_text("utf-8").splitlines()
    return list(map(json.loads, lines))


def with_slots(kinds, more=""):
    return Rules.from_text("(use values)" + more + "".join(f"(slot {k} {k})" for k in kinds))


def report(title, outcomes):
    counts = Counter(outcomes)
    for name in dict.fromkeys(name for name, _ in outcomes):
        right, total = counts[name, True], counts[name, True] + counts[name, False]
        print(f"{title} {name}: {right} of {total}, {right / total:.1%}")
    print(f"{title}: {sum(right for _, right in outcomes) / len(outcomes):.1%}")


def accuracy(data):
    rules, outcomes = with_slots(("日付", "時刻", "人数", "期間")), []
    nights = with_slots((), '(slot 泊数 (数値 "泊"))')
    for row in rows_of(data, "bookings"):
        results = rules.classify_many(row["texts"]) + nights.classify_many(row["texts"])
        last, booked = {slot.name: slot.value for it in results for slot in it.slots}, row["booked"]
        if "泊数" in booked:  # nights, read in two ways
            booked["期間"] = f"P{booked['泊数']}D"
        outcomes += [(name, last.get(name) == value) for name, value in booked.items()]
    report("bookings", outcomes)

    by_kind, outcomes = {kind: with_slots([kind]) for kind in ("数値", "日付", "時刻")}, []
    for row in rows_of(data, "values"):
        slots = by_kind[row["name"]].classify(row["text"], now=row.get("now")).slots
        outcomes.append((row["name"], row["value"] in [slot.value for slot in slots]))
    report("values", outcomes)


def sample(data, seed):
    lines = chat_lines(data)
    results = with_slots(KINDS).classify_many(lines, now="2024-03-13T09:30")
    found = [(line, slot) for line, it in zip(lines, results, strict=True) for slot in it.slots]
    print(f"{len(found):,} values in {len(lines):,} lines")
    for line, (name, start, end, text, value) in random.Random(int(seed)).sample(found, SAMPLE):
        print(
            f"{name}\t{value}\t{line[max(start - 10, 0) : start]}【{text}】{line[end : end + 10]}"
        )


def read_slots(rules, texts):
    return [result.slots for result in rules.classify_many(texts)]


def in_python(title, texts):
    from ja_timex import TimexParser

    parse = TimexParser().parse
    warm_up()
    rounds = []
    for _ in range(ROUNDS):
        rules = Rules.from_text(BOT)  # so that no round has the values of the last one
        ours = timed(read_slots, rules, texts)[0]
        peer = timed(lambda: [parse(text) for text in texts])[0]
        rounds.append((ours, peer, timed(bare_mecab, texts)[0]))
    ours, peer, mecab = (min(each) / len(texts) * 1e6 for each in zip(*rounds, strict=True))
    print(
        f"Python, {title}: {ours:.0f} µs a turn, {ours / mecab:.2f} times MeCab, "
        f"{peer / ours:.1f} times faster than ja-timex ({peer:.0f} µs)"
    )


def as_command(texts, lines):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "bot.rules").write_text(BOT, "utf-8")
        path = write_input(folder, texts, lines, "txt")
        run = [*labelling("run", path), "-r", str(folder / "bot.rules")]
        mecab = [sys.executable, "-c", MECAB, str(path)]
        rounds = [(measure(run).cpu, measure(mecab).cpu) for _ in range(ROUNDS)]
    ours, peer = map(min, zip(*rounds, strict=True))
    print(f"run --jobs 1, {lines:,} lines: {ours:.1f} s, {ours / peer:.2f} times MeCab")


def tag_rules(data, count):
    """One tag in ten has a `regex` or a `contains`, on a noun from text other than the chat."""
    draw = random.Random(count)
    nouns = {
        word
        for text in texts_of(data / LEARNED_FROM)
        for word in re.findall("[一-龥]{2,3}|[ァ-ヶー]{3,6}", text)
    }
    shapes = ('(regex "{}[0-9]+")', '(contains "{}")', '(regex "[ァ-ヶー]*{}")', '(contains "{}")')
    chosen = draw.sample(sorted(nouns), count // 10)
    items = [shape.format(noun) for shape, noun in zip(cycle(shapes), chosen)]
    for words, *_ in ngram_rules(data, count - len(items), rare_parts=True):
        items.append(f"({' '.join(map(quote, words))})")
    return Rules.from_text(
        "(use words)" + "".join(f"(tag t{n} {it})" for n, it in enumerate(items))
    )


def tags(data):
    texts, few, many = chat_lines(data), tag_rules(data, 10), tag_rules(data, 1000)
    warm_up()

    def read_tags(rules):
        return sum(len(result.tags) for result in rules.classify_many(texts))

    rounds = [[timed(read_tags, rules)[0] for rules in (few, many)] for _ in range(ROUNDS)]
    ten, thousand = (min(each) / len(texts) * 1e6 for each in zip(*rounds, strict=True))
    print(
        f"1,000 tags ({read_tags(many):,} given): {thousand:.1f} µs a line, "
        f"{thousand / ten:.2f} times 10 tags"
    )


def speed(data):
    turns = [text for row in rows_of(data, "bookings") for text in row["texts"]]
    turns = [" ".join(text.split()) for text in turns]
    chat = chat_lines(data)
    in_python("bookings", turns)
    in_python("chat", chat[:10_000])


def command(data):
    for lines in COMMAND_LINES:
        as_command(chat_lines(data), lines)


PARTS = {part.__name__: part for part in (accuracy, speed, command, tags, sample)}


if __name__ == "__main__":
    folder, *chosen = sys.argv[1:]
    for part in chosen[:1] or ("accuracy", "speed", "command", "tags"):
        PARTS[part](Path(folder), *chosen[1:])
