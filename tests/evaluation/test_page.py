"""The page of `eval`, as a person uses it."""

import pytest
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import Select

import ruledsl
from tests.evaluation.browser import browser, page  # noqa: F401
from tests.evaluation.samples import CODED, ORDERS, TALKS

# ruff: noqa: F811


def show(page, *arguments, **options):
    page.open(ruledsl.evaluate(*arguments, **options).save_html)


def test_a_cell_leads_to_its_utterances_with_their_matches(page):
    show(page, ORDERS, "shop.rules")
    assert page.texts(".matrix thead th") == ["支払", "予約", "(no label)"]
    assert page.texts(".matrix tbody td") == ["2", "", "1", "1", "1", ""]
    page.click(".matrix a[title^='予約 → 支払']")
    assert page.texts(".subject") == [ORDERS[3]["text"]]
    assert page.texts("mark") == ["ｶｰﾄﾞ"]  # after two characters outside the basic plane
    assert page.find("mark").get_attribute("title") == "支払手段"
    page.back()
    page.click(".matrix a[title^='支払 → (no label)']")
    assert page.texts(".subject") == ["いくらですか"]


def test_the_rule_file_with_its_coverage(page):
    show(page, ORDERS, "shop.rules")
    page.tab("rules")
    assert page.texts("code") == (page.path.parent / "shop.rules").read_text("utf_8").splitlines()
    assert page.texts(".coverage") == [
        "3 hits1 wrong",
        "1 hit",
        "no hitsmatches 1",
        "never matches",
    ]
    page.click(".coverage .errors")
    assert page.texts(".subject") == [ORDERS[3]["text"]]
    page.click("a.rule")
    assert page.texts(".target code") == ["payment: (((支払手段)) 支払)"]
    page.choose("only", "rules that never fire")
    assert [line.split(":")[0] for line in page.texts("code")] == ["hidden", "idle"]


def test_dialogues_show_gold_and_predicted_boundaries(page):
    show(page, TALKS, "cuts.rules", segments=True)
    assert page.texts(".baseline td:first-child") == ["every gap", "no gap"]
    page.tab("dialogues")
    verdicts = ["✓ boundary", "✗ false boundary", "missed boundary", "✓ boundary"]
    assert page.texts(".cut .label") == verdicts
    assert page.texts(".cut.missed + .turn .text") == ["明日は会議です"]
    assert page.texts(".cut.right + .turn mark") == ["ところで"] * 2
    page.choose("only", "dialogues with errors")
    assert page.texts("h3") == ["Dialogue a"]


def test_a_learned_rule_leads_to_the_file_of_its_fold(page):
    rows = [{"features": [name, "文末"], "label": name} for name in ("疑問語", "欲求述語")] * 3
    show(page, rows, "fig2", "paper", folds=2)
    page.choose("system", "paper")
    page.tab("utterances")
    assert set(page.texts("mark")) <= {"疑問語", "欲求述語", "文末"} and page.texts("mark")
    page.click("a.rule[href*='fold=2']")
    assert Select(page.find("[name=fold]")).first_selected_option.text == "2"
    assert page.texts(".target code")[0].startswith(("疑問語-", "欲求述語-"))


def test_users_text_stays_text(page):
    markup = "</script><!--<script><b id=x>$style&amp;"
    rules = f'(use words) ; {markup}\n"{markup}": ((("現金")) "{markup}")'
    row = {"text": f"{markup} 現金", "speaker": markup, "dialogue": markup}
    labels = (markup, "__proto__", "constructor")
    show(page, [row | {"label": label} for label in labels], ruledsl.Rules.from_text(rules, markup))
    for view in ("utterances", "rules", "dialogues", "overview"):
        page.tab(view)
        assert markup in page.texts("main")[0] and not page.texts("#x")
    assert page.texts(".matrix tbody th") == list(labels)


def test_a_long_list_is_drawn_a_page_at_a_time(page):
    show(page, [{"text": f"{n}番", "label": "支払"} for n in range(350)], "shop.rules")
    page.tab("utterances")
    assert len(page.texts(".subject")) == 100
    page.click(".pager a[href*='page=4']")
    assert page.texts(".subject") == [f"{n}番" for n in range(300, 350)]
    page.type("１２３")
    assert page.texts(".subject") == ["123番"]


def test_search_trims_spaces_and_marks_its_hits(page):
    show(page, [*ORDERS, {"text": "㈱ﾊﾟﾝで予約", "label": "予約"}], "shop.rules")
    page.tab("utterances")
    page.type("\u3000ドで予 ")
    assert page.texts(".subject") == [ORDERS[3]["text"]]
    assert page.texts(".found") == ["ﾄﾞ", "で予"]  # the first lies in a rule's match
    page.type(Keys.BACKSPACE * 5 + "パン")
    assert page.texts(".found") == ["ﾊﾟﾝ"]
    page.tab("rules")
    page.type(" 領収")
    assert (page.texts(".found"), page.texts(".string")) == (["領収"], ['"領収書"'])


def test_typing_keeps_the_focus_and_the_next_click_counts(page):
    show(page, ORDERS, "shop.rules")
    page.tab("utterances")
    page.type("予約したい")
    assert page.focused.get_attribute("name") == "find"
    page.click("a.rule")
    assert page.texts(".target code") == ['booking: ((("予約")) 予約)']
    page.back()
    assert page.find("[name=find]").get_attribute("value") == "予約したい"
    assert page.focused.text == "booking"
    page.back()  # all the keystrokes are one step
    assert len(page.texts(".subject")) == 5


@pytest.fixture
def many_labels(page, folder):
    """Rule n takes label n's two rows, and n more of another label."""
    words = [f"{a}{b}{c}" for a in "abcde" for b in "fghij" for c in "klmnop"]
    rules = "(use words)\n" + "".join(f'r{word}: ((("{word}")) {word})\n' for word in words)
    for name in ("shop.rules", "cuts.rules"):
        (folder / name).write_text(rules)
    rows = [
        {"text": word, "label": label}
        for n, word in enumerate(words)
        for label in [word, words[n - 1], *[words[n - 1]] * (n == 70)]
    ]
    show(page, rows, ["shop.rules", "cuts.rules"])
    return words


def test_confusions_come_first_and_the_matrix_is_one_tab_stop(page, many_labels):
    assert page.texts(".confusions td")[:3] == [many_labels[69], many_labels[70], "2"]
    assert page.run("return arguments[0].getBoundingClientRect().bottom", ".confusions") < 720
    stops = "return all('.matrix a').filter(a => a.tabIndex >= 0).map(a => a.title)"
    assert page.run(stops) == [f"{many_labels[69]} → {many_labels[69]}: 1 of 3"]
    page.find(".matrix [tabindex='0']").send_keys(Keys.RIGHT)
    assert page.run(stops) == [f"{many_labels[69]} → {many_labels[70]}: 2 of 3"]
    page.focused.send_keys(Keys.ENTER)
    assert page.texts(".subject") == [many_labels[70]] * 2


def test_tables_sort_in_place(page):
    show(page, [*ORDERS, {"text": "はい", "label": "返事"}], "shop.rules")
    page.click(".labels th:nth-child(2) a")
    assert page.texts(".labels td:nth-child(2)") == ["1.000", "0.667", "–"]
    top = page.run("return scrollY")
    page.focused.send_keys(Keys.ENTER)
    assert page.texts(".labels td:nth-child(2)") == ["0.667", "1.000", "–"]
    assert page.run("return scrollY") == top


def test_back_reload_and_another_file_keep_the_place(page, many_labels):
    page.tab("utterances")
    page.click(".pager a[href*='page=2']")
    page.run("scrollTo(0, 1500)")
    place = "return [scrollY, document.querySelector('[data-row]').dataset.row]"
    page.browser.refresh()
    assert page.run(place) == [1500, "100"]
    page.choose("system", "cuts.rules")
    assert page.run(place) == [1500, "100"] and page.texts("h1 bdi")[0] == "cuts.rules"
    page.tab("overview")
    page.back()
    assert page.run(place) == [1500, "100"]


def test_rules_with_errors_start_at_the_worst_after_a_rule_link(page, many_labels):
    page.tab("utterances")
    page.type(many_labels[-1])
    page.click("a.rule")
    assert page.texts(".pager span")[1] == "2 of 2"
    page.choose("only", "rules with errors, most first")
    assert page.texts("code")[0].startswith(f"r{many_labels[70]}:")


def test_dialogues_narrow_to_missed_or_false_cuts(page):
    false = [{"dialogue": "c", "text": "ところで", "boundary": False}] * 2
    missed = [{"dialogue": "d", "text": "さて", "boundary": True}] * 2
    show(page, TALKS + false + missed, "cuts.rules", segments=True)
    page.tab("dialogues")
    page.choose("only", "dialogues with missed cuts")
    assert page.texts("h3 bdi") == ["a", "d"]
    page.choose("only", "dialogues with false cuts")
    assert page.texts("h3 bdi") == ["a", "c"]


WEIGHED = """(use words)
opener: ((("ところで")) (weights 境界 0.75))
closed: (((文末)) (weights 境界 0.5) (prev ("昼")))
later: ((("明日")) (weights 境界 0.25))
bias: (((文末)) (weights 継続 1))
"""


def test_a_weighted_cut_shows_both_sums_and_the_words_around_it(page):
    show(page, TALKS, ruledsl.Rules.from_text(WEIGHED), segments=True)
    page.tab("dialogues")
    assert page.texts(".cut.false .sum") == ["境界 1.25", "継続 1"]
    terms = ["+0.75 opener 「ところで」", "+0.5 closed before: 「昼」", "+1 bias"]
    assert page.texts(".cut.false .term") == terms
    assert page.texts(".cut.missed .sum")[2:4] == ["境界 0.25", "継続 1"]
    assert page.texts("[data-row='2'] mark") == ["ところで", "昼"]


def test_a_cut_by_a_topic_leads_to_its_statement(page):
    rules = '(use words)\n(topic 天気 "晴れ")\nlunch: (topic 食事 "昼")\n'
    show(page, TALKS, ruledsl.Rules.from_text(rules), segments=True)
    page.tab("dialogues")
    assert page.texts(".cut.right .reason") == ["lunch「昼」"]
    page.click(".cut.right a.rule")
    assert page.texts(".target code") == ['lunch: (topic 食事 "昼")']


def test_false_and_missed_tags_and_slots(page):
    show(page, CODED, "codes.rules", tags=True, slots=True)
    page.click(".names a[href*='outcome=false']")
    assert (page.texts(".subject"), page.texts("mark")) == (["遅い時間に京都駅"], ["遅い"])
    page.choose("name", "any")
    page.choose("outcome", "missed")
    assert page.texts(".label") == ["missed: 料金", "missed: 感謝"]
    page.choose("system", "codes.rules --slots")
    assert page.texts("mark.false") == ["京都", "カード"]
    assert page.texts("mark.missed") == ["京都駅", "カード"]
    assert page.texts(".reason")[-1] == 'missed: 支払「カード」= "debit"'
    page.tab("rules")
    assert page.texts(".coverage") == ["2 hits1 wrong", "2 hits1 wrong"]


def test_included_statements_are_shown_under_their_file(page, folder):
    (folder / "all.rules").write_text('(use words)\n(include codes)\n(tag 感謝 "東京")\n', "utf_8")
    show(page, CODED, "all.rules", tags=True)
    page.tab("utterances")
    page.click("a.rule[href*='target=1']")
    assert page.texts(".source h3") == ["codes.rules"]
    assert page.texts(".target code") == ['angry: (tag 苦情 "ひどい")']
