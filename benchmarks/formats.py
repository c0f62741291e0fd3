"""The cost of reading and writing each data format, as a share of bare MeCab's time.

python -m benchmarks.formats DATA [LINES]
"""

import json
import pickle
import sys
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.common import DIALOGUE_ROWS, bare_mecab, chat_lines, seconds, write_input
from ruledsl.corpus.reader import open_input
from ruledsl.corpus.writers import CsvWriter, JsonlWriter

ADDED = ("predicted", "rule")
FILE_ROWS = 10 * DIALOGUE_ROWS

# What each file starts with, and the form of an utterance in it.
TEMPLATES = {
    "zoom.vtt": ("WEBVTT\n\n", "{row}\n{time}.000 --> {time}.900\n{speaker}: {text}\n\n"),
    "teams.vtt": ("WEBVTT\n\n", "{time}.000 --> {time}.900\n<v {speaker}>{text}</v>\n\n"),
    "subtitles.srt": ("", "{row}\n{time},000 --> {time},900\n{text}\n\n"),
    "timed.txt": ("", "[{time}] {speaker}: {text}\n"),
    "brackets.txt": ("", "【{speaker}】{text}\n"),
    "headed.txt": ("", "[{speaker}] {time}\n{text}\n\n"),
    "line.txt": ("[LINE] Aとのトーク履歴\n\n2024/05/01(水)\n", "09:00\t{speaker}\t{text}\n"),
    "nlu.yml": ("nlu:\n- intent: a\n  examples: |\n", "    - {text}\n"),
}


def write_inputs(texts, folder):
    (folder / "cp932.txt").write_text("\n".join(texts), encoding="cp932", errors="replace")
    for kind in ("txt", "jsonl", "csv", "xlsx"):
        write_input(folder, texts, len(texts), kind)
    rows = [
        {
            "row": row,
            "time": f"00:{row // 60 % 60:02}:{row % 60:02}",
            "speaker": "AB"[row % 2],
            "text": text,
        }
        for row, text in enumerate(texts)
    ]
    for name, (start, form) in TEMPLATES.items():
        (folder / name).write_text(start + "".join(map(form.format_map, rows)), "utf_8")
    segments = [
        {"id": at, "start": at, "end": at + 0.9, "text": text, "tokens": [9] * 9}
        for at, text in enumerate(texts)
    ]
    (folder / "whisper.json").write_text(json.dumps({"text": "".join(texts), "segments": segments}))
    (folder / "array.json").write_text(json.dumps(rows, ensure_ascii=False, indent=1), "utf_8")
    pd.DataFrame(rows).to_parquet(folder / "frame.parquet")
    (folder / "folder").mkdir()
    for at in range(0, len(rows), FILE_ROWS):
        lines = map("{speaker}: {text}\n".format_map, rows[at : at + FILE_ROWS])
        (folder / "folder" / f"{at}.txt").write_text("".join(lines), "utf_8")
    return sorted(folder.iterdir())


def cut(path):
    """The part that the parent process cannot hand to workers."""
    with open_input(path) as source:
        for chunk in source.chunks():
            pickle.dumps(chunk)


def convert(path, output):
    with open_input(path) as source:
        writer = JsonlWriter(ADDED)
        if output == "csv":
            writer = CsvWriter(ADDED, source.columns(), error_column=True)
        for chunk in source.chunks():
            batch = chunk.parse(speakers=False)
            writer.format(batch, [["真偽値"] * len(batch), ["rule-19"] * len(batch)])


def main(data, lines=None):
    texts = chat_lines(data)[:lines]
    mecab = seconds(bare_mecab, texts)
    print(f"MeCab: {mecab / len(texts) * 1e6:.1f} µs a line")
    print(f"{'input':16}{'serial':>8}{'to JSONL':>10}{'to CSV':>8}")
    with tempfile.TemporaryDirectory() as folder:
        for path in write_inputs(texts, Path(folder)):
            serial = seconds(cut, path) / mecab
            to_jsonl, to_csv = (seconds(convert, path, kind) / mecab for kind in ("jsonl", "csv"))
            print(f"{path.name:16}{serial:8.2f}{to_jsonl:10.2f}{to_csv:8.2f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
