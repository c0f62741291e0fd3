import tomllib
from pathlib import Path

import pytest

REWORDINGS = tomllib.loads(Path(__file__).with_name("rewordings.toml").read_text("utf-8"))


@pytest.mark.parametrize("label", REWORDINGS)
def test_rewordings_get_the_type_that_fig_2_implies(fig2, label):
    texts = REWORDINGS[label]
    results = zip(texts, fig2.classify_many(texts), strict=True)
    assert {text: result.features for text, result in results if result.label != label} == {}
