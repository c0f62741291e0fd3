import pytest

from tests.cli.support import ruledsl

TIDY = '(use words)\n予約: ((("予約")) 予約) ; 注\n'
UNTIDY = "( use words )\r\n予約：（（（“予約”）） 予約）　　; 注"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def fmt(*arguments, **settings):
    return ruledsl("fmt", *arguments, **settings)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp932"])
@pytest.mark.parametrize("text", [TIDY, UNTIDY])
def test_a_file_is_rewritten_in_utf8(tmp_path, text, encoding):
    (path := tmp_path / "main.rules").write_bytes(text.encode(encoding))
    assert fmt().exit_code == 0
    assert path.read_bytes() == TIDY.encode()


def test_check_changes_nothing(tmp_path):
    (tmp_path / "a.rules").write_bytes(UNTIDY.encode())
    (tmp_path / "b.rules").write_bytes(TIDY.encode())
    result = fmt("--check", "a.rules", "b.rules")
    assert (result.exit_code, result.stdout) == (1, "a.rules is not formatted\n")
    assert (tmp_path / "a.rules").read_bytes() == UNTIDY.encode()
    assert fmt("--check", "b.rules").exit_code == 0


def test_a_broken_or_missing_file_does_not_stop_the_others(tmp_path):
    (tmp_path / "a.rules").write_text("( use words")
    (tmp_path / "c.rules").write_bytes(UNTIDY.encode())
    result = fmt("a.rules", "b.rules", "c.rules")
    assert result.exit_code == 1
    assert "a.rules:1:1" in result.stderr and "b.rules" in result.stderr
    assert (tmp_path / "a.rules").read_text() == "( use words"
    assert (tmp_path / "c.rules").read_bytes() == TIDY.encode()


def test_a_formatted_file_is_not_written_again(tmp_path):
    (path := tmp_path / "a.rules").write_bytes(TIDY.encode())
    before = path.stat().st_ino
    assert fmt("a.rules").exit_code == 0
    assert path.stat().st_ino == before


def test_standard_input():
    assert fmt("-", input=UNTIDY.encode()).stdout == TIDY
    result = fmt("-", "--check", input=UNTIDY.encode())
    assert result.exit_code == 1


def test_a_shipped_name_writes_nothing(tmp_path):
    assert fmt("fig2").exit_code == 0
    assert not list(tmp_path.iterdir())
