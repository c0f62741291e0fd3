"""Learned tags and slots beside an SVM and CRFsuite, and what extending a file gains.

Usage: python -m benchmarks.annotations DATA [--only tags|slots|extend|threshold]
"""

import argparse
import json
import tempfile
from pathlib import Path

import fugashi
import pycrfsuite

from benchmarks.common import DICTIONARY, seconds, timed

WINDOW = range(-2, 3)


def rows_of(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def f1(found, gold):
    return 2 * len(found & gold) / (len(found) + len(gold))


def slots_in(rows):
    return {(n, s["name"], s["start"], s["end"]) for n, row in enumerate(rows) for s in row["slots"]}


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
