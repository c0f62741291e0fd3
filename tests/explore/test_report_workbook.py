"""The workbook, read back by other libraries than the one that wrote it."""

from pathlib import Path

import openpyxl
import pytest
from pytest import approx
from python_calamine import CalamineWorkbook

import ruledsl
from ruledsl.evaluation.marked_sample import evaluate_sample
from ruledsl.explore import workbook_writer
from ruledsl.explore.report import report
from tests.cli.support import jsonl, rows_of
from tests.cli.support import ruledsl as command
from tests.explore.test_report_counts import CALLS, REPORT, folder, pick, random_calls  # noqa: F401

# openpyxl does not know the summary's data bars.
pytestmark = pytest.mark.filterwarnings("ignore:.*extension is not supported")


def sheets(path="out.xlsx"):
    book = CalamineWorkbook.from_path(path)
    tables = {
        name: book.get_sheet_by_name(name, load_merged_cells=False).to_python()
        for name in book.sheet_names
    }
    return {
        name: [dict(zip(header, row, strict=True)) for row in rows]
        for name, (header, *rows) in tables.items()
    }


def mark(marks):
    """`marks` has, by code, those of its first rows."""
    book = openpyxl.load_workbook("out.xlsx")
    for _, name, cell, *_ in book["sample"].iter_rows(min_row=2):
        if marks.get(name.value):
            cell.value = marks[name.value].pop(0)
    book.save("out.xlsx")


def test_the_sheets():
    assert command(*REPORT, "--by", "month", "-o", "out.xlsx").exit_code == 0
    book = sheets()
    assert list(book) == [
        *("summary", "cross-table", "pairs", "uncovered"),
        *("dialogues", "segments", "utterances", "sample"),
    ]
    assert pick(book["summary"], "kind", "utterances", "dialogues")[3::4] == [
        ("no topic", 2, 1),
        ("no tag", 4, 1),
        ("all", 7, 3),
    ]
    assert pick(book["cross-table"][:3], "month", "all", "料金") == [
        ("9月", 2, 1),
        ("10月", 4, 1),
        ("", 1, 0),
    ]
    assert book["utterances"][1] == {
        **{"line": 2, **CALLS[1], "segment": 1, "topic": "食事", "predicted": "その他"},
        **{"料金": 1, "苦情": 1, "謝罪": 0, "uncovered": 0},
    }
    apology = next(row for row in book["sample"] if row["name"] == "謝罪")
    assert pick([apology], "text", "previous", "line") == [("すみません", CALLS[1]["text"], 3)]


def test_warnings_come_first():
    Path("calls.rules").write_text('(use words) (tag 苦情 "ひどい" (speaker "user"))', "utf_8")
    command(*REPORT, "-o", "out.xlsx")
    name, (row,) = next(iter(sheets().items()))
    assert name == "warnings" and "user" in row["warning"] and "担当" in row["hint"]


def test_users_text_stays_text():
    texts = ["=1+1", "{=A1}", "@SUM(A1)", "https://example.com", "007", " <r>_x0041_\x01</r> "]
    rows = [{"text": text, "=b": text, "dialogue": text, "id": 10**17 + 1} for text in texts]
    rules = ruledsl.Rules.from_text('(use words) (tag "=c" "1") (tag text "1") (tag line "1")')
    report(rows, rules, by="=b").save("out.xlsx")
    written = sheets()["utterances"]
    assert pick(written, "text", "id") == [(text, str(10**17 + 1)) for text in texts]
    assert pick(written, "=c", "tag:text", "tag:line")[0] == (1, 1, 1)
    cells = [cell for sheet in openpyxl.load_workbook("out.xlsx") for row in sheet for cell in row]
    assert not [cell for cell in cells if cell.data_type == "f" or cell.hyperlink]


def test_excels_limits_lose_no_row(monkeypatch):
    monkeypatch.setattr(workbook_writer, "MOST_ROWS", 40)
    rows = random_calls(100)
    rows[50]["note"] = "😀" * 20_000
    report(rows, "calls.rules").save("out.xlsx", sample=2)
    book = sheets()
    written = book["utterances"] + book["utterances 2"] + book["utterances 3"]
    assert pick(written, "text") == pick(rows, "text") and len(book["utterances"]) == 40
    note = written[50]["note"]
    assert "cut short" in note and len(note.encode("utf_16_le")) <= 2 * 32_767
    monkeypatch.setattr(workbook_writer, "MOST_COLUMNS", 8)
    with pytest.raises(ruledsl.RuledslError, match="too-many-columns"):
        report(rows, "calls.rules").save("wide.xlsx")


def test_bad_rows_have_a_sheet():
    Path("calls.jsonl").write_text("\n".join([jsonl(CALLS), "{oops"]), "utf_8")
    assert command(*REPORT, "-o", "out.xlsx").exit_code == 1
    assert pick(sheets()["errors"], "file", "line") == [("calls.jsonl", 9)]


def test_the_sample_is_random_and_has_its_code():
    report(random_calls(300), "calls.rules").save("out.xlsx", sample=10)
    book = sheets()
    lines = [int(row["line"]) for row in book["sample"] if row["name"] == "料金"]
    assert len(set(lines)) == 10 and max(lines) > 150
    assert {book["utterances"][line - 1]["料金"] for line in lines} == {1}
    assert all("部屋" in row["text"] for row in book["sample"] if row["name"] == "部屋")


def test_eval_reads_the_marks_back():
    command(*REPORT, "-o", "out.xlsx")
    assert "no row of the sample is marked" in command("eval", "out.xlsx").stderr
    mark({"その他": ["○", "〇", " Ｏ", "×"], "料金": ["✕", "x"]})
    scores = rows_of(command("eval", "out.xlsx", "--format", "jsonl").stdout)
    assert scores == evaluate_sample("out.xlsx")
    scores.sort(key=lambda score: score["kind"])
    assert pick(scores, "name", "precision", "marked", "sampled")[:3] == [
        ("その他", 3 / 4, 4, 6),
        ("質問", None, 0, 1),
        ("料金", 0, 2, 2),
    ]
    assert (scores[0]["low"], scores[0]["high"]) == approx((0.3006, 0.9544), abs=1e-4)
    assert "0.750  0.301 to 0.954" in command("eval", "out.xlsx").stdout
    assert command("eval", "-r", "calls.rules", "out.xlsx").exit_code == 2
    mark({"質問": ["△"]})
    assert "out.xlsx:15" in command("eval", "out.xlsx").stderr


def test_marks_and_other_workbooks_are_not_replaced():
    for _ in range(2):
        assert command(*REPORT, "-o", "out.xlsx").exit_code == 0
    mark({"料金": ["○"]})
    openpyxl.Workbook().save("own.xlsx")
    for name in ("out.xlsx", "own.xlsx"):
        before = Path(name).read_bytes()
        assert "--force" in command(*REPORT, "-o", name).stderr
        assert Path(name).read_bytes() == before
        assert command(*REPORT, "-o", name, "--force").exit_code == 0
