"""The samples are lines of Ogura (2001), Figs. 3.1.1 to 3.1.3, 4.1.2 and 5.1, as printed."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ruledsl.core.turn import CONNECTIVE, DISCOURSE_MARKER, FILLER, UNCLEAR, TranscriptWord
from ruledsl.corpus.ipadic import unidic_path
from ruledsl.corpus.markup import strip_marks
from ruledsl.corpus.writers import JsonlWriter

TIMED = """---

[2:登録依頼:]

00:00:180-00:02:540 0000 L:{F あ}{D それでは}予定の登録をお願いします

00:03:160-00:03:430 0001 R:はい

[2:教室会議:]

00:04:590-00:11:320 0002 R:{F えと}教室会議の\\*日時と場所を設定したいんですけど\x20\x20
(も)

---
"""
UNTIMED = """0010 R:{ちょ[?]}
0011 R:(分)かりました
[1:教室会議の日時:]
0012 R:{C では}{F えと}月曜日の 2 時から{F え} 3 時半まで教室{会議[?]}を登録してください
0013 L:はい
"""
MORPHEMES = """[2] x

0 0 L あの フィラー

0 1 L すみません 感動詞

EOS
[] -
14 55 L 1 4 名詞-数
14 65 R 登録 名詞-サ変接続
EOS
"""
ACTS = """% C -----

% L (働掛) 未知情報要求 (応答)- (セグメント) 2

% L

```

% C -----
3 S: <1>なにか、その、使いたい会議の、条件を、会議とその条件を言ってやってく
ださい。

% C -----
% L (働掛) -                (応答) -                (セグメント) -
% L
% C -----
4 E: えーっと、まずですねー、
-----
"""


def column(batch, name):
    return [record[name] for record in batch.records]


def tagged(turn):
    return [(cue.feature, turn.text[cue.start : cue.end]) for cue in turn.cues]


def test_tagged_with_timings(read):
    batch = read(TIMED)
    assert (batch.format, batch.faults, batch.lines) == ("tagged", [], [5, 7, 11])
    assert batch.texts[2] == "えと教室会議の日時と場所を設定したいんですけども"
    assert tagged(batch.turns[0]) == [(FILLER, "あ"), (DISCOURSE_MARKER, "それでは")]
    assert column(batch, "id") == ["0000", "0001", "0002"]
    assert column(batch, "strength") == [2, None, 2]
    assert column(batch, "topic") == ["登録依頼", None, "教室会議"]
    assert (batch.records[1]["start"], batch.turns[1].speaker) == ("00:03:160", "R")


def test_tagged_without_timings(read):
    batch = read(UNTIMED)
    assert batch.texts[:2] == ["ちょ", "分かりました"]
    assert tagged(batch.turns[0]) == [(UNCLEAR, "ちょ")]
    assert tagged(batch.turns[2]) == [
        (CONNECTIVE, "では"),
        (FILLER, "えと"),
        (FILLER, "え"),
        (UNCLEAR, "会議"),
    ]
    assert column(batch, "boundary") == [False, False, True, False]


def test_morphemes(read):
    batch = read(MORPHEMES)
    assert (batch.format, batch.faults) == ("morphemes", [])
    assert batch.texts == ["あのすみません", "14登録"]
    assert [word for turn in batch.turns for word in turn.words] == [
        TranscriptWord("あの", ("感動詞", "フィラー")),
        TranscriptWord("すみません", ("感動詞", "一般")),
        TranscriptWord("14", ("名詞", "数詞")),
        TranscriptWord("登録", ("名詞", "普通名詞", "サ変可能")),
    ]
    assert (column(batch, "strength"), column(batch, "mark")) == ([2, None], ["x", "-"])


def test_acts(read):
    batch = read(ACTS)
    assert (batch.format, batch.faults) == ("acts", [])
    assert batch.texts[0].startswith("なにか、")
    assert batch.texts[0].endswith("やってください。")
    assert column(batch, "boundary") == [True, False]
    assert column(batch, "initiation") == ["未知情報要求", None]
    assert column(batch, "response") == [None, None]


def test_numbering_that_starts_again_is_a_new_dialogue(read):
    assert read(TIMED * 2).dialogues == ["1"] * 3 + ["2"] * 3


@pytest.mark.parametrize("line", ["0002 R:{F え", "0002 R:え}", "[3:話題:]", "0002 R はい"])
def test_a_bad_line_spoils_no_other(read, line):
    batch = read(f"0001 L:はい\n{line}\n0003 L:ええ\n")
    assert (batch.texts, batch.faults) == (["はい", "", "ええ"], [(2, "bad-transcript")])


def test_an_unknown_part_of_speech_refuses_its_utterance(read):
    batch = read(MORPHEMES.replace("名詞-数", "NOUN"))
    assert (column(batch.good, "id"), batch.faults) == (["0"], [(9, "bad-transcript")])


def test_a_tag_takes_its_longest_known_beginning():
    assert unidic_path("助詞-格助詞-連語") == ("助詞", "格助詞")
    assert unidic_path("名詞-非自立-一般") == ("名詞", "普通名詞", "一般")


def test_nested_and_empty_tags():
    text, cues = strip_marks(" {F {え[?]}}と{D }")
    assert (text, set(cues)) == ("えと", {(FILLER, 0, 1), (UNCLEAR, 0, 1)})


PIECES = [*"{}()[]<>*:% \n-12あ", "{F ", "[?]", "EOS", "0001 L:", "名詞", "\udcff"]


@given(st.sampled_from([(TIMED, "tagged"), (MORPHEMES, "morphemes"), (ACTS, "acts")]), st.data())
def test_damaged_transcripts_give_rows_or_problems(read, sample, data):
    text, format = sample
    for _ in range(data.draw(st.integers(1, 8))):
        at = data.draw(st.integers(0, len(text)))
        rest = text[at + data.draw(st.integers(0, 5)) :]
        text = text[:at] + data.draw(st.sampled_from(PIECES)) + rest
    batch = read(text.encode(errors="surrogateescape"), format=format, encoding="utf_8")
    for turn in batch.turns:
        assert all(0 <= cue.start < cue.end <= len(turn.text) for cue in turn.cues)
        assert turn.words is None or "".join(word.base for word in turn.words) == turn.text
    assert all(1 <= line <= text.count("\n") + 1 for line, _ in batch.faults)
    assert JsonlWriter([]).format(batch, []).count(b"\n") == len(batch)
