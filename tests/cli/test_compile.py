from tests.cli.support import SHOP, ruledsl


def test_compile_then_run_works_in_an_empty_folder():
    compiled = ruledsl("compile")
    assert (compiled.exit_code, compiled.stdout) == (0, "")
    assert "fig2" in compiled.stderr and "29 rules" in compiled.stderr
    assert ruledsl("run", input="こんにちは\n").exit_code == 0


def test_warnings_show_every_time_and_do_not_fail(folder):
    (folder / "main.rules").write_text(SHOP + 'late: ((("予約")) 別)\n', encoding="utf_8")
    for _ in range(2):
        result = ruledsl("compile")
        assert result.exit_code == 0 and "warning[shadowed]" in result.stderr


def test_all_errors_show_with_their_lines(folder):
    (folder / "main.rules").write_text("(((動態述吾)) a)\n(((疑問助司)) b)\n", encoding="utf_8")
    result = ruledsl("compile")
    assert result.exit_code == 1
    assert "did you mean 動態述語" in result.stderr and "2 | (((疑問助司)) b)" in result.stderr


def test_run_never_uses_a_stale_or_damaged_artefact(folder, monkeypatch):
    monkeypatch.setenv("RULEDSL_CACHE", str(folder / "cache"))
    ruledsl("compile", "shop.rules")
    (artefact,) = (path for path in (folder / "cache").rglob("*") if path.is_file())
    artefact.write_bytes(artefact.read_bytes()[:-40])
    assert "payment" in ruledsl("run", "-r", "shop.rules", "--text", "現金").stdout
    (folder / "shop.rules").write_text(SHOP.replace("payment", "payable"), encoding="utf_8")
    assert "payable" in ruledsl("run", "-r", "shop.rules", "--text", "現金").stdout
