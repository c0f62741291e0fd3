import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ruledsl.core.turn import Turn
from ruledsl.corpus import lines
from ruledsl.corpus.notices import DataWarning
from ruledsl.corpus.reader import open_input

ROWS = [["はい", "007"], ["あ,\nい", "NA"]]


@pytest.mark.parametrize(
    "content",
    [
        'text,label\nはい,007\n"あ,\nい",NA\n',
        '\ufeff"text","label"\r\n"はい","007"\r\n"あ,\r\nい","NA"',
        '調査の結果\n\ntext,label\n\nはい,007\n,\n"あ,\nい",NA\n',
        '発話,\n発話,ラベル\nはい,007\n"あ,\nい",NA\n',
        'sep=;\nText;Label\nはい;007\n"あ,\nい";NA\n',
        'ＴＥＸＴ \t label\nはい\t007\n"あ,\nい"\tNA\n',
        '"text", "label"\nはい, 007\n"あ,\nい", "NA"\n',
        'text,label,,\nはい,007,,\n"あ,\nい",NA,,\n',
        'text,label\nはい,007\ntext,label\n"あ,\nい",NA\n',
    ],
)
@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.txt"])
def test_ordinary_variants(read, content, name):
    batch = read(content, name)
    assert ([list(record.values()) for record in batch.records], batch.faults) == (ROWS, [])


def test_excels_unicode_text(read):
    batch = read("発話\t話者\r\nはい\t客\r\n".encode("utf_16"), "a.txt")
    assert (batch.format, batch.turns) == ("tsv", [Turn("はい", "客")])


@pytest.mark.parametrize(
    ("line", "code"),
    [
        (b"a,b,c", "ragged-row"),
        (b"a", "ragged-row"),
        (b'"a,b', "unclosed-quote"),
        (b"\xff,b", "encoding"),
    ],
)
@pytest.mark.parametrize("after", ["ええ,y", '"ええ",y'])
def test_a_bad_row_spoils_no_other(read, line, code, after):
    content = 'text,label\n"は\nい",x\n'.encode() + line + f"\n{after}\n".encode()
    batch = read(content, "a.csv", encoding="utf_8")
    assert (batch.texts, batch.lines, batch.faults) == (
        ["は\nい", "", "ええ"],
        [2, 4, 5],
        [(4, code)],
    )


def test_tsv_without_quoting_or_final_tabs(read):
    batch = read('text\tlabel\n"はい"と言った\ta\n"ええ\tb\n5" の\tc\nでは\n', "a.tsv")
    assert batch.texts == ['"はい"と言った', '"ええ', '5" の', "では"]


def test_an_empty_text_is_a_row(read):
    assert read("text,label\n,a\n", "a.csv").texts == [""]
    assert read('text\n""\n\nはい\n', "a.csv").texts == ["", "はい"]


@pytest.mark.parametrize(
    "cell",
    [
        "疑問助詞 文末",
        '"[""疑問助詞"", ""文末""]"',
        "\"['疑問助詞', '文末']\"",
        r"疑問助詞 \u6587\u672b",
    ],
)
def test_features_in_a_cell(read, cell):
    turns = read(f"text,features\n,{cell}\n", "a.csv").turns
    assert turns == [Turn(features=("疑問助詞", "文末"))]


def test_unnamed_and_repeated_columns_are_kept(read):
    record = {"column_1": "0", "text": "はい", "note": "a", "note_4": "b"}
    assert read(",text,note,note\n0,はい,a,b\n", "a.csv").records == [record]


def test_a_late_note_in_an_empty_column_is_kept_but_a_stray_separator_is_not(read, save):
    content = "text,label,\n" + "はい,a,\n" * 40 + "ええ,b,要確認\nはい,そう,c,\n"
    batch = read(content, "a.csv")
    assert batch.records[-2] == {"text": "ええ", "label": "b", "column_3": "要確認"}
    assert batch.faults == [(43, "ragged-row")]
    with open_input(save(content, "a.csv")) as source:
        assert source.columns().columns == ("text", "label", "column_3")


def test_columns_by_number_where_there_is_no_header(read, refusal):
    assert "--text-column" in refusal("客,はい\n", "a.csv").hint
    assert read("客,はい\n", text_column="2", speaker_column="1").turns == [Turn("はい", "客")]
    assert read("0,1\n客,はい\n", text_column="1").texts == ["はい"]


def test_two_candidates_for_a_column(read, refusal):
    assert refusal("発話,utterance\nはい,yes\n", "a.csv").code == "ambiguous-column"
    assert refusal("text,text\nはい,yes\n", "a.csv").code == "ambiguous-column"
    assert read("発話,text\nはい,yes\n", "a.csv").texts == ["yes"]


CELLS = st.text('あa,;\t"\n ', max_size=6)


@given(st.lists(st.tuples(CELLS, CELLS)), st.sampled_from(",;\t"), st.integers(1, 40))
def test_reads_what_the_csv_module_writes(read, pairs, separator, size):
    rows = [[str(number), *pair] for number, pair in enumerate(pairs)]
    content = io.StringIO()
    csv.writer(content, delimiter=separator).writerows([["id", "text", "note"], *rows])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lines, "BLOCK_BYTES", size)
        batch = read(content.getvalue(), "a.csv")
    assert ([list(record.values()) for record in batch.records], batch.faults) == (rows, [])


@given(st.text('a,"\n ', max_size=40), st.integers(1, 20))
def test_block_size_changes_nothing_in_a_broken_file(read, body, size):
    whole = read(f"text,label\n{body}", "a.csv")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lines, "BLOCK_BYTES", size)
        assert read(f"text,label\n{body}", "a.csv") == whole


def test_quotes_that_chain_every_line_into_one_row(read):
    batch = read("text,label\n" + 'a","b\n' * 20_000, "a.csv")
    assert batch.faults == [(line, "unclosed-quote") for line in range(2, 20_002)]


def test_a_table_without_a_text_column_is_not_read_as_plain_text(refusal):
    assert refusal("body\tlabel\nはい\t同意\n", "a.txt").code == "missing-column"


def test_the_columns_of_a_chat_export(read):
    batch = read("会話ID,送信者,メッセージ\nA-1,客,はい\n", "a.csv")
    assert (batch.dialogues, batch.turns) == (["A-1"], [Turn("はい", "客")])
    assert read("本文,発話\nいいえ,はい\n", "a.csv").texts == ["はい"]


def test_tab_columns_with_unknown_names_are_not_read_as_plain_text(read, refusal):
    sheet = "番号\t質問\r\n1\tはい\r\n2\tいいえ\r\n".encode("utf_16")
    assert refusal(sheet, "a.txt").message.endswith('no column "text" among: 番号, 質問')
    assert read(sheet, "a.txt", format="text").texts[1] == "1\tはい"


@pytest.mark.parametrize("content", ["\tはい\n\tええ\n", "はい\tええ\n", "あ\tい\nう\nえ\tお\n"])
def test_stray_tabs_make_no_table(read, content):
    assert read(content, "a.txt").format == "text"


@pytest.mark.parametrize("name", ["a.txt", "a.tsv"])
@pytest.mark.parametrize(
    "content",
    [
        "傘を忘れた\t忘れ物\n父に送って\tメッセージ\n鍵がない\t忘れ物\n",
        "父に送って\tメッセージ\n鍵がない\t忘れ物\n兄に送って\tメッセージ\n",
        "1\tplay jazz\tmusic\n\n2\ttell dad\ttext\n3\tstop\tmusic\n",
    ],
)
def test_a_row_that_holds_a_columns_name_is_no_header(refusal, content, name):
    assert "header row is missing" in refusal(content, name).message


def test_one_column_without_a_header(read, refusal):
    assert "header row is missing" in refusal("傘を忘れた\n本文\n鍵がない\n", "a.csv").message
    assert read("調査\n\n本文\n鍵がない\n", "a.csv").texts == ["鍵がない"]


@pytest.mark.parametrize("header", ["id,発話", "話者,発話"])
def test_a_title_may_be_as_wide_as_a_header_of_known_names(read, header):
    assert read(f"作成日,2024-01-02\n{header}\n1,はい\n", "a.csv").texts == ["はい"]


def test_two_stray_quotes_join_no_rows(read):
    content = 'id,text\n1,"雨です\n2,晴れです\n3,幅は12"\n4,はい\n'
    assert read(content.replace(",", "\t"), "a.tsv").texts == [
        '"雨です',
        "晴れです",
        '幅は12"',
        "はい",
    ]
    batch = read(content, "a.csv")
    assert (batch.texts, batch.faults) == (
        ["", "晴れです", '幅は12"', "はい"],
        [(2, "unclosed-quote")],
    )
    assert read('text\tlabel\n"雨\ta\n12"\tb\n', "a.tsv").texts == ['"雨', '12"']


@pytest.mark.parametrize("text", ["値段は\n1,000円", "hello\nyes, fine\nno, thanks", "あ\nい,う"])
def test_lines_of_one_cell_that_have_commas_stay_one_cell(read, text):
    assert read(f'id,text\n1,"{text}"\n', "a.csv").texts == [text]


@pytest.mark.parametrize(
    "content",
    [
        'id\ttext\tnote\n1\t"雨です\tx\n2\tはい\n3\t12"\ty\n4\tどうも\tz\n',
        'id\ttext\tnote\n1\t"雨です\n2\tはい\n3\t12"\n4\tどうも\n',
        'text\tnote\n"雨です\tx\nはい\n12"\ty\nどうも\n',
    ],
)
def test_stray_quotes_among_rows_that_lack_their_last_cells(read, content):
    assert read(content, "a.tsv").texts == ['"雨です', "はい", '12"', "どうも"]


def test_stray_quotes_around_a_ragged_row(read):
    batch = read('id,text,note\n1,"雨,x\n2,はい\n3,12",y\n', "a.csv")
    assert batch.faults == [(2, "unclosed-quote"), (3, "ragged-row")]


def test_a_cell_of_two_lines_in_tsv_stays_whole(read):
    content = 'id\ttext\tnote\n1\t"雨\n2時に"\tx\n2\t"a\tb\nc"\ty\n'
    assert read(content, "a.tsv").texts == ["雨\n2時に", "a\tb\nc"]


@pytest.mark.parametrize("name", ["a.csv", "a.tsv"])
def test_lines_joined_in_one_column_are_warned_of(read, name):
    with pytest.warns(DataWarning, match="lines 2 to 4"):
        assert len(read('text\n"雨です\nはい\n画面は12"\nどうも\n', name)) == 2


def test_in_one_column_the_name_of_the_column_is_an_utterance(read):
    assert read("text\nはい\ntext\nどうも\n", "a.csv").texts == ["はい", "text", "どうも"]
