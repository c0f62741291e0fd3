"""`report` as a whole process, against a process that only runs MeCab on the same text.

Usage: python -m benchmarks.report DATA [LINES]. LINES is 1,000,000 unless given. The rules have
10 labels, 10 tags and 10 topics of common nouns. Past the 100,000 lines of DATA/chat the text
repeats, so it brings no new words.
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

import ruledsl
from benchmarks.commands import MECAB, RULEDSL, measure
from benchmarks.common import chat_lines, write_input
from ruledsl.syntax.spelling import quote

CODES, WORDS_A_CODE = 10, 8


def coding_rules(texts):
    results = ruledsl.Rules.from_text("(use words)").classify_many(texts[:2000])
    words = (word for result in results for word in result.morphemes)
    nouns = Counter(word.text for word in words if word.features[1].startswith("名詞-普通名詞"))
    common = [quote(noun) for noun, _ in nouns.most_common(3 * CODES * WORDS_A_CODE)]
    lists = (" ".join(common[start :: 3 * CODES]) for start in range(3 * CODES))
    lines = ["(use words)"]
    for number in range(CODES):
        lines += [f"({kind} {kind}{number} {next(lists)})" for kind in ("tag", "topic")]
        lines.append(f"((((or {next(lists)}))) label{number})")
    return "\n".join([*lines, "(((文末)) other)\n"])


def main(data, lines):
    texts = chat_lines(data)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (rules := folder / "codes.rules").write_text(coding_rules(texts), encoding="utf_8")

        def report(size, *options):
            log = write_input(folder, texts, size, "jsonl")
            return measure(
                [*RULEDSL, "report", "-r", rules, log, "--by", "speaker", "-j1", *options]
            )

        report(5000)  # the first use fills the caches
        mecab = [sys.executable, "-c", MECAB, write_input(folder, texts, lines, "txt")]
        print(f"{lines:,} lines, --jobs 1")
        print(f"{'':10}{'CPU s':>8}{'× MeCab':>9}{'peak MB':>9}{'file MB':>9}")
        for output in (None, folder / "out.html", folder / "out.xlsx"):
            cost, peer = report(lines, *(["-o", output] if output else [])), measure(mecab).cpu
            kind, size = (output.suffix, output.stat().st_size / 1e6) if output else ("summary", 0)
            figures = f"{cost.cpu:8.1f}{cost.cpu / peer:9.2f}{cost.megabytes:9.0f}{size:9.1f}"
            print(f"{kind:10}{figures}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 1_000_000)
