"""What the benchmarks share: the text, the clock, bare MeCab and large rule sets."""

import json
import random
import time
from collections import Counter
from functools import cache

import fugashi
import unidic_lite

from ruledsl.features.morpheme import PUNCTUATION
from ruledsl.features.tokens import encode
from ruledsl.syntax.spelling import quote

DICTIONARY = f'-r "{unidic_lite.DICDIR}/mecabrc" -d "{unidic_lite.DICDIR}"'
OTHER_TEXT = ("jmultiwoz-topics", "jmrd", "massive", "asdc")


def chat_lines(data):
    return (data / "chat" / "utterances.txt").read_text("utf-8").splitlines()


def texts_of(path):
    return [json.loads(line)["text"] for line in path.read_text("utf-8").splitlines()]


def timed(work, *arguments, **options):
    """The processor time that a call takes, and its result."""
    start = time.process_time()
    result = work(*arguments, **options)
    return time.process_time() - start, result


def seconds(work, *arguments, repeats=3):
    """The least processor time of a few calls."""
    return min(timed(work, *arguments)[0] for _ in range(repeats))


@cache
def _wakati():
    return fugashi.GenericTagger(f"{DICTIONARY} -Owakati").parse


def bare_mecab(texts):
    parse = _wakati()
    for text in texts:
        parse(text)


def ngram_rules(data, count):
    """Rules as lists of patterns of words, from text other than the chat. 30% have a gap.

    Only n-grams seen at most twice are drawn, so that most lines reach the last rules.
    """
    rare = _rare_ngrams(data)
    draw = random.Random(count)
    return [
        draw.sample(rare[2], 2) if number % 10 < 3 else [draw.choice(rare[draw.choice((2, 3))])]
        for number in range(count)
    ]


@cache
def _rare_ngrams(data):
    tokens = encode([t for name in OTHER_TEXT for t in texts_of(data / name / "train.jsonl")])
    known = [None if m.flags & PUNCTUATION else m.text for m in tokens.vocabulary.morphemes]
    rows = [[known[i] for i in tokens.rows(r, r + 1).ids] for r in range(len(tokens.offsets) - 1)]
    rare = {}
    for size in (2, 3):
        counts = Counter(
            tuple(row[i : i + size]) for row in rows for i in range(len(row) - size + 1)
        )
        rare[size] = [gram for gram, seen in counts.items() if seen <= 2 and all(gram)]
    return rare


def rule_text(rules):
    lines = ["(use words)"]
    for number, patterns in enumerate(rules):
        body = "".join(f"({' '.join(map(quote, words))})" for words in patterns)
        lines.append(f"r{number}: (({body}) L{number % 50})")
    return "\n".join([*lines, "rest: (((文末)) other)\n"])
