"""Runs the examples in the README files and in docs/.

A `rules` block must compile and pass its tests. A block with `title=FILE` is saved under that
name. `python` blocks run in order. In a `console` block each `$ command` must succeed (or
fail, if it ends in `# fails`) and print the lines shown after it, white space aside.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import ruledsl

ROOT = Path(__file__).parent.parent
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("examples/*.md")])
BLOCK = re.compile(r"^```(\w+)(?: title=(\S+))?\n(.*?)^```", re.M | re.S)


def squeezed(text):
    return "".join(text.split())


def run_session(session):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    for step in re.split(r"^\$ ", session.replace("\\\n", ""), flags=re.M)[1:]:
        command, *shown = step.splitlines()
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", command],
            env={**os.environ, "PATH": path, "COLUMNS": "100"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        assert bool(done.returncode) == command.endswith("# fails"), f"{command}\n{done.stdout}"
        for line in shown:
            assert squeezed(line) in squeezed(done.stdout) or line.strip() == "…", done.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_the_examples_work(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for language, title, body in BLOCK.findall(page.read_text("utf-8")):
        if title or language == "rules":
            Path(title or "block.rules").write_text(body, "utf-8")
        if language == "rules":
            assert not ruledsl.run_tests(title or "block.rules").failures, body
        elif language == "python" and not title:
            exec(compile(body, str(page), "exec"), namespace)
        elif language == "console":
            run_session(body)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_the_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text("utf-8"))
    targets = re.findall(r"\]\((?!https?:)([^)#\s]+)[^)\s]*\)", re.sub("`.*?`", "", prose))
    assert [target for target in targets if not (page.parent / target).exists()] == []
