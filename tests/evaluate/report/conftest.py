import shutil

import pytest
from playwright.sync_api import sync_playwright

from support import require


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    require(chromium, "needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def open_page(browser):
    """Open one file offline. It must load nothing else, and raise no error or dialog."""
    page, events = browser.new_page(offline=True), []
    for event in ("request", "pageerror", "console", "dialog"):
        page.on(event, lambda _, event=event: events.append(event))
    yield lambda path: page.goto(path.absolute().as_uri()) and page
    page.close()
    assert events == ["request"]
