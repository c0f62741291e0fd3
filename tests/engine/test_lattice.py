"""The search that machine code runs must find MeCab's own path."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ruledsl.core.text import prepare_all
from ruledsl.features.dictionary import entry_of
from ruledsl.features.lattice import new_lattice
from ruledsl.features.libmecab import best_path, read_record
from ruledsl.features.nodes import analyse_lines, blank_analysis

pytestmark = pytest.mark.usefixtures("both_modes")

LINES = (Path(__file__).parents[2] / "examples" / "dialogues.txt").read_text("utf-8").splitlines()
# One for each of the dictionary's categories of characters, which unknown words are made from.
SCRIPTS = [
    "のしたいでっゃー",
    "アイウッンヴー・",
    "一二〇十万々",
    "猫日本語龘",
    "abXY",
    "019",
    " \n",
]
SCRIPTS += ["!?.。、(%\\@", "αβ", "дж", "😀𠮷\uffffé♪"]


@st.composite
def runs(draw):
    """Around 25 characters, a run stops being one word."""
    letters = draw(st.sampled_from([*SCRIPTS, st.characters(codec="utf-8")]))
    length = draw(st.sampled_from([1, 1, 2, 3, 5, 25, 26]))
    return draw(st.text(letters, min_size=length, max_size=length))


def assert_as_mecab(texts, lattice):
    lines = prepare_all(texts)
    data, offsets, path = analyse_lines(blank_analysis(lines), lattice)
    for row, line in enumerate(lines):
        ours = [
            (bytes(data[after:start]).decode(), bytes(data[start:end]).decode(), entry_of(token))
            for token, after, start, end in path[offsets[row] : offsets[row + 1]].tolist()
        ]
        records = map(read_record, best_path(line))
        assert ours == [(space, surface, entry) for space, surface, _, entry in records]


def test_dialogues():
    assert_as_mecab(LINES, new_lattice())


@settings(max_examples=200)
@given(st.lists(st.lists(runs(), max_size=6).map("".join), max_size=4))
def test_runs_of_each_script(texts):
    assert_as_mecab(texts, new_lattice())


def test_a_lattice_that_is_too_small_is_replaced():
    assert_as_mecab(["はい", "アイ" * 300, "😀" * 16_000, " " * 16_000], new_lattice(4))
