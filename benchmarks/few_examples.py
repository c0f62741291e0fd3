"""Accuracy from few examples, with a log, a teacher and a fallback.

    python -m benchmarks.few_examples DATA [--teacher MODEL] [--draws N] [--method M] [ROW…]

DATA holds the folders `massive`, `banking77` and `clinc`, each with `train.jsonl` and `dev.jsonl`.
Examples are drawn from `train`, whose other rows are the log, and the rules are scored on `dev`.
Rows with a teacher run only if one is given. Seconds are CPU time in `learn`, which includes
embedding the text unless its vectors are cached.
"""

import argparse
import json
import random
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np

import ruledsl


class Setting(NamedTuple):
    corpus: str
    examples: int | None = None  # of each label
    log: bool = False
    teacher: bool = False
    fallback: str | None = None


SETTINGS = {
    "5": Setting("massive", 5),
    "10": Setting("massive", 10),
    "10+log": Setting("massive", 10, log=True),
    "10+teacher": Setting("massive", 10, teacher=True),
    "5+log+teacher": Setting("massive", 5, log=True, teacher=True),
    "10+log+teacher": Setting("massive", 10, log=True, teacher=True),
    "all": Setting("massive"),
    "all+teacher": Setting("massive", teacher=True),
    "banking77": Setting("banking77"),
    "clinc": Setting("clinc", fallback="oos"),
}


def read(path):
    return list(map(json.loads, path.read_text("utf-8").splitlines()))


def draw(rows, size, seed):
    """That many examples of each label, and the texts of the rest."""
    counts, examples, rest = Counter(), [], []
    for row in random.Random(seed).sample(rows, len(rows)):
        counts[row["label"]] += 1
        (examples if counts[row["label"]] <= size else rest).append(row)
    return examples, [row["text"] for row in rest]


def measure(setting, method, seed, options):
    """Percent right in scope and out of it, rules, and seconds."""
    train, dev = (read(options.data / setting.corpus / f"{p}.jsonl") for p in ("train", "dev"))
    examples, log = draw(train, setting.examples, seed) if setting.examples else (train, None)
    start = time.process_time()
    learned = ruledsl.learn(
        examples,
        method=method,
        unlabelled=log if setting.log else None,
        teacher=options.teacher if setting.teacher else None,
        fallback=setting.fallback,
    )
    seconds = time.process_time() - start
    results = learned.rules.classify_many([row["text"] for row in dev])
    right = 100 * np.array([r.label == row["label"] for r, row in zip(results, dev, strict=True)])
    outside = np.array([row["label"] == setting.fallback for row in dev])
    caught = right[outside].mean() if outside.any() else np.nan
    return right[~outside].mean(), caught, len(learned.tree.rules), seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("rows", nargs="*", help=", ".join(SETTINGS))
    parser.add_argument("--teacher")
    parser.add_argument("--draws", type=int, default=3)
    parser.add_argument("--method", action="append")
    options = parser.parse_intermixed_args()
    print(
        "| data | method | accuracy | out of scope caught | rules | seconds |\n" + "|---" * 6 + "|"
    )
    for name in options.rows or SETTINGS:
        setting = SETTINGS[name]
        if setting.teacher and not options.teacher:
            continue
        for method in options.method or ("list", "maxent"):
            seeds = range(options.draws if setting.examples else 1)
            figures = [measure(setting, method, seed, options) for seed in seeds]
            right, caught, rules, seconds = np.mean(figures, axis=0)
            outside = f"{caught:.1f}" if setting.fallback else ""
            cells = f"{right:.1f} | {outside} | {rules:.0f} | {seconds:.1f}"
            print(f"| {name} | {method} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
