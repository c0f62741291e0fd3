import datetime
import io
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ruledsl.core.diagnostics import RuledslError
from ruledsl.corpus import workbook_scan
from ruledsl.corpus.datasets import read_dataset

TABLE = [["text", "label"], ["はい", "同意"]]


def workbook(merge=None, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if merge:
        sheet.merge_cells(merge)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def test_a_table_anywhere_in_the_sheet(read):
    rows = [[], [None, "結果"], [], *([None, *row] for row in TABLE), [], [None, "ええ"]]
    batch = read(workbook(data=rows))
    assert batch.records == [{"text": "はい", "label": "同意"}, {"text": "ええ", "label": ""}]
    assert batch.lines == [5, 7]


def test_cells_read_as_they_were_entered(read):
    rows = [
        ["text", "label", "score", "day", "boundary"],
        [123, 7, 0.5, datetime.date(2024, 1, 2), True],
        ["=1+1", "#N/A", 3, None, 0],
    ]
    assert [list(record.values()) for record in read(workbook(data=rows)).records] == [
        ["123", "7", 0.5, "2024-01-02", True],
        ["=1+1", "#N/A", 3, "", 0],
    ]


def test_a_note_beside_a_late_row_is_kept(read):
    batch = read(workbook(data=[*TABLE, *TABLE[1:] * 40, ["ええ", "同意", "要確認"]]))
    assert batch.faults == []
    assert batch.records[-1] == {"text": "ええ", "label": "同意", "column_3": "要確認"}


def test_a_merged_cell_is_in_each_of_its_rows(read):
    rows = [["dialogue", "text"], ["a", "はい"], [None, "ええ"], ["b", "では"]]
    assert read(workbook("A2:A3", data=rows)).dialogues == ["a", "a", "b"]


def test_choosing_a_sheet(read, refusal):
    assert read(workbook(notes=[["メモ"]], data=TABLE)).texts == ["はい"]
    two = workbook(a=TABLE, b=[["text"], ["ええ"]])
    assert refusal(two).code == "ambiguous-sheet"
    assert read(two, sheet="b").texts == ["ええ"]
    assert refusal(two, sheet="c").code == "missing-sheet"
    assert refusal(two, sheet="Sheet").code == "missing-column"
    assert refusal(workbook()).code == "missing-column"


def test_limits(refusal, monkeypatch):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "text"
    book.save(content := io.BytesIO())
    assert refusal(content.getvalue()).code == "too-large"
    monkeypatch.setattr(workbook_scan, "MAX_UNPACKED_BYTES", 10_000)
    assert refusal(workbook(data=TABLE)).code == "too-large"


@pytest.mark.parametrize("content", [b"PK\x03\x04", b"\xd0\xcf\x11\xe0" + bytes(600)])
def test_what_is_no_workbook(refusal, content):
    assert refusal(content).code == "bad-workbook"


@given(st.data())
def test_a_damaged_part_is_read_or_refused(read, data):
    with zipfile.ZipFile(io.BytesIO(workbook(data=TABLE))) as archive:
        parts = {name: archive.read(name) for name in archive.namelist() if "theme" not in name}
    name = data.draw(st.sampled_from(sorted(name for name in parts if name.startswith("xl/"))))
    at = data.draw(st.integers(0, len(parts[name])))
    junk = data.draw(st.sampled_from([b"", b"9", b"<", b'"', b"\xff", b"ZZ"]))
    parts[name] = parts[name][:at] + junk + parts[name][at + 1 :]
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    try:
        assert read(content.getvalue()).format == "xlsx"
    except RuledslError as error:
        assert error.diagnostics[0].code in ("bad-workbook", "missing-column", "too-large")


def test_a_report_saved_among_the_logs_is_to_be_moved(tmp_path):
    (tmp_path / "out.xlsx").write_bytes(workbook(rows=TABLE, sample=TABLE))
    with pytest.raises(RuledslError) as caught:
        read_dataset(tmp_path)
    assert "move it out of" in caught.value.diagnostics[0].hint
