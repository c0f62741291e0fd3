"""`words`, `find` and `discover`: time, memory, and how well drafted topics agree with labels.

Usage: python -m benchmarks.explore DATA [PART…] [--lines N] [--teacher MODEL]. The parts are
`streaming`, `discover` and `accuracy`. Past the 100,000 lines of DATA/chat the text repeats, so it
brings no new words.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from benchmarks.commands import MECAB, RULEDSL, measure
from benchmarks.common import DICTIONARY, chat_lines, write_input

LISTS = ("massive", "jmultiwoz-intent", "banking77", "clinc")
DIALOGUES = "jmultiwoz-topics"
RULES = '(use words) (topic 食事 "料理" "食べる") (topic 旅行 "旅行" "温泉") (tag 感謝 お礼)'
# It also runs as a process of its own, to be timed.
NMF = f"""
import json, sys, fugashi
from sklearn.decomposition import NMF
from sklearn.feature_extraction.text import TfidfVectorizer
tagger = fugashi.Tagger({DICTIONARY!r})
def content_words(text):
    fields = ((word.surface, word.feature) for word in tagger(text.lower()))
    return [f.lemma or surface for surface, f in fields if f.pos1 in ("名詞", "動詞", "形容詞")]
def fit(texts, topics):
    vectorizer = TfidfVectorizer(analyzer=content_words, min_df=2)
    model = NMF(topics, init="nndsvd", random_state=0).fit(vectorizer.fit_transform(texts))
    return lambda texts: model.transform(vectorizer.transform(texts)).argmax(axis=1)
if __name__ == "__main__":
    lines = open(sys.argv[1], encoding="utf_8")
    fit([json.loads(line)["text"] for line in lines], int(sys.argv[2]))
"""


def rows_of(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def unlabelled(rows):
    return [{k: v for k, v in row.items() if k not in ("label", "boundary")} for row in rows]


def streaming(data, folder, options):
    text, table = (write_input(folder, chat_lines(data), options.lines, k) for k in ("txt", "csv"))
    (rules := folder / "chat.rules").write_text(RULES, "utf-8")
    mecab = measure([sys.executable, "-c", MECAB, text]).cpu
    print(f"{options.lines:,} lines, one process: CPU seconds, times MeCab's {mecab:.1f}, and MB")
    for arguments in [
        ["words", text],
        ["words", table, "--by", "speaker"],
        ["words", table, "-r", rules, "--uncovered"],
        ["find", "食べる", text],
        ["find", "です", table],
    ]:
        cost = measure([*RULEDSL, *arguments, "--jobs", "1"])
        name = " ".join(each.suffix if isinstance(each, Path) else each for each in arguments)
        print(f"{cost.cpu:6.1f}{cost.cpu / mecab:7.2f}×{cost.megabytes:6.0f}  {name}", flush=True)


def discover(data, folder, options):
    print("discover against fugashi and NMF with as many topics: CPU seconds of whole processes")
    for name in (*LISTS[:2], DIALOGUES):
        log, draft = data / name / "train.jsonl", folder / f"{name}.rules"
        ours = measure([*RULEDSL, "discover", log, "-o", draft])
        topics = draft.read_text("utf-8").count("\n(topic ")
        peer = measure([sys.executable, "-c", NMF, log, str(topics)]).cpu
        figures = f"{ours.cpu:6.1f}{peer:6.1f}{ours.cpu / peer:7.2f}×{ours.megabytes:6.0f} MB"
        print(f"{name:18}{topics:3} topics{figures}", flush=True)


def accuracy(data, folder, options):
    """Drafted from train without its answers, and scored on dev. No topic counts as one more."""
    from sklearn.metrics import f1_score, normalized_mutual_info_score

    import ruledsl

    exec(NMF, peer := {"__name__": "peer"})
    for name in LISTS:
        train, dev = (rows_of(data / name / f"{split}.jsonl") for split in ("train", "dev"))
        texts, labels = [row["text"] for row in dev], [row["label"] for row in dev]
        count = len({row["label"] for row in train})
        clusters = peer["fit"]([row["text"] for row in train], count)(texts)
        print(
            f"{name}: NMI of NMF with {count}: {normalized_mutual_info_score(labels, clusters):.3f}"
        )
        taught = [{"teacher": options.teacher}] if options.teacher and name == "massive" else []
        for settings in [{}, {"topics": count}, *taught]:
            draft = ruledsl.discover(unlabelled(train), **settings)
            topics = [result.topic or "" for result in draft.rules.classify_many(texts)]
            score = normalized_mutual_info_score(labels, topics)
            print(f"  {score:.3f} with {len(draft.topics)} topics {list(settings)}", flush=True)
    train, dev = (rows_of(data / DIALOGUES / f"{split}.jsonl") for split in ("train", "dev"))
    for name, rules in [
        ("shipped", ruledsl.load("topics")),
        ("drafted", ruledsl.discover(unlabelled(train)).rules),
        ("drafted for user", ruledsl.discover(unlabelled(train), speaker="user").rules),
        ("drafted from dev", ruledsl.discover(unlabelled(dev)).rules),
    ]:
        cuts = [result.boundary for result in rules.segment(unlabelled(dev))]
        print(f"{DIALOGUES}: F1 {f1_score([row['boundary'] for row in dev], cuts):.3f} {name}")


def main():
    parts = {part.__name__: part for part in (streaming, discover, accuracy)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--lines", type=int, default=1_000_000)
    parser.add_argument("--teacher")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in options.parts:
            parts[name](options.data, Path(folder), options)


if __name__ == "__main__":
    main()
