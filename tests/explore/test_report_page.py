"""The page of `report`, as a person uses it."""

import pytest

import ruledsl
from ruledsl.explore import report_page
from ruledsl.explore.report import report
from tests.evaluation.browser import browser, page  # noqa: F401
from tests.explore.test_report_counts import CALLS, folder, random_calls  # noqa: F401

# ruff: noqa: F811

# For each count on the overview: the number in its link, and the length of the list behind it.
FOLLOW_COUNTS = """
return all("main a[href*='of=']").map((a) => a.hash).map((hash) => {
  go(hash);
  return [+state().of, parseInt(document.querySelector(".total").textContent)];
});
"""


def test_a_count_leads_to_its_utterances_and_their_dialogue(page):
    page.open(report(CALLS, "calls.rules").save)
    assert page.texts(".topic tbody tr")[0] == "部屋342.9%266.7%"
    page.click(".tag tbody a")
    assert page.texts(".subject .text") == ["朝食の料金がひどい", "部屋の料金"]
    assert page.texts("mark") == ["料金"] * 2
    page.click("a.name")
    assert page.texts(".target mark") == ["朝食", "料金", "ひどい"]


def test_each_dialogue_has_a_strip_of_its_topics(page):
    page.open(report(CALLS, "calls.rules").save)
    page.tab("dialogues")
    assert page.texts(".strip") == ["食事部屋", "部屋", ""]
    widths = page.run("return all('a', arguments[0]).map(a => a.offsetWidth)", ".strip")
    assert [round(width / widths[0]) for width in widths] == [1, 2, 1]
    page.click(".strip .cut")
    assert page.texts(".target .text") == ["部屋は和室ですか"]
    page.back()
    page.type(" 部屋の")
    assert page.texts("a.name") == ["b"]


@pytest.mark.parametrize("unit", ["utterances", "dialogues"])
def test_every_count_is_the_length_of_its_list(page, unit):
    page.open(report(random_calls(120, interleaved=True), "calls.rules", by="shop").save)
    page.choose("unit", unit)
    counts = page.run(FOLLOW_COUNTS)
    assert len(counts) > 50 and [pair for pair in counts if pair[0] != pair[1]] == []


def test_a_large_log_has_exact_counts_and_a_stated_sample(page, monkeypatch):
    monkeypatch.setattr(report_page, "MOST_ROWS", 40)
    rare = {"dialogue": "z", "shop": "w", "text": "バス"}
    page.open(report([*random_calls(900), rare], "calls.rules", by="shop").save)
    held = page.run("return report.texts.length")
    assert (
        held < 200
        and f"901 utterances, but this page holds a sample of {held}" in page.texts(".warning")[0]
    )
    counts = page.run(FOLLOW_COUNTS)
    assert max(counts)[0] > 500 and all(0 < listed <= total for total, listed in counts)


def test_no_tag_leads_to_the_dialogues_that_have_none(page):
    page.open(report(CALLS, "calls.rules").save)
    page.click(".tag tr.off a[href*=dialogues]")
    assert page.texts("a.name") == ["c"]


def test_a_list_is_warned_of_and_has_no_strips(page):
    with pytest.warns(UserWarning, match="rows-alone"):
        page.open(report([{"text": "部屋が狭い"}, {"text": "はい"}], "calls.rules").save)
    assert "look like a list" in page.texts(".warning")[0] and not page.texts(".strip")
    assert {total == listed for total, listed in page.run(FOLLOW_COUNTS)} == {True}


def test_lines_without_dialogues(page):
    page.open(report([{"text": "これは何ですか"}, {"text": "はい"}]).save)
    assert page.texts(".tabs a") == ["overview", "utterances"]
    assert {total == listed for total, listed in page.run(FOLLOW_COUNTS)} == {True}


def test_users_text_stays_text(page):
    markup = "</script><!--<script><b id=x>$style&amp;"
    text = f'(use words) (topic "{markup}" "現金") (tag "{markup}" "現金") (tag __proto__ "現金")'
    row = {"text": f"{markup} 現金", "speaker": markup, "dialogue": markup, markup: markup}
    page.open(report([row], ruledsl.Rules.from_text(text), by=markup).save)
    for view in ("overview", "utterances", "dialogues"):
        page.tab(view)
        assert markup in page.texts("main")[0] and not page.texts("#x")
    page.click("a.name")
    assert markup in page.texts(".transcript")[0] and not page.texts("#x")
