"""The time of `check`'s warnings against that of compiling: python -m benchmarks.checking DATA"""

import sys
from pathlib import Path
from random import Random

from benchmarks.common import chat_lines, ngram_rules, rule_text, timed
from ruledsl.analysis.lint.warnings import find_warnings
from ruledsl.compiler.assembler import compile_file
from ruledsl.features.tokens import morphemes
from ruledsl.ir.linker import link
from ruledsl.ir.resolver import ResolvedFile, resolve
from ruledsl.ir.sources import Source
from ruledsl.syntax.spelling import quote

SIZES = (1_000, 10_000)
Sentences = list[list[str]]


def quoted_sentences(data: Path) -> Sentences:
    lines = chat_lines(data)[:20_000]
    cut = ([quote(word.text) for word in morphemes(line) if word.text] for line in lines)
    return [words for words in cut if len(words) > 5]


def body(random: Random, sentences: Sentences) -> str:
    """Two to four adjacent words of a sentence, or 30% of the time two runs with a gap."""
    words = random.choice(sentences)
    start = random.randrange(len(words) - 5)
    if random.random() < 0.3:
        return f"({' '.join(words[start : start + 2])}) ({' '.join(words[start + 4 : start + 6])})"
    return f"({' '.join(words[start : start + random.randint(2, 4)])})"


def ngrams(random: Random, sentences: Sentences, size: int) -> list[str]:
    return ["(use words)", *(f"(({body(random, sentences)}) t{n % 50})" for n in range(size))]


def classes_and_clauses(random: Random, sentences: Sentences, size: int) -> list[str]:
    """A hard case: overlapping classes of up to 200 words, with `also`, `not` and context."""
    vocabulary = sorted({word for words in sentences for word in words})
    count = size // 20
    lines = ["(use words)"]
    for n in range(count):
        lines.append(f"(class c{n} {' '.join(random.sample(vocabulary, random.randint(5, 200)))})")
    for n in range(size):
        kinds = random.sample(["also", "not", "prev", "earlier"], random.randint(1, 2))
        clauses = " ".join(
            f"({kind} ({random.choice(random.choice(sentences))}))" for kind in kinds
        )
        patterns = f"(c{random.randrange(count)})" if n % 2 else body(random, sentences)
        lines.append(f"(({patterns}) t{n % 50} {clauses})")
    return lines


def features(random: Random, sentences: Sentences, size: int) -> list[str]:
    """The paper's notation. With so few features, many of the rules are shadowed."""
    definitions = link(Source("", "")).definitions
    names = [name for name, each in definitions.items() if each.kind != "class"]
    lists = [random.choices(names, k=8) for _ in range(size)]
    return [f"(({body(random, lists)}) t{n % 12})" for n in range(size)]


def generated_files(sentences: Sentences, size: int) -> dict[str, str]:
    makers = (ngrams, classes_and_clauses, features)
    return {make.__name__: "\n".join(make(Random(size), sentences, size)) for make in makers}


def compile_text(text: str) -> ResolvedFile:
    file = resolve(Source("benchmark.rules", text))
    compile_file(file)
    return file


def main(data: Path) -> None:
    sentences = quoted_sentences(data)
    print(
        f"{'rules':<20}{'number':>8}{'compile s':>11}{'warnings s':>12}{'ratio':>7}{'shadowed':>10}"
    )
    for size in SIZES:
        texts = {"rare ngrams": rule_text(ngram_rules(data, size))}
        texts |= generated_files(sentences, size)
        for name, text in texts.items():
            compiling, file = timed(compile_text, text)
            checking, found = timed(find_warnings, file)
            shadowed = sum(warning.code == "shadowed" for warning in found)
            figures = f"{compiling:>11.2f}{checking:>12.2f}{checking / compiling:>7.2f}"
            print(f"{name:<20}{size:>8,}{figures}{shadowed:>10,}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
