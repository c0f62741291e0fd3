import math

import pytest

from ruledsl import jit


@pytest.fixture(params=["plain", "jitted"], scope="module")
def both_modes(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(jit, "plain_budget", math.inf if request.param == "plain" else -1)
        yield
