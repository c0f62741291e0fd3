"""However the input is cut, ordered and shared out, each dialogue gets what the API gives it."""

import json
import random
import threading
from contextlib import contextmanager
from os import mkfifo
from types import SimpleNamespace
from unittest.mock import MagicMock

import pytest

import ruledsl as api
from ruledsl.batch import chunks, jobs, pipeline
from ruledsl.batch.files import label_file
from ruledsl.core.turn import Turn
from ruledsl.corpus import lines
from tests.cli.support import child, jsonl, read_until, rows_of, ruledsl

TEXTS = ["予約", "はい", "現金ですか", "では", "どうも"]


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr(lines, "BLOCK_BYTES", 500)
    monkeypatch.setattr(pipeline, "MOST_ROWS_WAITING", 20)


def log(order):
    chance = random.Random(1)
    keys = [f"d{n}" for n in range(25) for _ in range(chance.choice([1, 2, 3, 5, 25]))]
    if order == "shuffled":
        chance.shuffle(keys)
    elif order == "one comes back":
        keys += [keys[0], keys[40], keys[0]]
    return [
        {"dialogue": key, "speaker": chance.choice(["user", "bot"]), "text": chance.choice(TEXTS)}
        for key in keys
    ]


def expected(rules, rows):
    results = {}
    for key in {row["dialogue"] for row in rows}:
        turns = [Turn(row["text"], row["speaker"]) for row in rows if row["dialogue"] == key]
        results[key] = iter(api.load(rules).segment(turns))
    found = (next(results[row["dialogue"]]) for row in rows)
    return [
        row | {"predicted": result.boundary, "rule": result.rule, "segment": result.segment}
        for row, result in zip(rows, found, strict=True)
    ]


@contextmanager
def offered(path, rows, piped):
    if piped:
        mkfifo(path)
    writer = threading.Thread(target=path.write_text, args=(jsonl(rows), "utf_8"), daemon=True)
    writer.start()
    if not piped:
        writer.join()
    yield str(path)


@pytest.mark.parametrize("rules", ["looks_back.rules", "looks_ahead.rules", "texttiling-blocks"])
@pytest.mark.parametrize("order", ["together", "shuffled", "one comes back"])
@pytest.mark.parametrize("piped", [False, True], ids=["file", "pipe"])
def test_dialogues_in_any_order(folder, small_chunks, rules, order, piped):
    rows = log(order)
    with offered(folder / "log.jsonl", rows, piped) as path:
        shown = ruledsl("segment", "-r", rules, "--format", "jsonl", path).stdout
    assert rows_of(shown) == expected(rules, rows)


@pytest.mark.parametrize(
    ("command", "rules", "format", "piped"),
    [
        ("run", "shop.rules", "csv", False),
        ("segment", "looks_ahead.rules", "table", False),
        ("run", "looks_back.rules", "jsonl", True),
    ],
)
def test_jobs_do_not_change_the_output(folder, small_chunks, command, rules, format, piped):
    outputs = []
    for count in "12":
        with offered(folder / f"{count}.jsonl", log("together"), piped) as path:
            outputs.append(ruledsl(command, "-r", rules, "--format", format, "-j", count, path))
    assert outputs[0].stdout == outputs[1].stdout
    assert len(outputs[1].stdout.splitlines()) >= len(log("together"))


@pytest.mark.parametrize(
    ("wanted", "size", "started"),
    [(None, 10**5, []), (None, 10**9, [4]), (1, 10**9, []), (3, 10, [3]), (128, 10, [61])],
)
def test_large_inputs_use_the_cores(monkeypatch, wanted, size, started):
    monkeypatch.setattr("joblib.cpu_count", lambda: 4)
    monkeypatch.setattr("ruledsl.batch.pool.Pool", pool := MagicMock())
    list(jobs.Jobs(wanted, SimpleNamespace(size=size)).map(str, []))
    assert [call.args[0] for call in pool.call_args_list] == started


def test_with_no_temporary_folder_one_process_does_the_work(folder, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(folder / "shop.rules"))
    assert list(jobs.Jobs(2, SimpleNamespace(size=10)).map(str, [1, 2])) == ["1", "2"]


def test_a_dialogue_that_comes_back_on_a_pipe_is_the_only_one_read_again(
    folder, small_chunks, monkeypatch
):
    monkeypatch.setattr(pipeline, "read_chunk", read := MagicMock(wraps=chunks.read_chunk))
    rows = [{"dialogue": str(n), "speaker": "user", "text": "現金"} for n in range(300)]
    rows.append({"dialogue": "7", "speaker": "user", "text": "予約"})
    with offered(folder / "log.jsonl", rows, piped=True) as path:
        assert list(label_file("looks_back.rules", path))[-1]["rule"] == "again"
    assert read.call_count == 2  # the last chunk, and the one with dialogue 7


@pytest.mark.parametrize("count", [1, 2])
def test_a_file_from_python(folder, small_chunks, monkeypatch, count):
    (temporary := folder / "tmp").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(temporary))
    rows = log("together")
    (folder / "log.jsonl").write_text(jsonl(rows[:5]) + "{\n" + jsonl(rows[5:]), encoding="utf_8")
    found = []
    with pytest.raises(api.RuledslError, match="jsonl:6"):
        found.extend(label_file("looks_ahead.rules", "log.jsonl", segments=True, jobs=count))
    assert "not JSON" in found.pop(5)["error"]
    blank = {**rows[4], "text": ""}  # a bad row stays in its dialogue, and matches nothing
    answers = expected("looks_ahead.rules", [*rows[:5], blank, *rows[5:]])
    assert found == answers[:5] + answers[6:]
    assert not list(temporary.iterdir())


@pytest.mark.parametrize(
    ("arguments", "sent"),
    [
        (["-r", "shop.rules"], "予約\n"),
        (["-r", "shop.rules", "--jobs", "2"], "予約\n"),
        (["-r", "looks_back.rules"], '{"dialogue": "a", "text": "予約"}\n'),
        (["-r", "looks_ahead.rules"], "予約\nはい\n"),
        (["-r", "looks_ahead.rules"], "予約\n\n"),
    ],
)
def test_an_open_pipe_is_answered_as_soon_as_the_rules_allow(arguments, sent):
    with child("run", "--format", "jsonl", *arguments) as process:
        process.stdin.write(sent.encode())
        assert json.loads(read_until(process.stdout, "\n").splitlines()[0])["text"] == "予約"


def test_an_interleaved_log_is_held_only_while_its_dialogues_last(
    tmp_path, small_chunks, monkeypatch
):
    rows = [{"dialogue": f"d{n // 20}-{n % 3}", "text": TEXTS[n % 5]} for n in range(600)]
    (tmp_path / "log.jsonl").write_text(jsonl(rows), "utf_8")
    hold, sizes = pipeline.ReorderBuffer.hold, []

    def watched(buffer, *arguments):
        hold(buffer, *arguments)
        sizes.append(len(buffer))

    monkeypatch.setattr(pipeline.ReorderBuffer, "hold", watched)
    assert len(list(label_file("topics", tmp_path / "log.jsonl", segments=True))) == len(rows)
    assert max(sizes) < 60
