import math

import pytest

from ruledsl import jit
from tests.cli import support


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(
        jit, "plain_budget", math.inf
    )  # these inputs are too small to wait for numba
    for name in ("shop", "looks_back", "looks_ahead", "weighted"):
        (tmp_path / f"{name}.rules").write_text(getattr(support, name.upper()), encoding="utf_8")
    return tmp_path
