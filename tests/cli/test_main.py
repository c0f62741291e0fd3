import os
import shlex
import subprocess
import sys
from importlib.metadata import version

import pytest
from click.shell_completion import ShellComplete

from ruledsl.cli.main import COMMANDS, cli
from tests.cli.support import COMMAND, ruledsl


def test_version():
    assert ruledsl("--version").stdout == f"ruledsl {version('ruledsl')}\n"


def test_help_lists_every_command():
    shown = ruledsl("--help").stdout
    assert all(f"\n  {name} " in shown for name in COMMANDS)


@pytest.mark.parametrize("name", ["run", "segment", "compile"])
def test_examples_in_help_parse(name):
    examples = ruledsl(name, "--help").stdout.partition("Examples:")[2].strip().splitlines()
    assert examples
    for example in examples:
        words = shlex.split(example.partition(" > ")[0].partition(" && ")[0])
        cli.get_command(None, name).make_context(name, words[words.index(name) + 1 :])


@pytest.mark.parametrize(
    "arguments",
    [["runn"], ["run", "--format", "xml"], ["run", "--jobs", "0"], ["run", "a", "--text", "b"]],
)
def test_wrong_usage_exits_2(arguments):
    result = ruledsl(*arguments)
    assert (result.exit_code, result.stdout) == (2, "")


def test_a_misspelt_command_gets_a_suggestion():
    assert "segment" in ruledsl("segmnet").stderr


def completions(arguments, incomplete):
    found = ShellComplete(cli, {}, "ruledsl", "_").get_completions(arguments, incomplete)
    return [(item.type, item.value) for item in found]


def test_completion_offers_commands_shipped_rules_and_files(folder):
    (folder / "figures.rules").touch()
    assert completions([], "seg") == [("plain", "segment")]
    assert completions(["run", "-r"], "fig") == [("plain", "fig2"), ("plain", "figures.rules")]
    assert completions(["run", "-r"], "my/") == [("file", "my/")]
    assert completions(["run"], "da") == [("file", "da")]


def test_one_text_imports_nothing_heavy():
    arguments = ["run", "--text", "こんにちは"]
    ruledsl(*arguments)
    timed = [sys.executable, "-X", "importtime", *COMMAND[1:], *arguments]
    log = subprocess.run(timed, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "fugashi" in imported
    assert not imported & {"numba", "lark", "scipy", "sklearn", "rich.console", "multiprocessing"}


@pytest.mark.parametrize("format", ["table", "jsonl", "csv"])
def test_output_is_utf8_in_any_locale(format):
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    arguments = ["run", "-r", "shop.rules", "--format", format, "--text", "現金で"]
    done = subprocess.run([*COMMAND, *arguments], env=os.environ | locale, capture_output=True)
    assert done.returncode == 0, done.stderr
    assert "現金で" in done.stdout.decode() and "支払" in done.stdout.decode()
