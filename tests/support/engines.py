"""One small interface to Chromium and Firefox, so that a test runs in both.

Playwright drives only its own build of Firefox, so Selenium drives the released one.
"""

import json
import time
from contextlib import contextmanager

from playwright.sync_api import Error as PlaywrightError
from selenium import webdriver
from selenium.common.exceptions import JavascriptException

from support.browser import chromium
from support.programs import require

_PATIENCE = 20
# What a test's expressions can use.
_HELPERS = """
const all = (selector) => [...document.querySelectorAll(selector)];
const one = (selector) => document.querySelector(selector);
const text = (selector) => one(selector)?.textContent.replace(/\\s+/g, " ").trim();
const texts = (selector) => all(selector).map((found) => found.textContent.trim());
const box = (selector) => one(selector).getBoundingClientRect();
const seen = (found) => {
  const { x, y, width, height } = found.getBoundingClientRect();
  return found.contains(document.elementFromPoint(x + width / 2, y + height / 2));
};
"""


class Tab:
    """`errors` gathers what the pages' scripts throw."""

    def __init__(self):
        self.errors = []

    def value(self, expression):
        return self._evaluate(f"(async () => {{ {_HELPERS} return ({expression}); }})()")

    def shows(self, expression, expected=True):
        """Wait until a JavaScript expression has a value."""
        deadline = time.monotonic() + _PATIENCE
        while True:
            try:
                found = self.value(expression)
            except (PlaywrightError, JavascriptException) as error:
                found = error
            if found == expected or time.monotonic() > deadline:
                break
            time.sleep(0.03)
        assert found == expected, f"{expression} is {found!r}"

    def choose(self, name, value):
        field = f"one({json.dumps(f'[name={name!r}]')})"
        events = "['input', 'change'].map((kind) => new Event(kind, { bubbles: true }))"
        self.value(
            f"{field}.value = {json.dumps(value)}, {events}.map((event) => {field}.dispatchEvent(event))"
        )


class _ChromiumTab(Tab):
    def __init__(self, page):
        super().__init__()
        self._page, self._evaluate, self.back, self.click = page, page.evaluate, page.go_back, page.click
        page.on("pageerror", self.errors.append)

    def open(self, url, width=1280, height=800):
        self._page.set_viewport_size({"width": width, "height": height})
        self._page.goto(url)


class _FirefoxTab(Tab):
    def __init__(self, driver):
        super().__init__()
        self._driver, self.back = driver, driver.back
        driver.script.add_javascript_error_handler(self.errors.append)

    def _evaluate(self, expression):
        return self._driver.execute_script(f"return {expression}")

    def click(self, selector):
        # Selenium would scroll it to the top, under the site's header.
        self.value(f"seen(one({selector!r})) || one({selector!r}).scrollIntoView({{ block: 'center' }})")
        self._driver.find_element("css selector", selector).click()

    def open(self, url, width=1280, height=800):
        size = {"width": width, "height": height}
        self._driver.browsing_context.set_viewport(self._driver.current_window_handle, size)
        self._driver.get(url)


@contextmanager
def in_chromium():
    with chromium() as browser:
        yield _ChromiumTab(browser.new_page(permissions=["clipboard-read", "clipboard-write"]))


@contextmanager
def in_firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location, options.enable_bidi = require("firefox"), True
    options.add_argument("-headless")
    # Back must also work where the browser has not kept the page, and this test's server is all it may reach.
    options.set_preference("browser.sessionhistory.max_total_viewers", 0)
    options.set_preference("network.dns.disabled", True)
    with webdriver.Firefox(options, webdriver.FirefoxService(require("geckodriver"))) as driver:
        yield _FirefoxTab(driver)
