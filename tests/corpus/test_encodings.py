import pytest

from ruledsl.core.files import decode
from ruledsl.corpus import lines

TEXTS = ["予約を取り消したいです", "はい", "表示の予定は十時です", "スクロールできません"]
LEGACY = ["cp932", "euc_jp"]
ENCODINGS = ["utf_8", "utf_8_sig", "utf_16", "iso2022_jp", *LEGACY]


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\r\r\n"])
def test_encodings_and_line_ends(read, encoding, line_end):
    assert read(line_end.join(TEXTS).encode(encoding)).texts == TEXTS


@pytest.mark.parametrize("encoding", ["utf_8", "utf_16", *LEGACY])
@pytest.mark.parametrize("text", [*TEXTS, "3時", "PCの電源", "テスト"])
def test_one_line(read, encoding, text):
    assert read(text.encode(encoding)).texts == [text]


@pytest.mark.parametrize("encoding", ["utf_8", *LEGACY])
def test_japanese_that_comes_late(read, encoding):
    texts = ["hello there " * 10] * 6000 + TEXTS
    assert read("\n".join(texts).encode(encoding)).texts == texts


@pytest.mark.parametrize("encoding", ["utf_8", *LEGACY])
@pytest.mark.parametrize("junk", [b"a\x81", b"\xe3\x81\xe3"])
@pytest.mark.parametrize("at", [1, 4])
def test_a_damaged_line_spoils_no_other(read, encoding, junk, at):
    content = [text.encode(encoding) for text in TEXTS]
    content.insert(at, junk)
    batch = read(b"\n".join(content), encoding=encoding)
    assert (batch.good.texts, batch.faults) == (TEXTS, [(at + 1, "encoding")])


@pytest.mark.parametrize("encoding", ["utf_8", *LEGACY])
def test_damage_is_refused_where_it_hides_the_encoding_and_is_a_bad_row_later(
    read, refusal, monkeypatch, encoding
):
    content = "\n".join(TEXTS * 5).encode(encoding) + b"\na\x81\n"
    assert "--encoding" in refusal(content).hint
    monkeypatch.setattr(lines, "BLOCK_BYTES", 100)
    assert read(content).faults == [(21, "encoding")]


def test_a_truncated_last_character(read):
    assert read("はい\nいいえ".encode("utf_16")[:-1]).faults == [(2, "encoding")]


@pytest.mark.parametrize("encoding", ["utf_16_le", "utf_16_be", "utf_32"])
def test_other_encodings_are_read_by_name(read, encoding):
    assert read("\n".join(TEXTS).encode(encoding), encoding=encoding).texts == TEXTS


@pytest.mark.parametrize("encoding", ["utf_16_le", "utf_16_be"])
def test_utf_16_with_no_mark_is_refused(refusal, encoding):
    assert refusal("はい\nいいえ".encode(encoding)).code == "encoding"


def test_western_text(read):
    texts = ["I’m at the café", "We didn’t order the crème brûlée", "That’s a £20 fee"]
    assert read("\n".join(texts).encode("cp1252")).texts == texts


def test_western_text_that_is_also_shift_jis_is_read_by_name(read):
    content = "where is my card\nI paid £20 and it’s gone\n".encode("cp1252")
    assert read(content, encoding="cp1252").texts[1] == "I paid £20 and it’s gone"


def test_shift_jis_means_what_windows_means(read):
    assert read("髙橋①".encode("cp932"), encoding="sjis").texts == ["髙橋①"]


def test_binary_files_are_refused(refusal):
    assert refusal(bytes(999)).code == "encoding"


def test_unknown_encoding(refusal):
    assert refusal("はい", encoding="klingon").code == "encoding"


def test_control_characters_stay_in_their_line(read):
    texts = ["前\0後", "前\u2028後", "前\x0b\x1c後"]
    assert read("\n".join(texts), encoding="utf_8").texts == texts


@pytest.mark.parametrize("length", [101, 150, 1000])
def test_an_overlong_line_is_skipped(read, monkeypatch, length):
    monkeypatch.setattr(lines, "BLOCK_BYTES", 16)
    monkeypatch.setattr(lines, "MAX_LINE", 100)
    batch = read(f"a\n{'x' * length}\nb\n")
    assert (batch.texts, batch.lines, batch.faults) == (
        ["a", "", "b"],
        [1, 2, 3],
        [(2, "line-too-long")],
    )


@pytest.mark.parametrize("line", ["ＰＣ", "…", "£5"])
def test_a_short_line_of_utf_8_is_read_as_that(line):
    assert decode(f"{line}\n".encode(), "file") == f"{line}\n"


@pytest.mark.parametrize("size", [1, 2, 3, 1000])
def test_mixed_line_ends(read, monkeypatch, size):
    monkeypatch.setattr(lines, "BLOCK_BYTES", size)
    batch = read("a\rb\nc\r\nd\r\r\ne\r\rf\r")
    assert (batch.texts, batch.lines) == (list("abcdef"), [1, 2, 3, 4, 5, 7])


def test_json_is_utf_8(read):
    content = b'{"text": "\xe3\x81"}\n' + '{"text": "はい"}\n'.encode()
    batch = read(content, "a.jsonl")
    assert (batch.texts, batch.faults) == (["", "はい"], [(1, "encoding")])
    assert read('{"text": "はい"}'.encode("cp932"), "a.jsonl", encoding="cp932").texts == ["はい"]
    assert read('{"text": "はい"}'.encode("utf_16"), "a.jsonl").texts == ["はい"]


def test_a_nul_in_one_text_refuses_nothing(read):
    assert read("text\nはい\0\n", "a.csv").texts == ["はい\0"]


def test_half_width_kana_and_the_marks_that_windows_adds(read):
    texts = ["ｻﾄｳ ﾕｲ①髙㈱はい"] * 3
    assert read("\n".join(texts).encode("cp932")).texts == texts
