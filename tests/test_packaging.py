"""A wheel holds all that the product needs, away from the checkout."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parent.parent
FOLDERS = {"ruledsl": "ruledsl", "grammar": "ruledsl/grammar", "rules": "ruledsl/rules"}


def test_the_wheel_is_whole_and_runs(tmp_path):
    source = tmp_path / "source"
    for folder in FOLDERS:
        shutil.copytree(
            ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__")
        )
    for file in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / file, source)
    expected = {
        f"{packaged}/{path.relative_to(source / folder).as_posix()}"
        for folder, packaged in FOLDERS.items()
        for path in (source / folder).rglob("*.*")
    }
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if name.startswith("ruledsl/")} == expected
        wheel.extractall(tmp_path / "a site")

    def python(*arguments):
        environment = {**os.environ, "PYTHONPATH": str(tmp_path / "a site")}
        return subprocess.check_output(
            [sys.executable, *arguments], cwd=tmp_path, env=environment, encoding="utf-8"
        )

    assert "a site" in python("-c", "import ruledsl.rules; print(ruledsl.rules.__file__)")
    python("-m", "ruledsl", "compile")
    assert "rule-18" in python("-m", "ruledsl", "run", "--text", "終了を押せばいいんですね")
