"""The cost of reading and writing each data format, as a share of bare MeCab's time.

python -m benchmarks.formats DATA
"""

import pickle
import sys
import tempfile
from pathlib import Path

from benchmarks.common import bare_mecab, chat_lines, seconds, write_input
from ruledsl.corpus.reader import open_input
from ruledsl.corpus.writers import CsvWriter, JsonlWriter

ADDED = ("predicted", "rule")


def write_inputs(texts, folder):
    legacy = folder / "cp932.txt"
    legacy.write_text("\n".join(texts), encoding="cp932", errors="replace")
    kinds = ("txt", "jsonl", "csv")
    return [legacy, *(write_input(folder, texts, len(texts), kind) for kind in kinds)]


def cut(path):
    """The part that the parent process cannot hand to workers."""
    with open_input(path) as source:
        for chunk in source.chunks():
            pickle.dumps(chunk)


def convert(path, output):
    with open_input(path) as source:
        writer = CsvWriter(ADDED, source.columns()) if output == "csv" else JsonlWriter(ADDED)
        for chunk in source.chunks():
            batch = chunk.parse(speakers=False)
            writer.format(batch, [["真偽値"] * len(batch), ["rule-19"] * len(batch)])


def main(data):
    texts = chat_lines(data)
    mecab = seconds(bare_mecab, texts)
    print(f"MeCab: {mecab / len(texts) * 1e6:.1f} µs a line")
    print(f"{'input':16}{'serial':>8}{'to JSONL':>10}{'to CSV':>8}")
    with tempfile.TemporaryDirectory() as folder:
        for path in write_inputs(texts, Path(folder)):
            serial = seconds(cut, path) / mecab
            to_jsonl, to_csv = (seconds(convert, path, kind) / mecab for kind in ("jsonl", "csv"))
            print(f"{path.name:16}{serial:8.2f}{to_jsonl:10.2f}{to_csv:8.2f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
