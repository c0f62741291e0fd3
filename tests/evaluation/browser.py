"""Fixtures that drive a page in headless Chromium, in a window of 1280 by 720."""

import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
DRIVER = shutil.which("chromedriver")
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)
WINDOW = {"width": 1280, "height": 720, "deviceScaleFactor": 1, "mobile": False}


class Page:
    def __init__(self, browser, folder):
        self.browser, self.path = browser, folder / "report.html"

    def open(self, save):
        save(self.path)
        self.browser.get(self.path.as_uri())

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    @property
    def focused(self):
        return self.browser.switch_to.active_element

    def run(self, script, *selectors):
        return self.browser.execute_script(script, *map(self.find, selectors))

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(n => n.textContent)"
        return self.browser.execute_script(script, selector)

    def click(self, selector):
        self.find(selector).click()

    def tab(self, name):
        self.click(f".tabs a[href*='view={name}']")

    def choose(self, name, text):
        Select(self.find(f"[name={name}]")).select_by_visible_text(text)

    def type(self, keys):
        self.find("[name=find]").send_keys(keys)

    def back(self):
        script = "addEventListener('popstate', () => arguments[0](), {once: true}); history.back()"
        self.browser.execute_async_script(script)


def start_browser():
    options = webdriver.ChromeOptions()
    options.binary_location = CHROMIUM
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in FLAGS.split() + ["--no-sandbox"] * is_root:
        options.add_argument(flag)
    browser = webdriver.Chrome(options, webdriver.ChromeService(DRIVER))
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", WINDOW)
    return browser


@pytest.fixture(scope="module")
def browser():
    if not (CHROMIUM and DRIVER):
        pytest.skip("needs Chromium and its driver")
    with start_browser() as browser:
        yield browser


@pytest.fixture
def page(browser, tmp_path):
    """A test also fails if the page logs an error or loads anything."""
    yield Page(browser, tmp_path)
    assert browser.get_log("browser") == []
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []
