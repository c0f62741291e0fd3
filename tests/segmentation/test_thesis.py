"""The worked examples of Ogura (2001), read from transcripts in the thesis's own formats.

The figures are excerpts, so each has an utterance added before and after it.
"""

import pytest

import ruledsl
from ruledsl.core.turn import Turn
from ruledsl.corpus.reader import open_input

FIG_3_1_1 = r"""
00:00:000-00:00:100 0000 R:もしもし
[2:登録依頼:]
00:00:180-00:02:540 0001 L:{F あ}{D それでは}予定の登録をお願いします
00:03:160-00:03:430 0002 R:はい
[2:教室会議:]
00:04:590-00:11:320 0003 R:{F えと}教室会議の\*日時と場所を設定したいんですけど(も)
"""

FIG_3_1_2 = """
[2] x
0 0 L あの フィラー
0 1 L すみません 感動詞
EOS
[1] x
1 2 L 女将 名詞-一般
1 3 L さん 名詞-接尾-一般
1 4 L いらっしゃる 動詞-自立
1 5 L ます 助動詞
1 6 L か 助詞-終助詞
EOS
"""

FIG_3_1_3 = """
% C -----
% L (働掛) - (応答) - (セグメント) -
% L
% C -----
2 E: はい。
% C -----
% L (働掛) 未知情報要求 (応答)- (セグメント) 2
% L
% C -----
3 S: <1>なにか、その、使いたい会議の、条件を、会議とその条件を言ってやってく
ださい。
% C -----
% L (働掛) - (応答) - (セグメント) -
% L
% C -----
4 E: えーっと、まずですねー、演劇部としておこないたい会議はー、えー、演劇部
全体の打ち合わせを3時間ほどおこないたいと、
"""

EXCHANGE = """
[1:教室会議の日時:]
0012 R:{C では}{F えと}月曜日の2時から{F え}3時半まで教室{会議[?]}を登録してください
0013 L:はい
[1:教室会議の日時:]
0014 L:月曜日の14時から{F え}15時半まで教室会議を登録します
0015 R:場所は講義室です
"""
FIG_4_1 = "0011 L:予定を伺います" + EXCHANGE
FIG_5_1 = "0009 L:予定を伺います\n0010 R:{ちょ[?]}\n0011 R:(分)かりました" + EXCHANGE

MORPHEMES = {
    "11 L": "予定/名詞-サ変接続 を/助詞-格助詞-一般 伺う/動詞-自立 ます/助動詞",
    "12 R": """では/接続詞 えと/フィラー 月曜日/名詞-副詞可能 の/助詞-連体化 2/名詞-数
        時/名詞-接尾-助数詞 から/助詞-格助詞-一般 え/フィラー 3/名詞-数 時半/名詞-接尾-助数詞
        まで/助詞-副助詞 教室/名詞-一般 会議/名詞-サ変接続 を/助詞-格助詞-一般 登録/名詞-サ変接続
        する/動詞-自立 て/助詞-接続助詞 くださる/動詞-非自立""",
    "13 L": "はい/感動詞",
    "14 L": """月曜日/名詞-副詞可能 の/助詞-連体化 14/名詞-数 時/名詞-接尾-助数詞
        から/助詞-格助詞-一般 え/フィラー 15/名詞-数 時半/名詞-接尾-助数詞 まで/助詞-副助詞
        教室/名詞-一般 会議/名詞-サ変接続 を/助詞-格助詞-一般 登録/名詞-サ変接続 する/動詞-自立
        ます/助動詞""",
    "15 R": "場所/名詞-一般 は/助詞-係助詞 講義/名詞-サ変接続 室/名詞-接尾-一般 です/助動詞",
}

FIG_2_3 = """
ありがとうございます はい ああそうですか あはい はいかしこまりました はい分かりました いえ
ありがとうございました そうですか なるほど ええ あそうですか あそうでございますね はあなるほど
そうでございますか どうもありがとうございます はい充分です いえとんでもございません
とんでもありません うん うんうんあるある下に はいはいはい え あうんうん はいはいはいはい
うん分かった ないないない ないか じゃそれ そう ふん あるあるあるある うんと うんない
うんうんうんうんうんうん ない あるあるあるあるうん あるあるある
あそれはないこっちはうん あん たぶんこう うんとお うんうんうんうん うんはい いや だって
えあああそうか うんうんうん とし そうそうそう ね うんふんふんうん そうだよね そうね
"""
FIG_5_3 = """
はい うん そうですか そう ふんふん あ はいはい そうです なるほど ああはい 笑い ええ
ありがとうございました あそうですね あそうですか そうそうそう はいはいはい はいそうですか
ああそうですか あはい うんうんうん うんうん うんはい ね はあはあはあはあ
"""
UNLISTED = """
あ、そうなんですね へえー、そうなんだ！ はいはいはいはいはい。 なるほどですね 承知いたしました
了解です ふむふむ そっかー さようでございますか わかりました、ありがとうございます えーっと、はい
そうですよねえ うーん、なるほど…… よろしくお願いします あ、すみません おお、いいですね ですよね
"""
WITH_CONTENT = """
はい、月曜日です そうですか、では登録します 会議はありますか それはどこですか 3時です
いえ、火曜日にしてください 田中です 高いですね なるほど、行きましょう 下に郵便局があります
"""


def fig_4_1_2():
    lines, serial = [], 0
    for utterance, words in MORPHEMES.items():
        number, speaker = utterance.split()
        lines.append("[1] o" if number in ("12", "14") else "[] -")
        for word in words.split():
            lines.append(f"{number} {serial} {speaker} {word.replace('/', ' ')}")
            serial += 1
        lines.append("EOS")
    return "\n".join(lines)


@pytest.fixture
def cuts(tmp_path):
    """The numbers of the utterances at which a shipped file starts a segment."""

    def find(rules, transcript, tags=True):
        path = tmp_path / "transcript.txt"
        path.write_text(transcript.strip() + "\n", encoding="utf-8")
        with open_input(path) as source:
            batches = [chunk.parse() for chunk in source.chunks()]
        assert not any(batch.problems for batch in batches)
        numbers = [int(record["id"]) for batch in batches for record in batch.records]
        turns = [turn if tags else Turn(turn.text) for batch in batches for turn in batch.turns]
        results = ruledsl.load(rules).segment(turns)
        return [number for number, result in zip(numbers, results, strict=True) if result.boundary]

    return find


@pytest.mark.parametrize("tags", [True, False])
@pytest.mark.parametrize(
    ("cue", "transcript", "expected"),
    [
        ("connectives", FIG_4_1, [12]),
        ("fillers", FIG_4_1, [12, 14]),
        ("markers", FIG_3_1_1, [1]),
        ("fillers", FIG_3_1_1, [1, 3]),
    ],
    ids=["4.1-C", "4.1-F", "3.1.1-D", "3.1.1-F"],
)
def test_cues_by_function(cuts, cue, transcript, expected, tags):
    assert cuts(f"{'tagged' if tags else 'untagged'}-{cue}", transcript, tags) == expected


def test_tagged_cues_are_told_apart_by_their_tag_alone(cuts):
    assert cuts("tagged-markers", FIG_4_1) == []
    assert cuts("tagged-connectives", FIG_3_1_1) == []
    assert cuts("tagged-fillers", FIG_4_1, tags=False) == []


@pytest.mark.parametrize("transcript", [fig_4_1_2(), FIG_4_1], ids=["morphemes", "text"])
@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ("conjunction-starts", [12]),
        ("interjection-starts", [13]),
        ("filler-starts", [12, 14]),
        ("conjunction-ends", [13]),
        ("interjection-ends", [14]),
        ("filler-ends", [13, 15]),
    ],
)
def test_fig_4_1_2_parts_of_speech(cuts, rules, expected, transcript):
    assert cuts(rules, transcript) == expected


def test_a_transcripts_own_parts_of_speech_win(cuts):
    retagged = fig_4_1_2().replace("はい 感動詞", "はい フィラー")
    assert cuts("interjection-starts", retagged) == []
    assert cuts("filler-starts", retagged) == [12, 13, 14]


def test_fig_5_1_contentless_utterances(cuts):
    assert cuts("contentless", FIG_5_1) == [11, 12, 14]
    assert cuts("contentless-collapsed", FIG_5_1) == [12, 14]


def test_kims_methods(cuts):
    assert cuts("kim1", FIG_5_1) == [12, 14, 15]
    assert cuts("kim1", FIG_3_1_3) == [3, 4]
    assert cuts("kim2", FIG_3_1_3) == [3]


def test_a_dialogues_first_utterance_is_no_boundary(cuts):
    assert cuts("filler-starts", FIG_3_1_2) == []
    assert cuts("contentless", FIG_3_1_2) == [1]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [(FIG_2_3, True), (FIG_5_3, True), (UNLISTED, True), (WITH_CONTENT, False)],
    ids=["fig-2.3", "fig-5.3", "unlisted", "with-content"],
)
def test_contentless_utterances_are_known_by_pattern(texts, expected):
    rules = ruledsl.load("contentless")
    found = {text: rules.segment([text, "会議です"])[1].boundary for text in texts.split()}
    assert [text for text, contentless in found.items() if contentless != expected] == []
