from pathlib import Path

import pytest

import ruledsl


@pytest.fixture(scope="session")
def dialogues():
    return ruledsl.read_dataset(Path(__file__).parents[2] / "examples" / "dialogues.jsonl")
