"""What the benchmarks share: the text, the clock, bare MeCab and large rule sets."""

import csv
import json
import random
import time
from functools import cache
from itertools import cycle, islice

import fugashi
import numpy as np
import unidic_lite

from ruledsl import Rules
from ruledsl.features.morpheme import PUNCTUATION
from ruledsl.features.tokens import encode
from ruledsl.syntax.spelling import quote

DICTIONARY = f'-r "{unidic_lite.DICDIR}/mecabrc" -d "{unidic_lite.DICDIR}"'
LEARNED_FROM = "massive/train.jsonl"
OTHER_TEXT = ("jmultiwoz-topics", "jmrd", "massive", "asdc")
DIALOGUE_ROWS = 20


def chat_lines(data):
    return (data / "chat" / "utterances.txt").read_text("utf-8").splitlines()


def texts_of(path):
    return [json.loads(line)["text"] for line in path.read_text("utf-8").splitlines()]


def write_input(folder, texts, lines, kind):
    """Row by row, since a child's peak memory is counted from this process's."""
    path = folder / f"{lines}.{kind}"
    if path.exists():
        return path
    header = ("dialogue", "speaker", "text")
    numbered = enumerate(islice(cycle(texts), lines))
    rows = ((f"d{row // DIALOGUE_ROWS}", "AB"[row % 2], text) for row, text in numbered)
    if kind == "xlsx":
        from openpyxl import Workbook

        book = Workbook(write_only=True)
        sheet = book.create_sheet()
        for row in (header, *rows):
            sheet.append(row)
        book.save(path)
        return path
    with path.open("w", encoding="utf_8", newline="") as file:
        if kind == "txt":
            ends = cycle(["\n"] * (DIALOGUE_ROWS - 1) + ["\n\n"])
            file.writelines(text + end for (_, _, text), end in zip(rows, ends, strict=False))
        elif kind == "jsonl":
            records = (dict(zip(header, row, strict=True)) for row in rows)
            file.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
        else:
            writer = csv.writer(file, delimiter="," if kind == "csv" else "\t")
            writer.writerow(header)
            writer.writerows(rows)
    return path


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


def ngram_rules(data, count, rare_parts=False):
    """Rules as lists of patterns of words, from text other than the chat. 30% have a gap.

    A rule is kept only if it matches at most two lines of that text, so that most lines reach
    the last rules. With `rare_parts`, each side of a gap is as rare as a whole rule.
    """
    whole, gapped = _rare_rules(data)
    draw = random.Random(count)
    share = round(0.3 * count)
    rules = draw.sample(whole, count - share)
    if rare_parts:
        rules += [a + b for a, b in (draw.sample(whole, 2) for _ in range(share))]
    else:
        rules += draw.sample(gapped, share)
    draw.shuffle(rules)
    return rules


@cache
def _rare_rules(data):
    texts = [text for name in OTHER_TEXT for text in texts_of(data / name / "train.jsonl")]
    tokens = encode(texts)
    known = [None if m.flags & PUNCTUATION else m.text for m in tokens.vocabulary.morphemes]
    draw = random.Random(0)
    drawn = {}
    for row in draw.choices(range(len(texts)), k=250_000):
        words = tuple(known[number] for number in tokens.rows(row, row + 1).ids)
        sizes = draw.choice([[2], [3], [draw.randint(1, 2), draw.randint(1, 2)]])
        if len(words) > sum(sizes):
            starts = sorted(draw.sample(range(len(words) - sum(sizes) + 1), len(sizes)))
            starts[-1] += sum(sizes[:-1])
            rule = tuple(words[at : at + size] for at, size in zip(starts, sizes, strict=True))
            drawn[rule] = all(map(all, rule))
    rules = [rule for rule, has_only_words in drawn.items() if has_only_words]
    hits = np.bincount(Rules.from_text(rule_text(rules)).decide(texts, None, tokens).hits.values)
    rare = [rule for rule, count in zip(rules, hits, strict=False) if count <= 2]
    return [rule for rule in rare if len(rule) == 1], [rule for rule in rare if len(rule) == 2]


def rule_text(rules):
    lines = ["(use words)"]
    for number, patterns in enumerate(rules):
        body = "".join(f"({' '.join(map(quote, words))})" for words in patterns)
        lines.append(f"r{number}: (({body}) L{number % 50})")
    return "\n".join([*lines, "rest: (((文末)) other)\n"])
