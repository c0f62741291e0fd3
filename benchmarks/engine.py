"""The Python API against bare MeCab, a fugashi loop, spaCy and Hyperscan, on one core.

python -m benchmarks.engine DATA [--only mecab|peers|hyperscan|hostile]
"""

import argparse
import tempfile
from itertools import cycle, islice, product
from pathlib import Path

import ruledsl
from benchmarks.common import (
    LEARNED_FROM,
    bare_mecab,
    chat_lines,
    ngram_rules,
    rule_text,
    seconds,
    timed,
)
from ruledsl.analysis.lint.checking import check
from ruledsl.features import tokens

SIZES = (29, 1_000, 10_000)
SPACY_LINES = 10_000  # it is too slow for all of them


def show(measure, ratio, note=""):
    print(f"{measure:<66}{ratio:>8.2f}×  {note}", flush=True)


def word_rules(data, size):
    return ruledsl.Rules.from_text(rule_text(ngram_rules(data, size)))


def unseen(rules, texts):
    """As in a new process, where no word has been met yet."""
    tokens.forget_vocabulary()
    return rules.classify_many(texts)


def one_by_one(rules, texts):
    for text in texts:
        rules.classify(text)


def against(peer, work, *arguments, repeats=5):
    """The two take turns, so that a busy moment cannot favour one."""
    pairs = [(timed(work, *arguments)[0], timed(peer, arguments[-1])[0]) for _ in range(repeats)]
    ours, theirs = map(min, zip(*pairs, strict=True))
    return ours / theirs


def mecab(data, texts):
    print(f"bare MeCab: {seconds(bare_mecab, texts) / len(texts) * 1e6:.1f} µs a line")
    files = {"Fig. 2": ruledsl.load("fig2")}
    files |= {f"{size:,} word rules": word_rules(data, size) for size in SIZES}
    for method in ("list", "maxent"):
        files[f"learned by {method}"] = ruledsl.learn(data / LEARNED_FROM, method=method).rules
    ratios = {}
    for name, rules in files.items():
        late = (rules.decide(texts).rule >= 0.9 * len(rules.names) - 1).mean()
        ratios[name] = against(bare_mecab, unseen, rules, texts)
        note = "" if rules.weighted else f"{late:.0%} of lines reach the last tenth of the rules"
        show(f"classify_many, {name} / MeCab", ratios[name], note)
        show("  with its words already met", against(bare_mecab, rules.classify_many, texts))
        show("  classify, a call a line", against(bare_mecab, one_by_one, rules, texts, repeats=2))
    for size in (1_000, 1_000_000):
        lines = list(islice(cycle(texts), size))
        ratio = against(bare_mecab, unseen, files["Fig. 2"], lines, repeats=2)
        show(f"classify_many, Fig. 2 / MeCab, {size:,} lines", ratio)
    show("10,000 word rules / 29", ratios["10,000 word rules"] / ratios["29 word rules"])


def peers(data, texts):
    from benchmarks.peers import fugashi_with_re, spacy_matcher

    loop = fugashi_with_re(ngram_rules(data, 29))
    fig2 = ruledsl.load("fig2")
    show("fugashi loop with 29 re searches / Fig. 2", 1 / against(loop, unseen, fig2, texts))
    for size in SIZES[:2]:
        theirs = timed(spacy_matcher(ngram_rules(data, size)), texts[:SPACY_LINES])[0] / SPACY_LINES
        ours = seconds(unseen, word_rules(data, size), texts) / len(texts)
        show(f"spaCy's tokeniser and Matcher / ruledsl, {size:,} rules", theirs / ours)


def compile_and_check(text):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "main.rules")
        path.write_text(text, "utf-8")
        check(path)


def hyperscan(data, texts):
    from benchmarks.peers import Hyperscan

    for rare_parts, size in product((False, True), SIZES[1:]):
        print(f"{size:,} rules" + ", with rare words on both sides of each gap" * rare_parts)
        patterns = ngram_rules(data, size, rare_parts)
        rules = ruledsl.Rules.from_text(rule_text(patterns))
        tokens.forget_vocabulary()
        encoded = tokens.encode(texts)
        answers = rules.decide(texts, tokens=encoded).rule
        ours = seconds(rules.decide, texts, None, encoded, repeats=7)
        compiling = seconds(compile_and_check, rule_text(patterns))
        for exact, name in ((True, "the same patterns"), (False, "exact words only")):
            peer = Hyperscan(patterns, texts, encoded, exact)
            differ = (answers != peer.first_rules()).sum()
            ratio = seconds(peer.first_rules) / ours
            show(
                f"  Hyperscan / matching alone, {name}",
                ratio,
                f"{differ} answers differ",
            )
            show(
                "    compiling and checking / Hyperscan's compiling",
                compiling / peer.compile_seconds,
            )


def hostile(data, texts):
    """Long repetitive text: a time that is linear doubles."""
    large = " ".join(f'"{"猫" * length}"' for length in range(1, 41))
    doubling = "".join(f"(class c{n + 1} c{n} (c{n} c{n}))" for n in range(5))
    cases = {
        "40 gaps": "((" + '("猫")' * 40 + '("猫" 文末)("猫")) x)',
        "40 gaps with within": "((" + '("猫")' * 40 + '("猫" 文末)("猫")) x (within 3))',
        "a class of 40 overlapping literals": f"(class c {large})(((c c)(c c)) x (within 1))",
        "classes that double to 32 items": f"(class c0 任意){doubling}(((c5 c5)) x)",
        "only": f"(class c {large})(((文末)) x (only c))",
    }
    for name, text in cases.items():
        rules = ruledsl.Rules.from_text(f"(use words){text}")
        half, whole = (seconds(rules.classify, "猫" * length) for length in (8_000, 16_000))
        show(f"16,000 characters / 8,000, {name}", whole / half, f"{whole:.2f} s")


def main():
    parts = {part.__name__: part for part in (mecab, peers, hyperscan, hostile)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=parts, action="append")
    arguments = parser.parse_args()
    texts = chat_lines(arguments.data)
    ruledsl.warm_up()
    for name in arguments.only or parts:
        parts[name](arguments.data, texts)


if __name__ == "__main__":
    main()
