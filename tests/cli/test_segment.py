from tests.cli.support import LOOKS_AHEAD, SHOP, rows_of, ruledsl

TALK = "A: こんにちは\nB: 予約です\nA: はい\n\nA: 予約です\nB: はい\n"


def test_rows_get_a_boundary_and_a_segment():
    shown = ruledsl("segment", "-r", "looks_ahead.rules", "--format", "jsonl", input=TALK).stdout
    assert [(row["predicted"], row["segment"]) for row in rows_of(shown)] == [
        (False, 1),
        (True, 2),
        (False, 2),
        (False, 1),
        (False, 1),
    ]


def test_a_boundary_shows_its_rule_and_words_in_neighbours_too():
    assert ruledsl("segment", "-r", "looks_ahead.rules", input=TALK).stdout.splitlines() == [
        "",
        "dialogue 1",
        "  1 │ A  こんにちは",
        "    ├── accepted  「予約」  next: 「はい」",
        "  2 │ B  予約です",
        "  2 │ A  はい",
        "",
        "dialogue 2",
        "  1 │ A  予約です",
        "  1 │ B  はい",
    ]


def test_main_rules_is_the_default_only_if_it_can_segment(folder):
    assert "shipped topics" in ruledsl("segment", input=TALK).stderr
    (folder / "main.rules").write_text(SHOP, encoding="utf_8")
    passed_over = ruledsl("segment", input=TALK).stderr
    assert "shipped topics" in passed_over and "no rule in main.rules gives 境界" in passed_over
    (folder / "main.rules").write_text(LOOKS_AHEAD, encoding="utf_8")
    assert ruledsl("segment", input=TALK).stderr == "Using main.rules\n"


def test_rules_for_labels_are_refused():
    result = ruledsl("segment", "-r", "shop.rules", input=TALK)
    assert (result.exit_code, result.stdout) == (1, "")
    assert "no-boundary-label" in result.stderr
