"""Files written for an earlier release give the answers that it gave."""

import json
import shutil
from pathlib import Path

import pytest

import ruledsl
from tests.cli import support
from tests.versions.answers import answers

RECORDED = sorted(Path(__file__).parent.glob("*/*.jsonl"))


@pytest.mark.parametrize("formatted", [False, True], ids=["as stored", "formatted"])
@pytest.mark.parametrize("recorded", RECORDED, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_stored_file_keeps_its_answers(recorded, formatted, tmp_path):
    folder = shutil.copytree(recorded.parent, tmp_path / "rules")
    if formatted:
        assert support.ruledsl("fmt", *map(str, folder.glob("*.rules"))).exit_code == 0
    path = folder / f"{recorded.stem}.rules"
    expected = list(map(json.loads, recorded.read_text("utf-8").splitlines()))
    found = answers(path)
    for row in (*expected, *found) if formatted else ():
        if (row["rule"] or "").startswith(":"):  # named by its line, which fmt may move
            row["rule"] = None
    assert found == expected
    assert not ruledsl.run_tests(path).failures
