"""`--method paper` beside a plain transcription of its steps, and how it and C4.5 scale.

python -m benchmarks.paper_method DATA
"""

import resource
import sys
from pathlib import Path

from benchmarks.common import timed
from ruledsl.corpus.datasets import read_dataset
from ruledsl.induce.learn import learn
from ruledsl.induce.methods.paper import learner as paper
from ruledsl.induce.task import Task
from tests.induce import plain_paper

SIZE = 10_000
CORPORA = ("massive", "jmultiwoz-intent")


def first(dataset, size):
    return dataset.select([range(size)])


def against_the_transcription(dataset):
    task = Task(dataset)
    examples = list(zip(task.feature_lists, task.answers.values(), strict=True))
    words = set(task.feature_set.semantic_words)
    plain, expected = timed(lambda: plain_paper.step_8(plain_paper.steps_1_to_7(examples, words)))
    steps, rules = timed(lambda: paper.refine(paper.cover(examples, words)))
    whole, _ = timed(lambda: learn(dataset, method="paper").text)
    if [rule[:2] for rule in rules] != expected:
        sys.exit("the rules differ from the transcription's")
    print(f"  both give the same {len(rules):,} rules")
    print(f"  plain transcription {plain:6.2f} s")
    print(f"  the eight steps     {steps:6.2f} s, {steps / plain:.3f} of that")
    print(f"  text to a rule file {whole:6.2f} s, {whole / plain:.3f} of that")


def scaling(dataset, **options):
    small, _ = timed(lambda: learn(first(dataset, SIZE // 10), **options).text)
    large, _ = timed(lambda: learn(dataset, **options).text)
    name = " ".join(f"--{option} {value}" for option, value in options.items())
    print(f"  {name}: {large:.2f} s, {large / small:.1f} times that of a tenth of the data")


def main(folder):
    for name in CORPORA:
        dataset = first(read_dataset(folder / name / "train.jsonl"), SIZE)
        learn(dataset, method="c45")  # so that no timing pays for loading the matcher
        print(f"{name}: {len(dataset):,} examples")
        if name == CORPORA[0]:  # on the other's long sentences, the transcription takes minutes
            against_the_transcription(dataset)
        scaling(dataset, method="paper")
        scaling(dataset, method="c45")
        scaling(dataset, method="c45", use="words")
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
