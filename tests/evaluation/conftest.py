import math

import pytest

from ruledsl import jit
from tests.evaluation import samples


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(jit, "plain_budget", math.inf)  # too little text to wait for numba
    samples.write_files(tmp_path)
    return tmp_path
