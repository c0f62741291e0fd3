import os
import subprocess
import sys
from textwrap import dedent

import pytest

PATIENCE = 180  # seconds before a test calls it a hang

# One small kernel compiles in a fraction of the time that the engine's take.
TOY = """\
import numpy as np
from ruledsl.jit import Kernel, helper
import toy_constants as constants

@helper
def scaled(value):
    return value * constants.FACTOR

@Kernel
def total(values):
    result = 0
    for index in range(len(values)):
        result += scaled(values[index])
    return result

def run():
    return total(np.arange(5)), "compiled" if total._entries else "plain"
"""


class Scripts:
    """Runs scripts in fresh processes, in a folder with its own cache and the module `toy`."""

    def __init__(self, folder):
        self.folder = folder
        self.cache = folder / "cache"
        (folder / "toy.py").write_text(TOY)
        (folder / "toy_constants.py").write_text("FACTOR = 2\n")
        self._count = 0

    def start(self, script, **environment):
        self._count += 1
        path = self.folder / f"script{self._count}.py"
        path.write_text(dedent(script), "utf-8")
        settings = {"RULEDSL_CACHE": str(self.cache), "PYTHONDONTWRITEBYTECODE": "1"}
        return subprocess.Popen(
            [sys.executable, "-W", "error::ResourceWarning", path],
            env=os.environ | settings | environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )

    def finish(self, process):
        """What it printed. It must succeed, and say nothing on standard error."""
        with process:
            try:
                output, errors = process.communicate(timeout=PATIENCE)
            finally:
                process.kill()
        assert (process.returncode, errors) == (0, "")
        return output.strip()

    def run(self, script, **environment):
        return self.finish(self.start(script, **environment))

    def start_toy(self, before="", **environment):
        """It prints the result, how the kernel ran, and whether numba was imported."""
        script = "import sys, toy\nfrom ruledsl import jit\njit.plain_budget = -1\n"
        script += f"{before}\nprint(*toy.run(), 'numba' in sys.modules)"
        return self.start(script, **environment)

    def run_toy(self, before="", **environment):
        return self.finish(self.start_toy(before, **environment))

    def kernel_files(self):
        return sorted(self.cache.rglob("*.kernel"))


@pytest.fixture
def scripts(tmp_path):
    return Scripts(tmp_path)


@pytest.fixture(scope="session")
def full_cache(private_cache):
    """A cache folder that holds the engine's kernels."""
    command = "import ruledsl; ruledsl.warm_up()"
    subprocess.run([sys.executable, "-c", command], check=True, timeout=PATIENCE)
    return os.environ["RULEDSL_CACHE"]
