import pytest

from ruledsl.core.turn import Turn

TIMES = "00:00:01.000 --> 00:00:02.500"


def vtt(*payloads):
    return "WEBVTT\n\n" + "".join(f"{TIMES}\n{payload}\n\n" for payload in payloads)


def srt(*payloads):
    times = TIMES.replace(".", ",")
    return "".join(f"{at}\n{times}\n{text}\n\n" for at, text in enumerate(payloads, 1))


@pytest.mark.parametrize("write", [vtt, srt])
@pytest.mark.parametrize("encoding", ["utf_8_sig", "cp932", "utf_16"])
def test_names_before_the_words(read, write, encoding):
    content = write("佐藤 結衣: 傘を忘れ\nました", "Lee, Min (Desk / 2F): Which\none?")
    batch = read(content.replace("\n", "\r\n").encode(encoding))
    assert batch.turns == [
        Turn("傘を忘れました", "佐藤 結衣"),
        Turn("Which one?", "Lee, Min (Desk / 2F)"),
    ]
    assert (batch.records[0]["start"], batch.records[0]["end"]) == ("00:00:01.000", "00:00:02.500")


def test_what_the_specification_allows_around_cues(read):
    batch = read(
        "WEBVTT - 面談\nKind: captions\n\nSTYLE\n::cue { color: red }\n\nREGION\nid:a\n\n"
        "NOTE 二行の\n注釈\n\nNOTE 1\n00:01.000 --> 00:02.000 align:start\nはい\n"
        "100:00:03.000 --> 100:00:04.000\nNOTE this\n"
    )
    assert (batch.texts, batch.lines, batch.faults) == (["はい", "NOTE this"], [13, 16], [])


def test_voices_and_marks(read):
    batch = read(
        vtt(
            "<v.loud R&amp;D>注意: <i>雨</i>\nです</v>",
            "<v 客>1&lt;2</v> <v 店><ruby>傘<rt>かさ</rt></ruby><00:00:02.000><c.red>を</c></v>",
            "",
        )
    )
    assert batch.turns == [
        Turn("注意: 雨です", "R&D"),
        Turn("1<2", "客"),
        Turn("傘を", "店"),
        Turn(""),
    ]


def test_srt_as_editors_leave_it(read):
    content = srt('{\\an8}<font color="red">3<5 and 6>2</font>', "2024", "a --> b", "注意: 雨")
    texts = ["3<5 and 6>2", "2024", "a --> b", "注意: 雨"]
    assert read(content).texts == read(content.replace("\n\n", "\n")).texts == texts


def test_two_speakers_in_one_cue(read):
    assert read(srt("客: はい\n店: どうも")).turns == [Turn("はい", "客"), Turn("どうも", "店")]


@pytest.mark.parametrize("write", [vtt, srt])
@pytest.mark.parametrize(("old", "new"), [("-->", "->"), ("00:00:02", "soon")])
def test_a_broken_cue_is_a_bad_row(read, write, old, new):
    first, broken, last = write("あ", "い", "う").split("\n\n")[-4:-1]
    content = write() + "\n\n".join([first, broken.replace(old, new), last])
    batch = read(content)
    assert (batch.texts, [code for _, code in batch.faults]) == (["あ", "", "う"], ["bad-cue"])


@pytest.mark.parametrize("write", [vtt, srt])
def test_only_real_tags_are_dropped(read, write):
    texts = ["mail <a@b.jp> or <Enter>", "if a<b and c>d", "at <10:30>", "see x.jp/?a=1&copy=2"]
    assert read(write(*texts, "<B>a</B><br/>b")).texts == [*texts, "a b"]


def test_dashes_mark_a_change_of_speaker(read):
    content = srt("- Yes?\n- No,\nnot yet.", "Tea?\n-Please.", "It is\n-5 today", "- Well")
    assert read(content).texts == [
        "Yes?",
        "No, not yet.",
        "Tea?",
        "Please.",
        "It is -5 today",
        "- Well",
    ]


def test_rolling_captions_give_each_line_once(read):
    lines, content, above = ["予約したい", "はい", "はい", "明日です"], "WEBVTT\n\n", " "
    for at, line in enumerate(lines):
        content += f"00:0{at}.010 --> 00:0{at + 1}.000\n{above}\n{line}<00:0{at}.500><c></c>\n\n"
        content += f"00:0{at + 1}.000 --> 00:0{at + 1}.010\n{line}\n \n\n"
        above = line
    assert read(content).texts == lines
    assert read(vtt("はい", "はい\nどうぞ")).texts == ["はい", "はいどうぞ"]
