import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ruledsl import RuledslError
from ruledsl.corpus.datasets import as_dataset
from ruledsl.evaluation.folds import split


def dataset(labels, dialogues=None):
    """Each row's text is its number."""
    return as_dataset(
        {"text": str(row), "label": label, "boundary": row % 3 == 0}
        | ({"dialogue": dialogues[row]} if dialogues else {})
        for row, label in enumerate(labels)
    )


def rows_of(data):
    return [int(turn.text) for turn in data.turns]


@settings(max_examples=60)
@given(
    st.lists(
        st.tuples(st.sampled_from(["a", "a", "b", "c", None]), st.integers(0, 7)), max_size=30
    ),
    st.integers(2, 8),
    st.booleans(),
)
@pytest.mark.filterwarnings("error")
def test_every_example_is_held_out_once_and_apart_from_its_dialogue(rows, count, has_dialogues):
    labels, dialogues = zip(("a", 0), *rows, ("b", 1), strict=True)
    data = dataset(labels, dialogues if has_dialogues else None)
    folds, numbers = split(data, count).folds, rows_of(data)
    held_out = [[numbers[row] for row in fold.held_out] for fold in folds]
    assert sorted(row for part in held_out for row in part) == [
        row for row, label in enumerate(labels) if label
    ]
    assert 2 <= len(folds) <= count and all(held_out)
    unit = dialogues if has_dialogues else range(len(labels))
    for fold, part in zip(folds, held_out, strict=True):
        apart = {unit[row] for row in part}
        assert rows_of(fold.training) == [row for row in numbers if unit[row] not in apart]
        assert fold.training.has_dialogues == has_dialogues


def test_without_dialogues_each_fold_has_each_common_label():
    labels = ["a"] * 40 + ["b"] * 5 + ["rare"]
    for fold in split(dataset(labels)).folds:
        assert [labels[row] for row in fold.held_out].count("b") == 1


def test_few_dialogues_make_few_folds():
    folds = split(dataset("ababab", "xxyyzz"), 5)
    assert folds.description == "3 folds of whole dialogues (too few for 5)"


def test_one_dialogue_is_cut_into_stretches_that_are_not_joined_up():
    middle = split(dataset("a" * 10), 3, segments=True).folds[1]
    assert middle.held_out == [4, 5, 6]
    assert (rows_of(middle.training), middle.training.starts) == ([0, 1, 2, 3, 7, 8, 9], [0, 4])


@pytest.mark.parametrize(("labels", "segments"), [("a", False), ("aaa", True)])
def test_too_few_examples(labels, segments):
    with pytest.raises(RuledslError, match="too-few-examples"):
        split(dataset(labels), segments=segments)
