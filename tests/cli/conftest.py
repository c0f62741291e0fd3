import pytest

from tests.cli import support


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("shop", "looks_back", "looks_ahead", "weighted"):
        (tmp_path / f"{name}.rules").write_text(getattr(support, name.upper()), encoding="utf_8")
    return tmp_path
