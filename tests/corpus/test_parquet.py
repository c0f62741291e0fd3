import io
import sys
from datetime import datetime

import pandas as pd
import pyarrow
from pyarrow.parquet import write_table

from ruledsl.core.turn import Turn
from ruledsl.corpus import parquet
from ruledsl.corpus.datasets import read_dataset
from ruledsl.corpus.reader import open_input

FRAME = pd.DataFrame(
    {
        "call_id": [7, None, 8],
        "発話": ["はい", None, "では"],
        "tags": [["a"], [], None],
        "now": [datetime(2024, 4, 1, 9, 30), None, None],
    }
)


def test_a_data_frame_as_pandas_saves_it(save, monkeypatch):
    monkeypatch.setattr(parquet, "CHUNK_ROWS", 1)
    data = read_dataset(save(FRAME.to_parquet()), fields=("now",))
    assert data.turns == [
        Turn("はい", fields=(("now", "2024-04-01 09:30:00"),)),
        Turn(),
        Turn("では"),
    ]
    assert (data.names, data.starts, data.tags) == (["7", "8"], [0, 2], [["a"], [], None])


def test_text_that_is_stored_as_bytes(save):
    frame = pd.DataFrame({"speaker": ["客".encode(), None], "text": ["はい".encode(), b""]})
    assert read_dataset(save(frame.to_parquet())).turns == [Turn("はい", "客"), Turn()]


def test_two_columns_of_one_name_are_both_kept(save):
    content = io.BytesIO()
    write_table(pyarrow.table([["はい"], [1], [2]], ["text", "n", "n"]), content)
    with open_input(save(content.getvalue())) as source:
        assert source.sample().records == [{"text": "はい", "n": 1, "n_3": 2}]


def test_a_truncated_file(refusal):
    assert refusal(FRAME.to_parquet()[:-9]).code == "bad-parquet"


def test_without_the_extra(refusal, monkeypatch):
    content = FRAME.to_parquet()
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert ".[parquet]" in refusal(content).hint
