import json
import subprocess

import click
import pytest
from rich.cells import cell_len

from ruledsl.cli.terminal import safe
from ruledsl.cli.views.screen import Screen
from tests.cli.support import PATIENCE, SHOP, on_terminal, read_until


def test_the_prompt_picks_up_edits_and_outlives_a_broken_one(folder):
    with on_terminal("run", "-r", "shop.rules") as (process, terminal):
        read_until(terminal, "> ")
        for rules, shown in [
            (SHOP, "payment"),
            (SHOP.replace("payment", "renamed"), "renamed"),
            (SHOP + "(((", "Still using"),
            (SHOP.replace("支払)", '支払 (speaker "A"))'), "payment"),
        ]:
            (folder / "shop.rules").write_text(rules, encoding="utf_8")
            terminal.write("A: 現金で\n".encode())
            read_until(terminal, shown, "> ")
        terminal.write(b"\x04")
        assert process.wait(PATIENCE) == 0


def test_the_prompt_keeps_the_dialogue_and_stays_out_of_the_results():
    arguments = ("run", "-r", "looks_back.rules", "--format", "jsonl")
    with on_terminal(*arguments, streams=["stdin", "stderr"]) as (process, terminal):
        terminal.write("bot: 予約ですか\nuser: はい\nbot: いいですか\n\nuser: はい\n\x04".encode())
        rows = process.communicate(timeout=PATIENCE)[0].splitlines()
    assert [json.loads(row)["rule"] for row in rows] == [None, "agreed", None, None]


def test_a_long_run_shows_progress(folder):
    (folder / "long.txt").write_text("現金\n" * 50, encoding="utf_8")
    arguments = ("run", "-r", "shop.rules", "--trace", "long.txt")
    with on_terminal(*arguments, streams=["stderr"], stdout=subprocess.DEVNULL) as (_, terminal):
        read_until(terminal, "50 rows")


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_data_formats_do_not_drive_the_terminal(format):
    arguments = ("run", "-r", "shop.rules", "--format", format, "--text", "\x1b[2J\u202e現金")
    with on_terminal(*arguments) as (_, terminal):
        assert r"\u001b[2J\u202e現金" in read_until(terminal, "payment")


def test_emoji_and_wide_spaces_are_left_alone():
    assert safe("👨\u200d👩\u200d👧\u3000あ") == "👨\u200d👩\u200d👧\u3000あ"


@pytest.mark.parametrize("width", [20, 41, 80])
def test_long_lines_wrap_inside_the_screen_and_lose_nothing(width):
    screen = Screen(colour=True, width=width)
    body = "[red]あい" * 9 + screen.paint("現金" * 20, "match") + " two words"
    lines = click.unstyle(screen.hang("label  ", body)).split("\n")
    assert max(map(cell_len, lines)) <= width
    assert "".join("".join(lines).split()) == "label" + click.unstyle(body).replace(" ", "")
