import sys
from types import SimpleNamespace

import numpy as np
import pytest

from ruledsl.core.diagnostics import RuledslError
from ruledsl.induce import embedding


@pytest.fixture
def model(tmp_path, monkeypatch):
    """A model's folder, and the texts that a stand-in for the library is asked to read."""
    monkeypatch.setenv("RULEDSL_CACHE", str(tmp_path / "cache"))
    (folder := tmp_path / "model").mkdir()
    asked = []

    def encode(texts, **options):
        asked.extend(texts)
        return [[len(text), 1] for text in texts]

    monkeypatch.setattr(embedding, "require_extra", lambda *names: None)
    monkeypatch.setattr(embedding, "_load", lambda *_: SimpleNamespace(encode=encode))
    return folder, asked


def test_each_text_is_read_once(model):
    folder, asked = model
    assert embedding.embed(["ccc", "a", "ccc"], folder)[:, 0].tolist() == [3, 1, 3]
    assert embedding.embed(["a", "bb"], folder)[:, 0].tolist() == [1, 2]
    assert asked == ["a", "ccc", "bb"]


def test_a_changed_model_or_a_damaged_cache_is_not_trusted(model, tmp_path):
    folder, asked = model
    embedding.embed(["a"], folder)
    next((tmp_path / "cache/vectors").iterdir()).write_bytes(b"x" * 5000)
    for _ in range(2):
        assert np.array_equal(embedding.embed(["a"], folder), [[1, 1]])
    (folder / "weights").write_text("new")
    embedding.embed(["a"], folder)
    assert asked == ["a"] * 3


@pytest.mark.parametrize("name", ["./mine", "/no/such/model", "model/mine", "a\\b", ""])
def test_a_mistyped_folder_is_not_taken_for_a_name_to_download(name, model, monkeypatch):
    monkeypatch.chdir(model[0].parent)
    with pytest.raises(RuledslError, match="there is no folder"):
        embedding.embed(["a"], name)


def test_without_the_extra_the_message_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(RuledslError, match=r"\[teacher\]"):
        embedding.embed(["a"], "any")
