"""How a learned list fares on text retyped in hiragana, and what its guesses add on ordinary text.

python -m benchmarks.retyped DATA [--rules FILE] [--sample N]
"""

import argparse
import json
import random
import re
from pathlib import Path

import fugashi

import ruledsl
from benchmarks.common import DICTIONARY, LEARNED_FROM, chat_lines
from ruledsl.features.mecab import LOCK
from ruledsl.features.scripts import hiragana
from ruledsl.features.tokens import encode
from ruledsl.runtime.guesses import add_guesses

SHARES = (0.0, 0.3, 1.0)
DRAWS = 3
_has_kanji_or_katakana = re.compile("[ァ-ヶ一-龥]").search


def retype(tagger, text, share, draw):
    """Each word with kanji or katakana becomes its reading, with this probability."""
    return "".join(
        word.white_space
        + (
            hiragana(word.feature.kana or word.surface)
            if _has_kanji_or_katakana(word.surface) and draw.random() < share
            else word.surface
        )
        for word in tagger(text)
    )


def accuracy(rules, path):
    tagger = fugashi.Tagger(DICTIONARY)
    rows = [*map(json.loads, path.read_text("utf-8").splitlines())]
    for share in SHARES:
        right = []
        for seed in range(DRAWS if 0 < share < 1 else 1):
            draw = random.Random(seed)
            results = rules.classify_many([retype(tagger, r["text"], share, draw) for r in rows])
            right += [found.label == row["label"] for found, row in zip(results, rows, strict=True)]
        print(f"{share:.0%} of words retyped: {sum(right) / len(right):.1%}")


def guesses(rules, texts, size):
    """Prints a sample of the guesses, to be read."""
    with LOCK:
        tokens = add_guesses(encode(texts), rules.program.literals.kana)
    words = [tokens.vocabulary.morphemes[number] for number in tokens.ids.tolist()]
    found = [(at, *guess) for at, word in enumerate(words) for guess in word.guesses]
    print(f"{len(found):,} guesses in {len(texts):,} lines")
    for at, literal, pieces in random.Random(0).sample(found, min(size, len(found))):
        spans = (max(at - 3, 0), at), (at, at + pieces), (at + pieces, at + pieces + 3)
        print(
            literal, "{}[{}]{}".format(*("".join(w.surface for w in words[a:b]) for a, b in spans))
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rules", type=Path, help="a list learned before")
    parser.add_argument("--split", default="dev")
    parser.add_argument("--sample", type=int, default=0, help="guesses on the chat to print")
    options = parser.parse_args()
    if options.rules:
        rules = ruledsl.load(options.rules)
    else:
        rules = ruledsl.learn(options.data / LEARNED_FROM, method="list").rules
    accuracy(rules, options.data / "massive" / f"{options.split}.jsonl")
    if options.sample:
        guesses(rules, chat_lines(options.data), options.sample)


if __name__ == "__main__":
    main()
