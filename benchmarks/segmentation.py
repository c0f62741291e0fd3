"""Topic segmentation: the shipped files and the learners, beside n-gram logistic regression.

    python -m benchmarks.segmentation DATA [--only process|cost|shipped|learned|speed]

DATA holds a folder for each corpus, with `train.jsonl` and, unless it is scored by folds,
`dev.jsonl`. Times are CPU seconds.
"""

import argparse
from functools import cache, partial
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import fugashi
import numpy as np
from scipy.sparse import csr_array, hstack
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

import ruledsl
from benchmarks.common import DICTIONARY, bare_mecab, seconds
from benchmarks.engine import against
from benchmarks.learners import induce
from ruledsl.core.turn import BOUNDARY
from ruledsl.evaluation.folds import split
from ruledsl.evaluation.segment_scores import score_segments
from ruledsl.induce.candidates.context import in_scope
from ruledsl.induce.task import Task
from ruledsl.ir.sources import shipped_files

JAPANESE = ("jmultiwoz-topics", "jmrd")
CORPORA = (*JAPANESE, "tiage")
LONG_DIALOGUE = 100_000


def row(*cells):
    shown = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("|", " | ".join(shown), "|", flush=True)


def header(*names):
    print()
    row(*names)
    print("|---" * len(names) + "|")


@cache
def trials(corpus):
    """Pairs of dialogues to learn from and to score."""
    train = ruledsl.read_dataset(corpus / "train.jsonl")
    if (corpus / "dev.jsonl").exists():
        return [(train, ruledsl.read_dataset(corpus / "dev.jsonl"))]
    numbers, dialogues = np.array(train.dialogue_numbers), train.dialogues
    return [
        (fold.training, train.select(dialogues[n] for n in np.unique(numbers[fold.held_out])))
        for fold in split(train, segments=True).folds
    ]


def score(corpus, predict):
    gold, predicted, dialogues = [], [], []
    for train, dev in trials(corpus):
        dialogues += [range(len(gold) + run.start, len(gold) + run.stop) for run in dev.dialogues]
        gold += dev.boundaries
        predicted += map(bool, predict(train, dev))
    return score_segments(gold, predicted, dialogues)


def cuts(rules, dev):
    return rules.decide(dev.turns, dev.starts).label == rules.labels.index(BOUNDARY)


def regression(train, dev, longest=2):
    """Word n-grams of the utterance and its two neighbours, from a fugashi loop."""
    tagger = fugashi.Tagger(DICTIONARY)
    vectorizer = CountVectorizer(
        tokenizer=lambda text: [node.feature.lemma or node.surface for node in tagger(text)],
        token_pattern=None,
        ngram_range=(1, longest),
        binary=True,
    )

    def features(dataset, vectorize):
        here = csr_array(vectorize([turn.text for turn in dataset.turns]))
        around = [in_scope(here, Task(dataset), scope) for scope in ("prev", "next")]
        return hstack([here, *around], format="csr")

    model = LogisticRegression(max_iter=1000)
    model.fit(features(train, vectorizer.fit_transform), train.boundaries)
    return model.predict(features(dev, vectorizer.transform))


def segmenters():
    files = {name: ruledsl.load(name) for name in shipped_files()}
    return {name: rules for name, rules in files.items() if BOUNDARY in rules.labels}


def shipped(data):
    header("file", *(f"{name} F1" for name in JAPANESE), "mean")
    systems = {"every gap": lambda _, dev: [True] * len(dev)}
    for name, rules in segmenters().items():
        systems[f"`{name}`"] = lambda _, dev, rules=rules: cuts(rules, dev)
    for name, predict in systems.items():
        figures = [score(data / corpus, predict).f1 for corpus in JAPANESE]
        row(name, *figures, fmean(figures))


def learned(data):
    header("data", "learner", "F1", "Pk", "WindowDiff", "most rules")
    for corpus in CORPORA:
        figures = score(data / corpus, regression)
        row(corpus, "n-gram regression", figures.f1, figures.pk, figures.window_diff, "")
        for method in ("paper", "maxent"):
            sizes = []

            def predict(train, dev, method=method, sizes=sizes):
                rules = ruledsl.learn(train, method=method, segments=True, examples=False).rules
                sizes.append(len(rules.names))
                return cuts(rules, dev)

            figures = score(data / corpus, predict)
            row(corpus, f"`{method}`", figures.f1, figures.pk, figures.window_diff, max(sizes))


def cost(data):
    """The learner reads 1- to 3-grams, so that peer has the same n-grams."""
    header("learning on jmultiwoz-topics", "seconds", "× the peer")
    corpus = data / "jmultiwoz-topics"
    [(train, dev)] = trials(corpus)
    sample = dev.select(dev.dialogues[:1])
    ruledsl.learn(dev, segments=True)  # imports, and compiles the kernels if need be
    peer = seconds(regression, train, sample, 3, repeats=2)
    times = {
        "the peer: fugashi loop, regression on 1- to 3-grams": peer,
        "the same on 1- and 2-grams": seconds(regression, train, sample, repeats=2),
    }
    for method in ("paper", "maxent"):
        learn = partial(ruledsl.learn, method=method, segments=True)
        times[f"`learn`, `{method}`"] = seconds(learn, train, repeats=2)
    for name, spent in times.items():
        row(name, f"{spent:.1f}", f"{spent / peer:.2f}")


def process(data):
    header("`induce --segments` on jmultiwoz-topics, the whole process", "seconds", "peak MB")
    with TemporaryDirectory() as folder:
        options = (Path(folder, "learned.rules"), "--segments", "--method")
        induce(data / "jmrd/train.jsonl", *options, "maxent")  # compiles the kernels if need be
        for method in ("paper", "maxent"):
            spent, megabytes = induce(data / "jmultiwoz-topics/train.jsonl", *options, method)
            row(f"`{method}`", f"{spent:.1f}", round(megabytes))


def speed(data):
    header("file", "text", "× bare MeCab", "a call a dialogue", f"one of {LONG_DIALOGUE:,} / short")
    datasets = {name: ruledsl.read_dataset(data / name / "train.jsonl") for name in JAPANESE}
    files = [(name, rules, JAPANESE[0]) for name, rules in segmenters().items()]
    for corpus, dataset in datasets.items():
        files.append(("maxent", ruledsl.learn(dataset, segments=True).rules, corpus))
    for name, rules, corpus in files:
        row(f"`{name}`", corpus, *(f"{ratio:.2f}" for ratio in _speeds(rules, datasets[corpus])))


def _speeds(rules, dataset):
    texts = [turn.text for turn in dataset.turns]
    copies = LONG_DIALOGUE // len(dataset) + 1
    many = dataset.select(dataset.dialogues * copies)
    turns = many.turns[:LONG_DIALOGUE]
    starts = [start for start in many.starts if start < LONG_DIALOGUE]

    def in_one_call(_):
        rules.results(dataset.turns, dataset.starts)

    def one_by_one(_):
        for dialogue in dataset.dialogues:
            rules.segment(dataset.turns[dialogue.start : dialogue.stop])

    return (
        against(bare_mecab, in_one_call, texts, repeats=2),
        against(bare_mecab, one_by_one, texts, repeats=2),
        against(lambda _: rules.results(turns, starts), rules.segment, turns, repeats=1),
    )


def main():
    # A child's peak memory starts from its parent's, so `process` comes first.
    parts = {part.__name__: part for part in (process, cost, shipped, learned, speed)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=parts)
    options = parser.parse_args()
    for name in [options.only] if options.only else parts:
        parts[name](options.data)


if __name__ == "__main__":
    main()
