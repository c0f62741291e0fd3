"""Learned tags and slots beside an SVM and CRFsuite, and what extending a file gains.

Usage: python -m benchmarks.annotations DATA [--only tags|slots|extend|threshold]
"""

import argparse
import json
import random
import re
import tempfile
from itertools import product
from pathlib import Path

import fugashi
import pycrfsuite
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

import ruledsl
from benchmarks.common import DICTIONARY, seconds, timed
from ruledsl.core.turn import BOUNDARY

WINDOW = range(-2, 3)
EXTENSIONS = ((500, 2500), (4000, 300))  # the examples behind the user's file, and the new ones


def rows_of(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def f1(found, gold):
    return 2 * len(found & gold) / (len(found) + len(gold))


def slots_in(rows):
    return {
        (n, s["name"], s["start"], s["end"]) for n, row in enumerate(rows) for s in row["slots"]
    }


class Crf:
    """CRFsuite's averaged perceptron, on the words and parts of speech within two places."""

    def __init__(self, rows):
        self._mecab = fugashi.GenericTagger(DICTIONARY)
        trainer = pycrfsuite.Trainer("ap", {"max_iterations": 20}, verbose=False)
        for row in rows:
            features, extents = self._features(row["text"])
            trainer.append(features, [self._mark(row["slots"], start) for start, _ in extents])
        self._tagger = pycrfsuite.Tagger()
        with tempfile.TemporaryDirectory() as folder:
            trainer.train(f"{folder}/model")
            self._model = Path(folder, "model").read_bytes()
        self._tagger.open_inmemory(self._model)

    def slots(self, texts):
        found = []
        for number, text in enumerate(texts):
            features, extents = self._features(text)
            previous = ""
            for mark, (start, end) in zip(self._tagger.tag(features), extents, strict=True):
                if mark[0] == "I" and mark[1:] == previous[1:]:
                    start = found.pop()[2]
                if mark != "O":
                    found.append((number, mark[1:], start, end))
                previous = mark
        return set(found)

    def _features(self, text):
        words, extents, end = [], [], 0
        for word in self._mecab(text):
            start = text.index(word.surface, end)
            end = start + len(word.surface)
            words.append((word.surface, "-".join(word.feature_raw.split(",", 3)[:3])))
            extents.append((start, end))
        padded = [("^", "^")] * 2 + words + [("$", "$")] * 2
        return [
            [f"{d}{part}" for d in WINDOW for part in padded[place + 2 + d]]
            for place in range(len(words))
        ], extents

    @staticmethod
    def _mark(slots, place):
        for slot in slots:
            if slot["start"] <= place < slot["end"]:
                return "BI"[place > slot["start"]] + slot["name"]
        return "O"


def tags(data):
    train, dev = (rows_of(data / "nlupp" / f"{part}.jsonl") for part in ("train", "dev"))
    texts = [row["text"] for row in dev]
    gold = {(number, tag) for number, row in enumerate(dev) for tag in row["tags"]}
    took, learned = timed(ruledsl.learn, train, tags=True)
    results = enumerate(learned.rules.classify_many(texts))
    ours = f1({(number, tag) for number, result in results for tag in result.tags}, gold)
    print(f"nlupp: micro F1 {ours:.3f}, {len(learned.statements)} statements in {took:.1f} s")

    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
    letters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
    svm = OneVsRestClassifier(LinearSVC(class_weight="balanced"))
    peer, names = make_pipeline(make_union(words, letters), svm), MultiLabelBinarizer()
    peer.fit([row["text"] for row in train], names.fit_transform(row["tags"] for row in train))
    found = enumerate(names.inverse_transform(peer.predict(texts)))
    print(f"  an SVM for each tag: {f1({(n, tag) for n, own in found for tag in own}, gold):.3f}")


def slots(data):
    train, dev = (rows_of(data / "massive-slots" / f"{part}.jsonl") for part in ("train", "dev"))
    texts = [row["text"] for row in dev]
    took, learned = timed(ruledsl.learn, train, slots=True)
    print(f"massive-slots: {len(learned.statements)} statements in {took:.1f} s")

    def ours(texts):
        results = enumerate(learned.rules.classify_many(texts))
        return {(number, *slot[:3]) for number, result in results for slot in result.slots}

    systems = {"ruledsl": ours, "CRFsuite": Crf(train).slots}
    rounds = [[seconds(work, texts) for work in systems.values()] for _ in range(3)]
    times = [min(each) for each in zip(*rounds, strict=True)]
    for (name, work), time in zip(systems.items(), times, strict=True):
        score = f1(work(texts), slots_in(dev))
        print(f"  {name}: F1 {100 * score:.1f}, {time / len(texts) * 1e6:.0f} µs a line")
    print(f"  {times[1] / times[0]:.1f} times as fast")


def extend(data):
    """The file to extend is learned from other rows of `train`."""
    train, dev = (rows_of(data / "massive" / f"{part}.jsonl") for part in ("train", "dev"))
    random.Random(0).shuffle(train)
    for method, (old, new) in product(("list", "maxent"), EXTENSIONS):
        with tempfile.TemporaryDirectory() as folder:
            own, path = ruledsl.learn(train[:old], method=method), Path(folder, "own.rules")
            own.save(path)
            anew = ruledsl.learn(train[-new:], method=method, examples=False)
            extended = ruledsl.learn(train[-new:], extend=path, examples=False)
            scores = [
                ruledsl.evaluate(dev, each.rules).table()[0] for each in (own, anew, extended)
            ]
        shown = " / ".join(f"{100 * each['accuracy']:.1f}" for each in scores)
        print(f"{method}, {old} then {new}: own/anew/extended {shown}, +{len(extended.added)}")


def threshold(data):
    for name in ("jmultiwoz-topics", "tiage"):
        learned = ruledsl.learn(data / name / "train.jsonl", segments=True, method="paper")
        chosen = float(re.search(r"above ([\d.]+)", learned.text)[1])
        dev = ruledsl.read_dataset(data / name / "dev.jsonl", need="boundary")
        table = learned.rules.decide(dev.turns, dev.starts).probabilities
        chances = table[:, learned.rules.labels.index(BOUNDARY)]
        scored = [(n, target) for n, target in enumerate(dev.targets(segments=True)) if target]
        gold = {row for row, target in scored if target == BOUNDARY}
        # The file's probabilities are shifted so that `chosen` is ½, which puts ½ at 1 - chosen.
        ours, half = (
            f1({row for row, _ in scored if chances[row] > least}, gold)
            for least in (0.5, 1 - chosen)
        )
        print(f"{name}: F1 {ours:.3f} above {chosen}, and {half:.3f} above ½")


def main():
    parts = {part.__name__: part for part in (tags, slots, extend, threshold)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=parts, action="append")
    arguments = parser.parse_args()
    for name in arguments.only or parts:
        parts[name](arguments.data)


if __name__ == "__main__":
    main()
