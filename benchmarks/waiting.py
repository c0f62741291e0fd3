"""Where users wait, against bare MeCab in the same run: traces, single calls, batches and pipes.

python -m benchmarks.waiting DATA [--only trace|calls|cores|pipe|nouns] [--lines N] [--rules FILE]

Fig. 2 is always measured. Each `--rules` adds a file, such as one from `ruledsl induce`.
`cores` and `pipe` are wall times, so they need an idle machine.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

import ruledsl
from benchmarks.commands import MECAB, RULEDSL, labelling, measure
from benchmarks.common import bare_mecab, chat_lines, seconds, timed, write_input
from benchmarks.engine import against, one_by_one, show, unseen
from ruledsl.features import tokens

PIPE_ROWS = 40_000
CONTEXT_RULES = '(use words)((("です")) 続き (earlier ("ます")))(((文末)) 他)'


def trace(texts, files):
    with tempfile.TemporaryDirectory() as folder:
        path = write_input(Path(folder), texts, len(texts), "txt")
        for name in files:
            command = [*labelling("run", path), "--trace", "-r", name]
            peer = [sys.executable, "-c", MECAB, path]
            pairs = [(measure(command).cpu, measure(peer).cpu) for _ in range(2)]
            ours, theirs = map(min, zip(*pairs, strict=True))
            show(f"run --trace to JSONL, {Path(name).stem} / MeCab", ours / theirs)


def each_unseen(rules, texts):
    tokens.forget_vocabulary()
    one_by_one(rules, texts)


@patch.dict(os.environ, OMP_NUM_THREADS="1")
def calls(texts, files):
    for name in files:
        rules, stem = ruledsl.load(name), Path(name).stem
        ratio = against(bare_mecab, unseen, rules, texts, repeats=3)
        show(f"classify_many on one core, {stem} / MeCab", ratio)
        show(
            "  with its words already met",
            against(bare_mecab, rules.classify_many, texts[:30_000], repeats=3),
        )
        ratio = against(bare_mecab, one_by_one, rules, texts[:10_000])
        show(f"classify, a call a line, {stem} / MeCab", ratio)
        show(
            "  from an empty vocabulary", against(bare_mecab, each_unseen, rules, texts, repeats=1)
        )


def wall_time(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


@patch.dict(os.environ, OMP_NUM_THREADS="2")
def cores(texts, files):
    for name in files:
        rules = ruledsl.load(name)
        pairs = [(wall_time(unseen, rules, texts), wall_time(bare_mecab, texts)) for _ in range(3)]
        ours, theirs = map(min, zip(*pairs, strict=True))
        start = time.thread_time()
        total, own = timed(unseen, rules, texts)[0], time.thread_time() - start
        peer = seconds(bare_mecab, texts, repeats=1)
        note = (
            f"processor time: the caller {own / peer:.2f}×, its thread {(total - own) / peer:.2f}×"
        )
        show(
            f"classify_many, wall time, {Path(name).stem} / MeCab on one core", ours / theirs, note
        )


def pipe(texts, _):
    """Each row is sent once the one before it has been answered."""
    with tempfile.TemporaryDirectory() as folder:
        rules = Path(folder, "context.rules")
        rules.write_text(CONTEXT_RULES, "utf-8")
        command = [
            *RULEDSL,
            "run",
            "-",
            "-r",
            rules,
            "--input-format",
            "jsonl",
            "--format",
            "jsonl",
        ]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:

            def ask(dialogue, texts):
                rows = (json.dumps({"dialogue": dialogue, "text": text}) for text in texts)
                process.stdin.write("".join(f"{row}\n" for row in rows).encode())
                process.stdin.flush()
                return [json.loads(process.stdout.readline()) for _ in texts][-1]

            ask("old", ["行きます"])
            for start in range(0, PIPE_ROWS, 20):
                ask(f"d{start}", [texts[row % len(texts)] for row in range(start, start + 20)])
            new = max(wall_time(ask, f"new{number}", ["雨です"]) for number in range(20))
            start = time.perf_counter()
            assert ask("old", ["雨です"])["predicted"] == "続き"
            old = time.perf_counter() - start
    name = f"pipe: a dialogue back after {PIPE_ROWS:,} rows / slowest of 20 new"
    show(name, old / new, f"{old * 1000:.1f} ms")


def nouns(*_):
    """On a line of nouns. A time that is linear doubles."""
    classes = "".join(f'(class c{n} "猫" "x{n}")(((c{n} "犬")) L{n})' for n in range(1500))
    gaps = classes.replace(' "犬")', ')("犬")')
    for name, text in (("before a word", classes), ("before a gap", gaps)):
        rules = ruledsl.Rules.from_text(f"(use words){text}")
        half, whole = (seconds(classify, rules, "猫" * n, repeats=1) for n in (4_000, 8_000))
        show(f"8,000 nouns / 4,000, 1,500 classes {name}", whole / half, f"{whole:.2f} s")
        took, result = timed(classify, rules, "猫" * 16_000)
        show("  16,000 / 8,000", took / whole, f"{took:.2f} s, {result}")
    rules = ruledsl.Rules.from_text("(use words)((((many 名詞))) x)")
    took, result = timed(classify, rules, "猫" * 16_000)
    ratio = took / seconds(bare_mecab, ["猫" * 16_000])
    show("(many 名詞) on 16,000 nouns / MeCab", ratio, f"{took:.2f} s, {result}")


def classify(rules, text):
    with suppress(ruledsl.RuledslError):
        rules.classify(text)
        return "answered"
    return "refused"


def main():
    parts = {part.__name__: part for part in (trace, calls, cores, pipe, nouns)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=parts, action="append")
    parser.add_argument("--lines", type=int, default=100_000)
    parser.add_argument("--rules", action="append", default=["fig2"])
    arguments = parser.parse_args()
    texts = chat_lines(arguments.data)[: arguments.lines]
    ruledsl.warm_up()
    for name in arguments.only or parts:
        parts[name](texts, arguments.rules)


if __name__ == "__main__":
    main()
