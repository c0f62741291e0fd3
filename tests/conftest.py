import os
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, Phase, settings

# Shrinking a generated rule file takes minutes, so it is done only when asked for.
PHASES = tuple(Phase) if os.environ.get("SHRINK") else (Phase.explicit, Phase.generate)

settings.register_profile(
    "seeded",
    derandomize=True,
    phases=PHASES,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def private_cache(tmp_path_factory, pytestconfig):
    folder = tmp_path_factory.mktemp("cache")
    # Compiled kernels are named by their code's digest, so they can be kept from run to run.
    with suppress(OSError, AttributeError):
        (folder / "kernels").symlink_to(pytestconfig.cache.mkdir("kernels"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RULEDSL_CACHE", str(folder))
        yield
