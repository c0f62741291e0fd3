import io
import os
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from ruledsl.core.diagnostics import RuledslError
from ruledsl.corpus import lines
from ruledsl.corpus.reader import Survey, open_input


@pytest.fixture
def pipe(monkeypatch):
    reading, writing = os.pipe()
    with (
        os.fdopen(reading) as stdin,
        ThreadPoolExecutor(1) as pool,
        os.fdopen(writing, "wb", buffering=0) as sender,
    ):
        monkeypatch.setattr(sys, "stdin", stdin)
        yield sender, lambda work: pool.submit(work).result(timeout=20)


def piped_texts():
    with open_input(None) as source:
        for chunk in source.chunks():
            yield from chunk.parse().texts


@pytest.mark.parametrize("encoding", ["utf_8", "cp932"])
@pytest.mark.parametrize(
    ("header", "row"),
    [("", "{}\n"), ("", '{{"text": "{}"}}\n'), ("id,text\n", '1,"{}"\n'), ("text\n", "{}\n")],
)
def test_a_pipe_yields_each_row_at_once(pipe, header, row, encoding):
    sender, soon = pipe
    texts = piped_texts()
    sender.write(header.encode())
    for text in ("a", "予約します", "はい"):
        sender.write(row.format(text).encode(encoding))
        assert soon(lambda: next(texts)) == text


def test_a_pipe_cannot_be_surveyed(pipe):
    sender, _ = pipe
    sender.write(b'{"text": "a", "id": 1}\n')
    with open_input("-") as source:
        assert source.columns() == Survey(("text", "id"), complete=False, interleaved=None)


@pytest.mark.parametrize(("names", "interleaved"), [("aaabbbbc", False), ("aabbbbba", True)])
@pytest.mark.parametrize("size", [7, 30, 1000])
def test_survey(save, monkeypatch, names, interleaved, size):
    monkeypatch.setattr(lines, "BLOCK_BYTES", size)
    rows = [f'{{"text": "はい", "dialogue": "{name}"}}\n' for name in names]
    with open_input(save("".join(rows) + '{"text": "ええ", "late": 1}')) as source:
        assert source.columns() == Survey(("text", "dialogue", "late"), True, interleaved)
        assert sum(len(chunk.parse()) for chunk in source.chunks()) == len(names) + 1
        assert source.position == source.size


@pytest.mark.parametrize("content", ["はい", '{"text": "はい"}', "id,text\n1,はい", "0001 L:はい"])
def test_chunks_pickle(save, content):
    with open_input(save(content)) as source:
        copies = pickle.loads(pickle.dumps(list(source.chunks())))
    assert [text for chunk in copies for text in chunk.parse().texts] == ["はい"]


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.jsonl"])
def test_an_empty_file_has_no_rows(read, name):
    assert (len(read("", name)), len(read("\n", name))) == (0, 0)


def test_a_missing_file(tmp_path):
    with pytest.raises(RuledslError, match="unreadable-file"), open_input(tmp_path / "absent"):
        pass


@pytest.mark.parametrize(
    "content", ['[{"text": "はい"}]', "WEBVTT\n\n00:01.000 --> 00:02.000\nはい", "[00:01] 客: はい"]
)
def test_a_pipe_is_known_by_its_content(pipe, content):
    sender, soon = pipe
    sender.write(f"{content}\n".encode())
    sender.close()
    assert soon(lambda: list(piped_texts())) == ["はい"]


def test_a_pipe_that_claims_to_seek_as_on_windows(pipe, monkeypatch):
    class WindowsFile(io.FileIO):
        def seekable(self):
            return True

        def seek(self, *_):
            return 0

        def tell(self):
            return 0

    monkeypatch.setattr(io, "FileIO", WindowsFile)
    sender, soon = pipe
    sender.write("はい\nいいえ\n".encode())
    sender.close()
    assert soon(lambda: list(piped_texts())) == ["はい", "いいえ"]
