import pytest
from hypothesis import given
from hypothesis import strategies as st

from ruledsl.core.turn import Turn
from ruledsl.corpus import lines
from ruledsl.corpus.batch import Batch
from ruledsl.corpus.prefixes import split_speaker


def test_blank_lines_end_a_dialogue(read):
    batch = read("\nはい\nええ\n\n \u3000\nいいえ\n\n")
    assert batch.records == [{"text": "はい"}, {"text": "ええ"}, {"text": "いいえ"}]
    assert (batch.lines, batch.dialogues, batch.ended) == ([2, 3, 6], ["1", "1", "2"], True)


@given(st.lists(st.sampled_from(["はい", "a b", "", " ", "\u3000"])), st.integers(1, 20))
def test_block_size_changes_nothing(read, texts, size):
    whole = read("\n".join(texts))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lines, "BLOCK_BYTES", size)
        assert read("\n".join(texts)) == whole


@pytest.mark.parametrize(
    ("line", "speaker", "text"),
    [
        ("A: はい", "A", "はい"),
        ("店員：10:30です", "店員", "10:30です"),
        ("話者1: 10時です", "話者1", "10時です"),
        ("A:10時です", "A", "10時です"),
        ("山田 太郎 : はい", "山田 太郎", "はい"),
        ("B:", "B", ""),
    ],
)
def test_speakers(line, speaker, text):
    assert split_speaker(line) == (speaker, text)


@pytest.mark.parametrize(
    "line",
    [
        "10:30に行きます",
        "明日の１０：３０です",
        "https://example.com を見て",
        "詳細は http://example.com",
        r"C:\temp にあります",
        "はい、理由は: 雨です",
        ": はい",
    ],
)
def test_what_is_no_speaker(line):
    assert split_speaker(line) == (None, line)


def test_speakers_who_take_turns_are_recognised(read):
    batch = read("A: はい\nB: ええ\n\nA: では\nB: どうも\n")
    assert batch.turns[1] == Turn("ええ", "B")
    assert batch.records[2] == {"dialogue": "2", "speaker": "A", "text": "では"}


def test_a_lone_colon_needs_a_caller_that_expects_speakers(read):
    assert read("注意: 押さないで\n").turns == ["注意: 押さないで"]
    assert read("A: はい\n", expect_speakers=True).turns == [Turn("はい", "A")]
    assert read("A: はい\n", expect_speakers=True, format="text").turns == ["A: はい"]


@pytest.mark.parametrize(
    "content",
    [
        "1 位: 東京\n2 位: 大阪\n",
        "[1] を見て\n",
        "{笑}\n",
        "hello\nhow do I reach you\ntext, call, or write\n",
        "text\nはい\n",
    ],
)
def test_prose_is_not_taken_for_another_format(read, content):
    assert read(content, "input.txt").texts == content.splitlines()


def test_a_text_past_the_limit(read):
    batch = read(f"はい\n{'あ' * 16_001}\n{'㍿' * 4001}\n{'あ' * 16_000}\n")
    assert batch.faults == [(2, "unreadable-text"), (3, "unreadable-text")]
    assert batch.good.lines == [1, 4]


def test_texts_given_as_arguments():
    batch = Batch.of_texts(["はい", "\udc80", ""])
    assert (batch.records[1], batch.dialogues) == ({"text": "\ufffd"}, ["1", "2", "3"])
    assert batch.problems[0].span.line == 2


@pytest.mark.parametrize(
    "line",
    [
        "[{time}] {name}: {text}",
        "（{time}）{name}：{text}",
        "{time} {name}: {text}",
        "{time}\t{name}:\t{text}",
        "{name} [{time}]: {text}",
        "[{time}] 【{name}】{text}",
    ],
)
@pytest.mark.parametrize("between", ["\n", "\n\n"])
def test_times_before_utterances(read, line, between):
    said = [
        ("00:00:03", "客", "10:30に行きます"),
        ("00:00:09", "店", "はい"),
        ("01:12", "客", "では"),
    ]
    content = between.join(
        line.format(time=time, name=name, text=text) for time, name, text in said
    )
    batch = read(content)
    assert [(row["start"], row["speaker"], row["text"]) for row in batch.records] == said
    assert batch.dialogues == ["1"] * 3


def test_times_as_whisper_prints_them(read):
    record = {"text": "雨です", "start": "00:00.000", "end": "00:02.500"}
    assert read("[00:00.000 --> 00:02.500]  雨です\n").records == [record]
    assert read("10:30 に行きます\n11:00 でも\n").texts == ["10:30 に行きます", "11:00 でも"]


@pytest.mark.parametrize("form", ["【{}】{}", "【{}】：{}", "[{}] {}"])
def test_speakers_in_brackets(read, form):
    turns = [Turn("注意: 雨です", "客"), Turn("はい", "店"), Turn("では", "客")]
    assert read("\n".join(form.format(turn.speaker, turn.text) for turn in turns)).turns == turns


def test_headings_in_brackets_are_no_speakers(read):
    texts = ["【重要】休業します", "【至急】ご確認を", "【御礼】完売しました"]
    assert read("\n".join(texts)).texts == texts


@pytest.mark.parametrize("heading", ["[{}] {}", "{}   {}", "【{}】 {}", "[{1}] {0}:", "{} ({}):"])
def test_speakers_above_their_words(read, heading):
    said = [
        ("佐藤 結衣", "0:03", "傘を忘れました"),
        ("店", "0:09", "はい"),
        ("佐藤 結衣", "1:12", "では"),
    ]
    batch = read("".join(f"{heading.format(name, time)}\n{text}\n\n" for name, time, text in said))
    assert [(row["speaker"], row["start"], row["text"]) for row in batch.records] == said


def test_words_that_look_like_a_heading(read):
    batch = read(
        "【客】\n予約したい\n【店】\nはい\n【客】\n【至急】\nお願い\n【店】\n【客】\nあの\n"
    )
    assert [(turn.speaker, turn.text) for turn in batch.turns] == [
        ("客", "予約したい"),
        ("店", "はい"),
        ("客", "【至急】"),
        ("客", "お願い"),
        ("客", "あの"),
    ]


@pytest.mark.parametrize(
    "form",
    [
        "2024/01/02 10:00 - {}: {}",
        "1/2/24, 10:00 AM - {}: {}",
        "[10:00] - {}: {}",
        "10:00:01 From {} to Everyone:\n\t{}",
        "10:00:01 From  {}  To  Min (Direct Message):\n\t{}\n",
        "10:00:01\t From  {} : {}",
        "10:00:01 From {} to Everyone: {}",
        "【{}】\n{}",
    ],
)
def test_chat_exports(read, form):
    turns = [Turn("予約したい", "佐藤 結衣"), Turn("はい", "店")]
    content = "\n".join(form.format(turn.speaker, turn.text) for turn in turns)
    assert read(content, expect_speakers="【" in form).turns == turns
