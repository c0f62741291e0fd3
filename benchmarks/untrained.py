"""The untrained segmenter on typed text, on speech and on English, beside a cut at every gap.

    python -m benchmarks.untrained DATA [--split dev|train] [--rules FILE]

DATA holds a folder for each corpus. One that has no such split is read from `train.jsonl`.
Speech is imitated by retyping a corpus. The dialogues in the folder beside this file are
model-written and model-labelled; no rule was adjusted to them, so keep it that way.
"""

import argparse
import re
from pathlib import Path

import ruledsl
from benchmarks.common import bare_mecab
from benchmarks.engine import against
from benchmarks.segmentation import header, row
from ruledsl.evaluation.segment_scores import score_segments

WRITTEN = Path(__file__).parent / "dialogues"
JAPANESE_MARKS = re.compile("[。、？！]")
ENGLISH_MARKS = re.compile("[.,?!]")
# asdc has no boundaries. An agent who opens with one of these has plainly moved on.
AGENT_MOVES_ON = re.compile("(お食事|ご予算|立地)(は|ですが)")


def read(path):
    """Each dialogue as a list of (speaker, text, whether a topic starts there)."""
    dataset = ruledsl.read_dataset(path)
    cuts = dataset.boundaries or [False] * len(dataset)
    return [
        [(dataset.turns[at].speaker, dataset.turns[at].text, bool(cuts[at])) for at in dialogue]
        for dialogue in dataset.dialogues
    ]


def retyped(dialogues, marks, replacement):
    return [
        [(speaker, marks.sub(replacement, text), cut) for speaker, text, cut in dialogue]
        for dialogue in dialogues
    ]


def with_back_channels(dialogues):
    heard = ("listener", "はい", False)
    return [[turn for said in dialogue for turn in (said, heard)] for dialogue in dialogues]


def predict(rules, dialogue):
    return [result.boundary for result in rules.segment([turn[:2] for turn in dialogue])]


def forms(corpus):
    typed = read(corpus("jmultiwoz-topics"))
    spaced = retyped(typed, JAPANESE_MARKS, " ")
    yield "jmultiwoz-topics", "as typed", typed
    yield "jmultiwoz-topics", "spaces for 。、？！", spaced
    yield "jmultiwoz-topics", "nothing for 。、？！", retyped(typed, JAPANESE_MARKS, "")
    yield "jmultiwoz-topics", "spaces, and はい after each turn", with_back_channels(spaced)
    yield "jmrd", "as typed", read(corpus("jmrd"))
    yield "japanese-speech", "as written", read(WRITTEN / "japanese-speech.tsv")
    english = {"tiage": corpus("tiage"), "english-service": WRITTEN / "english-service.tsv"}
    for name, path in english.items():
        dialogues = read(path)
        yield name, "as typed", dialogues
        yield name, "spaces for .,?!", retyped(dialogues, ENGLISH_MARKS, " ")


def accuracy(rules, corpus):
    header("dialogues", "text", "precision", "recall", "F1", "F1 of every gap")
    for name, form, dialogues in forms(corpus):
        gold, predicted, spans = [], [], []
        for dialogue in dialogues:
            spans.append(range(len(gold), len(gold) + len(dialogue)))
            gold += [cut for _, _, cut in dialogue]
            predicted += predict(rules, dialogue)
        ours = score_segments(gold, predicted, spans)
        every_gap = score_segments(gold, [True] * len(gold), spans)
        row(name, form, ours.precision, ours.recall, ours.f1, every_gap.f1)


def agents(rules, corpus):
    header("asdc", "the agent moves on", "share of those cut", "share of all utterances cut")
    typed = read(corpus("asdc"))
    for form, dialogues in ("as typed", typed), ("no marks", retyped(typed, JAPANESE_MARKS, "")):
        turns = [turn for dialogue in dialogues for turn in dialogue]
        cuts = [cut for dialogue in dialogues for cut in predict(rules, dialogue)]
        moves = [
            cut
            for (speaker, text, _), cut in zip(turns, cuts, strict=True)
            if speaker == "agent" and AGENT_MOVES_ON.match(text)
        ]
        row(form, len(moves), sum(moves) / len(moves), sum(cuts) / len(cuts))


def speed(rules, data):
    header("text", "× bare MeCab")
    for name in ("jmultiwoz-topics", "jmrd", "tiage"):
        dataset = ruledsl.read_dataset(data / name / "train.jsonl")

        def segment(_, dataset=dataset):
            rules.results(dataset.turns, dataset.starts)

        row(name, f"{against(bare_mecab, segment, [t.text for t in dataset.turns], repeats=3):.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", choices=("dev", "train"), default="dev")
    parser.add_argument("--rules", default="topics")
    options = parser.parse_args()

    def corpus(name):
        path = options.data / name / f"{options.split}.jsonl"
        return path if path.exists() else path.with_stem("train")

    rules = ruledsl.load(options.rules)
    accuracy(rules, corpus)
    agents(rules, corpus)
    speed(rules, options.data)


if __name__ == "__main__":
    main()
