import pickle

import pytest

from ruledsl.core.diagnostics import RuledslError
from ruledsl.corpus.batch import Batch
from ruledsl.corpus.datasets import as_dataset, read_dataset
from ruledsl.corpus.notices import DataWarning
from ruledsl.corpus.reader import Survey, open_input


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def fill(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(content, "utf_8")
        return "."

    return fill


def test_a_file_is_a_dialogue_whatever_its_format(folder):
    files = {
        "c10.txt": "客: 雨\n店: 傘\n",
        "c2.csv": "話者,発話\n客,靴\n",
        "d.jsonl": '{"text": "鍵", "dialogue": 1}\n{"text": "鞄", "dialogue": 2, "n": 1}',
        "empty.txt": "",
        ".DS_Store": "\0",
        "README.md": "説明",
    }
    with open_input(folder(files)) as source:
        assert source.columns() == Survey(("file", "話者", "発話", "dialogue", "n"), True, False)
        batch = Batch.join(pickle.loads(pickle.dumps(each)).parse() for each in source.chunks())
        assert source.position == source.size
    assert batch.dialogues == ["c2.csv", "c10.txt", "c10.txt", "d.jsonl#1", "d.jsonl#2"]
    assert batch.records[1] == {
        "file": "c10.txt",
        "dialogue": "c10.txt",
        "話者": "客",
        "発話": "雨",
    }
    assert (batch.records[3]["dialogue"], str(batch.place(2))) == (1, "c10.txt:2")


def test_the_same_id_in_two_files_is_two_dialogues(folder):
    folder({"a.csv": "call_id,text\n1,雨\n", "sub/b.csv": "通話ID,text\n1,傘\n"})
    data = as_dataset(["a.csv", "sub", "./a.csv"])
    assert (data.starts, data.column("call_id"), data.has_dialogues) == ([0, 1], ["1", "1"], True)


def test_files_of_examples_are_no_conversations(folder):
    data = read_dataset(folder({"a.csv": "text,label\n雨,x\n", "b.csv": "発話,ラベル\n傘,y\n"}))
    assert (data.labels, data.has_dialogues) == (["x", "y"], False)


def test_a_bad_row_names_its_own_file(folder):
    with pytest.raises(RuledslError, match=r"^b\.csv:3: "):
        read_dataset(folder({"a.csv": "text\n雨\n", "b.csv": "text\n傘\n靴,鍵\n", "c.txt": "鞄"}))


def test_a_format_that_is_not_read_is_named(folder):
    folder({"a.txt": "雨", "b.pdf": "%PDF-1.7"})
    with pytest.warns(DataWarning, match=r"b\.pdf"):
        assert len(read_dataset(".")) == 1
    with pytest.raises(RuledslError, match="pdf files are not read"):
        read_dataset(["a.txt", "b.pdf"])


def test_one_recording_in_two_formats(folder):
    with pytest.warns(DataWarning, match="may be the same dialogue"):
        read_dataset(folder({"a.txt": "雨", "a.json": '["雨"]'}))


def test_nothing_to_read(folder):
    with pytest.raises(RuledslError, match="no file"):
        read_dataset(folder({}))
