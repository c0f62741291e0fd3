"""Each row's dialogue, its fields, and its place when it is bad."""

import io
import json
import warnings
from datetime import datetime

import pytest
from openpyxl import Workbook

from ruledsl.core.fields import parse_now
from ruledsl.core.turn import Turn
from ruledsl.corpus import lines
from ruledsl.corpus.chunk import CHUNK_ROWS
from ruledsl.corpus.datasets import as_dataset
from ruledsl.corpus.notices import DataWarning
from ruledsl.corpus.reader import Survey
from ruledsl.corpus.writers import CsvWriter, JsonlWriter


@pytest.mark.parametrize(
    "name", ["call_id", "コールID", "Session ID", "sessionId", "応対番号", "thread-id", "通話No."]
)
def test_names_for_a_dialogues_id(read, name):
    assert read(f"{name},text\nA,はい\nB,ええ\n", "a.csv").dialogues == ["A", "B"]
    assert read(f"{name},text\nA,はい\nB,ええ\n", "a.csv", dialogue_column="").dialogues == ["", ""]


def test_two_ids_are_ambiguous_only_where_dialogues_matter(read, refusal):
    content = "call_id,session_id,text\nA,1,はい\n"
    assert read(content, "a.csv").texts == ["はい"]
    assert refusal(content, "a.csv", expect_speakers=True).code == "ambiguous-column"


def test_an_unknown_id_that_lasts_for_several_rows_is_named(read):
    content = "id,顧客番号,text\n1,7,あ\n2,7,い\n3,8,う\n"
    with pytest.warns(DataWarning, match="--dialogue-column 顧客番号"):
        read(content, "a.csv", expect_speakers=True)
    with warnings.catch_warnings(action="error"):
        read(content, "a.csv")
        read(content, "a.csv", expect_speakers=True, dialogue_column="")


@pytest.mark.parametrize("size", [1, 9, 3000, 1 << 18])
@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_a_row_without_an_id_continues_the_dialogue_above(read, monkeypatch, size, suffix):
    monkeypatch.setattr(lines, "BLOCK_BYTES", size)
    names = ["A", *[""] * 400, "B", ""]
    rows = [json.dumps({"dialogue": name or None, "text": "a"}) for name in names]
    if suffix == "csv":
        rows = ["dialogue,text", *(f'{name},"a\nb,"' for name in names)]
    assert read("\n".join(rows), f"a.{suffix}").dialogues == ["A"] * 401 + ["B"] * 2


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "dialogue,speaker,text\n1,店,あ\n1,客,い,う\n1,店,え\n"),
        ("a.csv", "speaker,text,dialogue\n店,あ,1\n客,い,う,1\n店,え,1\n"),
        ("a.csv", 'dialogue,speaker,text\n1,店,あ\n1,客,"い\n1,店,え\n'),
        ("a.jsonl", '{"dialogue":1,"text":"あ"}\n{"speaker":"客","text":"い\n{"text":"え"}'),
        ("a.txt", "店: あ\n客: \udcff\n店: え\n"),
    ],
)
def test_a_bad_row_keeps_its_place_and_speaker(read, name, content):
    data = content.encode(errors="surrogateescape")
    batch = read(data, name, encoding="utf_8", expect_speakers=True)
    assert batch.turns[1] == Turn(speaker="客", error=batch.problems[0].message)
    assert (batch.dialogues, batch.records[1]["speaker"]) == (["1"] * 3, "客")
    rows = map(json.loads, JsonlWriter([]).format(batch, []).splitlines())
    assert ["error" in row for row in rows] == [False, True, False]


def test_the_error_column_of_csv(read):
    batch = read("text,error\nはい,x\na,b,c\n", "a.csv")
    writer = CsvWriter(["rule"], Survey(("text", "error")), error_column=True)
    assert (writer.header() + writer.format(batch, [["r", None]])).decode().splitlines() == [
        "text,input_error,rule,error",
        "はい,x,r,",
        'a,,,"the header has 2 cells, but this row has 3"',
    ]


def test_the_columns_that_rules_read(read):
    batch = read("text,State,n\nはい,ask,1\nええ,,2\n", "a.csv", fields=("state", "now"))
    assert batch.turns == [Turn("はい", fields=(("state", "ask"),)), Turn("ええ")]
    with pytest.warns(DataWarning, match='"state"'):
        read("はい\n", fields=("state",))


def test_a_date_cell_is_a_now(read):
    book, file = Workbook(), io.BytesIO()
    for row in (["text", "now"], ["明日", datetime(2024, 4, 1, 9, 30)]):
        book.active.append(row)
    book.save(file)
    ((_, now),) = read(file.getvalue(), fields=("now",)).turns[0].fields
    assert parse_now(now) == parse_now("2024-04-01T09:30")


@pytest.mark.parametrize(
    ("first", "second", "is_id"),
    [
        ("朝の電話.wav", "b.wav", True),
        ("CA3f9", "CA41b", True),
        ("1001", "1002", True),
        ("2024-01-02", "2024-01-03", False),
        ("10:00", "10:01", False),
        ("0", "1", False),
        ("苦情", "質問", False),
    ],
)
def test_an_id_is_known_by_its_values(read, recwarn, first, second, is_id):
    content = f"元,text\n{first},あ\n{first},い\n{second},う\n{second},え\n"
    read(content, "a.csv", expect_speakers=True)
    assert [each.message.args[0].code for each in recwarn] == ["dialogue-column"] * is_id


@pytest.mark.parametrize("mark", ["〃", "同上"])
def test_ditto_marks_repeat_the_cell_above_also_across_chunks(mark):
    rows = [
        dict.fromkeys(("dialogue", "speaker", "label"), cell) | {"text": "はい"}
        for cell in ["A", *[mark] * 2 * CHUNK_ROWS, "B", mark]
    ]
    data = as_dataset(rows)
    expected = ["A"] * (2 * CHUNK_ROWS + 1) + ["B", "B"]
    assert data.names == ["A", "B"]
    assert data.labels == [turn.speaker for turn in data.turns] == expected


@pytest.mark.parametrize("content", ["WEBVTT\n", '[{"text": "はい"}]', "はい\n"])
def test_no_file_is_left_open(read, recwarn, content):
    read(content)
    assert [each.category for each in recwarn] == []
