"""The page, as a person uses it, in headless Chromium."""

import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

import ruledsl
from tests.evaluation.samples import ORDERS, TALKS

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
DRIVER = shutil.which("chromedriver")
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --window-size=1280,900"
)

pytestmark = pytest.mark.skipif(not (CHROMIUM and DRIVER), reason="needs Chromium and its driver")


class Page:
    def __init__(self, browser, folder):
        self.browser, self.path = browser, folder / "report.html"

    def open(self, *arguments, **options):
        ruledsl.evaluate(*arguments, **options).save_html(self.path)
        self.browser.get(self.path.as_uri())

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(n => n.textContent)"
        return self.browser.execute_script(script, selector)

    def do(self, action):
        """Waits for the view that the action leads to."""
        before = self.find("main > div")
        action()
        WebDriverWait(self.browser, 30, 0.01).until(lambda _: self.find("main > div") != before)

    def click(self, selector):
        self.do(self.find(selector).click)

    def tab(self, name):
        self.click(f".tabs a[href*='view={name}']")

    def choose(self, name, text):
        self.do(lambda: Select(self.find(f"[name={name}]")).select_by_visible_text(text))


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = CHROMIUM
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in FLAGS.split() + ["--no-sandbox"] * is_root:
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(DRIVER)) as browser:
        yield browser


@pytest.fixture
def page(browser, folder):
    yield Page(browser, folder)
    assert browser.get_log("browser") == []
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []


def test_a_cell_leads_to_its_utterances_with_their_matches(page):
    page.open(ORDERS, "shop.rules")
    assert page.texts(".matrix thead th") == ["支払", "予約", "(no label)"]
    assert page.texts(".matrix tbody td") == ["2", "", "1", "1", "1", ""]
    page.click(".matrix a[title^='予約 → 支払']")
    assert page.texts(".subject") == [ORDERS[3]["text"]]
    assert page.texts("mark") == ["ｶｰﾄﾞ"]  # after two characters outside the basic plane
    assert page.find("mark").get_attribute("title") == "支払手段"
    page.do(page.browser.back)
    page.click(".matrix a[title^='支払 → (no label)']")
    assert page.texts(".subject") == ["いくらですか"]


def test_the_rule_file_with_its_coverage(page):
    page.open(ORDERS, "shop.rules")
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
    page.open(TALKS, "cuts.rules", segments=True)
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
    page.open(rows, "fig2", "paper", folds=2)
    page.choose("system", "paper")
    page.tab("utterances")
    assert set(page.texts("mark")) <= {"疑問語", "欲求述語", "文末"} and page.texts("mark")
    page.click("a.rule[href*='fold=2']")
    assert Select(page.find("[name=fold]")).first_selected_option.text == "2"
    assert page.texts(".target code")[0].startswith("rule-")


def test_users_text_stays_text(page):
    markup = "</script><!--<script><b id=x>$style&amp;"
    rules = f'(use words) ; {markup}\n"{markup}": ((("現金")) "{markup}")'
    row = {"text": f"{markup} 現金", "speaker": markup, "dialogue": markup}
    labels = (markup, "__proto__", "constructor")
    page.open([row | {"label": label} for label in labels], ruledsl.Rules.from_text(rules, markup))
    for view in ("utterances", "rules", "dialogues", "overview"):
        page.tab(view)
        assert markup in page.texts("main")[0] and not page.texts("#x")
    assert page.texts(".matrix tbody th") == list(labels)


def test_a_long_list_is_drawn_a_page_at_a_time(page):
    page.open([{"text": f"{n}番", "label": "支払"} for n in range(350)], "shop.rules")
    page.tab("utterances")
    assert len(page.texts(".subject")) == 100
    page.click(".pager a[href*='page=4']")
    assert page.texts(".subject") == [f"{n}番" for n in range(300, 350)]
    page.do(lambda: page.find("[name=find]").send_keys("１２３", Keys.ENTER))
    assert page.texts(".subject") == ["123番"]
