from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="session")
def helpdesk():
    return EXAMPLES / "helpdesk.csv"


@pytest.fixture(scope="session")
def support_dialogues():
    return EXAMPLES / "dialogues.jsonl"
