import pandas as pd
import pytest

from ruledsl.core.dataset import GoldSlot
from ruledsl.core.diagnostics import RuledslError
from ruledsl.corpus.datasets import as_dataset, read_dataset
from ruledsl.corpus.options import ReadOptions


@pytest.mark.parametrize(
    "content",
    [
        '{"text":"あ","tags":["苦情","返金"]}\n{"text":"い","tags":[]}\n',
        "text,tags\nあ,苦情、返金\nい,\n",
        "text,タグ\nあ,苦情 返金\nい,\n",
        "text,tags\nあ,苦情; 返金;\nい,\n",
        'text,tags\nあ,"[""苦情"",""返金""]"\nい,[]\n',
        "text,tags\nあ,\"['苦情', '返金']\"\nい,[]\n",
        "id,text,苦情,返金,note\n1,あ,1,1,x\n0,い,0,0,y\n",
        "text,苦情,返金\nあ,○,○\nい,,\n",
    ],
)
def test_tags(save, content):
    assert read_dataset(save(content), need="tags").tags == [["苦情", "返金"], []]
    assert as_dataset(read_dataset(save(content)), need="tags").tags == [["苦情", "返金"], []]


def test_a_row_is_context_only_where_others_say_none_outright():
    frame = pd.DataFrame({"text": list("abc"), "tags": [["x"], [], None]})
    assert as_dataset(frame, need="tags").tags == [["x"], [], None]


def test_tag_columns_by_name_and_a_slip_in_one(save):
    path = save("text,a,b,c\n" + "あ,1,1,0\n" * 20 + "い,1,0,l\n")
    assert read_dataset(path, tags_column="a,b").tags[-2:] == [["a", "b"], ["a"]]
    with pytest.raises(RuledslError, match=r':22: .*"c" is "l"'):
        read_dataset(path, need="tags")


def test_slots_and_other_columns_follow_their_rows(save):
    cell = '"[{""name"":""日"",""start"":0,""end"":2,""value"":1.5}]"'
    data = read_dataset(save(f"dialogue,text,slots,店\na,あ,,x\nb,い,,\na,明日に,{cell},z\n"))
    assert data.slots == [[], [GoldSlot("日", 0, 2, "明日", 1.5)], []]
    assert (data.column("店"), data.dialogue_numbers) == (["x", "z", None], [0, 0, 1])
    assert data.select([range(1, 2)]).slots == [data.slots[1]]
    with pytest.raises(RuledslError, match="missing-column"):
        data.column("支店")


@pytest.mark.parametrize(
    "change",
    [{"end": 9}, {"start": -1}, {"start": 2}, {"end": "2"}, {"text": "今日"}, {"name": None}],
)
def test_a_bad_slot_stops_only_those_who_need_slots(change):
    slot = {"name": "日", "start": 0, "end": 2} | change
    rows = [{"text": "明日に", "label": "a", "slots": [slot]}]
    data = as_dataset(rows, need="label")
    for source in (rows, data):
        with pytest.raises(RuledslError, match=r"<data>:1: error\[bad-value\]"):
            as_dataset(source, need=("label", "slots"))


def test_a_dataset_gains_the_fields_that_rules_read():
    data = as_dataset([{"text": "はい", "state": "ask"}])
    assert as_dataset(data, ReadOptions(fields=("state",))).turns[0].fields == (("state", "ask"),)
