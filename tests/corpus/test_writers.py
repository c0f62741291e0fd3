import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ruledsl.corpus.batch import Batch
from ruledsl.corpus.reader import Survey
from ruledsl.corpus.writers import CsvWriter, JsonlWriter

ADDED = ("predicted", "rule")


def as_csv(records, columns, complete=True):
    writer = CsvWriter(ADDED, Survey(columns, complete))
    values = [[True] * len(records), [None] * len(records)]
    content = writer.header() + writer.format(Batch("", records), values)
    return list(csv.reader(io.StringIO(content.decode(), newline="")))


def test_jsonl_keeps_fields_and_their_digits(read):
    batch = read('{"id":123456789012345678901234,"text":"はい","n":1.10,"x":{"y":[null]}}\n')
    assert JsonlWriter(ADDED).format(batch, [["同意"], [None]]).decode() == (
        '{"id":123456789012345678901234,"text":"はい","n":1.10,"x":{"y":[null]},'
        '"predicted":"同意","rule":null}\n'
    )
    assert "predicted" not in batch.records[0]


def test_clashing_names():
    record = {"rule": "a", "input_rule": "b", "predicted": "c"}
    row = json.loads(JsonlWriter(ADDED).format(Batch("", [record]), [[1], [2]]))
    kept = {"input_input_rule": "a", "input_rule": "b", "input_predicted": "c"}
    assert row == kept | {"predicted": 1, "rule": 2}
    assert as_csv([record], tuple(record)) == [list(row), ["a", "b", "c", "true", ""]]


def test_fields_that_come_after_the_header_are_kept():
    assert as_csv([{"text": "a"}, {"text": "b", "late": [1]}], ("text",), complete=False) == [
        ["text", "predicted", "rule", "other_fields"],
        ["a", "true", "", ""],
        ["b", "true", "", '{"late":[1]}'],
    ]


@pytest.mark.parametrize("cell", ["=1+1", "+A1", "-1+1", "@SUM(A1)", "\t=1", " =1", "＝1", "-_-"])
def test_formulas_stay_text(cell):
    assert [row[0] for row in as_csv([{cell: cell}], (cell,))] == [f"'{cell}"] * 2


@pytest.mark.parametrize("cell", ["-5", "+1.5e3", -5, -0.25, "-", "a=b"])
def test_numbers_stay_numbers(cell):
    assert as_csv([{"n": cell}], ("n",))[1][0] == str(cell)


@given(st.lists(st.text('あ,;"\n\r\t =', max_size=5).map("a{}".format)))
def test_the_csv_module_reads_back_what_was_written(texts):
    rows = as_csv([{"text": text} for text in texts], ("text",))
    assert [row[0] for row in rows[1:]] == texts
