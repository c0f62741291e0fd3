import pytest

from tests.cli.support import ruledsl

TIDY = '(use words)\n予約: ((("予約")) 予約) ; 注\n'
UNTIDY = "( use words )\n予約：（（（“予約”）） 予約）　　; 注"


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


def test_windows_line_ends_are_kept(tmp_path):
    tidy = TIDY.replace("\n", "\r\n").encode()
    (path := tmp_path / "main.rules").write_bytes(tidy)
    assert fmt("--check").exit_code == 0
    path.write_bytes(UNTIDY.replace("\n", "\r\n").encode())
    assert fmt().exit_code == 0
    assert path.read_bytes() == tidy


def test_a_keyword_that_a_used_file_overrides_is_a_name(tmp_path):
    (tmp_path / "lib.rules").write_text('(class as "a") (class many "b")')
    tidy = '(use lib)\n(slot x (as "y" z) (many 名詞 助詞) ((optional 名詞) (regex "c")))\n'
    (path := tmp_path / "main.rules").write_bytes(tidy.replace(" ", "  ").encode())
    assert fmt("-", input=path.read_bytes()).stdout == tidy
    assert fmt("main.rules").exit_code == 0
    assert path.read_bytes() == tidy.encode()


@pytest.mark.parametrize("items", ['(as "y" z)', "(as 1.50 z)", "(many a b)", "(regex a)"])
def test_a_library_may_get_a_name_from_the_file_that_uses_it(items):
    assert fmt("-", input=f"(class  x {items})").stdout == f"(class x {items})\n"


def test_a_slip_in_a_slot_is_reported():
    result = fmt("-", input="(slot x (many a b))")
    assert result.exit_code == 1 and "it takes one item" in result.stderr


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
