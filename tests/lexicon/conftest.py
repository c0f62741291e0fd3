import pytest

import ruledsl


@pytest.fixture(scope="session")
def fig2():
    return ruledsl.load("fig2")
