"""The cost of reading and writing each data format, as a share of bare MeCab's time."""

import csv
import json
import pickle
import sys
import tempfile
from pathlib import Path
from time import process_time

import fugashi

from ruledsl.corpus.reader import open_input
from ruledsl.corpus.writers import CsvWriter, JsonlWriter

ADDED = ("predicted", "rule")
REPEATS = 3


def write_inputs(texts, folder):
    rows = [
        {"dialogue": f"d{row // 20}", "speaker": "AB"[row % 2], "text": text}
        for row, text in enumerate(texts)
    ]
    (folder / "plain.txt").write_text("\n".join(texts), encoding="utf_8")
    (folder / "cp932.txt").write_text("\n".join(texts), encoding="cp932", errors="replace")
    lines = (json.dumps(row, ensure_ascii=False) for row in rows)
    (folder / "dialogues.jsonl").write_text("\n".join(lines), encoding="utf_8")
    with (folder / "dialogues.csv").open("w", encoding="utf_8", newline="") as file:
        csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
    return sorted(folder.iterdir())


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


def tokenise(tagger, texts):
    for text in texts:
        tagger.parse(text)


def seconds(work, *arguments):
    times = []
    for _ in range(REPEATS):
        start = process_time()
        work(*arguments)
        times.append(process_time() - start)
    return min(times)


def main(data):
    texts = (data / "chat/utterances.txt").read_text(encoding="utf_8").splitlines()
    mecab = seconds(tokenise, fugashi.Tagger("-Owakati"), texts)
    print(f"MeCab: {mecab / len(texts) * 1e6:.1f} µs a line")
    print(f"{'input':16}{'serial':>8}{'to JSONL':>10}{'to CSV':>8}")
    with tempfile.TemporaryDirectory() as folder:
        for path in write_inputs(texts, Path(folder)):
            serial = seconds(cut, path) / mecab
            to_jsonl, to_csv = (seconds(convert, path, kind) / mecab for kind in ("jsonl", "csv"))
            print(f"{path.name:16}{serial:8.2f}{to_jsonl:10.2f}{to_csv:8.2f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
