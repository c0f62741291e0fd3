"""Each construct of the language through each interface, against MeCab or the echo server.

python -m benchmarks.constructs DATA [--only NAME] [--interface command|api|server] [--lines N]
"""

import argparse
import os
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

import ruledsl
from benchmarks.commands import MECAB, labelling, measure
from benchmarks.common import DIALOGUE_ROWS, bare_mecab, chat_lines, texts_of, write_input
from benchmarks.engine import against
from benchmarks.serving import CONNECTIONS, ECHO, processor_time, server
from ruledsl.batch.records import answer_fields
from ruledsl.features import tokens
from ruledsl.features.scripts import hiragana

# Their words are common in the chat, so that there is something to report.
LABELS = '((("好き")) 好み)((("行く")) 外出)(((文末)) 他)'
FILES = {
    "labels": LABELS,
    "tags": '(tag 食 "食べる" "料理")(tag 旅 "旅行" "行く")(tag 問 ("か" 文末))',
    "topics": '(topic 食 "食べる" "料理")(topic 旅 "旅行" "行く")',
    "slots": '(slot 場所 地名)(slot 好物 (名詞 (before ("が" "好き"))))',
    "values": "(use values)(slot 日 日付)(slot 時 時刻)(slot 額 金額)(slot 数 数値)",
    "regex, contains": '(tag 番号 (regex "[0-9]{2,}"))(tag 飯 (contains "ご飯"))',
    "many, after": '((((after "の") (many 名詞))) 句)(((文末)) 他)',
    "later, field, tagged": """(tag 問 ("か" 文末))(tag 未答 (tagged 問) (not (later 2 ("はい"))))
        (tag 先方 "私" (field "speaker" "B"))""",
    "include": "(include labels)",
}
SINGLE_CALLS = 5000
REQUESTS = 5000


def cases(data, folder):
    """By name: the rules, the lines, and whether to segment."""
    chat, found = chat_lines(data), {}
    for name, text in FILES.items():
        path = folder / f"{name.partition(',')[0]}.rules"
        path.write_text(text if "(use " in text else f"(use words){text}", "utf-8")
        found[name] = path, chat, False
    words = tokens.encode(chat[:20_000])
    known = words.vocabulary.morphemes
    rows = [[known[n] for n in words.rows(row, row + 1).ids] for row in range(20_000)]
    labels = found["labels"][0]
    found["typed in kana"] = labels, ["".join(hiragana(w.reading) for w in r) for r in rows], False
    found["spaces between words"] = labels, [" ".join(w.surface for w in r) for r in rows], False
    found["segmenter"] = "topics", chat, True
    found["segmenter, English"] = "topics", texts_of(data / "tiage" / "train.jsonl"), True
    return found


def command(rules, texts, segments, folder, lines):
    """Whole processes, on one line and on many."""
    with tempfile.TemporaryDirectory(dir=folder) as inputs:
        for size in (1, lines):
            path = write_input(Path(inputs), texts, size, "jsonl")
            ours = [*labelling("segment" if segments else "run", path), "-r", rules]
            peer = [sys.executable, "-c", MECAB, write_input(Path(inputs), texts, size, "txt")]
            repeats = 2 if size == 1 else 1  # the first fills the caches
            yield measure(ours, repeats).cpu / measure(peer, repeats).cpu


def api(rules, texts, segments, folder, lines):
    """A call for each line or dialogue, and one for all. Every field of a record is read."""
    rules = ruledsl.load(rules)
    fields = answer_fields(rules, segments).values()

    def read(results):
        for result in results:
            for field in fields:
                field(result)

    def small(texts):
        if segments:
            for start in range(0, len(texts), DIALOGUE_ROWS):
                read(rules.segment(texts[start : start + DIALOGUE_ROWS]))
        else:
            read(map(rules.classify, texts))

    def large(texts):
        tokens.forget_vocabulary()
        read(rules.segment(texts) if segments else rules.classify_many(texts))

    yield against(bare_mecab, small, texts[:SINGLE_CALLS], repeats=3)
    yield against(bare_mecab, large, texts[:lines], repeats=2)


def served(rules, texts, segments, folder, lines):
    """The echo's processor time over ours, with one connection and with several."""
    texts = list(islice(cycle(texts), lines))
    if segments:
        texts = [texts[at : at + DIALOGUE_ROWS] for at in range(0, lines, DIALOGUE_ROWS)]
    size = min(REQUESTS, len(texts) // 3)
    with server(*ECHO) as peer, server("ruledsl", "serve", "-r", rules) as ours:
        for number, connections in enumerate((CONNECTIONS, 1, CONNECTIONS)):
            part = texts[number * size : (number + 1) * size]
            mine, theirs = (processor_time(*one, part, connections) for one in (ours, peer))
            if number:  # the first round brings the commonest words
                yield theirs / mine


INTERFACES = {
    "command": (command, "1 line", "many"),
    "api": (api, "each", "many"),
    "server": (served, "1 client", f"{CONNECTIONS} clients"),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", action="append")
    parser.add_argument("--interface", choices=INTERFACES, action="append")
    parser.add_argument("--lines", type=int, default=100_000)
    arguments = parser.parse_args()
    os.environ["OMP_NUM_THREADS"] = "1"
    ruledsl.warm_up()
    chosen = {name: INTERFACES[name] for name in arguments.interface or INTERFACES}
    titles = [f"{name}, {size}" for name, (_, *sizes) in chosen.items() for size in sizes]
    print(f"{'':22}" + "".join(f"{title:>19}" for title in titles))
    with tempfile.TemporaryDirectory() as folder:
        for name, case in cases(arguments.data, Path(folder)).items():
            if name in (arguments.only or [name]):
                runs = (run(*case, folder, arguments.lines) for run, *_ in chosen.values())
                ratios = "".join(f"{ratio:18.2f}×" for run in runs for ratio in run)
                print(f"{name:22}{ratios}", flush=True)


if __name__ == "__main__":
    main()
