"""The list learner beside C5.0 and a linear SVM: accuracy, size and time.

    python -m benchmarks.learners DATA [--rscript PATH] [--segments] [--scaling] [NAME…]

DATA holds a folder for each corpus, with `train.jsonl` and `dev.jsonl`. C5.0 runs if `--rscript`
names an Rscript that has the C50 package. Times are CPU seconds: for ruledsl the whole `induce`
process, for the peers only the fit on features that are ready.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC

import ruledsl
from ruledsl.core.turn import ANCHORS, BOUNDARY
from ruledsl.corpus.datasets import read_dataset
from ruledsl.features.tokens import morphemes
from ruledsl.induce.candidates.matrices import highest, information
from ruledsl.induce.task import Task
from ruledsl.syntax.parser import parse
from ruledsl.syntax.tree import Literal, Name, NewSpeaker, Speaker
from ruledsl.syntax.walk import walk

LABELLED = ("asdc", "massive", "jmultiwoz-intent", "banking77")
SEGMENTED = ("jmultiwoz-topics", "tiage")
C50_FEATURES = 1000
C50 = """
suppressMessages(library(C50))
train <- read.csv("train.csv", header = FALSE)
dev <- read.csv("dev.csv", header = FALSE)
spent <- system.time(model <- C5.0(train[, -1], factor(train[, 1]), rules = TRUE))
conditions <- sum(startsWith(strsplit(model$rules, "\\n")[[1]], "type="))
right <- as.character(predict(model, dev[, -1])) == dev[, 1]
cat(mean(right), model$size, conditions / model$size, spent[1] + spent[2])
"""


def induce(data, output, *options):
    """The CPU seconds and peak megabytes of one `ruledsl induce`."""
    program = Path(sys.executable).with_name("ruledsl")
    command = [program, "induce", data, "-o", output, "--force", "--method", "list", *options]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        errors = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(errors.decode())
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def is_condition(node):
    """Each word, phrase, class or speaker counts, in an `or` too."""
    if isinstance(node, Name):
        return node.text not in ANCHORS
    return isinstance(node, Literal | Speaker | NewSpeaker)


def score_list(train, dev, output, *options):
    seconds, _ = induce(train, output, *options)
    rules = ruledsl.load(output)
    decided = rules.decide(dev.dataset.turns, dev.starts).label[list(dev.answers)]
    predicted, gold = np.array(rules.labels)[decided], np.array(list(dev.answers.values()))
    if dev.segments:
        score = f1_score(gold == BOUNDARY, predicted == BOUNDARY)
    else:
        score = np.mean(predicted == gold)
    written = parse(output.read_text("utf-8"), output.name).rules
    conditions = [sum(map(is_condition, walk(rule.condition))) for rule in written]
    return score, len(written), np.mean(conditions), seconds


def n_grams(train, dev):
    """Each task's binary word 1- and 2-grams, and its labels as numbers."""
    vectorizer = CountVectorizer(
        tokenizer=lambda text: [word.text for word in morphemes(text)],
        token_pattern=None,
        ngram_range=(1, 2),
        binary=True,
    )
    labels = sorted({*train.answers.values(), *dev.answers.values()})
    return [
        (
            vectorize([task.dataset.turns[row].text for row in task.answers]),
            np.array([labels.index(label) for label in task.answers.values()]),
        )
        for task, vectorize in ((train, vectorizer.fit_transform), (dev, vectorizer.transform))
    ]


def score_svm(train, dev):
    """On TF-IDF of character n-grams, which beats word n-grams. English gets both."""
    (texts, labels), held_out = (
        ([task.dataset.turns[row].text for row in task.answers], list(task.answers.values()))
        for task in (train, dev)
    )
    ngrams = [{"analyzer": "char", "ngram_range": (1, 3)}]
    if np.mean([text.isascii() for text in texts]) > 0.5:
        ngrams = [{"ngram_range": (1, 2)}, {"analyzer": "char_wb", "ngram_range": (2, 5)}]
    features = make_union(*(TfidfVectorizer(sublinear_tf=True, **each) for each in ngrams))
    start = time.process_time()
    model = make_pipeline(features, LinearSVC()).fit(texts, labels)
    return model.score(*held_out), None, None, time.process_time() - start


def score_c50(train, dev, rscript, folder):
    chosen = highest(information(csr_array(train[0]), train[1]), C50_FEATURES)
    for name, (matrix, labels) in (("train", train), ("dev", dev)):
        table = np.column_stack([labels, matrix[:, chosen].toarray()])
        np.savetxt(folder / f"{name}.csv", table, "%d", ",")
    (folder / "c50.R").write_text(C50)
    printed = subprocess.check_output([rscript, "c50.R"], cwd=folder)
    accuracy, rules, conditions, seconds = map(float, printed.split())
    return accuracy, int(rules), conditions, seconds


def show(corpus, learner, figures, peer_seconds=None):
    score, rules, conditions, seconds = figures
    size = f"{rules} | {conditions:.1f}" if rules else " | "
    ratio = f"{seconds / peer_seconds:.2f}" if peer_seconds else ""
    print(f"| {corpus} | {learner} | {100 * score:.1f} | {size} | {seconds:.1f} | {ratio} |")


def compare(corpus, scratch, rscript, segments):
    train, dev = (
        Task(read_dataset(corpus / f"{part}.jsonl"), segments) for part in ("train", "dev")
    )
    ours = (corpus / "train.jsonl", dev, scratch / "learned.rules")
    if segments:
        show(corpus.name, "list", score_list(*ours, "--segments"))
        return
    show(corpus.name, "linear SVM", score_svm(train, dev))
    if not rscript:
        show(corpus.name, "list", score_list(*ours))
        return
    _, rules, _, seconds = c50 = score_c50(*n_grams(train, dev), rscript, scratch)
    show(corpus.name, "C5.0", c50, seconds)
    show(corpus.name, "list", score_list(*ours), seconds)
    limited = score_list(*ours, "--max-rules", str(rules))
    show(corpus.name, f"list, `--max-rules {rules}`", limited, seconds)


def scale(corpus, scratch):
    """A tenth of the corpus, all of it, and ten times it: halves of two examples of one label."""
    rows = list(map(json.loads, (corpus / "train.jsonl").read_text("utf-8").splitlines()))
    rows = [{"text": row["text"], "label": row["label"]} for row in rows if row["label"]]
    texts = {}
    for row in rows:
        texts.setdefault(row["label"], []).append(row["text"])
    choose = random.Random(0).choice

    def crossed(row):
        head, tail = row["text"], choose(texts[row["label"]])
        return row | {"text": head[: len(head) // 2] + tail[len(tail) // 2 :]}

    previous = None
    for sample in (rows[::10], rows, rows + list(map(crossed, rows * 9))):
        data = scratch / "scaled.jsonl"
        data.write_text("\n".join(map(json.dumps, sample)))
        seconds, megabytes = induce(data, scratch / "learned.rules")
        ratio = f"{seconds / previous:.1f}" if previous else ""
        print(f"| {corpus.name} | {len(sample):,} | {seconds:.1f} | {ratio} | {megabytes:.0f} |")
        previous = seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--rscript", type=Path)
    parser.add_argument("--segments", action="store_true")
    parser.add_argument("--scaling", action="store_true")
    options = parser.parse_intermixed_args()
    corpora = [
        options.data / name
        for name in options.names or (SEGMENTED if options.segments else LABELLED)
    ]
    if options.scaling:
        print("| data | rows | seconds | × the size before | peak MB |\n" + "|---" * 5 + "|")
    else:
        score = "boundary F1" if options.segments else "accuracy"
        print(f"| data | learner | {score} | rules | conditions per rule | seconds | × C5.0 |")
        print("|---" * 7 + "|")
    with TemporaryDirectory() as folder:
        scratch = Path(folder)
        # The first run ever compiles the kernels.
        induce(Path(__file__).parents[1] / "examples/helpdesk.csv", scratch / "learned.rules")
        for corpus in corpora:
            if options.scaling:
                scale(corpus, scratch)
            else:
                compare(corpus, scratch, options.rscript, options.segments)


if __name__ == "__main__":
    main()
