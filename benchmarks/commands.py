"""`run` and `segment` as whole processes, against a process that only runs MeCab on the same text.

Usage: python -m benchmarks.commands DATA [LINES]. LINES is the largest size, 1,000,000 unless
given. Past the 100,000 lines of DATA/chat the text repeats, so it brings no new words.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

from benchmarks.common import (
    DICTIONARY,
    LEARNED_FROM,
    chat_lines,
    ngram_rules,
    rule_text,
    write_input,
)

RULEDSL = [sys.executable, "-m", "ruledsl"]
MECAB = f"""
import sys, fugashi
parse = fugashi.GenericTagger({DICTIONARY + " -Owakati"!r}).parse
for line in open(sys.argv[1], encoding="utf_8"):
    parse(line)
"""
SPACY = "import spacy; spacy.blank('ja')('終了を押せばいいんですね')"
INPUTS = ("txt", "jsonl", "csv", "tsv", "xlsx")
OUTPUTS = ("table", "jsonl", "csv")
MOST_WORKBOOK_ROWS = 100_000


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float  # the peak of the largest process


def measure(command, repeats=1):
    costs = []
    for _ in range(repeats):
        with tempfile.TemporaryFile() as output:
            start = perf_counter()
            process = subprocess.Popen(command, stdout=output, stderr=subprocess.PIPE)
            said = process.stderr.read()
            _, status, usage = os.wait4(process.pid, 0)
            wall = perf_counter() - start
        if status:
            raise SystemExit(said.decode())
        costs.append(Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024))
    return Cost(*map(min, zip(*costs, strict=True)))


def labelling(command, path, output="jsonl", jobs=1):
    return [*RULEDSL, command, str(path), "--format", output, "--jobs", str(jobs)]


def cell(time, mecab):
    return f"{time:8.2f}{time / mecab:7.2f}×"


def start_up():
    ours = measure([*RULEDSL, "run", "--text", "終了を押せばいいんですね"], repeats=5).wall
    spacy = measure([sys.executable, "-c", SPACY], repeats=3).wall
    print(f"run --text: {ours:.2f} s, {ours / spacy:.2f} of starting spaCy's Japanese tokeniser")


def formats(make, lines):
    repeats = 3 if lines <= 1000 else 1
    mecab = measure([sys.executable, "-c", MECAB, make(lines, "txt")], 3).cpu
    print(f"\n{lines:,} lines, --jobs 1: CPU seconds, and times MeCab's {mecab:.2f}")
    print(f"{'':14}" + "".join(f"{'to ' + output:>16}" for output in OUTPUTS))
    for command in ("run", "segment"):
        for kind in INPUTS if lines <= MOST_WORKBOOK_ROWS else INPUTS[:-1]:
            path = make(lines, kind)
            times = [measure(labelling(command, path, output), repeats).cpu for output in OUTPUTS]
            cells = "".join(cell(time, mecab) for time in times)
            print(f"{command:8}{kind:6}{cells}", flush=True)


def scaling(make, lines):
    print(f"\n{'':14}{'2 jobs against 1':>18}{f'MB at {lines // 10:,}':>18}{f'at {lines:,}':>16}")
    for command, kind in [("run", "txt"), ("run", "jsonl"), ("segment", "jsonl")]:
        small = measure(labelling(command, make(lines // 10, kind))).megabytes
        one, two = (measure(labelling(command, make(lines, kind), jobs=jobs)) for jobs in (1, 2))
        memory = f"{small:18.0f}{one.megabytes:8.0f}{one.megabytes / small:7.2f}×"
        print(f"{command:8}{kind:6}{one.wall / two.wall:17.2f}×{memory}", flush=True)


def rule_counts(make, lines, data):
    sizes = sorted({1, 1000, lines})
    paths = [make(size, "txt") for size in sizes]
    mecab = [measure([sys.executable, "-c", MECAB, path]).cpu for path in paths]
    print(f"\nrun, text to JSONL\n{'rules':14}" + "".join(f"{size:>10,} lines" for size in sizes))
    files = {f"{count:,}": paths[0].with_name(f"{count}.rules") for count in (29, 1000, 10_000)}
    for rules in files.values():
        rules.write_text(rule_text(ngram_rules(data, int(rules.stem))), encoding="utf_8")
    for method in ("list", "maxent"):
        files[method] = rules = paths[0].with_name(f"{method}.rules")
        measure([*RULEDSL, "induce", data / LEARNED_FROM, "--method", method, "-o", rules])
    for name, rules in files.items():
        measure([*RULEDSL, "compile", rules])
        times = [measure([*labelling("run", path), "-r", rules]).cpu for path in paths]
        print(f"{name:14}" + "".join(map(cell, times, mecab)), flush=True)


def main(data, lines):
    texts = chat_lines(data)
    with tempfile.TemporaryDirectory() as folder:

        def make(lines, kind):
            return write_input(Path(folder), texts, lines, kind)

        for command in ("run", "segment"):  # the first use fills the caches
            measure(labelling(command, make(5000, "txt")))
        start_up()
        scaling(make, lines)
        for size in sorted({1, 1000, lines}):
            formats(make, size)
        rule_counts(make, lines, data)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 1_000_000)
