import json

import pytest

from ruledsl.corpus import lines
from ruledsl.corpus.writers import JsonlWriter

ROWS = [{"speaker": "客", "text": "雨{です"}, {"speaker": "店", "text": 'はい"}'}]


@pytest.mark.parametrize("name", ["a.json", "a.txt"])
@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("document", [ROWS, {"utterances": ROWS, "people": [{"id": 1}]}])
def test_an_array_of_rows(read, document, indent, name):
    assert read(json.dumps(document, indent=indent), name).records == ROWS


def test_jsonl_named_json_and_an_array_of_texts(read):
    assert read("\n".join(map(json.dumps, ROWS)), "a.json").records == ROWS
    assert read('["はい", "ええ"]', "a.json").texts == ["はい", "ええ"]
    assert len(read("[]", "a.json")) == 0


def test_nested_dialogues(read):
    named = [{"call_id": name, "turns": ROWS} for name in "AB"]
    assert read(json.dumps({"data": named}), "a.json").dialogues == list("AABB")
    for document in ([ROWS, ROWS], [{"turns": ROWS}] * 2):
        assert read(json.dumps(document), "a.json").dialogues == list("1122")


def test_a_row_with_slots_is_one_row(read):
    row = {"text": "明日に", "slots": [{"name": "日", "start": 0, "end": 2, "text": "明日"}]}
    assert read(json.dumps(row), "a.json").records == [row]


@pytest.mark.parametrize("name", ["a.json", "a"])
@pytest.mark.parametrize("limit", [20, 4000])
@pytest.mark.parametrize(
    ("key", "times"),
    [
        ("segments", {"start": 0, "end": 2, "tokens": [1], "words": [{"word": "雨"}]}),
        ("chunks", {"timestamp": [0, 2]}),
        ("transcription", {"timestamps": {"from": 0, "to": 2}, "offsets": {}}),
    ],
)
def test_whisper_and_its_ports(read, monkeypatch, name, limit, key, times):
    monkeypatch.setattr(lines, "MAX_LINE", limit)
    segments = [times | {"text": f" {text}", "speaker": "A"} for text in ("雨", "傘")]
    batch = read(json.dumps({"text": "雨傘", key: segments, "language": "ja"}), name)
    assert batch.records == [
        {"start": 0, "end": 2, "text": text, "speaker": "A"} for text in "雨傘"
    ]


def test_bad_rows_have_their_lines(read, refusal):
    batch = read('[\n{"text": "a", "x": {}},\n\n{"text": 1},\n{"text": "b", "x": ["\\ud800"]},\n7]')
    assert batch.faults == [(4, "bad-value"), (5, "bad-json"), (5, "bad-json")]
    assert JsonlWriter([]).format(batch, []).count(b'"error"') == 3
    assert refusal('[\n{"text": "a"},\n{"text": ', "a.json").span.line == 3


def test_a_damaged_name_can_be_written(read):
    batch = read(b'[{"text": "a"}, {"text": "b", "\xff": 1}]', "a.json")
    assert (batch.fields, batch.faults) == (["text", "\ufffd"], [(2, "encoding")])
