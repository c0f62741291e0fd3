"""`--method maxent` on utterance labels, beside a linear SVM: accuracy, size, time and calibration.

    python -m benchmarks.maxent DATA [--max-rules N] [NAME…]

DATA holds a folder for each corpus, with `train.jsonl` and `dev.jsonl`. Learning time is the CPU
time of the whole `induce` process. Running time is against bare MeCab, on the training text and on
the chat lines.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import ruledsl
from benchmarks.common import bare_mecab, chat_lines
from benchmarks.engine import against
from benchmarks.learners import LABELLED, induce, score_svm
from benchmarks.segmentation import header, row
from ruledsl.induce.task import Task
from ruledsl.syntax.parser import parse

BINS = 10


def calibration_error(confidence, right):
    """The mean distance of confidence from accuracy, over bins of confidence."""
    return np.abs(np.bincount((confidence * BINS).astype(int), right - confidence)).sum() / len(
        right
    )


def measure(corpus, output, options, chat):
    train, dev = (Task(ruledsl.read_dataset(corpus / f"{part}.jsonl")) for part in ("train", "dev"))
    seconds, _ = induce(corpus / "train.jsonl", output, "--method", "maxent", *options)
    rules = ruledsl.load(output)
    decided, rows = rules.decide(dev.dataset.turns, dev.starts), list(dev.answers)
    right = np.array(rules.labels)[decided.label[rows]] == list(dev.answers.values())
    written = parse(output.read_text("utf-8"), output.name).rules
    texts = [turn.text for turn in train.dataset.turns]
    speed = against(bare_mecab, lambda _: rules.results(train.dataset.turns, train.starts), texts)
    row(
        corpus.name,
        f"{100 * score_svm(train, dev)[0]:.1f}",
        f"{100 * right.mean():.1f}",
        calibration_error(decided.probabilities[rows].max(axis=1), right),
        f"{len(written):,}",
        f"{sum(len(rule.weights) for rule in written):,}",
        f"{output.stat().st_size >> 10:,}",
        f"{seconds:.1f}",
        f"{speed:.2f}",
        f"{against(bare_mecab, rules.classify_many, chat, repeats=2):.2f}",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("names", nargs="*", default=LABELLED)
    parser.add_argument("--max-rules")
    options = parser.parse_intermixed_args()
    limit = ["--max-rules", options.max_rules] if options.max_rules else []
    sizes = ("rules", "weights", "KB")
    costs = ("seconds to learn", "× MeCab, own text", "× MeCab, chat")
    header("data", "SVM", "maxent", "calibration error", *sizes, *costs)
    chat = chat_lines(options.data)
    with TemporaryDirectory() as folder:
        for name in options.names:
            measure(options.data / name, Path(folder, "learned.rules"), limit, chat)


if __name__ == "__main__":
    main()
