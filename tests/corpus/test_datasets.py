import pandas as pd
import pytest

from ruledsl.core.diagnostics import RuledslError
from ruledsl.core.turn import Turn
from ruledsl.corpus.datasets import MAX_PROBLEMS, as_dataset, read_dataset
from ruledsl.corpus.options import ReadOptions


def errors(data, **arguments):
    with pytest.raises(RuledslError) as caught:
        as_dataset(data, **arguments)
    return caught.value.diagnostics


def test_interleaved_dialogues_are_grouped(save):
    data = read_dataset(save("dialogue,text,label\nb,1,x\na,2,\nb,3, y \n"), need="label")
    assert data.turns == [Turn("1"), Turn("3"), Turn("2")]
    assert (data.labels, data.starts, data.names) == (["x", "y", None], [0, 2], ["b", "a"])
    assert [place.line for place in data.places] == [2, 4, 3]
    assert data.has_dialogues
    assert as_dataset(data) is data


def test_without_a_dialogue_column_all_is_one_dialogue(save):
    data = read_dataset(save("text,label\na,x\n\nb,y\n"))
    assert (data.starts, data.has_dialogues) == ([0], False)


def test_labels_are_text(save):
    labels = ['"007"', "7", "1.10", "true", '"NA"', "null"]
    path = save("".join(f'{{"text": "a", "label": {label}}}\n' for label in labels))
    assert read_dataset(path).labels == ["007", "7", "1.10", "true", "NA", None]


def test_boundaries(save):
    cells = ["TRUE", "1", "１", "1.0", "境界", "False", "0", ""]
    path = save("text,boundary\n" + "".join(f"a,{cell}\n" for cell in cells))
    assert read_dataset(path).boundaries == [True] * 5 + [False, False, None]


def test_where_only_boundaries_are_marked_the_rest_continue(save):
    assert read_dataset(save("text,boundary\na,\nb,1\n")).boundaries == [False, True]


def test_a_bad_boundary_matters_only_for_segments(save):
    path = save("text,label,boundary\na,x,maybe\n")
    assert [(each.code, each.span.line) for each in errors(path, need="boundary")] == [
        ("bad-value", 2)
    ]
    assert read_dataset(path, need="label").labels == ["x"]


def test_a_missing_column_names_the_option(save):
    path = save("text,intent\nはい,同意\n")
    (error,) = errors(path, need="label")
    assert "intent" in error.message
    assert "--label-column" in error.hint
    assert read_dataset(path, ReadOptions(label_column="intent"), "label").labels == ["同意"]


@pytest.mark.parametrize("content", ["", "text,label\n", "text,label\na,\n"])
def test_nothing_to_learn_from(save, content):
    assert errors(save(content), need="label")[0].code == "no-data"


def test_bad_rows_are_listed_up_to_a_limit(save):
    found = errors(save('{"text": "a"}\n' + '{"text": 1}\n' * 99))
    assert [each.span.line for each in found[:-1]] == list(range(2, MAX_PROBLEMS + 2))
    assert found[-1].code == "too-many-errors"


def test_a_data_frame():
    frame = pd.DataFrame({"発話": ["はい", None], "label": [1, None], "boundary": [False, True]})
    data = as_dataset(frame, need="label")
    assert (data.turns, data.labels) == ([Turn("はい"), Turn("")], ["1", None])
    assert data.boundaries == [False, True]


def test_mappings():
    rows = [{"features": ["文末"], "label": "a"}, {"text": "はい", "speaker": "客"}]
    assert as_dataset(iter(rows)).turns == [Turn(features=("文末",)), Turn("はい", "客")]
    assert errors([{"text": "a"}, {"text": "\ud800"}])[0].span.line == 2
    assert errors([{"text": "a"}, "b"])[0].span.line == 2
    with pytest.raises(TypeError):
        as_dataset({"text": ["a"]})


def test_options_as_keywords(save):
    path = save("質問,意図\nはい,同意\n", "a.csv")
    assert read_dataset(path, text_column="質問", label_column="意図").labels == ["同意"]
    with pytest.raises(TypeError, match="txt_column"):
        read_dataset(path, txt_column="質問")
